/* Turns the uncommitted edits in a git checkout into an anchored patch. */
#ifndef VXSTALL_PATCH_CAPTURE_H
#define VXSTALL_PATCH_CAPTURE_H

#include "patch/series.h"

struct capture {
    const char *checkout;
    const char *folder;       /* of the series, which may lie in the checkout */
    const GPtrArray *earlier; /* that series' patches, whose lines are not the edits' */
    char *const *paths;       /* git's pathspecs; an empty list for all files */
};

/* The patch gives exactly the edited files, or it is refused. The checkout is not changed. */
struct patch *capture_edits(const struct capture *capture, const char *name, const char *header,
                            GError **err);

#endif
