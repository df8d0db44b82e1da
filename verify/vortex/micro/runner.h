/* Runs a suite with one launcher call for each configuration, and stores the counts. */
#ifndef VXSTALL_VORTEX_MICRO_RUNNER_H
#define VXSTALL_VORTEX_MICRO_RUNNER_H

#include "vortex/job/command.h"
#include "vortex/job/provenance.h"
#include "vortex/micro/plan.h"
#include "vortex/micro/results.h"

#define MICRO_APP "vxstall-micro" /* the folder, in the build folder, that the kernels go to */
#define MICRO_KERNEL_SECONDS 120

/* How one launcher call went. With any outcome but OUTCOME_PASSED, every test has failed. */
typedef struct launched {
    enum outcome outcome;
    char *reason; /* NULL if it passed */
    char *text;   /* the log */
    int slowest_ms;
} launched_t;

void launched_clear(struct launched *launched);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(launched_t, launched_clear)

/* Calls the launcher, and appends to log. False only for a fault of this machine. */
bool runner_call(const struct assignment *assignment, const struct context *context,
                 const struct launch *launch, const char *log, struct launched *launched,
                 GError **err);

/*
 * Runs a plan that is written to MICRO_APP, appends to log, and fills the tests in. False only for
 * a fault of this machine.
 */
bool runner_launch(const struct plan *plan, const struct context *context, const char *driver,
                   const char *log, struct launched *launched, GError **err);

struct runner {
    const char *launcher;
    int seconds;
    const char *out;
    bool fresh;
    int margin; /* -1 to take it from the source */
    const struct build *general;
    GHashTable *special; /* a configuration's name -> its own build; may be NULL */
};

/* Adds the suite's results to those in the output folder. What is there already is not repeated. */
bool runner_run(const struct runner *runner, const struct suite *suite, const char *driver,
                GError **err);

#endif
