#include "grade/score/rubric.h"

#include "base/settings.h"
#include "base/text.h"
#include "base/tidy.h"

#include <math.h>

#define FIRST_QUESTION (PART_COUNT * ITEM_COUNT)

const char *rubric_line_name(int line)
{
    static char names[RUBRIC_LINES][24];
    if (line / ITEM_COUNT == PART_B && line % ITEM_COUNT < ITEM_ONCE)
        return NULL;
    if (!names[line][0] && line >= FIRST_QUESTION)
        g_snprintf(names[line], sizeof names[line], "q%d", line - FIRST_QUESTION + 1);
    else if (!names[line][0])
        g_snprintf(names[line], sizeof names[line], "%s.%s", part_names[line / ITEM_COUNT],
                   item_names[line % ITEM_COUNT]);
    return names[line];
}

static int find_line(const char *name)
{
    for (int line = 0; line < RUBRIC_LINES; line++)
        if (rubric_line_name(line) && !g_ascii_strcasecmp(rubric_line_name(line), name))
            return line;
    return -1;
}

bool rubric_parse(struct rubric *rubric, const char *path, const char *text, GError **err)
{
    *rubric = (struct rubric){0};
    g_autoptr(GArray) settings = settings_parse(path, text, RUBRIC_VERSION, err);
    double sum = 0;
    for (guint i = 0; settings && i < settings->len; i++) {
        const struct setting *setting = &g_array_index(settings, struct setting, i);
        bool bare = !*setting->section || g_str_equal(setting->section, "questions");
        g_autofree char *name =
            g_strconcat(bare ? "" : setting->section, bare ? "" : ".", setting->name, NULL);
        bool fraction = g_str_equal(name, "unproven");
        int line = find_line(name);
        double value;
        if (line < 0 && !fraction)
            return REFUSE(err, "%s:%ld: the rubric has no item '%.60s'", path, setting->line, name);
        if (!settings_number(setting->value, &value) || value < 0 || (fraction && value > 1))
            return REFUSE(err, "%s:%ld: '%.40s' is not a number %s", path, setting->line,
                          setting->value, fraction ? "from 0 to 1" : "of points");
        *(fraction ? &rubric->unproven : &rubric->points[line]) = value;
        sum += fraction ? 0 : value;
    }
    return settings && (sum > 0 || REFUSE(err, "%s: the rubric gives no points", path));
}

void marks_free(struct marks *marks)
{
    csv_free(marks->csv);
    g_hash_table_unref(marks->rows);
    g_free(marks);
}

static bool check_row(const struct csv *csv, guint row, const struct rubric *rubric, GError **err)
{
    for (guint c = 0; c < csv->header->len; c++) {
        const char *column = csv->header->pdata[c];
        const char *cell = csv_cell(csv, row, column);
        int line = find_line(column);
        double value;
        if (!g_ascii_strcasecmp(column, "submission") || !g_ascii_strcasecmp(column, "comment") ||
            !*cell)
            continue;
        if (line < 0 && g_ascii_strcasecmp(column, "override"))
            return REFUSE(err, "%s: the column '%.60s' is no rubric item, 'override' or 'comment'",
                          csv->path, column);
        if (!settings_number(cell, &value) || value < 0 ||
            (line >= 0 && value > rubric->points[line]))
            return REFUSE(err, "%s:%ld: %s '%.40s' is not a number within the rubric's points",
                          csv->path, csv_line(csv, row), column, cell);
    }
    return true;
}

struct marks *marks_load(const char *path, const struct rubric *rubric, const GPtrArray *students,
                         GError **err)
{
    g_autofree char *text = tidy_read(path, err);
    struct csv *csv =
        text ? csv_parse(path, text, (const char *const[]){"submission", NULL}, err) : NULL;
    if (!csv)
        return NULL;
    struct marks *marks = g_new0(struct marks, 1);
    *marks = (struct marks){csv, g_hash_table_new(NULL, NULL)};
    g_autoptr(GHashTable) known = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < students->len; i++) {
        struct student *student = students->pdata[i];
        if (student->sis_id && !g_hash_table_contains(known, student->sis_id))
            g_hash_table_insert(known, student->sis_id, student);
        g_hash_table_insert(known, student->id, student);
        g_hash_table_insert(known, student->canvas_id ? student->canvas_id : student->id, student);
    }
    for (guint row = 0; row < csv->rows->len; row++) {
        const char *id = csv_cell(csv, row, "submission");
        /* grades.csv puts an apostrophe before a name that looks like a formula. */
        struct student *student =
            g_hash_table_lookup(known, id + (*id == '\'' && !g_hash_table_contains(known, id)));
        if (!student || !g_hash_table_insert(marks->rows, student, GUINT_TO_POINTER(row + 1)))
            error_set(err, ERROR_REFUSED, "%s:%ld: '%.80s' %s", path, csv_line(csv, row), id,
                      student ? "has a second row" : "is none of the submissions");
        else if (check_row(csv, row, rubric, err))
            continue;
        marks_free(marks);
        return NULL;
    }
    return marks;
}

static const char *mark_of(const struct marks *marks, const struct student *student,
                           const char *column)
{
    guint row = marks ? GPOINTER_TO_UINT(g_hash_table_lookup(marks->rows, student)) : 0;
    return row ? csv_cell(marks->csv, row - 1, column) : "";
}

static bool was_graded(const struct student *student, enum part part, enum item item)
{
    /* A log does not show the addresses. */
    return student->graded[part] && (item != ITEM_ADDRESSES || student->basis != BASIS_LOGS);
}

struct score rubric_score(const struct rubric *rubric, const struct marks *marks,
                          const struct student *student)
{
    struct score score = {.comment = mark_of(marks, student, "comment")};
    for (int line = 0; line < RUBRIC_LINES; line++) {
        const char *name = rubric_line_name(line);
        if (!name)
            continue;
        enum part part = (enum part)(line / ITEM_COUNT);
        enum item item = (enum item)(line % ITEM_COUNT);
        bool marked = score.marked[line] =
            settings_number(mark_of(marks, student, name), &score.earned[line]);
        bool graded = line >= FIRST_QUESTION ? marks && csv_column(marks->csv, name) >= 0
                                             : was_graded(student, part, item);
        score.possible[line] = graded || marked ? rubric->points[line] : 0;
        if (graded && !marked && line < FIRST_QUESTION)
            score.earned[line] =
                round(100 * rubric->points[line] *
                      sheet_item_credit(student->sheets[part], item, rubric->unproven)) /
                100;
        score.unmarked |= line >= FIRST_QUESTION && score.possible[line] > 0 && !marked;
        score.total += score.earned[line];
        score.maximum += score.possible[line];
    }
    score.overridden = settings_number(mark_of(marks, student, "override"), &score.total);
    score.unmarked &= !score.overridden && !student->refusal && !student->missing;
    if (!score.overridden &&
        (score.unmarked || student->refusal || student->missing || student_is_pending(student)))
        score.total = NAN;
    return score;
}
