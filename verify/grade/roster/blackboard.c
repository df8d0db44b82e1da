/* The Grade Center's file. It starts with the names, the username and the student id. */
#include "grade/roster/systems.h"

#include "base/text.h"

enum { LAST_NAME, FIRST_NAME, USERNAME, STUDENT_ID };

static int column_of(const struct csv *csv, const char *name, int usual)
{
    return csv_column(csv, "Username") < 0 ? usual : csv_column(csv, name);
}

/* False if the heading is not that of a column of points. */
static bool read_points_possible(const char *heading, double *possible)
{
    if (text_matches("(Percentage|Letter|Text|Incomplete)\\] ?\\|", heading))
        return false;
    g_autofree char *points = text_capture("(\\d[\\d.,]*)[^]\\d]*\\] ?\\|\\d+$", heading);
    if (!points)
        return false;
    return roster_number(points, possible);
}

bool blackboard_read_roster(struct roster *roster, const char *path, const char *title,
                            GError **err)
{
    if (!text_matches("\\] ?\\|\\d+", roster->text))
        return false;
    roster->csv = csv_parse_export(path, roster->text, err);
    if (!roster->csv)
        return false;
    const struct csv *csv = roster->csv;
    const int columns[] = {
        column_of(csv, "Last_Name", LAST_NAME), column_of(csv, "First_Name", FIRST_NAME),
        column_of(csv, "Username", USERNAME), column_of(csv, "Student_ID", STUDENT_ID)};
    roster->system = "blackboard";
    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++)
        roster_keep(roster, columns[i]);
    if (!roster_find_score(roster, title, " \\[[^]]*\\] ?\\|\\d+", err))
        return false;
    const char *heading = csv->header->pdata[roster->column];
    if (!read_points_possible(heading, &roster->possible))
        return REFUSE(err, "%s: '%.80s' does not hold points; set its display to Score", path,
                      heading);
    for (guint row = 0; row < csv->rows->len; row++) {
        const char *cells[G_N_ELEMENTS(columns)];
        for (size_t i = 0; i < G_N_ELEMENTS(columns); i++)
            cells[i] = roster_cell(roster, row, (guint)columns[i]);
        roster->decimal_comma |=
            text_matches("^\\d+,\\d+$", roster_cell(roster, row, roster->column));
        if (!*cells[USERNAME])
            continue;
        g_autofree char *name = g_strconcat(cells[LAST_NAME], ", ", cells[FIRST_NAME], NULL);
        struct member_row *member = roster_add(roster, row, name);
        member->identity->email = g_strdup(cells[USERNAME]);
        roster_add_login(member, cells[USERNAME]);
        roster_add_login(member, cells[STUDENT_ID]);
    }
    return true;
}
