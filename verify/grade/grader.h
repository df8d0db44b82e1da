/* Takes each student from what was handed in to findings. */
#ifndef VXSTALL_GRADE_GRADER_H
#define VXSTALL_GRADE_GRADER_H

#include "grade/course.h"
#include "grade/output.h"
#include "grade/pool.h"
#include "grade/reference.h"

struct grader {
    struct reference *reference;
    const struct output *output;
    int parts;             /* 1 for Part A alone */
    struct course *course; /* NULL if only logs can be graded; then so is the pool's workshop */
    struct pool pool;
    bool with_series; /* false in a student's own check, which has no solution to build */
};

/* Writes each student's files as it gets there. A student's own faults never make it fail. */
bool grader_run(struct grader *grader, GError **err);

#endif
