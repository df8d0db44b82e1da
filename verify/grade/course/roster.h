/* Which student each row of the roster is. The course keeps a copy of that table. */
#ifndef VXSTALL_GRADE_COURSE_ROSTER_H
#define VXSTALL_GRADE_COURSE_ROSTER_H

#include "grade/course/course.h"
#include "grade/roster/table.h"

#define COURSE_ROSTER "roster.csv"

enum listing { LISTING_ABSENT, LISTING_LISTED, LISTING_EXCUSED, LISTING_AMBIGUOUS };

struct roster_place {
    enum listing listing;
    const struct member_row *member; /* NULL if absent; for a team, one of its members */
};

/* Refuses an export that does not have exactly one column for the assignment. */
struct roster *roster_read(const char *path, const char *title, GError **err);

/* Each login on the roster, as a token -> the first of that student's. To be freed. */
GHashTable *roster_logins(const struct roster *roster);

/* For roster_claim(). roster may be NULL. To be freed. */
GHashTable *roster_index(struct roster *roster, const struct course *course);

/* The student who was given marks or an extension as that row, before any work came; or NULL. */
struct student *roster_claim(GHashTable *index, const struct identity *identity);

/* Finds each student's row, and adds a student for each row without one. */
void roster_match(struct roster *roster, struct course *course);

/* Gives work that came without a time the one that the roster has. */
void roster_date(const struct roster *roster);

struct roster_place roster_place(const struct roster *roster, const struct student *student);

#endif
