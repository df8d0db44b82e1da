/* The two parts, and the builds and runs that test each. */
#ifndef VXSTALL_GRADE_STAGE_H
#define VXSTALL_GRADE_STAGE_H

#include "vortex/log/run.h"

/* In the order of enum model: Part A runs on SimX, and Part B on rtlsim. */
enum part { PART_A, PART_B, PART_COUNT };
extern const char *const part_names[PART_COUNT]; /* "a" */

/* A stage is one build of a submission. Each part's first has the stepped tests, and always runs.
 */
enum stage_id {
    STAGE_A_WIDE,
    STAGE_A_HANDOUT,
    STAGE_A_LARGE,
    STAGE_A_NO_PERF,
    STAGE_B_SLICES,
    STAGE_B_DEBUG,
    STAGE_B_NO_PERF,
    STAGE_B_HANDOUT,
    STAGE_B_NO_F,
    STAGE_B_WIDE,
    STAGE_COUNT
};

struct stage {
    const char *name;
    const char *config;
    const char *files; /* a regular expression for the changed files that it takes */
    enum part part;
    bool first;
    bool printer;       /* it has the runtime print chosen counts */
    bool apps;          /* it runs the handout's apps */
    bool optional;      /* not every revision of Vortex builds in this configuration */
    bool debug;         /* with assertions and the code that traces */
    bool without_perf;  /* as the launcher builds when it is not asked for counters */
    bool only_compiled; /* nothing is linked or run */
    bool on_signs;      /* it is made only for a change that code_has_signs() */
};
extern const struct stage stages[STAGE_COUNT];

enum stage_id stage_first(enum part part);

/* Whether lines that are added to a file could act otherwise in a debug build or with more warps.
 */
bool code_has_signs(const char *path, const char *added);

/* The arguments with which a part's build runs one of the handout's apps; NULL for the handout's.
 */
const char *app_arguments(enum part part, const char *app);

/* Whether it is one of the four runs that students make for a part. */
bool run_is_asked_for(const struct run *run, enum part part);

#endif
