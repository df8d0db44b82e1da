/* Finds the one line of a file that an anchor names. */
#ifndef VXSTALL_PATCH_ANCHOR_H
#define VXSTALL_PATCH_ANCHOR_H

#include "patch/patch.h"

/* Where token stands in text as a whole token, or NULL. */
const char *anchor_find_token(const char *text, const char *token);

bool anchor_matches(const struct hunk *hunk, const char *line);

/* Refuses no match, naming the nearest candidates, and several matches, naming them. */
bool anchor_locate(const struct hunk *hunk, const GPtrArray *lines, guint *index, GError **err);

/* A digest of the lines from first to last, in either order, whatever their blanks. */
char *anchor_digest(const GPtrArray *lines, guint first, guint last);

/* Moves *index from the anchor's line by the hunk's offset. Refuses lines that have changed. */
bool anchor_follow(const struct hunk *hunk, const GPtrArray *lines, guint *index, GError **err);

/* The name that the hunk captures from its line, or NULL if none stands there. */
char *anchor_capture(const struct hunk *hunk, const char *line);

#endif
