/* Whether edited criteria can be met, so that a slip in their file changes no score. */
#ifndef VXSTALL_GRADE_VARIANT_CRITERIA_CHECK_H
#define VXSTALL_GRADE_VARIANT_CRITERIA_CHECK_H

#include "grade/evidence/assessment.h"

/* Refuses a pattern that names no test of its criterion's property. */
bool criteria_check_patterns(const struct assignment *assignment, GError **err);

/* Refuses an item that logs can earn, and on which no log is tested. */
bool criteria_check_logs(const struct assignment *assignment, int parts, GError **err);

/* Refuses criteria under which an assessment that passed every test would lose marks. */
bool criteria_check_earned(const struct assessment *assessment, GError **err);

#endif
