#include "grade/course/marks.h"

#include "base/file.h"
#include "base/input.h"
#include "base/settings.h"
#include "base/text.h"
#include "base/tidy.h"
#include "vortex/run/command.h"

#define EXTRA_CREDIT 1.25 /* an override may be this many times the maximum */

struct table {
    struct course *course;
    const struct csv *csv;
    json_t *seen; /* a student's file name -> column -> the cell when it was last read; NULL for the
                     course's own */
};

static int find_mark(const char *column)
{
    for (int mark = 0; mark < MARK_COUNT; mark++)
        if (mark_name(mark) && !g_ascii_strcasecmp(mark_name(mark), column))
            return mark;
    return -1;
}

bool marks_is_foreign_column(const char *column)
{
    return find_mark(column) < 0 &&
           !text_matches("(?i)^(submission|name|" MARKS_CONFIRM ")$", column);
}

struct student *marks_student(const struct course *course, const struct csv *csv, guint row)
{
    const char *name = csv_cell(csv, row, "submission");
    struct student *student = course_find_named(course, name);
    return student ? student : course_find_named(course, csv_plain(name));
}

/* What is wrong with a mark, or NULL. */
static char *problem_of(const struct course *course, int mark, const char *cell)
{
    double value;
    double most = mark == MARK_OVERRIDE ? score_maximum(&course->rules)
                  : mark < RUBRIC_LINES ? course->rules.rubric.points[mark]
                                        : 0;
    if (mark == MARK_COMMENT || !*cell)
        return NULL;
    if (!settings_number(cell, &value) || value < 0)
        return g_strdup_printf("%s '%.40s' is not a number of %s", mark_name(mark), cell,
                               mark == MARK_DAYS_LATE ? "days" : "points");
    if (mark != MARK_DAYS_LATE && value > most * (mark == MARK_OVERRIDE ? EXTRA_CREDIT : 1))
        return g_strdup_printf("%s '%.40s' is %s than the maximum, %g", mark_name(mark), cell,
                               mark == MARK_OVERRIDE ? "far more" : "more", most);
    return NULL;
}

/* Notes the cell, and is whether it is to be taken. */
static bool is_news(const struct table *table, const struct student *student, const char *column,
                    const char *cell)
{
    if (!table->seen)
        return true;
    json_t *row = json_object_get(table->seen, student->file_name);
    g_autoptr(json_t) now = json_text(cell);
    if (g_str_equal(json_get_text(row, column), json_string_value(now)))
        return false;
    if (!row)
        json_object_set_new(table->seen, student->file_name, row = json_object());
    json_object_set(row, column, now);
    return true;
}

static bool take_row(const struct table *table, guint row, struct student *student, GError **err)
{
    const struct csv *csv = table->csv;
    struct marks *marks = &student->marks;
    for (int mark = 0; mark < MARK_COUNT; mark++) {
        if (!mark_name(mark) || csv_column(csv, mark_name(mark)) < 0)
            continue;
        const char *cell = csv_cell(csv, row, mark_name(mark));
        g_autofree char *problem = problem_of(table->course, mark, cell);
        if (problem)
            return REFUSE(err, "%s:%ld: %s", csv->path, csv_line(csv, row), problem);
        g_autofree char *text = *cell ? text_printable(csv_plain(cell)) : NULL;
        double values[2];
        /* A spreadsheet writes 1.50 back as 1.5, which is no new mark. */
        bool same = !g_strcmp0(text, marks->cells[mark]) ||
                    (text && marks->cells[mark] && settings_number(text, &values[0]) &&
                     settings_number(marks->cells[mark], &values[1]) && values[0] == values[1]);
        if (is_news(table, student, mark_name(mark), cell) && !same) {
            text_replace(&marks->cells[mark], g_steal_pointer(&text));
            marks->stale &= ~((uint64_t)1 << mark);
        }
    }
    const char *answer = csv_cell(csv, row, MARKS_CONFIRM);
    if (!text_matches("(?i)^(\\??|y|yes|n|no)$", answer))
        return REFUSE(err, "%s:%ld: " MARKS_CONFIRM " takes yes or nothing, not '%.40s'", csv->path,
                      csv_line(csv, row), answer);
    if (is_news(table, student, MARKS_CONFIRM, answer) && g_ascii_tolower(*answer) == 'y')
        marks->stale = 0;
    return true;
}

static bool has_any(const struct csv *csv, guint first, guint end, const char *column)
{
    for (guint row = first; row < end; row++)
        if (*csv_cell(csv, row, column))
            return true;
    return false;
}

/* A question counts once a table has its column. The course's own has them all, so there it takes a
 * mark. */
static bool take_columns(const struct table *table, GError **err)
{
    const struct csv *csv = table->csv;
    g_autoptr(GPtrArray) unread = g_ptr_array_new();
    guint64 taken = 0;
    for (guint c = 0; c < csv->header->len; c++) {
        const char *column = csv->header->pdata[c];
        int mark = find_mark(column);
        bool filled = has_any(csv, 0, csv->rows->len, column);
        if (mark >= 0 && taken >> mark & 1)
            return REFUSE(err, "%s: two columns are named '%s'", csv->path, column);
        taken |= mark >= 0 ? (guint64)1 << mark : 0;
        if (mark < 0 && filled && text_matches("(?i)^(q\\d+|[ab]\\.\\w+)$", column))
            return REFUSE(err, "%s: the rubric has no item '%.60s'", csv->path, column);
        if (mark >= FIRST_QUESTION && mark < RUBRIC_LINES &&
            (filled || csv_column(csv, MARKS_CONFIRM) < 0))
            table->course->rules.questions |= 1U << (mark - FIRST_QUESTION);
        if (filled && table->seen && marks_is_foreign_column(column))
            g_ptr_array_add(unread, (void *)column);
    }
    g_autofree char *names = text_join(unread, "', '");
    if (unread->len)
        progress("%s: these columns are no marks, and are not read: '%s'", csv->path, names);
    return true;
}

static bool take_table(const struct table *table, GError **err)
{
    const struct csv *csv = table->csv;
    g_autoptr(GHashTable) done = g_hash_table_new(NULL, NULL);
    if (!take_columns(table, err))
        return false;
    for (guint row = 0; row < csv->rows->len; row++) {
        struct student *student = marks_student(table->course, csv, row);
        bool marked = false;
        for (int mark = 0; mark < MARK_COUNT && !student; mark++)
            marked = marked || (mark_name(mark) && has_any(csv, row, row + 1, mark_name(mark)));
        if (marked || (student && !g_hash_table_add(done, student)))
            return REFUSE(err, "%s:%ld: '%.80s' %s", csv->path, csv_line(csv, row),
                          csv_cell(csv, row, "submission"),
                          student ? "has a second row" : "is none of the submissions");
        if (student && !take_row(table, row, student, err))
            return false;
    }
    return true;
}

/* A change of the rubric may leave a stored mark out of range. */
static bool check_stored(const struct course *course, GError **err)
{
    for (guint i = 0; i < course->students->len; i++) {
        const struct student *student = course->students->pdata[i];
        for (int mark = 0; mark < MARK_COUNT; mark++) {
            g_autofree char *problem = student->marks.cells[mark]
                                           ? problem_of(course, mark, student->marks.cells[mark])
                                           : NULL;
            if (problem)
                return REFUSE(err, "%s has a stored mark that is out of range: %s",
                              student->identity->label, problem);
        }
    }
    return true;
}

bool marks_read(struct course *course, const char *path, struct csv **own, GError **err)
{
    g_autofree char *own_path = g_build_filename(course->folder, COURSE_MARKS, NULL);
    g_autofree char *real = file_real_path(own_path);
    if (course->kept && file_exists_in(own_path, NULL)) {
        g_autofree char *text = input_read_all(own_path, err);
        *own = text ? csv_parse(own_path, text, ARGV("submission"), err) : NULL;
        if (!*own || !take_table(&(struct table){course, *own, NULL}, err))
            return false;
    }
    g_autofree char *other = path ? file_real_path(path) : NULL;
    if (other && !(*own && g_str_equal(other, real))) {
        g_autofree char *key = g_utf8_make_valid(other, -1);
        g_autofree char *text = tidy_read(path, err);
        g_autoptr(csv_t) csv = text ? csv_parse(path, text, ARGV("submission"), err) : NULL;
        if (!json_object_get(course->tables, key))
            json_object_set_new(course->tables, key, json_object());
        if (!csv ||
            !take_table(&(struct table){course, csv, json_object_get(course->tables, key)}, err))
            return false;
    }
    return check_stored(course, err);
}
