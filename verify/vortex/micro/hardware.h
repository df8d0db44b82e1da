/* The hardware configurations that tests run on, and the counters that they read. */
#ifndef VXSTALL_VORTEX_MICRO_HARDWARE_H
#define VXSTALL_VORTEX_MICRO_HARDWARE_H

#include "assignment/assignment.h"
#include "vortex/log/profile.h"

#include <glib.h>
#include <stdbool.h>

/* Every configuration has at least these. */
#define MICRO_WARPS 4
#define MICRO_THREADS 4
#define MICRO_REGISTERS 32 /* in each of the two files */

#define MICRO_MAX_WARPS 64
#define MICRO_MAX_CORES 2

struct config {
    const char *name;
    const char *defines;
    int cores;
    int slices;
    int warps;
    int xlen;
    enum { UNITS_USUAL, UNITS_NO_FPU, UNITS_TENSOR } units;
    bool atomics;
};

/* Ends with a row of zeros. */
extern const struct config configs[];

/* NULL for an unknown name. */
const struct config *config_find(const char *name);

enum counter {
    COUNTER_CYCLES,
    COUNTER_INSTRS,
    COUNTER_STALLS, /* COUNTER_STALLS + place is the counter in that place */
    COUNTER_FPU,
    COUNTER_LSU,
    COUNTER_SFU,
    COUNTER_ICACHE_MISSES, /* the first of the cache counters */
    COUNTER_L1_READS,
    COUNTER_L1_WRITES,
    COUNTER_L1_READ_MISSES,
    COUNTER_L1_WRITE_MISSES,
    COUNTER_L1_WRITE_BACKS,
    COUNTER_L2_READS,
    COUNTER_L2_WRITES,
    COUNTER_L2_READ_MISSES,
    COUNTER_L2_WRITE_MISSES,
    COUNTER_LOCAL_READS,
    COUNTER_LOCAL_WRITES,
    COUNTER_BY_FIRST, /* the extended series' counters start here; add a cause to these two */
    COUNTER_BY_WARPS = COUNTER_BY_FIRST + CAUSE_COUNT,
    COUNTER_WARPS = COUNTER_BY_WARPS + CAUSE_COUNT,
    COUNTER_ISSUED,
    COUNTER_EXPOSED,
    COUNTER_FLAGS,
    COUNTER_PROFILE_FIRST, /* the host makes the rest from the profile; see microtests/waits.h */
    COUNTER_PROFILE_WARPS,
    COUNTER_PROFILE_LOWEST,
    COUNTER_CHARGED_FETCH,
    COUNTER_CHARGED_BRANCH,
    COUNTER_CHARGED_FPU,
    COUNTER_CHARGED_LOAD,
    COUNTER_CHARGED_FULL,
    COUNTER_CHARGED_ICACHE,
    COUNTER_CHARGED_BARRIER,
    COUNTER_CHARGED_ENDED,
    COUNTER_PROFILE_REQUESTS, /* only SimX has these two */
    COUNTER_PROFILE_MISSES,
    COUNTER_COUNT
};

/* A set of counters is a bit mask. */
static inline uint64_t counter_bit(enum counter counter)
{
    return (uint64_t)1 << counter;
}

#define CLASS_OF_TREE 0 /* the extended series takes whichever class is free in a tree */

/* Where the host reads a counter. */
struct counter_source {
    const char *name;
    int perf_class;
    int address; /* 0 where the assignment or log/lines.h has it */
};
extern const struct counter_source counters[COUNTER_COUNT];
int counter_address(const struct assignment *assignment, enum counter counter);

/* COUNTER_COUNT for an unknown name. */
enum counter counter_find(const char *name);

#endif
