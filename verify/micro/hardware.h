/* The hardware configurations that tests run on, and the counters that they read. */
#ifndef VXSTALL_MICRO_HARDWARE_H
#define VXSTALL_MICRO_HARDWARE_H

#include "log/breakdown.h"

#include <glib.h>
#include <stdbool.h>

/* Every configuration has these. */
#define MICRO_WARPS 4
#define MICRO_THREADS 4
#define MICRO_MAX_CORES 2

struct config {
    const char *name;
    const char *defines;
    int cores;
    int slices;
    int xlen;
};

/* Ends with a row of zeros. */
extern const struct config configs[];

/* NULL for an unknown name. */
const struct config *config_find(const char *name);

enum counter_group { GROUP_CORE, GROUP_CACHE, GROUP_BREAKDOWN };

struct counter {
    const char *name;
    enum counter_group group;
    int perf_class; /* 0 where the tree decides it */
    int address;
};

/* Ends with a row of zeros. Every test reads GROUP_CORE, and perhaps one other group. */
extern const struct counter counters[];

#endif
