/* Turns anchored patches into ordinary ones for one tree. */
#ifndef VXSTALL_PLACE_RESOLVE_H
#define VXSTALL_PLACE_RESOLVE_H

#include "place/patch.h"
#include "place/tree.h"

/*
 * Applies the patch to the tree in memory. Returns it as a diff with three lines of context. The
 * changed lines are known here, and starting git diff for each file would make applying slower than
 * quilt.
 */
char *resolve_patch(const struct patch *patch, struct tree *tree, GError **err);

/*
 * Checks that the tree is a Vortex that can take the patches, then resolves each in turn.
 * Returns their texts. What the tree is to blame for is an ERROR_REFUSED.
 */
GPtrArray *resolve_series(const GPtrArray *patches, struct tree *tree, GError **err);

/* Those texts under their names, with a series file. */
struct tree *resolve_as_files(const GPtrArray *patches, const GPtrArray *texts);

#endif
