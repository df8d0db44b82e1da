/* `vxstall check` and Gradescope's autograder: each grades one hand-in, with no course. */
#ifndef VXSTALL_GRADE_CHECK_CHECK_H
#define VXSTALL_GRADE_CHECK_CHECK_H

#include "grade/assess/assessor.h"
#include "grade/score/score.h"

struct check_request {
    const char *path; /* one student's, whatever its files are called */
    const struct rules *rules;
    struct timing timing;
    struct assess_choices choices;
    const char *results; /* where Gradescope's results.json is kept up to date, or NULL */
};

struct check_result {
    char *summary;
    char *feedback; /* starts with the summary */
    bool graded;
    bool faultless; /* no mistake was named */
};

bool check_handin(struct assessor *assessor, const struct check_request *request,
                  struct check_result *result, GError **err);

#endif
