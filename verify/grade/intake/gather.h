/* Finds the students in what an instructor passes. */
#ifndef VXSTALL_GRADE_INTAKE_GATHER_H
#define VXSTALL_GRADE_INTAKE_GATHER_H

#include "base/error.h"
#include "grade/student.h"

struct intake {
    char *const *operands;
    bool single;         /* an operand is one student's, whatever its files are called */
    const char *scratch; /* where a download's files are saved */
};

/*
 * Adds to students one for each operand, or for each student of a class's download. One who is
 * there from an earlier run is replaced. Files of a download that fit no one go into strays.
 */
bool students_gather(struct intake intake, GPtrArray *students, GPtrArray *strays, GError **err);

#endif
