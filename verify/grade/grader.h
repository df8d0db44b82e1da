/*
 * One run of the grader. Each stage hands the next a value:
 * download -> hand-ins -> changes -> evidence -> scores -> exports.
 */
#ifndef VXSTALL_GRADE_GRADER_H
#define VXSTALL_GRADE_GRADER_H

#include "grade/build/pool.h"
#include "grade/course/roster.h"
#include "grade/deadline.h"
#include "grade/download/pattern.h"
#include "grade/evidence/reference.h"

/* Students that the instructor names, each as course_find_named() takes them, or "all". Each list
 * may be NULL. */
struct choices {
    GStrv regrade; /* whose stored measurements are made again */
    GStrv latest;  /* whose work in this run's downloads is their latest */
    GStrv as_is;   /* whose work is graded though some of it is not understood */
};

struct grader {
    struct course *course;
    struct roster *roster; /* may be NULL */
    const char *title;
    bool names_assignment;         /* for the first time; its students so far had the default */
    const char *marks;             /* a table to read, or NULL */
    GStrv compare;                 /* earlier courses and other solutions; may be NULL */
    GStrv extensions;              /* may be NULL */
    const struct pattern *pattern; /* of another system's names, or NULL */
    const char *time;              /* at which a single student handed in, or NULL */
    struct allowance allowance;    /* with its cpus, a right solution must fit it */
    struct choices choices;
    struct reference *reference;
    const char *reference_to_make; /* the folder for its logs, if they are missing */
    bool reference_is_optional;    /* they are then made only for a class that has logs */
    struct base *base; /* NULL if only logs can be graded; then so is the pool's store */
    struct pool pool;
    bool with_series;       /* false in a student's own check, which has no solution to build */
    const char *gradescope; /* as in struct output */
    bool dry_run;
};

struct grader_result {
    char *report;    /* for standard output */
    bool incomplete; /* a hand-in of this run has no score, or was not taken in */
    bool faulty;     /* a mistake was named */
    bool stuck;      /* the course's commands or its machine failed */
};

/* With no operand and no student, it only builds the baseline. A student's own faults never make it
 * fail. */
bool grader_run(struct grader *grader, char *const *operands, struct grader_result *result,
                GError **err);

#endif
