#include "grade/output.h"

#include "base/file.h"
#include "base/json.h"
#include "base/text.h"
#include "doc/document.h"

#include <math.h>

static const char *const basis_names[] = {"", "logs", "source"};
static const char logs_prove_less[] =
    "Graded from logs alone. Logs can be copied, and prove less than source.";

char *output_points(double points)
{
    return isnan(points) ? g_strdup("") : g_strdup_printf("%.10g", round(points * 100) / 100);
}

char *output_status(const struct student *student)
{
    if (student->not_graded)
        return g_strconcat("not graded: ", student->not_graded, NULL);
    return g_strdup(student->missing              ? "missing"
                    : student_is_pending(student) ? "pending"
                                                  : "graded");
}

static const struct finding *finding_at(const struct student *student, guint index)
{
    return &g_array_index(student->findings, struct finding, index);
}

static char *feedback(const struct student *student, const struct score *score)
{
    GString *out = g_string_new("");
    g_autofree char *status = output_status(student);
    if (isnan(score->total))
        g_string_printf(out, "%s: %s\n", student->id, status);
    else
        g_string_printf(out, "%s: %g of %g%s\n", student->id, score->total, score->maximum,
                        score->overridden ? ", set by the instructor" : "");
    if (student->basis == BASIS_LOGS)
        g_string_append_printf(out, "%s\n", logs_prove_less);
    for (guint i = 0; i < student->findings->len && !student->not_graded; i++) {
        const struct finding *finding = finding_at(student, i);
        g_autoptr(GString) evidence = g_string_new(finding->evidence);
        g_string_replace(evidence, "\n", "\n    ", 0);
        g_string_append_printf(out, "\nPart %c: %s.\n    %s\n", 'A' + finding->part,
                               finding->mistake->sentence, evidence->str);
    }
    for (guint i = 0; i < student->notes->len; i++)
        g_string_append_printf(out, "%sNote: %s\n", i ? "" : "\n",
                               (char *)student->notes->pdata[i]);
    if (*score->comment)
        g_string_append_printf(out, "\nFrom the instructor: %s\n", score->comment);
    g_string_append_c(out, '\n');
    for (int line = 0; line < RUBRIC_LINES && !isnan(score->total); line++)
        if (score->possible[line] > 0)
            g_string_append_printf(out, "%-14s %5g of %g\n", rubric_line_name(line),
                                   score->earned[line], score->possible[line]);
    g_autofree char *text = g_string_free(out, false);
    return text_printable(text);
}

/* Without a score Gradescope shows a fault of the autograder, where a zero would be a grade. */
static char *gradescope_results(const struct student *student, const struct score *score,
                                const char *text)
{
    g_autoptr(json_t) root =
        json_pack("{ss ss ss}", "output", text, "output_format", "text", "visibility", "visible");
    json_t *tests = json_array();
    for (int line = 0; line < RUBRIC_LINES; line++) {
        bool waiting = line < PART_COUNT * ITEM_COUNT && student->pending[line / ITEM_COUNT];
        if (score->possible[line] > 0 && !waiting && !student->not_graded)
            json_array_append_new(
                tests,
                json_pack("{ss sf sf ss}", "name", rubric_line_name(line), "score",
                          score->earned[line], "max_score", score->possible[line], "status",
                          score->earned[line] >= score->possible[line] ? "passed" : "failed"));
    }
    if (!isnan(score->total))
        json_object_set_new(root, "score", json_real(score->total));
    if (json_array_size(tests))
        json_object_set(root, "tests", tests);
    json_decref(tests);
    return stored_text(root);
}

bool output_student(const struct output *output, const struct student *student, GError **err)
{
    if (student->missing)
        return true;
    struct score score = rubric_score(output->rubric, output->marks, student);
    g_autofree char *text = feedback(student, &score);
    g_autofree char *results = gradescope_results(student, &score, text);
    g_autofree char *text_name = g_strconcat("feedback/", student->file_name, ".txt", NULL);
    g_autofree char *results_name =
        output->students->len == 1 ? g_strdup("results.json")
                                   : g_strconcat("gradescope/", student->file_name, ".json", NULL);
    return file_update_in(output->folder, text_name, text, err) &&
           file_update_in(output->folder, results_name, results, err) &&
           (!output->gradescope || file_write(output->gradescope, results, err));
}

static void add_grades_row(GString *out, const struct output *output, const struct student *student)
{
    struct score score = rubric_score(output->rubric, output->marks, student);
    g_autoptr(GPtrArray) mistakes = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < student->findings->len && !student->not_graded; i++)
        g_ptr_array_add(mistakes, g_strconcat(part_names[finding_at(student, i)->part], ":",
                                              finding_at(student, i)->mistake->id, NULL));
    char *const first[] = {g_strdup(student->id),
                           output_points(score.total),
                           output_points(score.maximum),
                           output_status(student),
                           g_strdup(basis_names[student->basis]),
                           g_strdup(student->late ? "late" : ""),
                           text_join(mistakes, " "),
                           text_join(student->flags, "; ")};
    g_autoptr(GPtrArray) cells = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < G_N_ELEMENTS(first); i++)
        g_ptr_array_add(cells, first[i]);
    for (int line = 0; line < RUBRIC_LINES; line++)
        if (rubric_line_name(line))
            g_ptr_array_add(cells, output_points(score.possible[line] > 0 && !isnan(score.total)
                                                     ? score.earned[line]
                                                     : NAN));
    csv_append_row(out, cells);
}

static char *grades(const struct output *output)
{
    GString *out = g_string_new("submission,score,max_score,status,basis,late,mistakes,flags");
    for (int line = 0; line < RUBRIC_LINES; line++)
        if (rubric_line_name(line))
            g_string_append_printf(out, ",%s", rubric_line_name(line));
    g_string_append_c(out, '\n');
    for (guint i = 0; i < output->students->len; i++)
        add_grades_row(out, output, output->students->pdata[i]);
    return g_string_free(out, false);
}

struct tally {
    const struct mistake *mistake;
    int counts[PART_COUNT];
};

static int by_count(const void *a, const void *b)
{
    const struct tally *first = a;
    const struct tally *second = b;
    return second->counts[0] + second->counts[1] - first->counts[0] - first->counts[1];
}

static void add_mistakes(struct document *document, const GPtrArray *students)
{
    g_autoptr(GArray) tallies = g_array_new(false, true, sizeof(struct tally));
    for (guint s = 0; s < students->len; s++) {
        const struct student *student = students->pdata[s];
        for (guint f = 0; f < student->findings->len && !student->not_graded; f++) {
            const struct finding *finding = finding_at(student, f);
            guint t = 0;
            while (t < tallies->len &&
                   g_array_index(tallies, struct tally, t).mistake != finding->mistake)
                t++;
            g_array_set_size(tallies, MAX(tallies->len, t + 1));
            g_array_index(tallies, struct tally, t).mistake = finding->mistake;
            g_array_index(tallies, struct tally, t).counts[finding->part]++;
        }
    }
    g_array_sort(tallies, by_count);
    for (guint t = 0; t < tallies->len; t++) {
        const struct tally *tally = &g_array_index(tallies, struct tally, t);
        if (!t)
            document_table(document, ">Part A|>Part B|mistake|meaning");
        document_row(document);
        document_cell(document, "%d", tally->counts[PART_A]);
        document_cell(document, "%d", tally->counts[PART_B]);
        document_cell(document, "%s", tally->mistake->id);
        document_cell(document, "%s", tally->mistake->sentence);
    }
}

static char *class_summary(const struct output *output)
{
    g_autoptr(document_t) document = document_new(MARKUP_TEXT, "Class summary");
    guint scored = 0;
    guint full = 0;
    guint from_logs = 0;
    add_mistakes(document, output->students);
    bool listed = false;
    for (guint i = 0; i < output->students->len; i++) {
        const struct student *student = output->students->pdata[i];
        struct score score = rubric_score(output->rubric, output->marks, student);
        scored += isnan(score.total) == 0;
        full += score.total >= score.maximum;
        from_logs += student->basis == BASIS_LOGS;
        if (!student->not_graded && !student->flags->len)
            continue;
        if (!listed)
            document_table(document, "to look at|why");
        listed = true;
        g_autofree char *why =
            student->not_graded ? output_status(student) : text_join(student->flags, "; ");
        document_row(document);
        document_cell(document, "%s", student->id);
        document_cell(document, "%s", why);
    }
    if (from_logs)
        document_paragraph(document, "%u submissions: %s", from_logs, logs_prove_less);
    document_paragraph(document,
                       "%u submissions: %u scored, %u with full marks, %u without a score",
                       output->students->len, scored, full, output->students->len - scored);
    return document_finish(document);
}

bool output_class(const struct output *output, char **summary, GError **err)
{
    g_autofree char *table = grades(output);
    g_autofree char *canvas = canvas_import(output);
    text_replace(summary, class_summary(output));
    return file_update_in(output->folder, "grades.csv", table, err) &&
           file_update_in(output->folder, "canvas.csv", canvas, err) &&
           file_update_in(output->folder, "summary.txt", *summary, err);
}
