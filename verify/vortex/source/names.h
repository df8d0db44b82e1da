/* The names that patches bring into a tree, read from their own added lines. */
#ifndef VXSTALL_VORTEX_SOURCE_NAMES_H
#define VXSTALL_VORTEX_SOURCE_NAMES_H

#include "patch/patch.h"

/* Refuses a tree in which a file already has a name that the patches would bring into it. */
bool names_check_unused(const GPtrArray *patches, struct tree *tree, GError **err);

#endif
