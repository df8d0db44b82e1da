/* Sweeps of a hardware setting, a define or an app's argument, and the checks that each one counts.
 */
#ifndef VXSTALL_VORTEX_RUN_SWEEP_H
#define VXSTALL_VORTEX_RUN_SWEEP_H

#include "vortex/job/build.h"

struct sweep_point {
    char *folder;
    char *defines;
    char *arguments; /* may be NULL */
};

/* The define for a setting as a user names it, such as NUM_WARPS and 8, or L2_ENABLE and off. */
char *sweep_define(const char *name, const char *value, GError **err);

/*
 * Every combination of the sweeps' values, added to start. Each sweep is NAME=VALUE,VALUE; NULL
 * ends them.
 */
GArray *sweep_points(struct sweep_point start, char *const *sweeps, GError **err);

/*
 * Refuses a hardware setting that the checkout lacks. Of the sweeps, also refuses a setting or a
 * define that neither the driver nor the app reads.
 */
bool sweep_check_names(const struct build *build, const char *defines, char *const *sweeps,
                       const char *driver, const char *app, GError **err);

/*
 * Refuses a log that shows a define with another value. With must_show, it also refuses one that
 * lacks a define or the arguments.
 */
bool sweep_check_log(const char *log, const char *defines, const char *arguments, bool must_show,
                     GError **err);

#endif
