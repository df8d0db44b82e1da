/* Finds source that is equal or close to another's. That is for the instructor, and changes no
 * score. */
#ifndef VXSTALL_GRADE_SCORE_COPIES_H
#define VXSTALL_GRADE_SCORE_COPIES_H

#include "grade/student.h"

struct resemblance {
    const struct student *students[2];
    double share; /* of their distinctive code that they have in common */
};

/*
 * Adds fingerprints of the code that a file gains. They do not change with layout, comments or the
 * student's own names, and leave out the statements that the handout dictates.
 */
void copies_add_prints(GArray *prints, const char *original, const char *diff);

/*
 * Adds remarks to the students, and returns an array of struct resemblance, closest first.
 * reference holds the likeness of each of our own parts, or NULL.
 */
GArray *copies_find(const GPtrArray *students, char *const reference[PART_COUNT]);

#endif
