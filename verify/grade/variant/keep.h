/* A course keeps a copy of its assignment, for later runs and for workers on other machines. */
#ifndef VXSTALL_GRADE_VARIANT_KEEP_H
#define VXSTALL_GRADE_VARIANT_KEEP_H

#include "grade/course/course.h"

/* Puts in force the assignment in given, or else with recall the course's copy, or else the
 * handout. */
bool variant_recall(const char *out, const char *given, bool recall, GError **err);

/* Refuses another rule than the one that the course's work was graded under. */
bool variant_keep(struct course *course, bool only_check, GError **err);

#endif
