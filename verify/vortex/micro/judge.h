/* Judges a measured test by what it claims. */
#ifndef VXSTALL_VORTEX_MICRO_JUDGE_H
#define VXSTALL_VORTEX_MICRO_JUDGE_H

#include "vortex/micro/test.h"
#include "vortex/verify/verdict.h"

typedef struct judgement {
    enum status status;
    char *message; /* why it failed or was skipped */
    double value;  /* the test's result; NaN if it has none */
} judgement_t;

/*
 * margin is the number of cycles at the end of each wait that the model may give to the remainder.
 * test may be NULL, which has not run.
 */
struct judgement judge_test(const struct test *test, int margin);
void judgement_clear(struct judgement *judgement);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(judgement_t, judgement_clear)

/* Why the two models' runs of one test contradict each other, or NULL. */
const char *judge_models(const struct test *simx, const struct test *rtl);

#endif
