/* One launch's profile, summed over its cores. */
#ifndef VXSTALL_VORTEX_PROFILE_SUMMARY_H
#define VXSTALL_VORTEX_PROFILE_SUMMARY_H

#include "vortex/log/run.h"

/* -1, 0 or 1, for a comparison function. */
#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

/* All the waits of one instruction for one register from one producer. */
struct dependency {
    struct profiled_wait wait;
    uint64_t by_level[MEMORY_LEVEL_COUNT]; /* cycles, by the summary's counting */
};

typedef struct summary {
    const struct run *run;
    uint64_t launch;
    enum counting counting;
    bool has_charges; /* the profile is of version 2 or later */
    struct profile_totals totals;
    double share;            /* in cycles of the launch, so that all shares add up to those */
    double lost[LOSS_COUNT]; /* in issue slots, and only where nothing is charged */
    GArray *calls;           /* of all cores, the equal chains made one */
    GArray *samples;         /* the executions by call and address */
    GArray *executions;      /* by address alone */
    GArray *dependencies;    /* by the waiting instruction */
    GArray *awaits;          /* by barrier, warp and address */
} summary_t;

struct summary *summary_new(const struct run *run, uint64_t launch, enum counting counting);
void summary_free(struct summary *summary);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(summary_t, summary_free)

const struct execution *summary_execution(const struct summary *summary, guint index);
const struct execution *summary_sample(const struct summary *summary, guint index);
const struct call *summary_call(const struct summary *summary, guint index);
const struct dependency *summary_dependency(const struct summary *summary, guint index);

/* Never NULL: what is not listed was not executed. */
const struct execution *summary_find(const struct summary *summary, uint64_t pc);

/* The indexes from first up to, but not including, end. */
struct index_range {
    guint first;
    guint end;
};

struct index_range summary_dependencies_of(const struct summary *summary, uint64_t pc);

/* The launch's cores among the run's profiles. */
struct index_range summary_cores(const struct summary *summary);

/* All the cycles for which one instruction waited. */
double summary_waited(const struct summary *summary, uint64_t pc);
double summary_stalls(const struct summary *summary, enum counting counting);

/* All the cycles that are charged to one. */
double summary_cycles(const struct summary *summary, const struct execution *execution);

/* The launch with the most cycles. */
uint64_t summary_longest_launch(const struct run *run);

#endif
