/* Evidence from logs, which are compared with the reference's. */
#ifndef VXSTALL_GRADE_EVIDENCE_LOGS_H
#define VXSTALL_GRADE_EVIDENCE_LOGS_H

#include "grade/evidence/evidence.h"

/* The names of the runs that students make for the first parts and reference lacks, or NULL. */
char *logs_lacking(const GPtrArray *reference, int parts);

/* Why the runs are of another revision or toolchain, to be freed; NULL if they are not. */
char *logs_foreign(const GPtrArray *runs, const GPtrArray *reference);

/* Each run earns its own share of each item, so a missing one costs no less than a wrong one. */
void logs_examine(struct evidence *evidence, enum part part, const GPtrArray *runs,
                  const GPtrArray *reference);

/* The same run as like with the handout's settings, or NULL. */
const struct run *logs_find(const GPtrArray *runs, const struct run *like);

/* Whether two reports have the same attribution lines, as far as the first has any. */
bool logs_agree(const struct run *run, const struct run *other);

#endif
