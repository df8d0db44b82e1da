/* The autograder's own time limit. At Gradescope's, a student gets 0 and is shown nothing. */
#ifndef VXSTALL_GRADE_CHECK_DEADLINE_H
#define VXSTALL_GRADE_CHECK_DEADLINE_H

#include "grade/assess/baseline.h"

#define DEADLINE_DEFAULT 540 /* seconds, of Gradescope's 600 */

struct allowance {
    int seconds;
    double cpus; /* the container's share; its memory goes with that */
};

/* After so many seconds the run is interrupted, and if that does not end it, it is ended. */
void deadline_start(int seconds);
bool deadline_has_passed(void);

/* Fails unless the reference's builds would fit, with room to spare. */
bool deadline_check(struct allowance allowance, const struct baseline *baseline, GError **err);

#endif
