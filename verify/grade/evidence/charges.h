/* Holds what a student's build charged to each unit in a program to what the reference did. */
#ifndef VXSTALL_GRADE_EVIDENCE_CHARGES_H
#define VXSTALL_GRADE_EVIDENCE_CHARGES_H

#include "grade/testbench/measurement.h"

struct answers {
    const struct measurement *student;
    const struct measurement *reference;
    const struct measurement *handout; /* the second reference, or NULL */
};

/* What is wrong with the counts of a test that the student and the reference both ran, or NULL. */
char *charges_compare(const struct answers *answers, const char *name);

#endif
