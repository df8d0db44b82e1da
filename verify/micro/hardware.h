/* The hardware configurations that tests run on, and the counters that they read. */
#ifndef VXSTALL_MICRO_HARDWARE_H
#define VXSTALL_MICRO_HARDWARE_H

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
    bool tensor_core;
};

/* Ends with a row of zeros. */
extern const struct config configs[];

/* NULL for an unknown name. */
const struct config *config_find(const char *name);

/* Why a warp waits. The first four are the handout's units, in their order. */
enum cause {
    CAUSE_ALU,
    CAUSE_FPU,
    CAUSE_LSU,
    CAUSE_SFU,
    CAUSE_TCU,
    CAUSE_FCSR,
    CAUSE_STRUCTURAL,
    CAUSE_COUNT
};
extern const char *const cause_names[CAUSE_COUNT];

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
