/* Grades one hand-in, with no course: a student's own check, and the autograder. */
#ifndef VXSTALL_GRADE_CHECK_SINGLE_H
#define VXSTALL_GRADE_CHECK_SINGLE_H

#include "grade/assess/assessor.h"
#include "grade/score/score.h"

struct single_request {
    const char *path; /* one student's, whatever its files are called */
    const struct rules *rules;
    struct timing timing;
    struct assess_choices choices;
    const char *results; /* where Gradescope's results.json is kept up to date, or NULL */
};

struct single_result {
    char *feedback;
    bool graded;
    bool faultless; /* no mistake was named */
};

bool single_grade(struct assessor *assessor, const struct single_request *request,
                  struct single_result *result, GError **err);

#endif
