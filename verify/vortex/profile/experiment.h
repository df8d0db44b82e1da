/* What-if experiments: the same run with one thing changed, kept in a folder beside its log. */
#ifndef VXSTALL_VORTEX_PROFILE_EXPERIMENT_H
#define VXSTALL_VORTEX_PROFILE_EXPERIMENT_H

#include "doc/document.h"
#include "vortex/job/build.h"
#include "vortex/profile/summary.h"

struct experiment {
    const char *name;
    const char *sentence;
    const char
        *setting; /* which is multiplied, for a new build; NULL if SimX makes the name ideal */
    int factor;
};

/* Those that need no build come first. A row of zeros ends them. */
extern const struct experiment experiments[];

/* The experiments in a list with commas, which may be "all". */
GPtrArray *experiments_choose(const char *list, GError **err);

/* The defines of an experiment on a run that has those given. */
char *experiment_defines(const struct experiment *experiment, const struct build *build,
                         const char *defines, GError **err);

/* A table of the cycles that each saved in a launch, if any was made on that run's inputs. */
void experiments_write(const struct assignment *assignment, struct document *document,
                       const struct summary *summary);

#endif
