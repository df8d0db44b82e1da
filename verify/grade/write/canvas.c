#include "grade/write/canvas.h"

#include "base/input.h"
#include "base/settings.h"
#include "base/text.h"

#include <math.h>

static const char *const identity[] = {"Student", "ID", NULL};

static GHashTable *by_canvas_id(const GPtrArray *students)
{
    GHashTable *table = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < students->len; i++) {
        struct student *student = students->pdata[i];
        if (student->canvas_id)
            g_hash_table_insert(table, student->canvas_id, student);
    }
    return table;
}

struct csv *canvas_read_gradebook(const char *path, GPtrArray *students, GError **err)
{
    g_autofree char *text = input_read_all(path, err);
    struct csv *gradebook = text ? csv_parse(path, text, identity, err) : NULL;
    g_autoptr(GHashTable) absent = by_canvas_id(students);
    for (guint row = 0; gradebook && row < gradebook->rows->len; row++) {
        const char *id = csv_cell(gradebook, row, "ID");
        if (!*id || g_hash_table_remove(absent, id))
            continue;
        struct student *student = student_new(csv_cell(gradebook, row, "Student"));
        student->canvas_id = g_strdup(id);
        student->missing = true;
        g_ptr_array_add(students, student);
    }
    for (guint i = 0; gradebook && i < students->len; i++) {
        struct student *student = students->pdata[i];
        if (!student->canvas_id || g_hash_table_contains(absent, student->canvas_id))
            g_ptr_array_add(student->flags, g_strdup("not in the gradebook"));
    }
    return gradebook;
}

/* Canvas exports an assignment's column as its name and its number in brackets. */
static guint column_of(GPtrArray *header, const char *name)
{
    for (guint c = 0; c < header->len; c++) {
        const char *rest = header->pdata[c];
        if (text_skip(&rest, name) &&
            g_regex_match_simple("^( \\(\\d+\\))?$", rest, G_REGEX_RAW, 0))
            return c;
    }
    g_ptr_array_add(header, g_strdup(name));
    return header->len - 1;
}

struct import {
    const struct output *output;
    GPtrArray *header;
    guint score_column;
    guint notes_column;
    double possible;
};

/* A score is scaled to the column's points, since submissions can differ in max_score. */
static void fill(const struct import *import, GPtrArray *cells, const struct student *student)
{
    struct score score = rubric_score(import->output->rubric, import->output->marks, student);
    if (!isnan(score.total))
        text_replace((char **)&cells->pdata[import->score_column],
                     output_points(score.maximum > 0
                                       ? score.total / score.maximum * import->possible
                                       : score.total));
    g_autofree char *status = output_status(student);
    bool plain = !student->refusal && !student->missing && !student_is_pending(student);
    g_autofree char *mark =
        g_strconcat(import->output->assignment, ": ", student->late ? "late" : "",
                    student->late && !plain ? ", " : "", plain ? "" : status, NULL);
    char **notes = (char **)&cells->pdata[import->notes_column];
    if ((student->late || !plain) && !strstr(*notes, mark))
        text_replace(notes, g_strconcat(*notes, **notes ? "; " : "", mark, NULL));
}

/* A copy of some cells, as wide as the table. */
static GPtrArray *new_row(guint width, char *const *cells, guint count)
{
    GPtrArray *row = g_ptr_array_new_with_free_func(g_free);
    for (guint c = 0; c < width; c++)
        g_ptr_array_add(row, g_strdup(c < count ? cells[c] : ""));
    return row;
}

static void add_gradebook_rows(GString *out, struct import *import)
{
    const struct csv *gradebook = import->output->gradebook;
    g_autoptr(GHashTable) students = by_canvas_id(import->output->students);
    for (guint r = 0; r < gradebook->rows->len; r++) {
        const GPtrArray *given = g_array_index(gradebook->rows, struct csv_row, r).cells;
        g_autoptr(GPtrArray) row = new_row(import->header->len, (char **)given->pdata, given->len);
        const struct student *student = g_hash_table_lookup(students, csv_cell(gradebook, r, "ID"));
        char **points = (char **)&row->pdata[import->score_column];
        if (student)
            fill(import, row, student);
        else if (g_str_equal(csv_cell(gradebook, r, "Student"), "Points Possible") &&
                 !settings_number(*points, &import->possible))
            text_replace(points, output_points(import->possible));
        csv_append_row(out, row);
    }
}

static void add_own_rows(GString *out, const struct import *import)
{
    g_autofree char *possible = output_points(import->possible);
    g_autoptr(GPtrArray) points =
        new_row(import->header->len, (char *[]){"Points Possible", "", "", possible}, 4);
    csv_append_row(out, points);
    for (guint i = 0; i < import->output->students->len; i++) {
        const struct student *student = import->output->students->pdata[i];
        char *const known[] = {student->name ? student->name : student->id,
                               student->canvas_id ? student->canvas_id : ""};
        g_autoptr(GPtrArray) row = new_row(import->header->len, known, 2);
        fill(import, row, student);
        csv_append_row(out, row);
    }
}

char *canvas_import(const struct output *output)
{
    const GPtrArray *given = output->gradebook ? output->gradebook->header : NULL;
    g_autoptr(GPtrArray) header = given ? new_row(given->len, (char **)given->pdata, given->len)
                                        : new_row(3, (char *[]){"Student", "ID", "Section"}, 3);
    struct import import = {output, header, column_of(header, output->assignment), 0, 0};
    import.notes_column = column_of(header, "Notes");
    for (guint i = 0; i < output->students->len; i++)
        import.possible =
            MAX(import.possible,
                rubric_score(output->rubric, output->marks, output->students->pdata[i]).maximum);
    GString *out = g_string_new("");
    csv_append_row(out, header);
    if (given)
        add_gradebook_rows(out, &import);
    else
        add_own_rows(out, &import);
    return g_string_free(out, false);
}
