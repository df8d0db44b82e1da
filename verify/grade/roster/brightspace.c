/*
 * An export of Brightspace's grades. A download names a student by a number that the export lacks,
 * so the name has to do, unless the instructor enters that number under UserId.
 */
#include "grade/roster/systems.h"

#include "base/text.h"

/* An export puts "#" before an id, to keep a spreadsheet from taking it for a number. */
static const char *id_in(const struct csv *csv, guint row, const char *column)
{
    const char *cell = csv_cell(csv, row, column);
    text_skip(&cell, "#");
    return cell;
}

static void add_student(struct roster *roster, guint row)
{
    const struct csv *csv = roster->csv;
    const char *first = csv_cell(csv, row, "First_Name");
    const char *last = csv_cell(csv, row, "Last_Name");
    const char *id = id_in(csv, row, "OrgDefinedId");
    const char *login = id_in(csv, row, "Username");
    g_autofree char *name = g_strconcat(first, " ", last, NULL);
    g_autofree char *listed = g_strconcat(last, ", ", first, NULL);
    const char *without_name = *login ? login : id;
    struct member_row *member = roster_add(roster, row, *last ? listed : without_name);
    member->identity->sis_id = *id ? g_strdup(id) : NULL;
    member->identity->email = *login ? g_strdup(login) : NULL;
    for (const char *const *column = ARGV("OrgDefinedId", "Username", "Email"); *column; column++)
        roster_add_login(member, id_in(csv, row, *column));
    roster_add_token(member->tokens, "brightspace", id_in(csv, row, "UserId"));
    if (*id_in(csv, row, "UserId"))
        return;
    roster_add_token(member->tokens, TOKEN_NAME, name);
    roster_add_token(member->tokens, TOKEN_NAME, listed);
}

bool brightspace_read_roster(struct roster *roster, const char *path, const char *title,
                             GError **err)
{
    if (!text_matches("(?i)End.of.Line.Indicator", roster->text))
        return false;
    roster->csv = csv_parse_export(path, roster->text, err);
    if (!roster->csv)
        return false;
    const struct csv *csv = roster->csv;
    roster->system = "brightspace";
    roster_keep(roster, csv_column(csv, "OrgDefinedId"));
    roster_keep(roster, csv_column(csv, "Username"));
    if (!roster->columns->len)
        return REFUSE(err, "%s has neither OrgDefinedId nor Username; export it with both", path);
    if (!roster_find_score(roster, title, " Points Grade( <[^>]*>)?", err))
        return false;
    roster_keep(roster, csv_column(csv, "End-of-Line_Indicator"));
    g_autofree char *points =
        text_capture("MaxPoints:([\\d.,]+)", csv->header->pdata[roster->column]);
    if (points) {
        if (!roster_number(points, &roster->possible))
            return REFUSE(err, "%s: the points possible, '%.40s', are not a number", path, points);
    }
    for (guint row = 0; row < csv->rows->len; row++)
        if (*id_in(csv, row, "OrgDefinedId") || *id_in(csv, row, "Username"))
            add_student(roster, row);
    return true;
}
