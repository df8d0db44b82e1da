/* The points for each item and question. */
#ifndef VXSTALL_GRADE_SCORE_RUBRIC_H
#define VXSTALL_GRADE_SCORE_RUBRIC_H

#include "assignment/assignment.h"
#include "base/error.h"
#include "grade/testbench/testbench.h"

#define RUBRIC_VERSION 1
#define RUBRIC_QUESTIONS 7
#define FIRST_QUESTION (PART_COUNT * MAX_ITEMS)
#define RUBRIC_LINES (FIRST_QUESTION + RUBRIC_QUESTIONS)

struct rubric {
    double points[RUBRIC_LINES];
    double unproven; /* the share that is given where another mistake hides a result */
};

/* A line's name, such as "a.warp" or "q3"; NULL for an item that its part does not have. */
const char *rubric_line_name(const struct assignment *assignment, int line);

/* The line of that name, in any case, or -1. */
int rubric_find_line(const struct assignment *assignment, const char *name);

bool rubric_parse(const struct assignment *assignment, struct rubric *rubric, const char *path,
                  const char *text, GError **err);

#endif
