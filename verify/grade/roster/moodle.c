/*
 * The offline grading worksheet. Its headings are in the instructor's language, so a column is
 * known by its cells: the identifier, perhaps names and ids, the status, perhaps three dates, the
 * team and the markers, the grade, the maximum, words, the hand-in's time, perhaps its text, the
 * grade's time, and comments.
 */
#include "grade/roster/systems.h"

#include "base/text.h"
#include "grade/download/date.h"

#define NUMBER "\\d+([.,]\\d+)?"
#define TIME "^(-|.{0,40}\\d{4}.{0,40})$"

/* Under blind marking there is no name, and the status stands in its place. */
enum { IDENTIFIER_COLUMN, NAME_COLUMN };
#define FIRST_GRADE_COLUMN 2 /* at the earliest, after the identifier and the status */
#define MAX_LOGIN_COLUMNS 64
#define MAX_STATUS_VARIETY 0.5 /* a status takes few values */

static bool all_match(const struct roster *roster, guint column, const char *pattern)
{
    for (guint row = 0; row < roster->csv->rows->len; row++)
        if (!text_matches(pattern, csv_plain(roster_cell(roster, row, column))))
            return false;
    return true;
}

static bool is_maximum(const struct roster *roster, guint column)
{
    for (guint row = 0; row < roster->csv->rows->len; row++)
        if (!g_str_equal(roster_cell(roster, row, column), roster_cell(roster, 0, column)))
            return false;
    return all_match(roster, column, "^" NUMBER "$") &&
           all_match(roster, column - 1, "^(" NUMBER ")?$") &&
           all_match(roster, column + 1, "^\\D+$");
}

/* The share of a column's cells that differ from all above them. Empty ones are left out. */
static double variety(const struct roster *roster, guint column)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    guint filled = 0;
    for (guint row = 0; row < roster->csv->rows->len; row++) {
        const char *cell = roster_cell(roster, row, column);
        if (*cell) {
            g_hash_table_add(seen, (void *)cell);
            filled++;
        }
    }
    return (double)g_hash_table_size(seen) / MAX(filled, 1);
}

static bool holds_dates(const struct roster *roster, guint column)
{
    return all_match(roster, column, "^(-?|(?!.* - ).*\\d{4}\\D.*\\d[:.h ]+\\d\\d.*)$");
}

/* With overrides, the status is followed by when work may come, is due, and is no longer taken. */
static guint find_due(const struct roster *roster)
{
    int headed = csv_column(roster->csv, "Due_date");
    if (headed >= 0)
        return (guint)headed;
    for (guint status = 1; status + 1 < roster->column; status++) {
        guint end = status + 1;
        while (end < roster->column && holds_dates(roster, end))
            end++;
        guint dates = end - status - 1;
        guint due = dates >= 2 ? status + 2 : status + 1;
        if (due < end && !holds_dates(roster, status) && !all_match(roster, due, "^-?$"))
            return due;
    }
    return roster->csv->header->len;
}

struct columns {
    guint handed_in;
    guint due;
    bool is_unique[MAX_LOGIN_COLUMNS]; /* it has no cell twice, and so may hold logins */
};

/* Keeps the later of the member's due date and the one in text, if that has one. */
static void extend_due(struct member_row *member, const char *text)
{
    g_autofree char *due = date_read(text);
    if (g_strcmp0(due, member->due) > 0)
        text_replace(&member->due, g_steal_pointer(&due));
}

static void add_student(struct roster *roster, guint row, const struct columns *columns)
{
    g_autofree char *number = text_capture("(\\d+)$", roster_cell(roster, row, IDENTIFIER_COLUMN));
    const char *name = roster_cell(roster, row, roster->blind ? IDENTIFIER_COLUMN : NAME_COLUMN);
    struct member_row *member = roster_add(roster, row, name);
    roster_add_token(member->tokens, "moodle", number);
    member->time = date_read(roster_cell(roster, row, columns->handed_in));
    extend_due(member, roster_cell(roster, row, columns->due));
    for (guint c = NAME_COLUMN; c < roster->column; c++) {
        const char *cell = roster_cell(roster, row, c);
        if (c > NAME_COLUMN) {
            bool is_unique = c < MAX_LOGIN_COLUMNS && columns->is_unique[c];
            if (is_unique && !strchr(cell, ' '))
                roster_add_login(member, cell);
            roster_add_token(member->teams, TOKEN_NAME, cell);
        }
        /* The status is a list with dashes, whose only date is that of an extension. */
        g_auto(GStrv) parts = g_strsplit(cell, " - ", -1);
        for (guint i = 1; parts[0] && parts[i]; i++)
            extend_due(member, parts[i]);
    }
}

bool moodle_read_roster(struct roster *roster, const char *path, const char *title G_GNUC_UNUSED,
                        GError **err G_GNUC_UNUSED)
{
    roster->csv = csv_parse_export(path, roster->text, NULL);
    const struct csv *csv = roster->csv;
    if (!csv || !csv->rows->len || !all_match(roster, IDENTIFIER_COLUMN, "^\\D+\\d+$"))
        return false;
    guint graded = csv->header->len - 1;
    while (graded && !all_match(roster, graded, TIME))
        graded--;
    guint maximum = graded;
    while (maximum > FIRST_GRADE_COLUMN && !is_maximum(roster, maximum))
        maximum--;
    if (maximum <= FIRST_GRADE_COLUMN)
        return false;
    if (!roster_number(roster_cell(roster, 0, maximum), &roster->possible))
        return false;
    guint handed_in = maximum + 1;
    while (handed_in < graded && !all_match(roster, handed_in, TIME))
        handed_in++;
    roster->system = "moodle";
    roster->column = maximum - 1;
    roster->capped = true;
    /* With another separator, commas are a spreadsheet's. Moodle reads a point in any language. */
    roster->decimal_comma = csv->separator == ',' && strchr(roster_cell(roster, 0, maximum), ',');
    /* Comments would overwrite those that were made in Moodle since. */
    for (guint c = 0; c <= graded; c++)
        if (c <= handed_in || c == graded)
            roster_keep(roster, (int)c);
    roster->date_column = (int)graded;
    roster->blind =
        roster->column <= FIRST_GRADE_COLUMN || variety(roster, NAME_COLUMN) <= MAX_STATUS_VARIETY;
    struct columns columns = {.handed_in = handed_in < graded ? handed_in : csv->header->len,
                              .due = find_due(roster)};
    for (guint c = 0; c < MIN(roster->column, MAX_LOGIN_COLUMNS); c++)
        columns.is_unique[c] = variety(roster, c) == 1;
    for (guint row = 0; row < csv->rows->len; row++)
        add_student(roster, row, &columns);
    return true;
}
