/* What every grade of a part rests on: the unpatched tree and the reference, built and measured. */
#ifndef VXSTALL_GRADE_ASSESS_BASELINE_H
#define VXSTALL_GRADE_ASSESS_BASELINE_H

#include "grade/build/measure.h"
#include "grade/evidence/source.h"
#include "grade/intake/refusal.h"

typedef struct baseline {
    const struct assignment *assignment;
    const char *unpatched[TESTBENCH_COUNT]; /* keys, which belong to the store */
    const char *reference[TESTBENCH_COUNT]; /* NULL in a student's own check */
    const char *handout[TESTBENCH_COUNT];   /* NULL unless the base needs the second reference */
    char *normal_digest[PART_COUNT];        /* of the reference */
    char *types;                            /* the reference's VX_types.toml */
    struct expected_results expected;
    GPtrArray *gaps[PART_COUNT]; /* what cannot be tested here, in words */
} baseline_t;

void baseline_clear(struct baseline *baseline);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(baseline_t, baseline_clear)

/* Plans the builds of so many parts. A student's own check has no series, and only first builds. */
bool baseline_plan(struct baseline *baseline, struct store *store, int parts, bool with_series,
                   GError **err);

void baseline_leave_out(struct baseline *baseline, enum testbench_id testbench);

/* Measures them for a part. *refusal is why they cannot be had, which is nobody's mistake. */
bool baseline_measure(struct baseline *baseline, struct store *store, struct pool_size size,
                      enum part part, enum refusal *refusal, GError **err);

#endif
