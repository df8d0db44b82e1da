/* Names the mistakes behind lost marks. It changes no mark, and it never guesses. */
#ifndef VXSTALL_GRADE_EVIDENCE_NAMING_H
#define VXSTALL_GRADE_EVIDENCE_NAMING_H

#include "grade/evidence/evidence.h"

void naming_add_findings(struct evidence *evidence);

/* The mistake of an outcome for which outcome_is_breakdown() holds. */
const char *naming_breakdown(enum outcome outcome);

#endif
