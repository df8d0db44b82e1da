/* Writes tests as a folder that Vortex's launcher can run, and reads back what the host printed. */
#ifndef VXSTALL_MICRO_PLAN_H
#define VXSTALL_MICRO_PLAN_H

#include "micro/suite.h"

struct plan {
    const struct suite *suite;
    json_t *tests;       /* some of the suite's, or copies; all of one configuration */
    int breakdown_class; /* of the extended counters, or 0 */
    int seconds;         /* for each kernel */
    int moved[3];        /* other addresses for the FPU, LSU and SFU counts, or 0 */
};

/* Kernels that are there already are kept, with what was built from them. */
bool plan_write(const struct plan *plan, const char *folder, GError **err);

/* Puts the counts, or the failure, into each program. Returns how many runs gave counts. */
guint plan_read(const struct plan *plan, const char *log);

/* Whether every program of the test has its counts. */
bool test_is_measured(const json_t *test);

#endif
