/* Re-verifies the series on the commit that a ref points to now. */
#ifndef VXSTALL_VORTEX_REFRESH_REFRESH_H
#define VXSTALL_VORTEX_REFRESH_REFRESH_H

#include "doc/document.h"
#include "doc/junit.h"
#include "patch/series.h"
#include "vortex/job/checkout.h"
#include "vortex/micro/suite.h"
#include "vortex/refresh/upstream.h"
#include "vortex/run/matrix.h"

/* These are the exit codes. */
enum refresh_outcome {
    REFRESH_UNCHANGED = 0,
    REFRESH_CHECK_FAILED = 1,
    REFRESH_TROUBLE = 2, /* *err is set */
    REFRESH_FIGURES_MOVED = 3,
    REFRESH_DOES_NOT_PLACE = 4,
    REFRESH_UPSTREAM_BROKEN = 5,
    REFRESH_DOES_NOT_BUILD = 6,
    REFRESH_TIMING_CHANGED = 7,
};

struct refresh {
    const struct assignment *assignment;
    struct upstream upstream;
    const char *ref;
    const char *out;
    const struct series *series;
    struct selection selection;
    const GPtrArray *patches; /* those selected */
    bool custom_series;       /* a user's own, so only the apps and their timing can be checked */
    bool place_only;

    const struct workspace *workspace; /* of the scratch checkout */
    int seconds;
    struct pool_size size;
    struct matrix matrix;
    char **models;
    const struct suite *suite;
    const char *history;
    const char *table;
    bool update;
    bool force;

    struct document *terminal;
    struct document *summary; /* the same report, for summary.md */
    struct junit *junit;
};

enum refresh_outcome refresh_run(const struct refresh *refresh, GError **err);

#endif
