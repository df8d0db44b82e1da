/* What a student reads: the mistakes, the marks, what became of each file, and the tests behind
 * each mark. */
#ifndef VXSTALL_GRADE_EXPORT_FEEDBACK_H
#define VXSTALL_GRADE_EXPORT_FEEDBACK_H

#include "grade/export/gradebook.h"

char *feedback_text(const struct row *row, double unproven);

#endif
