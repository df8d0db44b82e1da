/* Tries the series on each commit of a range, with no build. */
#ifndef VXSTALL_VORTEX_REFRESH_RANGE_H
#define VXSTALL_VORTEX_REFRESH_RANGE_H

#include "vortex/job/checkout.h"

struct range_check {
    const char *clone;
    const char *range;
    const GPtrArray *patches;
    /* With these, the patched files must also parse and elaborate. Otherwise both are NULL. */
    const struct workspace *layout; /* as in struct mirror */
    const char *scratch;
};

struct range_counts {
    guint refused;
    guint broken;  /* it places, but the result does not elaborate */
    guint unknown; /* nor does the tree without the series */
};

/* Appends a line for each commit, oldest first, and then the counts. */
bool range_check_run(const struct range_check *check, GString *out, struct range_counts *counts,
                     GError **err);

#endif
