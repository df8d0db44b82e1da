/* A scratch repository that borrows the objects of the user's clone, which is never changed. */
#ifndef VXSTALL_VORTEX_REFRESH_UPSTREAM_H
#define VXSTALL_VORTEX_REFRESH_UPSTREAM_H

#include "base/error.h"

struct upstream {
    const char *clone;
    const char *remote;
    const char *scratch;
};

/* Asks the remote where a tag or branch points now. */
char *upstream_resolve(const struct upstream *upstream, const char *ref, GError **err);

/* Makes the commit available in the scratch repository. */
bool upstream_fetch(const struct upstream *upstream, const char *ref, const char *commit,
                    GError **err);

/* Leaves the scratch folder a clean checkout of the commit, with its submodules. */
bool upstream_check_out(const struct upstream *upstream, const char *commit, GError **err);

#endif
