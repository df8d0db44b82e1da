/* Evidence about the counting rule, from the stepped tests. */
#ifndef VXSTALL_GRADE_EVIDENCE_RULE_H
#define VXSTALL_GRADE_EVIDENCE_RULE_H

#include "grade/evidence/evidence.h"
#include "vortex/micro/test.h"

/* A student's run of a test, and the same without any change. */
struct sample {
    const struct test *test;
    const struct test *unpatched;
};

/*
 * Adds the results of an array of struct sample, all stepped tests. Returns whether the counters
 * move at all. margin is as for judge_test().
 */
bool rule_examine(struct evidence *evidence, const GArray *samples, int margin);

/* Whether a counter of Vortex's own is the same in both runs, in each program and on each core. */
bool sample_agrees(const struct sample *sample, enum counter counter);

#endif
