/* Which student each row of the roster is. */
#ifndef VXSTALL_GRADE_COURSE_ROSTER_H
#define VXSTALL_GRADE_COURSE_ROSTER_H

#include "grade/course/course.h"
#include "grade/roster/table.h"

enum listing {
    LISTING_ABSENT,
    LISTING_LISTED,
    LISTING_EXCUSED,
    LISTING_AMBIGUOUS,
    LISTING_OTHER_NAME /* a row has their number, and not their name */
};

struct roster_place {
    enum listing listing;
    const struct member_row *member; /* NULL if absent; for a team, one of its members */
    bool team;
};

/*
 * Finds each student's row. With add_missing, a row without one gets a student who has handed in
 * nothing.
 */
void roster_match(struct roster *roster, struct course *course, bool add_missing);

/* The student who was given marks or an extension as that row, before any work came; or NULL. */
struct student *roster_claim(const struct roster *roster, const struct identity *identity);

/* In these, roster may be NULL. */
struct roster_place roster_place(const struct roster *roster, const struct student *student);

/* The student that an instructor's word names, in the course or on the roster; or NULL. */
struct student *roster_find_named(const struct roster *roster, const struct course *course,
                                  const char *name);

#endif
