/* Finds the students in what an instructor passes. */
#ifndef VXSTALL_GRADE_INTAKE_GATHER_H
#define VXSTALL_GRADE_INTAKE_GATHER_H

#include "base/error.h"
#include "grade/student.h"

/*
 * A student for each operand, or for each user of a Canvas download, whose files are saved below
 * scratch. Returns an array that owns them.
 */
GPtrArray *students_gather(char *const *operands, const char *scratch, GError **err);

#endif
