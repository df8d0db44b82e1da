/* The class at a glance, for the instructor. */
#ifndef VXSTALL_GRADE_EXPORT_SUMMARY_H
#define VXSTALL_GRADE_EXPORT_SUMMARY_H

#include "grade/export/gradebook.h"

/* What was handed in, before anything is built. arrived is the set of this run's students. */
char *summary_of_intake(const struct gradebook *gradebook, GHashTable *arrived);

/* The last change to each of these students' scores. */
char *summary_of_changes(const GPtrArray *students);

char *summary_text(const struct gradebook *gradebook);

/* One self-contained page, which adds each student's ledger, evidence and diff. */
char *summary_html(const struct gradebook *gradebook);

#endif
