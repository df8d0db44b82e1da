/* Names the mistakes behind lost marks. It changes no mark, and it never guesses. */
#ifndef VXSTALL_GRADE_SCORE_NAMING_H
#define VXSTALL_GRADE_SCORE_NAMING_H

#include "grade/sheet.h"

void naming_add_findings(struct sheet *sheet);

/* The mistake of an outcome for which outcome_is_breakdown() holds. */
const char *naming_breakdown(enum outcome outcome);

#endif
