/* Turns anchored patches into ordinary ones for one tree. */
#ifndef VXSTALL_PATCH_RESOLVE_H
#define VXSTALL_PATCH_RESOLVE_H

#include "patch/series.h"

/*
 * Applies the patch to the tree in memory. Returns it as a diff with three lines of context. The
 * changed lines are known here, and starting git diff for each file would make applying slower than
 * quilt.
 */
char *resolve_patch(const struct patch *patch, struct tree *tree, GError **err);

/* Whether the hunk's file exists, and has the lines that it adds. */
bool resolve_finds_lines(const struct hunk *hunk, struct tree *tree);

/* Asks the patches' admit hook. Without one, refuses a tree that has their lines already. */
bool resolve_admit(const GPtrArray *patches, struct tree *tree, GError **err);

/* resolve_admit(), then each patch in turn. A tree that does not fit gives an ERROR_REFUSED. */
GPtrArray *resolve_series(const GPtrArray *patches, struct tree *tree, GError **err);

/* Those texts under their names, with a series file. */
struct tree *resolve_as_files(const GPtrArray *patches, const GPtrArray *texts);

#endif
