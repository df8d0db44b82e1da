/* The files that the grader writes. docs/grader.md describes each. */
#ifndef VXSTALL_GRADE_WRITE_OUTPUT_H
#define VXSTALL_GRADE_WRITE_OUTPUT_H

#include "grade/write/report.h"

/* The student's feedback, and the same for Gradescope. */
bool output_student(const struct output *output, const struct student *student, GError **err);

/* grades.csv, canvas.csv and summary.txt. *summary is the last of these, to be freed. */
bool output_class(const struct output *output, char **summary, GError **err);

#endif
