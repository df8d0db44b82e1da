/*
 * A reader for each course system's table. Each parses roster->text, and says which columns go
 * back. One that finds another system's table returns false and leaves *err alone.
 */
#ifndef VXSTALL_GRADE_ROSTER_SYSTEMS_H
#define VXSTALL_GRADE_ROSTER_SYSTEMS_H

#include "grade/roster/table.h"

typedef bool roster_reader(struct roster *roster, const char *path, const char *title,
                           GError **err);

roster_reader canvas_read_roster, brightspace_read_roster, blackboard_read_roster,
    moodle_read_roster, plain_read_roster;

/* Refuses an export that does not have exactly one column for the assignment. */
struct roster *roster_parse(const char *path, const char *text, const char *title, GError **err);

#endif
