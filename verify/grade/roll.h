/* The students that an output folder has graded, so that a later run adds to the class. */
#ifndef VXSTALL_GRADE_ROLL_H
#define VXSTALL_GRADE_ROLL_H

#include "base/error.h"
#include "grade/student.h"

/* Keeps the evidence and not the score, so that a later rubric or mark applies to it too. */
bool roll_save(const char *out, const struct student *student, GError **err);

/* Adds the stored students, each marked as earlier. */
bool roll_load(const char *out, GPtrArray *students, GError **err);

#endif
