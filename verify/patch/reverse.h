/* Finds recorded patches in a tree and takes them out, by nothing but their own lines. */
#ifndef VXSTALL_PATCH_REVERSE_H
#define VXSTALL_PATCH_REVERSE_H

#include "patch/tree.h"

/* Whether each file holds most of what an ordinary patch adds to it. */
bool reverse_finds(struct tree *tree, const char *patch);

/*
 * Takes a series of ordinary patches out of the tree in memory, the last first. What is not there
 * is passed over. A file in which their lines, or those beside them, were edited is refused.
 */
bool reverse_patches(struct tree *tree, const GPtrArray *patches, GError **err);

#endif
