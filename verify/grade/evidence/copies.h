/* Finds source that is equal or close to another's. That is for the instructor, and changes no
 * score. */
#ifndef VXSTALL_GRADE_EVIDENCE_COPIES_H
#define VXSTALL_GRADE_EVIDENCE_COPIES_H

#include "grade/evidence/assessment.h"

/* One student's source, and where to put what is found about it. */
struct source {
    const char *id;
    const char *group; /* or NULL */
    const struct assessment *assessment;
    GPtrArray *remarks; /* NULL for a solution from outside the class; those come first */
    guint number;       /* the caller's own */
};

struct resemblance {
    guint numbers[2];
    double share; /* of their distinctive code that they have in common */
};

/*
 * Adds fingerprints of the code that a file gains. They do not change with layout, comments or the
 * student's own names, and leave out the statements that the handout dictates.
 */
void copies_add_fingerprints(const struct assignment *assignment, GArray *fingerprints,
                             const char *original, const char *diff);

/* Takes an array of struct source, and returns the resemblances within the class, closest first. */
GArray *copies_find(const GArray *sources);

#endif
