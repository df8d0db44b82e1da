/* A scratch repository that borrows the objects of the user's clone, which is never changed. */
#ifndef VXSTALL_REFRESH_UPSTREAM_H
#define VXSTALL_REFRESH_UPSTREAM_H

#include "place/patch.h"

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

/* Why the series does not place on a commit of a repository, or NULL if it does. */
char *placing_problem(const char *repository, const char *commit, const GPtrArray *patches);

/* A sentence on the commit since which the series has not placed. */
char *placing_culprit(const char *repository, const char *commit, const GPtrArray *patches);

/* Names the contents, at a commit, of the files that the series may change. */
char *placing_files(const char *repository, const char *commit, const GPtrArray *patches,
                    GError **err);

#endif
