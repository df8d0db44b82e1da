#include "grade/export/tables.h"

#include "base/text.h"
#include "grade/course/history.h"
#include "grade/course/marks.h"

#include <math.h>

static const char *const basis_names[] = {"", "logs", "source"};

/* Takes over the texts. */
static GPtrArray *cells_of(char *const *texts, size_t count)
{
    GPtrArray *cells = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < count; i++)
        g_ptr_array_add(cells, texts[i]);
    return cells;
}

static void add_grades_row(GString *out, const struct row *row)
{
    const struct student *student = row->student;
    const struct score *score = &row->score;
    char *const first[] = {
        g_strdup(student->identity->label),
        score_points(score->total),
        score_points(score->maximum),
        score_status(score),
        g_strdup(basis_names[student->assessment ? student->assessment->basis : BASIS_NONE]),
        g_strdup(score->late ? "late" : ""),
        row_mistakes(row),
        row_flags(row)};
    g_autoptr(GPtrArray) cells = cells_of(first, G_N_ELEMENTS(first));
    for (int line = 0; line < RUBRIC_LINES; line++)
        if (rubric_line_name(line))
            g_ptr_array_add(cells, score_points(score->possible[line] > 0 && !isnan(score->total)
                                                    ? score->earned[line]
                                                    : NAN));
    csv_append_row(out, cells);
}

char *tables_grades(const struct gradebook *gradebook)
{
    GString *out = g_string_new("submission,score,max_score,status,basis,late,mistakes,flags");
    for (int line = 0; line < RUBRIC_LINES; line++)
        if (rubric_line_name(line))
            g_string_append_printf(out, ",%s", rubric_line_name(line));
    g_string_append_c(out, '\n');
    for (guint i = 0; i < gradebook->rows->len; i++)
        add_grades_row(out, gradebook_row(gradebook, i));
    return g_string_free(out, false);
}

/* An item has a column only once somebody has a mark for it. */
static uint64_t shown_marks(const struct gradebook *gradebook)
{
    uint64_t shown = 0;
    for (int mark = 0; mark < MARK_COUNT; mark++) {
        bool used = mark == MARK_DAYS_LATE ? gradebook->course->rules.late.deducts
                                           : mark >= RUBRIC_LINES ||
                                                 (mark >= FIRST_QUESTION &&
                                                  gradebook->course->rules.rubric.points[mark] > 0);
        for (guint i = 0; i < gradebook->rows->len && !used; i++)
            used = gradebook_row(gradebook, i)->student->marks.cells[mark];
        shown |= (uint64_t)used << mark;
    }
    return shown;
}

/* given is a row of before, or NULL. */
static void add_own_cells(GPtrArray *cells, const struct csv *before, const GPtrArray *given)
{
    for (guint c = 0; before && c < before->header->len; c++)
        if (marks_is_foreign_column(before->header->pdata[c]))
            g_ptr_array_add(cells,
                            given && c < given->len ? (void *)csv_plain(given->pdata[c]) : "");
}

char *tables_marks(const struct gradebook *gradebook, const struct csv *before)
{
    g_autoptr(GHashTable) earlier = g_hash_table_new(NULL, NULL);
    for (guint row = 0; before && row < before->rows->len; row++)
        g_hash_table_insert(earlier, marks_student(gradebook->course, before, row),
                            g_array_index(before->rows, struct csv_row, row).cells);
    uint64_t shown = shown_marks(gradebook);
    GString *out = g_string_new("");
    for (guint i = 0; i <= gradebook->rows->len; i++) {
        const struct row *row = i ? gradebook_row(gradebook, i - 1) : NULL;
        const struct student *student = row ? row->student : NULL;
        const struct member_row *listed = row ? row->place.member : NULL;
        const char *name = !row                                     ? "name"
                           : listed && !gradebook->roster->by_teams ? listed->identity->name
                                                                    : student->identity->name;
        g_autoptr(GPtrArray) cells = g_ptr_array_new();
        g_ptr_array_add(cells, row ? student->identity->label : "submission");
        g_ptr_array_add(cells, name ? (void *)name : "");
        for (int mark = 0; mark < MARK_COUNT; mark++)
            if (shown >> mark & 1)
                g_ptr_array_add(cells, !row                         ? (void *)mark_name(mark)
                                       : student->marks.cells[mark] ? student->marks.cells[mark]
                                                                    : "");
        g_ptr_array_add(cells, !row ? MARKS_CONFIRM : student->marks.stale ? "?" : "");
        add_own_cells(cells, before,
                      row      ? g_hash_table_lookup(earlier, student)
                      : before ? before->header
                               : NULL);
        csv_append_separated(out, cells, (char)(before ? before->separator : ','));
    }
    return g_string_free(out, false);
}

char *tables_history(const struct gradebook *gradebook)
{
    GString *out = g_string_new("submission,time,before,after,why,feedback\n");
    for (guint i = 0; i < gradebook->rows->len; i++) {
        const struct student *student = gradebook_row(gradebook, i)->student;
        for (size_t e = 0; e < json_array_size(student->history); e++) {
            const json_t *entry = json_array_get(student->history, e);
            char *const texts[] = {
                g_strdup(student->identity->label),      g_strdup(json_get_text(entry, "time")),
                g_strdup(history_score(student, e - 1)), g_strdup(history_score(student, e)),
                g_strdup(json_get_text(entry, "why")),   history_feedback(student, e)};
            g_autoptr(GPtrArray) cells = cells_of(texts, G_N_ELEMENTS(texts));
            csv_append_row(out, cells);
        }
    }
    return g_string_free(out, false);
}
