/* The files that the grader writes. docs/grader.md describes each. */
#ifndef VXSTALL_GRADE_WRITE_OUTPUT_H
#define VXSTALL_GRADE_WRITE_OUTPUT_H

#include "grade/write/report.h"

/* The student's evidence, their feedback, and the same for Gradescope. */
bool output_student(const struct output *output, const struct student *student, GError **err);

/* grades.csv, canvas.csv and summary.txt, which are kept up to date as the builds end. */
bool output_class(const struct output *output, GError **err);

/* Those, and the files that are written once: class.html and feedback.zip. */
bool output_finish(const struct output *output, GError **err);

#endif
