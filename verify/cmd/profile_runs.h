/* The runs that `vxstall profile --apps` makes. */
#ifndef VXSTALL_CMD_PROFILE_RUNS_H
#define VXSTALL_CMD_PROFILE_RUNS_H

#include "cmd/runs.h"

#define PROFILE_OBJDUMP "llvm-objdump"

/* Fills logs with the paths of the runs, less the experiments'. window and what_if may be NULL. */
bool profile_runs_make(const struct assignment *assignment, struct runs_request *request,
                       const char *window, const char *what_if, GPtrArray *logs, GError **err);

#endif
