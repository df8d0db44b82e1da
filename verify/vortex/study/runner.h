/* Runs each app of a study on each design. */
#ifndef VXSTALL_VORTEX_STUDY_RUNNER_H
#define VXSTALL_VORTEX_STUDY_RUNNER_H

#include "vortex/run/matrix.h"
#include "vortex/study/study.h"

struct study_runner {
    const struct assignment *assignment;
    const struct study *study;
    const struct build *build; /* the user's own, which is only read */
    const char *out;
    struct job_options options;
    bool fresh;
};

/* A run that fails is no error. */
bool study_run(const struct study_runner *runner, GError **err);

#endif
