/* Any other list of students. Its ids and names go back, with a column for the score. */
#include "grade/roster/systems.h"

#include "base/text.h"

static const char *const id_columns[] = {"id",    "student_id",      "sid",   "username",
                                         "login", "github_username", "email", NULL};

static void add_student(struct roster *roster, guint row)
{
    struct member_row *member = NULL;
    for (const char *const *column = id_columns; *column; column++) {
        const char *id = csv_cell(roster->csv, row, *column);
        if (!*id)
            continue;
        if (!member) {
            member = roster_add(roster, row, id);
            if (*csv_cell(roster->csv, row, "name"))
                text_replace(&member->identity->name, g_strdup(csv_cell(roster->csv, row, "name")));
            member->identity->email = g_strdup(id);
        }
        roster_add_login(member, id);
    }
}

bool plain_read_roster(struct roster *roster, const char *path, const char *title, GError **err)
{
    for (const char *const *column = id_columns; *column && !roster->csv; column++)
        roster->csv = csv_parse(path, roster->text, ARGV(*column), NULL);
    const struct csv *csv = roster->csv;
    if (!csv) {
        g_autoptr(csv_t) any = csv_parse_export(path, roster->text, err);
        if (!any)
            return false;
        return REFUSE(err,
                      "%s is no export of Canvas, Blackboard or Brightspace, no worksheet of "
                      "Moodle that is graded in points, and has no column 'id'",
                      path);
    }
    roster->system = "scores";
    roster->separator = csv->separator;
    for (const char *const *column = id_columns; *column; column++)
        roster_keep(roster, csv_column(csv, *column));
    roster_keep(roster, csv_column(csv, "name"));
    int titled = csv_column(csv, title);
    roster->column = titled < 0 ? csv->header->len : (guint)titled;
    roster_keep(roster, (int)roster->column);
    for (guint row = 0; row < csv->rows->len; row++)
        add_student(roster, row);
    return true;
}
