#include "grade/write/output.h"

#include "base/file.h"
#include "base/text.h"
#include "doc/document.h"
#include "grade/write/canvas.h"
#include "grade/write/feedback.h"

#include <math.h>

static const char *const basis_names[] = {"", "logs", "source"};

bool output_student(const struct output *output, const struct student *student, GError **err)
{
    if (student->missing)
        return true;
    struct score score = rubric_score(output->rubric, output->marks, student);
    g_autofree char *text = feedback_text(student, &score, output->rubric->unproven);
    g_autofree char *results = feedback_gradescope(student, &score, text);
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
    g_autoptr(GPtrArray) named = g_ptr_array_new_with_free_func(g_free);
    for (enum part part = 0; part < PART_COUNT && !student->refusal; part++)
        for (guint i = 0; i < student->sheets[part]->findings->len; i++)
            g_ptr_array_add(named, g_strconcat(part_names[part], ":",
                                               sheet_finding(student->sheets[part], i)->mistake->id,
                                               NULL));
    char *const first[] = {g_strdup(student->id),
                           output_points(score.total),
                           output_points(score.maximum),
                           output_status(student),
                           g_strdup(basis_names[student->basis]),
                           g_strdup(student->late ? "late" : ""),
                           text_join(named, " "),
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

struct frequency {
    const struct mistake *mistake;
    int counts[PART_COUNT];
};

static int by_count(const void *a, const void *b)
{
    const struct frequency *first = a;
    const struct frequency *second = b;
    return second->counts[0] + second->counts[1] - first->counts[0] - first->counts[1];
}

static void add_mistakes(struct document *document, const GPtrArray *students)
{
    g_autoptr(GArray) rows = g_array_new(false, false, sizeof(struct frequency));
    for (const struct mistake *mistake = mistakes; mistake->id; mistake++)
        g_array_append_vals(rows, &(struct frequency){mistake, {0}}, 1);
    for (guint s = 0; s < students->len; s++) {
        const struct student *student = students->pdata[s];
        for (enum part part = 0; part < PART_COUNT && !student->refusal; part++)
            for (guint f = 0; f < student->sheets[part]->findings->len; f++)
                g_array_index(rows, struct frequency,
                              sheet_finding(student->sheets[part], f)->mistake - mistakes)
                    .counts[part]++;
    }
    g_array_sort(rows, by_count);
    for (guint r = 0; r < rows->len; r++) {
        const struct frequency *row = &g_array_index(rows, struct frequency, r);
        if (!row->counts[PART_A] && !row->counts[PART_B])
            break;
        if (!r)
            document_table(document, ">Part A|>Part B|mistake|meaning");
        document_row(document);
        document_cell(document, "%d", row->counts[PART_A]);
        document_cell(document, "%d", row->counts[PART_B]);
        document_cell(document, "%s", row->mistake->id);
        document_cell(document, "%s", row->mistake->sentence);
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
        if (!student->refusal && !student->flags->len)
            continue;
        if (!listed)
            document_table(document, "to look at|why");
        listed = true;
        g_autofree char *why =
            student->refusal ? output_status(student) : text_join(student->flags, "; ");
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
