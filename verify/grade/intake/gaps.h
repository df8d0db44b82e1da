/* Looks for work that a change does not have: in what was left over, and in what it refers to. */
#ifndef VXSTALL_GRADE_INTAKE_GAPS_H
#define VXSTALL_GRADE_INTAKE_GAPS_H

#include "grade/intake/intake.h"

/* Enters the leftovers and the unmatched files in the ledger, and holds the score for each gap. */
void gaps_check(struct intake *intake);

#endif
