/* Fills an assessment in from a change, and from what was measured of it. */
#ifndef VXSTALL_GRADE_EVIDENCE_ASSESS_H
#define VXSTALL_GRADE_EVIDENCE_ASSESS_H

#include "grade/evidence/assessment.h"
#include "grade/evidence/reference.h"
#include "grade/evidence/source.h"

/* What a hand-in's evidence still needs of its change, once the files are gone. */
struct change_summary {
    char *types;     /* its VX_types.toml */
    GPtrArray *runs; /* its logs */
    bool foreign;    /* as in struct change */
};

/* It shares the runs with change, and may outlive it. */
struct change_summary change_summarise(const struct change *change);
bool change_summary_has_logs(const struct change_summary *summary, enum part part);
void change_summary_clear(struct change_summary *summary);

struct assess_policy {
    int parts;
    bool logs_count;
    bool as_is; /* the instructor wants what was understood graded */
};

/*
 * All that needs no measurement and no reference. The parts that do are left pending. NULL only for
 * a fault of this machine.
 */
struct assessment *assess_change(const struct change *change, const struct base *base,
                                 struct assess_policy policy, GError **err);

void assess_logs(struct assessment *assessment, const struct change_summary *summary,
                 const struct reference *reference);

/* Finishes a part unless a measurement that it needs is NULL. */
void assess_source(struct assessment *assessment, enum part part,
                   const struct change_summary *summary, const struct expected_results *expected,
                   struct measurement *const found[TESTBENCH_COUNT],
                   const struct reference *reference);

#endif
