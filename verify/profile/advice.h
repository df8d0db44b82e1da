/* What to try, ranked by the cycles that it could save. docs/advice.md has the evidence for each.
 */
#ifndef VXSTALL_PROFILE_ADVICE_H
#define VXSTALL_PROFILE_ADVICE_H

#include "profile/summary.h"

struct advice {
    const char *name;
    const char *sentence;
    double bound; /* about the most cycles that it could save */
    bool given;   /* the bound is large enough to speak of */
};

/* Every piece of advice, the greatest bound first. */
GArray *advice_rank(const struct summary *summary);

#endif
