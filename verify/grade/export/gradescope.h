/* Gradescope's results.json. */
#ifndef VXSTALL_GRADE_EXPORT_GRADESCOPE_H
#define VXSTALL_GRADE_EXPORT_GRADESCOPE_H

#include "grade/score/score.h"

/* text is the student's feedback. */
char *gradescope_results(const struct grade *grade, const char *text, double unproven);

/* For a run that ended before it had a student's result. */
char *gradescope_fault(const char *message);

#endif
