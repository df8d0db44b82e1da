/* What a student reads: the mistakes, the marks, what became of each file, and the tests behind
 * each mark. */
#ifndef VXSTALL_GRADE_EXPORT_FEEDBACK_H
#define VXSTALL_GRADE_EXPORT_FEEDBACK_H

#include "grade/export/gradebook.h"

char *feedback_text(const struct row *row, double unproven);

/* The same as Gradescope's results.json. */
char *feedback_gradescope(const struct row *row, const char *text);

/* A results.json for a run that ended before it had a student's result. */
char *feedback_gradescope_fault(const char *message);

#endif
