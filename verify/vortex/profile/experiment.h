/* What-if experiments: the same run with one thing changed, kept in a folder beside its log. */
#ifndef VXSTALL_VORTEX_PROFILE_EXPERIMENT_H
#define VXSTALL_VORTEX_PROFILE_EXPERIMENT_H

#include "doc/document.h"
#include "vortex/job/build.h"
#include "vortex/profile/summary.h"

struct experiment {
    const char *name;
    const char *sentence;
    /* A new build multiplies the setting by the factor. Without one, SimX makes `name` ideal. */
    const char *setting;
    int factor;
};

/* Those that need no build come first. A row of zeros ends them. */
extern const struct experiment experiments[];

/* The experiments in a list with commas, which may be "all", or NULL for none. */
GPtrArray *experiments_choose(const char *list, GError **err);

/* The defines of an experiment on a run that has those given. */
char *experiment_defines(const struct experiment *experiment, const struct build *build,
                         const char *defines, GError **err);

/* A table of the cycles that each saved in a launch, if any was made on that run's inputs. */
void experiments_write(struct document *document, const struct summary *summary);

#endif
