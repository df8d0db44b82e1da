/*
 * A row for each student, with their score: a function of the course's facts and today's settings,
 * and of nothing else. Every export is a view of it.
 */
#ifndef VXSTALL_GRADE_COURSE_GRADEBOOK_H
#define VXSTALL_GRADE_COURSE_GRADEBOOK_H

#include "grade/course/roster.h"
#include "grade/course/work.h"
#include "grade/score/score.h"

/* Today's settings, as far as a score depends on them. */
struct gradebook_settings {
    struct rules rules; /* less the questions, which the marks decide */
    const char *title;
    struct roster *roster;  /* may be NULL */
    GHashTable *extensions; /* a student -> an extension that holds for this run alone */
};

struct row {
    struct student *student;
    struct latest latest;
    const struct measurement_fact *measurement; /* of that work, or NULL */
    struct marks marks;
    struct roster_place place;
    struct grade grade;
    GPtrArray *remarks; /* flags that depend on the class or the roster */
};

typedef struct gradebook {
    struct course *course;
    struct rules rules;
    const struct roster *roster; /* may be NULL */
    const char *title;
    GArray *rows;                  /* in the order of the course's students */
    GArray *copies;                /* of struct resemblance, whose numbers are those of rows */
    double maximum;                /* what the rubric gives for all that the course can grade */
    struct assessment *unmeasured; /* stands for work that has no measurement */
} gradebook_t;

/* It points into the course, and holds until a fact other than an export is added. */
struct gradebook *gradebook_new(struct course *course, const struct gradebook_settings *settings);
void gradebook_free(struct gradebook *gradebook);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(gradebook_t, gradebook_free)

struct row *gradebook_row(const struct gradebook *gradebook, guint index);

/* All that the instructor should know of it, and what to do. */
char *row_flags(const struct row *row);

#endif
