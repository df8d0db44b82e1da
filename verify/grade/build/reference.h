/* The reference solution, which is the series on the base, and the logs that it makes. */
#ifndef VXSTALL_GRADE_BUILD_REFERENCE_H
#define VXSTALL_GRADE_BUILD_REFERENCE_H

#include "grade/build/store.h"
#include "process/pool.h"

enum reference_kind {
    REFERENCE_OF_SERIES,
    REFERENCE_OF_HANDOUT /* it looks the owner up as the handout does */
};

/* The base with the first parts of that solution. */
struct tree *reference_tree(const struct store *store, int parts, enum reference_kind kind,
                            GError **err);

/* Whether a folder is missing or empty, or was made here. Any other is the user's, and only read.
 */
bool reference_logs_are_ours(const char *folder);

/* The runs that students make for the first parts. What the folder has of them is kept. */
bool reference_logs_make(const struct store *store, struct pool_size size, int parts,
                         const char *folder, GError **err);

#endif
