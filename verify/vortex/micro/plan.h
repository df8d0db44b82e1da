/* Writes tests as a folder that Vortex's launcher can run, and reads back what the host printed. */
#ifndef VXSTALL_VORTEX_MICRO_PLAN_H
#define VXSTALL_VORTEX_MICRO_PLAN_H

#include "vortex/micro/suite.h"

struct plan {
    const struct suite *suite;
    GPtrArray *tests;    /* some of the suite's, or copies; all of one configuration */
    int breakdown_class; /* of the extended counters, or 0 */
    int seconds;         /* for each kernel */
    int moved[3];        /* other addresses for the FPU, LSU and SFU counts, or 0 */
};

/* Kernels that are there already are kept, with what was built from them. */
bool plan_write(const struct plan *plan, const char *folder, GError **err);

/* Where the plan reads a counter. */
int plan_address(const struct plan *plan, enum counter counter);

/* A digest of the host program and the Makefile, which run a plan. */
char *plan_harness_digest(void);

struct plan_summary {
    guint lines;    /* of results, good or bad */
    int slowest_ms; /* of the kernels */
};

/* Puts the counts, or the failure, into each program. */
struct plan_summary plan_read(const struct plan *plan, const char *log);

/* Gives every program the outcome of a launch that failed as a whole. */
void plan_fail(const struct plan *plan, enum outcome outcome, const char *reason);

#endif
