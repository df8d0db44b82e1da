/* One build of one change, in folders that exist only while it runs. */
#ifndef VXSTALL_GRADE_BUILD_JOB_H
#define VXSTALL_GRADE_BUILD_JOB_H

#include "grade/build/store.h"

#define JOB_MAX_OUTPUT (16 << 20)

/* In seconds. 0 is no limit for a command. */
struct time_limits {
    int command;
    int kernel;
};

/*
 * Builds and runs an action, and keeps the log of a failure at log. NULL only for a fault of this
 * machine. If tools is given the action is built as the trusted unpatched tree, and *tools is set.
 */
struct measurement *job_run(const struct store *store, const struct action *action,
                            struct time_limits limits, const char *log, json_t **tools,
                            GError **err);

/* Fails unless students' builds can be confined here. */
bool job_probe(const struct store *store, GError **err);

#endif
