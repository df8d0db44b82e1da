/* A run's profile, summed over its cores. */
#ifndef VXSTALL_PROFILE_SUMMARY_H
#define VXSTALL_PROFILE_SUMMARY_H

#include "log/run.h"

#define ALL_LAUNCHES 0

/* All that one instruction waited for one register from one producer. */
struct pair {
    struct profiled_wait wait;
    uint64_t served[SERVED_COUNT]; /* cycles, by the summary's counting */
};

typedef struct summary {
    const struct run *run;
    uint64_t launch;
    enum counting counting;
    double cycles; /* the launch's, which all cores share */
    double slots;
    double active; /* warp-cycles */
    double issued;
    double rounds;              /* how many times over the warps were given work, on average */
    double full[CAUSE_TCU + 1]; /* as in struct core_profile */
    double lost[LOSS_COUNT];    /* in slots */
    double stalls[COUNTING_COUNT][CAUSE_COUNT];
    GArray *pairs;     /* the costliest first */
    GTree *executions; /* a pc -> its struct execution, in the order of addresses */
} summary_t;

struct summary *summary_new(const struct run *run, uint64_t launch, enum counting counting);
void summary_free(struct summary *summary);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(summary_t, summary_free)

const struct pair *summary_pair(const struct summary *summary, guint index);
uint64_t summary_executed(const struct summary *summary, uint64_t pc);

/* All the cycles for which one instruction waited. */
double summary_waited(const struct summary *summary, uint64_t pc);
double summary_stalls(const struct summary *summary, enum counting counting);

/* The addresses that were executed, in order. */
GArray *summary_addresses(const struct summary *summary);

/* The launch with the most cycles. */
uint64_t summary_longest_launch(const struct run *run);

#endif
