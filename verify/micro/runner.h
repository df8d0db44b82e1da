/* Runs a suite with one launcher call for each configuration, and stores the counts. */
#ifndef VXSTALL_MICRO_RUNNER_H
#define VXSTALL_MICRO_RUNNER_H

#include "micro/plan.h"
#include "run/command.h"
#include "run/provenance.h"

#define MICRO_FORMAT "vxstall-micro"
#define MICRO_VERSION 1
#define MICRO_APP "vxstall-micro" /* the folder, in the build folder, that the kernels go to */
#define MICRO_KERNEL_SECONDS 120

/* Empty results for a driver, with what the checkout's source says about its counters. */
json_t *results_new(const char *driver, guint32 seed, json_t *provenance, const char *source);

char *results_path(const char *folder, const char *driver);
json_t *results_load(const char *path, GError **err);

/* The test of that name, or NULL. results may be NULL. */
json_t *results_find(const json_t *results, const char *name);

/* The margin to judge the results with. */
int results_margin(const json_t *results);

/*
 * Runs a plan that is written to MICRO_APP, appends to log, and fills the tests in. *problem says
 * why the build or launch cannot be trusted, if so; every test is then failed. False only for a
 * fault of this machine.
 */
bool runner_launch(const struct plan *plan, const struct site *site, const char *driver,
                   const char *log, char **problem, GError **err);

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
