/* Chooses the anchor for a place in a file. */
#ifndef VXSTALL_PATCH_CHOOSE_H
#define VXSTALL_PATCH_CHOOSE_H

#include "patch/patch.h"

/* The texts of one file, each as its lines. */
struct versions {
    const GPtrArray *present;
    const GPtrArray *earlier;
};

/*
 * Gives a hunk the anchor that is unique now and in the most earlier versions. A hunk whose action
 * is HUNK_DELETE removes that line, and any other adds its lines before it. False if no line near
 * it has tokens of its own.
 */
bool choose_anchor(struct hunk *hunk, struct versions versions, guint line);

#endif
