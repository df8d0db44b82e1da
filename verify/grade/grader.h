/* Takes each student from what was handed in to a sheet for each part. */
#ifndef VXSTALL_GRADE_GRADER_H
#define VXSTALL_GRADE_GRADER_H

#include "grade/build/pool.h"
#include "grade/intake/course.h"
#include "grade/score/reference.h"
#include "grade/write/output.h"

struct grader {
    struct reference *reference;
    struct output *output;
    int parts;             /* 1 for Part A alone */
    struct course *course; /* NULL if only logs can be graded; then so is the pool's store */
    struct pool pool;
    bool with_series;         /* false in a student's own check, which has no solution to build */
    const GPtrArray *regrade; /* the students whose stored measurements are made again */
    bool warming;             /* there is no submission, and only the foundation is built */
    bool dry_run;
    const char *reference_to_make; /* the folder for its logs, if they are missing */
    bool reference_is_optional;    /* they are then made only for a class that has logs */
};

/* Writes each student's files as it gets there. A student's own faults never make it fail. */
bool grader_run(struct grader *grader, GError **err);

#endif
