/* The options with which `run` and `profile` say what to run. */
#ifndef VXSTALL_CMD_RUNS_H
#define VXSTALL_CMD_RUNS_H

#include "cmd/cmd.h"
#include "vortex/run/matrix.h"

struct runs_request {
    char *launcher;
    char *build;
    char *out;
    char *drivers;
    char *cores;
    char *apps;
    char *defines;
    char *arguments;
    char *label;
    char **sweeps;
    int seconds;
    gboolean fresh;
    struct pool_size size;
};

#define RUNS_DEFAULTS                                       \
    {                                                       \
        .seconds = CMD_DEFAULT_SECONDS, .size = POOL_OF_ONE \
    }

#define OPTIONS_OF_RUNS(request)                                                              \
    OPTION_LAUNCHER(&(request).launcher), OPTION_BUILD(&(request).build),                     \
        OPTION_TEXT("out", &(request).out, "Where the logs go", "DIR"),                       \
        OPTION_TEXT("configs", &(request).defines, "More hardware settings, as -DNAME=VALUE", \
                    "DEFINES"),                                                               \
        OPTION_LIST("sweep", &(request).sweeps, "Run with each value, as in NUM_WARPS=2,4,8", \
                    "NAME=LIST"),                                                             \
        OPTION_TEXT("args", &(request).arguments, "The apps' arguments", "WORDS"),            \
        OPTION_LABEL(&(request).label),                                                       \
        OPTION_INT("timeout", &(request).seconds,                                             \
                   "The limit for each run, with its build (default: 3600)", "SECONDS"),      \
        OPTION_FLAG("fresh", &(request).fresh, "Run again what is already done"),             \
        OPTIONS_OF_POOL((request).size)

struct job_options runs_job_options(const struct runs_request *request);

/* Takes the output folder until the program ends. */
struct job_list *runs_start(const struct runs_request *request, const struct build *build,
                            GError **err);

/*
 * Adds the runs to jobs, each value of a sweep in a folder of its own, and fills logs with their
 * paths. Of extras, the finisher, the window and the variables count.
 */
bool runs_plan(const struct assignment *assignment, const struct runs_request *request,
               const struct build *build, struct matrix extras, struct job_list *jobs,
               GPtrArray *logs, GError **err);

/* Refuses what does not parse, before anything is built. */
bool runs_check(const struct runs_request *request, GError **err);

#endif
