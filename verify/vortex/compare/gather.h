/* Reads the runs that are to be shown together, and sets aside those whose figures cannot be used.
 */
#ifndef VXSTALL_VORTEX_COMPARE_GATHER_H
#define VXSTALL_VORTEX_COMPARE_GATHER_H

#include "vortex/compare/pairing.h"

/* Why a run's figures cannot be used, or NULL. A Vortex without the series is no fault here. */
char *gather_fault(struct run *run);

/* Adds the sound runs of a path, unless the baseline has them. The others add to the faults. */
bool gather_path(const struct assignment *assignment, struct compared_runs *compared,
                 const char *path, GError **err);

/* The same for the baseline, which comes first and must have a sound run. */
bool gather_baseline(const struct assignment *assignment, struct compared_runs *compared,
                     const char *path, GError **err);

#endif
