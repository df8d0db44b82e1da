/* Runs a suite with one launch for each configuration, and stores the counts. */
#ifndef VXSTALL_VORTEX_MICRO_RUNNER_H
#define VXSTALL_VORTEX_MICRO_RUNNER_H

#include "vortex/job/list.h"
#include "vortex/micro/plan.h"
#include "vortex/micro/results.h"

#define MICRO_APP "vxstall-micro" /* the folder, in the build folder, that the kernels go to */
#define MICRO_KERNEL_SECONDS 120

/* How one launch of the microtests went. With any outcome but OUTCOME_PASSED, every test has
 * failed. */
typedef struct micro_launch {
    enum outcome outcome;
    char *reason; /* NULL if it passed */
    char *text;   /* the log */
    int slowest_ms;
} micro_launch_t;

void micro_launch_clear(struct micro_launch *launch);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(micro_launch_t, micro_launch_clear)

/* Reads the log of a plan's launch, and fills its tests in. False only for a fault of this machine.
 */
bool micro_launch_read(const struct plan *plan, const char *log, const struct process_end *end,
                       struct micro_launch *launch, GError **err);

struct runner {
    const char *out;
    bool fresh;
    int margin; /* -1 to take it from the source */
    const struct build *general;
    GHashTable *special; /* a configuration's name -> its own build; may be NULL */
};

/*
 * Adds to jobs those of the suite's tests that have no counts in the output folder yet. The suite
 * and the builds must last until the jobs have run.
 */
bool runner_plan(const struct runner *runner, const struct suite *suite, const char *driver,
                 struct job_list *jobs, GError **err);

#endif
