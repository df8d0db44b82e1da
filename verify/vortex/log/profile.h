/* The lines that the profile patches print at the end of each launch. */
#ifndef VXSTALL_VORTEX_LOG_PROFILE_H
#define VXSTALL_VORTEX_LOG_PROFILE_H

#include "vortex/log/lines.h"

#include <glib.h>

#define PROFILE_KEYWORD "PROFILE: "
#define PROFILE_DEFINE "-DVX_SCRB_PROFILE"
#define PROFILE_HEADER "sim/common/scrb_calls.h" /* a checkout has it with those patches */
#define PROFILE_VERSION 3
#define PROFILE_MAX_DEPTH 128         /* of a chain of calls */
#define PROFILE_EXPERIMENTS "what-if" /* their folder, beside the logs */

/* What a cycle is charged to. */
enum charge {
    CHARGE_ISSUE,
    CHARGE_FETCH,
    CHARGE_ICACHE,
    CHARGE_BRANCH,
    CHARGE_ALU,
    CHARGE_FPU,
    CHARGE_SFU,
    CHARGE_TCU,
    CHARGE_FCSR,
    CHARGE_LOAD,
    CHARGE_MISS,
    CHARGE_CONFLICT,
    CHARGE_FLUSH,
    CHARGE_FULL, /* of version 2, which does not say what is full */
    CHARGE_BARRIER,
    CHARGE_ENDED,
    CHARGE_UNSELECTED,
    CHARGE_OVERLAP,
    CHARGE_STACK,
    CHARGE_MEMORY,
    CHARGE_FULL_ALU,
    CHARGE_FULL_FPU,
    CHARGE_FULL_LSU,
    CHARGE_FULL_SFU,
    CHARGE_FULL_TCU,
    CHARGE_COUNT
};
extern const char *const charge_names[CHARGE_COUNT];

/* Version 1 has no charges. It tells what a slot is lost to: a stall's cause, or one of these. */
enum { LOSS_FETCH = CAUSE_COUNT, LOSS_CONTROL, LOSS_IDLE, LOSS_COUNT };

/* Where a load was served. Only SimX knows. */
enum memory_level {
    MEMORY_LEVEL_UNKNOWN,
    MEMORY_LEVEL_LOCAL,
    MEMORY_LEVEL_HIT,
    MEMORY_LEVEL_MISS,
    MEMORY_LEVEL_COUNT
};
extern const char *const memory_level_names[MEMORY_LEVEL_COUNT];

/* Ways to count a wait: for the lowest blocked warp, for all, and while it also stops a fetch. */
enum counting { COUNTING_FIRST, COUNTING_WARPS, COUNTING_CRITICAL, COUNTING_COUNT };
extern const char *const counting_names[COUNTING_COUNT];

/* Sums over the executions of a load or store in SimX. The latency is from issue to commit. */
enum traffic {
    TRAFFIC_REQUESTS,
    TRAFFIC_MISSES,
    TRAFFIC_LATENCY,
    TRAFFIC_CONFLICTS,
    TRAFFIC_COUNT
};

struct profiled_wait {
    uint64_t pc;
    uint64_t producer; /* 0 for a full unit */
    char reg[8];       /* "x6", "f3" or "none" */
    enum cause cause;
    enum memory_level level;
    uint64_t cycles[COUNTING_COUNT];
};

/* What version 2 and later tell of an instruction. A share is one warp's part of one cycle. */
struct execution_detail {
    uint64_t code; /* the instruction's word */
    uint64_t threads;
    uint64_t accesses[TRAFFIC_COUNT];
    uint64_t shares[CHARGE_COUNT];
};

/* A chain of calls, by its last one. They count from 1, and 0 is the chain without a call. */
struct call {
    uint64_t pc; /* of the calling instruction */
    guint parent;
    guint depth;
};

/* An instruction within one chain of calls. Address 0 stands for no instruction. */
struct execution {
    uint64_t pc;
    guint call;
    uint64_t count;                   /* by warps, not threads */
    struct execution_detail *charges; /* NULL in version 1 */
};

/* The time for which warps were idle while one other warp was at one instruction. */
struct await {
    uint64_t pc;
    uint64_t warp;
    uint64_t barrier; /* 0 if they had ended */
    uint64_t cycles;
    uint64_t warps; /* warp-cycles */
    uint64_t shares;
};

/* A stretch of one warp's critical path. */
struct span {
    uint64_t pc;
    uint64_t warp;
    uint64_t from;
    uint64_t cycles;
    enum charge charge;
};

/* The caches and main memory. */
enum tier { TIER_ICACHE, TIER_DCACHE, TIER_L2, TIER_L3, TIER_MEMORY, TIER_COUNT };

/* What one of those did during a launch, over all cores. It has no banks if it was not used. */
struct tier_traffic {
    uint64_t banks;
    uint64_t reads;
    uint64_t writes;
    uint64_t misses;
    uint64_t stalls;
    uint64_t busy; /* cycles, summed over the banks */
};

/* From version 3 on. Only the last core of a launch has the traffic. */
struct activity {
    uint64_t fetching; /* warp-cycles */
    uint64_t units[CAUSE_TCU + 1];
    struct tier_traffic tiers[TIER_COUNT];
};

/* What the counters must agree with. */
struct profile_totals {
    uint64_t cycles; /* with the flush */
    uint64_t issued;
    uint64_t waits[COUNTING_COUNT][CAUSE_COUNT];
};
void totals_add(struct profile_totals *sum, const struct profile_totals *more);

/* One core during one launch. */
struct core_profile {
    long line;
    uint64_t version;
    uint64_t launch; /* from 1 */
    uint64_t core;
    uint64_t width;
    uint64_t warps;
    uint64_t flush;    /* the cycles in which the caches were written back afterwards */
    const char *ideal; /* the resource that SimX made ideal, or NULL */
    struct profile_totals totals;
    struct profile_totals earlier; /* of the core's launches before this one */
    uint64_t lost[LOSS_COUNT];     /* in shares */
    struct activity *activity;     /* may be NULL */
    GArray *calls;
    GArray *executions;
    GArray *waits;
    GArray *awaits;
    GArray *spans;
};

enum profile_status { PROFILE_READ, PROFILE_MALFORMED, PROFILE_TOO_NEW };

/* An empty array that owns its core profiles. */
GPtrArray *profiles_new(void);

/* Reads the text after the keyword. Adds to *size how many plain lines it counts for. */
enum profile_status profiles_read_line(GPtrArray *profiles, const char *text, long line,
                                       size_t *size);

/* The number of the last launch that was printed above a line, or 0. */
uint64_t profiles_launches(const GPtrArray *profiles, long line);

/* The number of the last launch of all, or 0. */
uint64_t profiles_launch_count(const GPtrArray *profiles);

static inline const struct core_profile *profiles_at(const GPtrArray *profiles, guint index)
{
    return profiles->pdata[index];
}

/* Summed over the cores, but with the cycles of each launch's slowest one. */
#define ALL_LAUNCHES 0
struct profile_totals profiles_totals(const GPtrArray *profiles, uint64_t launch);

/* The index of the first core of a launch, or of a later launch. */
guint profiles_first_of(const GPtrArray *profiles, uint64_t launch);

#endif
