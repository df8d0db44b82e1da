/* The class at a glance, for the instructor. */
#ifndef VXSTALL_GRADE_EXPORT_SUMMARY_H
#define VXSTALL_GRADE_EXPORT_SUMMARY_H

#include "grade/course/gradebook.h"

/* What was handed in, before anything is built. submitters is the set of this run's students. */
char *summary_of_intake(const struct gradebook *gradebook, GHashTable *submitters);

/* The scores that were given up to a step, and have changed since. */
char *summary_of_changes(const struct gradebook *gradebook, int step);

/* undelivered is as comments_write() leaves it. */
char *summary_text(const struct gradebook *gradebook, const GPtrArray *undelivered);

/* One self-contained page, which adds the students' feedback and diffs. */
char *summary_html(const struct gradebook *gradebook, const GPtrArray *undelivered);

#endif
