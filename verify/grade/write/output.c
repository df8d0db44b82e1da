#include "grade/write/output.h"

#include "base/file.h"
#include "grade/roll.h"
#include "grade/write/canvas.h"
#include "grade/write/feedback.h"
#include "grade/write/summary.h"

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
    g_autofree char *results_name = g_strconcat("gradescope/", student->file_name, ".json", NULL);
    bool alone = output->alone == student;
    return (student->earlier || !output->keeps_class || roll_save(output->folder, student, err)) &&
           file_update_in(output->folder, text_name, text, err) &&
           (output->students->len == 1 ||
            file_update_in(output->folder, results_name, results, err)) &&
           (!alone || file_update_in(output->folder, "results.json", results, err)) &&
           (!output->gradescope || file_write(output->gradescope, results, err));
}

static void add_grades_row(GString *out, const struct output *output, const struct student *student)
{
    struct score score = rubric_score(output->rubric, output->marks, student);
    char *const first[] = {g_strdup(student->id),
                           output_points(score.total),
                           output_points(score.maximum),
                           output_status(student, &score),
                           g_strdup(basis_names[student->basis]),
                           g_strdup(student->late ? "late" : ""),
                           output_mistakes(student),
                           output_flags(student)};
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

bool output_class(const struct output *output, GError **err)
{
    g_autofree char *table = grades(output);
    g_autofree char *canvas = canvas_import(output);
    g_autofree char *summary = summary_text(output);
    return file_update_in(output->folder, "grades.csv", table, err) &&
           file_update_in(output->folder, "canvas.csv", canvas, err) &&
           file_update_in(output->folder, "summary.txt", summary, err);
}

bool output_finish(const struct output *output, GError **err)
{
    g_autofree char *page = summary_html(output);
    return output_class(output, err) && file_update_in(output->folder, "class.html", page, err) &&
           canvas_write_comments(output, err);
}
