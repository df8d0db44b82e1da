/* One launch's profile, summed over its cores. */
#ifndef VXSTALL_VORTEX_PROFILE_SUMMARY_H
#define VXSTALL_VORTEX_PROFILE_SUMMARY_H

#include "vortex/log/run.h"

/* All that one instruction waited for one register from one producer. */
struct pair {
    struct profiled_wait wait;
    uint64_t served[SERVED_COUNT]; /* cycles, by the summary's counting */
};

typedef struct summary {
    const struct run *run;
    uint64_t launch;
    enum counting counting;
    bool charged; /* the profile is of version 2 */
    struct profile_totals totals;
    double share;            /* in cycles of the launch, so that all shares add up to those */
    double lost[LOSS_COUNT]; /* in issue slots, and only where nothing is charged */
    GArray *executions;      /* by address */
    GArray *pairs;           /* by the waiting instruction */
    GArray *awaits;          /* by barrier, warp and address */
} summary_t;

struct summary *summary_new(const struct run *run, uint64_t launch, enum counting counting);
void summary_free(struct summary *summary);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(summary_t, summary_free)

const struct execution *summary_execution(const struct summary *summary, guint index);
const struct pair *summary_pair(const struct summary *summary, guint index);

/* Never NULL: what is not listed was not executed. */
const struct execution *summary_find(const struct summary *summary, uint64_t pc);

/* The index of an instruction's first pair, or of a later instruction's. */
guint summary_first_pair(const struct summary *summary, uint64_t pc);

/* All the cycles for which one instruction waited. */
double summary_waited(const struct summary *summary, uint64_t pc);
double summary_stalls(const struct summary *summary, enum counting counting);

/* All the cycles that are charged to one. */
double summary_cycles(const struct summary *summary, const struct execution *execution);

/* The launch with the most cycles. */
uint64_t summary_longest_launch(const struct run *run);

#endif
