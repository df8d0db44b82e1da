/* Canvas takes every cell of an import, so only the student and the one assignment go back. */
#include "grade/roster/systems.h"

#include "base/text.h"

static char *name_in(const struct csv *csv, guint row)
{
    if (csv_column(csv, "LastName") < 0)
        return g_strdup(csv_cell(csv, row, "Student"));
    return g_strconcat(csv_cell(csv, row, "LastName"), ", ", csv_cell(csv, row, "FirstName"), NULL);
}

static void add_student(struct roster *roster, guint row)
{
    const struct csv *csv = roster->csv;
    g_autofree char *name = name_in(csv, row);
    struct member_row *member = roster_add(roster, row, name);
    member->identity->canvas_id = g_strdup(csv_cell(csv, row, "ID"));
    roster_add_token(member->tokens, "canvas", csv_cell(csv, row, "ID"));
    roster_add_login(member, csv_cell(csv, row, "SIS_User_ID"));
    roster_add_login(member, csv_cell(csv, row, "SIS_Login_ID"));
    member->excused = !g_ascii_strcasecmp(roster_cell(roster, row, roster->column), "EX");
}

bool canvas_read_roster(struct roster *roster, const char *path, const char *title, GError **err)
{
    if (!text_matches(
            "(?mi)^(?=.*\\bID\\b)(?=.*\\bSection\\b)(\\W*(Student|LastName)\\b|.* \\(\\d+\\))",
            roster->text))
        return false;
    roster->csv = csv_parse(path, roster->text, ARGV("ID", "Section"), err);
    if (!roster->csv)
        return false;
    const struct csv *csv = roster->csv;
    roster->system = "canvas";
    roster->separator = csv->separator == ';' ? ';' : ',';
    for (int c = 0; c <= MAX(csv_column(csv, "Section"), csv_column(csv, "ID")); c++)
        roster_keep(roster, c);
    if (!roster_find_score(roster, title, " \\(\\d+\\)", err))
        return false;
    for (guint row = 0; row < csv->rows->len; row++) {
        const char *points = roster_cell(roster, row, roster->column);
        roster->decimal_comma |= text_matches("\\d,\\d\\d?$", points);
        if (*csv_cell(csv, row, "ID")) {
            add_student(roster, row);
            continue;
        }
        if (!*points || !strstr(roster_cell(roster, row, 0), "Points Possible"))
            continue;
        if (!roster_number(points, &roster->possible))
            return REFUSE(err, "%s:%ld: the points possible, '%.40s', are not a number", path,
                          csv_line(csv, row), points);
    }
    return true;
}
