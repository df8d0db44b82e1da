#include "grade/export/tables.h"

#include "base/text.h"
#include "grade/course/marks.h"
#include "grade/course/marks_table.h"
#include "grade/export/history.h"

#include <math.h>

/* Excel saves a table as UTF-8 only if it began with this. */
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static const char *const basis_names[] = {
    [BASIS_NONE] = "", [BASIS_LOGS] = "logs", [BASIS_SOURCE] = "source"};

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
    const struct score *score = &row->grade.score;
    char *const first[] = {
        g_strdup(student->identity->label),
        score_points(score->total),
        score_points(score->maximum),
        score_status(score),
        g_strdup(basis_names[row->grade.assessment ? row->grade.assessment->basis : BASIS_NONE]),
        g_strdup(score->late ? "late" : ""),
        grade_mistakes(&row->grade),
        row_flags(row)};
    g_autoptr(GPtrArray) cells = cells_of(first, G_N_ELEMENTS(first));
    for (int line = 0; line < RUBRIC_LINES; line++) {
        if (!rubric_line_name(row->grade.assignment, line))
            continue;
        bool graded = score->possible[line] > 0 && !isnan(score->total);
        g_ptr_array_add(cells, score_points(graded ? score->earned[line] : NAN));
    }
    csv_append_row(out, cells);
}

char *tables_grades(const struct gradebook *gradebook)
{
    const struct assignment *assignment = gradebook->course->assignment;
    GString *out = g_string_new("submission,score,max_score,status,basis,late,mistakes,flags");
    for (int line = 0; line < RUBRIC_LINES; line++)
        if (rubric_line_name(assignment, line))
            g_string_append_printf(out, ",%s", rubric_line_name(assignment, line));
    g_string_append_c(out, '\n');
    for (guint i = 0; i < gradebook->rows->len; i++)
        add_grades_row(out, gradebook_row(gradebook, i));
    return g_string_free(out, false);
}

/* An item has a column only once somebody has a mark for it. */
static bool is_shown(const struct gradebook *gradebook, int mark)
{
    if (mark == MARK_OVERRIDE || mark == MARK_COMMENT)
        return true;
    if (mark == MARK_DAYS_LATE && gradebook->rules.late.deducts)
        return true;
    bool is_question = mark >= FIRST_QUESTION && mark < RUBRIC_LINES;
    if (is_question && gradebook->rules.rubric.points[mark] > 0)
        return true;
    for (guint i = 0; i < gradebook->rows->len; i++)
        if (gradebook_row(gradebook, i)->marks.cells[mark])
            return true;
    return false;
}

static void add_own_columns(GPtrArray *columns, const struct gradebook *gradebook,
                            const struct csv *before)
{
    const struct assignment *assignment = gradebook->course->assignment;
    for (guint c = 0; before && c < before->header->len; c++) {
        const char *column = before->header->pdata[c];
        if (*column && marks_is_own_column(assignment, column))
            text_add_once(columns, "%s", column);
    }
    for (guint s = 0; s < gradebook->rows->len; s++) {
        const struct student *student = gradebook_row(gradebook, s)->student;
        for (guint i = 0; i < student->marks->len; i++) {
            const char *name = ((struct mark_fact *)student->marks->pdata[i])->name;
            if (text_in(columns, name) || !marks_is_own_column(assignment, name))
                continue;
            g_autofree char *text = cell_text(assignment, student, name, STEP_NOW);
            if (*text)
                g_ptr_array_add(columns, g_strdup(name));
        }
    }
}

static bool has_decimal_commas(const struct assignment *assignment, const struct csv *before)
{
    if (!before)
        return false;
    for (guint row = 0; row < before->rows->len; row++)
        for (int mark = 0; mark < MARK_COMMENT; mark++)
            if (mark_name(assignment, mark) &&
                text_matches("^\\d+,\\d+$", csv_cell(before, row, mark_name(assignment, mark))))
                return true;
    return before->separator == ';';
}

static char *marks_cell(const struct gradebook *gradebook, const struct row *row,
                        const char *column, bool commas)
{
    const struct assignment *assignment = gradebook->course->assignment;
    const struct student *student = row->student;
    if (g_str_equal(column, "submission"))
        return g_strconcat(*row->grade.label == '#' ? "'" : "", row->grade.label, NULL);
    if (g_str_equal(column, "name")) {
        bool listed = row->place.listing == LISTING_LISTED && !row->place.team;
        const char *name = listed ? row->place.member->identity->name : student->identity->name;
        return g_strdup(text_or_empty(name));
    }
    if (g_str_equal(column, MARKS_CONFIRM))
        return g_strdup(row->marks.stale ? "?" : "");
    if (g_str_equal(column, MARKS_VERSION))
        return marks_table_version(gradebook->course, student);
    g_autofree char *text = cell_text(assignment, student, column, STEP_NOW);
    if (!*text || marks_find(assignment, column) < 0)
        return g_steal_pointer(&text);
    if (marks_find(assignment, column) == MARK_COMMENT)
        return csv_guard(text);
    /* A spreadsheet that writes 1,5 would read 1.5 as a date. */
    if (text_matches("^\\d+[.,]\\d\\d?$", text))
        g_strdelimit(text, ".,", commas ? ',' : '.');
    return g_steal_pointer(&text);
}

char *tables_marks(const struct gradebook *gradebook, const struct csv *before)
{
    const struct assignment *assignment = gradebook->course->assignment;
    g_autoptr(GPtrArray) columns = g_ptr_array_new_with_free_func(g_free);
    text_add_once(columns, "submission");
    text_add_once(columns, "name");
    for (int mark = 0; mark < MARK_COUNT; mark++)
        if (mark_name(assignment, mark) && is_shown(gradebook, mark))
            text_add_once(columns, "%s", mark_name(assignment, mark));
    text_add_once(columns, MARKS_CONFIRM);
    text_add_once(columns, MARKS_VERSION);
    add_own_columns(columns, gradebook, before);

    char separator = (char)(before ? before->separator : ',');
    bool commas = has_decimal_commas(assignment, before);
    GString *out = g_string_new(BYTE_ORDER_MARK);
    csv_append_separated(out, columns, separator);
    for (guint i = 0; i < gradebook->rows->len; i++) {
        g_autoptr(GPtrArray) cells = g_ptr_array_new_with_free_func(g_free);
        for (guint c = 0; c < columns->len; c++)
            g_ptr_array_add(cells, marks_cell(gradebook, gradebook_row(gradebook, i),
                                              columns->pdata[c], commas));
        csv_append_separated(out, cells, separator);
    }
    return g_string_free(out, false);
}

char *tables_history(const struct gradebook *gradebook)
{
    GString *out = g_string_new("submission,time,before,after,why,feedback\n");
    for (guint i = 0; i < gradebook->rows->len; i++) {
        const struct student *student = gradebook_row(gradebook, i)->student;
        g_autoptr(GPtrArray) entries = history_entries(student);
        const char *before = "";
        for (guint e = 0; e < entries->len; e++) {
            const struct export_fact *entry = entries->pdata[e];
            char *const texts[] = {g_strdup(student->identity->label),
                                   g_strdup(entry->time),
                                   g_strdup(before),
                                   g_strdup(entry->score),
                                   g_strdup(entry->why),
                                   history_file(student, e)};
            g_autoptr(GPtrArray) cells = cells_of(texts, G_N_ELEMENTS(texts));
            csv_append_row(out, cells);
            before = entry->score;
        }
    }
    return g_string_free(out, false);
}
