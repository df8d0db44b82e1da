/* The roster, which is an export of Canvas's gradebook. The course keeps a copy. */
#ifndef VXSTALL_GRADE_COURSE_ROSTER_H
#define VXSTALL_GRADE_COURSE_ROSTER_H

#include "base/csv.h"
#include "grade/course/course.h"

#define COURSE_ROSTER "roster.csv"

typedef struct roster {
    char *text;
    struct csv *csv;
    guint identity_columns;
    guint column;    /* of the assignment */
    double possible; /* 0 if the export does not say */
    bool decimal_comma;
    GHashTable *rows; /* a student -> their struct roster_place */
} roster_t;

enum listing { LISTING_ABSENT, LISTING_LISTED, LISTING_EXCUSED, LISTING_AMBIGUOUS };

struct roster_place {
    enum listing listing;
    guint row;
};

/* Refuses an export that does not have exactly one column for the assignment. */
struct roster *roster_read(const char *path, const char *title, GError **err);
void roster_free(struct roster *roster);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(roster_t, roster_free)

const char *roster_cell(const struct roster *roster, guint row, guint column);

/* Finds each student's row, and adds a student for each row without one. */
void roster_match(struct roster *roster, struct course *course);

struct roster_place roster_place(const struct roster *roster, const struct student *student);

/* The name in a row. */
char *roster_name(const struct roster *roster, guint row);

#endif
