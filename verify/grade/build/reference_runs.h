/* Makes the reference that logs are graded against: the handout's runs of the series on the base.
 */
#ifndef VXSTALL_GRADE_BUILD_REFERENCE_RUNS_H
#define VXSTALL_GRADE_BUILD_REFERENCE_RUNS_H

#include "grade/build/store.h"

/* Whether a folder is missing or empty, or was made here. Any other is the user's, and only read.
 */
bool reference_runs_are_ours(const char *folder);

/* The runs that students make for the first parts. What the folder has of them is kept. */
bool reference_runs_make(const struct store *store, int parts, const char *folder, GError **err);

/* Changes a patched tree to look the owner up as the handout does. */
bool reference_runs_follow_handout(const struct assignment *assignment, struct tree *tree,
                                   GError **err);

#endif
