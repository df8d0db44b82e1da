/* The class at a glance, for the instructor. */
#ifndef VXSTALL_GRADE_WRITE_SUMMARY_H
#define VXSTALL_GRADE_WRITE_SUMMARY_H

#include "grade/write/report.h"

/* What was handed in, before anything is built. */
char *summary_of_intake(const struct output *output);

char *summary_text(const struct output *output);

/* One self-contained page, which adds each student's evidence and diff. */
char *summary_html(const struct output *output);

#endif
