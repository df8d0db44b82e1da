/* Anchored series for Vortex, with the checks that only Vortex's trees need. */
#ifndef VXSTALL_VORTEX_SOURCE_SERIES_H
#define VXSTALL_VORTEX_SOURCE_SERIES_H

#include "assignment/assignment.h"
#include "patch/series.h"

/* Each has the patches of the one before it. */
enum depth { DEPTH_HANDOUT, DEPTH_EXTENDED, DEPTH_PROFILE };

static inline struct selection series_selection(bool part_a_only, bool extended, bool profile)
{
    struct selection selection = {.first_part_only = part_a_only, .depth = DEPTH_HANDOUT};
    if (profile)
        selection.depth = DEPTH_PROFILE;
    else if (extended)
        selection.depth = DEPTH_EXTENDED;
    return selection;
}

/* A user's own series. Its patches refuse a counter slot that is taken. */
struct series *series_load_folder(const char *folder, GError **err);

/*
 * The same, or with no folder the assignment's series. That also refuses what is not Vortex 3.0,
 * and a change that was already made by hand.
 */
struct series *series_load(const struct assignment *assignment, const char *folder, GError **err);

/* Refuses a depth that would add no patch, as in a variant, which has only the first. */
bool series_has_depth(const struct series *series, int depth, GError **err);

#endif
