/* What a student reads: the mistakes, the marks, and the tests behind each mark. */
#ifndef VXSTALL_GRADE_WRITE_FEEDBACK_H
#define VXSTALL_GRADE_WRITE_FEEDBACK_H

#include "grade/write/report.h"

char *feedback_text(const struct student *student, const struct score *score, double unproven);

/* The same as Gradescope's results.json. */
char *feedback_gradescope(const struct student *student, const struct score *score,
                          const char *text);

/* A results.json for a run that ended before it had a student's result. */
char *feedback_gradescope_fault(const char *message);

#endif
