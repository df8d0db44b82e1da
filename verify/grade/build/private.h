/* The job of one change in one testbench, in a private copy that exists only while it runs. */
#ifndef VXSTALL_GRADE_BUILD_PRIVATE_H
#define VXSTALL_GRADE_BUILD_PRIVATE_H

#include "grade/build/store.h"

/* In seconds. 0 is no limit for a command. */
struct time_limits {
    int command;
    int kernel;
};

/*
 * Builds and runs an action, and keeps the log of a failure at log. NULL only for a fault of this
 * machine. A trusted build, which is the unpatched tree's own, also finds out the tools.
 */
struct measurement *private_measure(const struct store *store, const struct action *action,
                                    bool trusted, struct time_limits limits, const char *log,
                                    GError **err);

/* Fails unless students' builds can be confined here. */
bool private_probe(const struct store *store, GError **err);

#endif
