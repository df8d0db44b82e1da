#include "grade/course/roster.h"

#include "base/input.h"
#include "base/settings.h"
#include "base/text.h"
#include "process/process.h"

const char *roster_cell(const struct roster *roster, guint row, guint column)
{
    const GPtrArray *cells = g_array_index(roster->csv->rows, struct csv_row, row).cells;
    return column < cells->len ? cells->pdata[column] : "";
}

/* Canvas exports an assignment's column as its title and its number in brackets. */
static bool find_assignment(struct roster *roster, const char *title, GError **err)
{
    const struct csv *csv = roster->csv;
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    guint found = 0;
    for (guint c = roster->identity_columns; c < csv->header->len; c++) {
        const char *rest = csv->header->pdata[c];
        if (g_regex_match_simple(" \\(\\d+\\)$", rest, G_REGEX_RAW, 0))
            g_ptr_array_add(all, (void *)rest);
        if (text_skip(&rest, title) &&
            g_regex_match_simple("^( \\(\\d+\\))?$", rest, G_REGEX_RAW, 0)) {
            roster->column = c;
            found++;
        }
    }
    g_autofree char *titles = text_join(all, "', '");
    return found == 1 || REFUSE(err, "%s has %s column for '%s'; give --assignment one of '%s'",
                                csv->path, found ? "more than one" : "no", title, titles);
}

struct roster *roster_read(const char *path, const char *title, GError **err)
{
    struct roster empty = {.rows = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    g_autoptr(roster_t) roster = g_memdup2(&empty, sizeof empty);
    roster->text = input_read_all(path, err);
    const struct csv *csv = roster->csv =
        roster->text ? csv_parse(path, roster->text, ARGV("ID", "Section"), err) : NULL;
    if (!csv)
        return NULL;
    roster->identity_columns = (guint)MAX(csv_column(csv, "Section"), csv_column(csv, "ID")) + 1;
    if (!find_assignment(roster, title, err))
        return NULL;
    for (guint row = 0; row < csv->rows->len; row++) {
        const char *points = roster_cell(roster, row, roster->column);
        roster->decimal_comma |= text_matches("^\\d+,\\d\\d?$", points);
        if (!*csv_cell(csv, row, "ID") && strstr(roster_cell(roster, row, 0), "Points Possible") &&
            *points && !settings_number(points, &roster->possible)) {
            error_set(err, ERROR_REFUSED, "%s:%ld: the points possible, '%.40s', are not a number",
                      path, csv_line(csv, row), points);
            return NULL;
        }
    }
    return g_steal_pointer(&roster);
}

void roster_free(struct roster *roster)
{
    g_free(roster->text);
    g_clear_pointer(&roster->csv, csv_free);
    g_hash_table_unref(roster->rows);
    g_free(roster);
}

char *roster_name(const struct roster *roster, guint row)
{
    const struct csv *csv = roster->csv;
    return csv_column(csv, "Student") >= 0 ? g_strdup(csv_cell(csv, row, "Student"))
                                           : g_strconcat(csv_cell(csv, row, "LastName"), ", ",
                                                         csv_cell(csv, row, "FirstName"), NULL);
}

/* Canvas's own id is one kind of key. The SIS id and the login are another, since other systems mix
 * them up. */
static char *key_of(bool canvas, const char *value)
{
    g_autofree char *lower = value && *value ? g_ascii_strdown(value, -1) : NULL;
    return lower ? g_strconcat(canvas ? "c" : "s", lower, NULL) : NULL;
}

static void index_student(GHashTable *index, struct student *student, bool canvas,
                          const char *value)
{
    g_autofree char *key = key_of(canvas, value);
    if (key && !g_hash_table_contains(index, key))
        g_hash_table_insert(index, g_strdup(key), g_ptr_array_new());
    if (key)
        g_ptr_array_add(g_hash_table_lookup(index, key), student);
}

static GPtrArray *owners_of(const struct csv *csv, guint row, GHashTable *index)
{
    GPtrArray *owners = g_ptr_array_new();
    for (const char *const *column = ARGV("ID", "SIS_User_ID", "SIS_Login_ID"); *column; column++) {
        g_autofree char *key = key_of(g_str_equal(*column, "ID"), csv_cell(csv, row, *column));
        const GPtrArray *students = key ? g_hash_table_lookup(index, key) : NULL;
        for (guint i = 0; students && i < students->len; i++)
            if (!g_ptr_array_find(owners, students->pdata[i], NULL))
                g_ptr_array_add(owners, students->pdata[i]);
    }
    return owners;
}

static struct student *add_missing(const struct roster *roster, guint row, struct course *course)
{
    g_autofree char *name = roster_name(roster, row);
    struct identity *identity = identity_new(name);
    identity->name = g_strdup(identity->label);
    identity->canvas_id = g_strdup(csv_cell(roster->csv, row, "ID"));
    identity_add_key(identity, "canvas", identity->canvas_id);
    identity_add_key(identity, "sis", csv_cell(roster->csv, row, "SIS_User_ID"));
    return course_add(course, student_new(identity));
}

void roster_match(struct roster *roster, struct course *course)
{
    g_autoptr(GHashTable) index =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < course->students->len; i++) {
        struct student *student = course->students->pdata[i];
        const struct identity *identity = student->identity;
        index_student(index, student, true, identity->canvas_id);
        index_student(index, student, false, identity->canvas_id ? NULL : identity->sis_id);
        index_student(index, student, false, identity->canvas_id ? NULL : identity->email);
    }
    for (guint row = 0; row < roster->csv->rows->len; row++) {
        if (!*csv_cell(roster->csv, row, "ID"))
            continue;
        g_autoptr(GPtrArray) owners = owners_of(roster->csv, row, index);
        if (!owners->len)
            g_ptr_array_add(owners, add_missing(roster, row, course));
        bool excused = !g_ascii_strcasecmp(roster_cell(roster, row, roster->column), "EX");
        /* Two submissions for one row are the instructor's to settle, so neither gets it. */
        for (guint i = 0; i < owners->len; i++) {
            bool twice = owners->len > 1 || g_hash_table_contains(roster->rows, owners->pdata[i]);
            struct roster_place place = {twice     ? LISTING_AMBIGUOUS
                                         : excused ? LISTING_EXCUSED
                                                   : LISTING_LISTED,
                                         row};
            g_hash_table_insert(roster->rows, owners->pdata[i], g_memdup2(&place, sizeof place));
        }
    }
}

struct roster_place roster_place(const struct roster *roster, const struct student *student)
{
    const struct roster_place *place = roster ? g_hash_table_lookup(roster->rows, student) : NULL;
    return place ? *place : (struct roster_place){LISTING_ABSENT, 0};
}
