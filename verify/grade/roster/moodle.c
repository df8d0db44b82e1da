/*
 * The offline grading worksheet. Its headings are in the instructor's language, so a column is
 * known by its cells: the identifier, perhaps names, the status, perhaps the team and the marker,
 * the grade, the maximum, words, the hand-in's time, perhaps its text, the grade's time, and
 * comments.
 */
#include "grade/roster/systems.h"

#include "base/settings.h"
#include "base/text.h"
#include "grade/download/date.h"

#define NUMBER "\\d+([.,]\\d+)?"
#define TIME "^(-|.{0,40}\\d{4}.{0,40})$"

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

/* Under blind marking the status follows the identifier, and that takes few values. */
static bool has_names(const struct roster *roster)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint row = 0; row < roster->csv->rows->len; row++)
        g_hash_table_add(seen, (void *)roster_cell(roster, row, 1));
    return roster->column > 2 && 2 * g_hash_table_size(seen) > roster->csv->rows->len;
}

static void add_student(struct roster *roster, guint row, bool named, guint handed_in)
{
    const char *identifier = roster_cell(roster, row, 0);
    g_autofree char *number = text_capture("(\\d+)$", identifier);
    struct member_row *member = roster_add(roster, row, roster_cell(roster, row, named));
    identity_add_key(member->identity, "moodle", number);
    roster_add_token(member->tokens, "moodle", number);
    for (guint c = 2; c < roster->column; c++)
        if (strchr(roster_cell(roster, row, c), '@'))
            roster_add_token(member->tokens, TOKEN_LOGIN, roster_cell(roster, row, c));
    /* Since Moodle 4.1 a team's folder has its name and its own number, which may be a student's
     * too. */
    for (guint c = MAX(roster->column, 4) - 2; c < roster->column; c++)
        roster_add_token(member->teams, TOKEN_NAME, roster_cell(roster, row, c));
    member->time = date_read(roster_cell(roster, row, handed_in));
}

bool moodle_read_roster(struct roster *roster, const char *path, const char *title G_GNUC_UNUSED,
                        GError **err G_GNUC_UNUSED)
{
    const struct csv *csv = roster->csv = csv_parse_export(path, roster->text, NULL);
    if (!csv || !csv->rows->len || !all_match(roster, 0, "^\\D+\\d+$"))
        return false;
    guint graded = csv->header->len - 1;
    while (graded && !all_match(roster, graded, TIME))
        graded--;
    guint maximum = graded;
    while (maximum > 2 && !is_maximum(roster, maximum))
        maximum--;
    if (maximum <= 2 || !settings_number(roster_cell(roster, 0, maximum), &roster->possible))
        return false;
    guint handed_in = maximum + 1;
    while (handed_in < graded && !all_match(roster, handed_in, TIME))
        handed_in++;
    roster->system = "moodle";
    roster->column = maximum - 1;
    roster->capped = true;
    /* With another separator, the commas are a spreadsheet's. Moodle reads a point in any language.
     */
    roster->decimal_comma = csv->separator == ',' && strchr(roster_cell(roster, 0, maximum), ',');
    /* Comments would overwrite those that were made in Moodle since. */
    for (guint c = 0; c <= graded; c++)
        roster_keep(roster, c <= handed_in || c == graded ? (int)c : -1);
    bool named = has_names(roster);
    for (guint row = 0; row < csv->rows->len; row++)
        add_student(roster, row, named, handed_in < graded ? handed_in : csv->header->len);
    return true;
}
