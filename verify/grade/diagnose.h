/* Names the mistakes that a student's microtest results show. */
#ifndef VXSTALL_GRADE_DIAGNOSE_H
#define VXSTALL_GRADE_DIAGNOSE_H

#include "base/json.h"
#include "check/verdict.h"
#include "grade/mistake.h"

struct evidence_set {
    const json_t *student;
    const json_t *unpatched; /* the same tests without any change, for the timing */
    GHashTable *excluded;    /* names of tests that the reference does not pass */
};

void diagnose_rule(const struct evidence_set *set, enum part part, GArray *findings);

/* Compares what Vortex's printer showed with the counts that were read by address. */
void diagnose_printer(const json_t *student, GArray *findings);

/* The mistake behind a failed check of `vxstall verify`, or NULL if it is none of the printer's. */
const char *diagnose_check(const struct check *check);

#endif
