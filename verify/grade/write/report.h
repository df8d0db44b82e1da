/* What the writers are given, and the words that they share. */
#ifndef VXSTALL_GRADE_WRITE_REPORT_H
#define VXSTALL_GRADE_WRITE_REPORT_H

#include "grade/score/rubric.h"

struct output {
    const char *folder;
    const GPtrArray *students;
    const struct rubric *rubric;
    const struct marks *marks; /* may be NULL, as may the two below */
    const struct csv *gradebook;
    const char *gradescope; /* one more place for a single student's results.json */
    const char *assignment;
};

extern const char *const refusal_reasons[REFUSAL_COUNT];
extern const char logs_prove_less[];

/* "graded", "pending", "missing", or "not graded: " and why. */
char *output_status(const struct student *student);

/* With at most two decimals, and "" for NaN. */
char *output_points(double points);

#endif
