/* Grades logs against the reference's logs. */
#ifndef VXSTALL_GRADE_LOGS_H
#define VXSTALL_GRADE_LOGS_H

#include "grade/mistake.h"

/* Whether the reference has any of the four runs that students make for a part. */
bool logs_can_grade(const GPtrArray *reference, enum part part);

/*
 * Adds the findings of one part, and sets *coverage to the fraction of its runs that were handed
 * in. Returns why they are of another revision, to be freed, or NULL.
 */
char *logs_grade(const GPtrArray *runs, const GPtrArray *reference, enum part part,
                 GArray *findings, double *coverage);

#endif
