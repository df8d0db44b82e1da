/* The two parts, and the builds and runs that test each. */
#ifndef VXSTALL_GRADE_TESTBENCH_TESTBENCH_H
#define VXSTALL_GRADE_TESTBENCH_TESTBENCH_H

#include "vortex/log/run.h"
#include "vortex/micro/suite.h"

/* In the order of enum model: Part A runs on SimX, and Part B on rtlsim. */
enum part { PART_A, PART_B, PART_COUNT };
extern const char *const part_names[PART_COUNT]; /* "a" */

/* Students run each of the handout's apps on one core, and then one of them on several. */
#define MULTICORE_APP "sgemm"
#define MULTICORE_CORES 4
#define RUNS_PER_PART (APP_COUNT + 1)

/* One build of a submission. Each part's first has the stepped tests, and always runs. */
enum testbench_id {
    TESTBENCH_A_WIDE,
    TESTBENCH_A_LARGE,
    TESTBENCH_A_NO_PERF,
    TESTBENCH_A_HANDOUT,
    TESTBENCH_B_SLICES,
    TESTBENCH_B_DEBUG,
    TESTBENCH_B_NO_PERF,
    TESTBENCH_B_NO_F,
    TESTBENCH_B_WIDE,
    TESTBENCH_B_HANDOUT,
    TESTBENCH_COUNT
};

struct testbench {
    const char *name;
    const char *config;
    const char *savings; /* more defines, which no test depends on; or NULL */
    const char *files;   /* a regular expression for the changed files that it takes */
    enum part part;
    unsigned oracle; /* its groups of those programs */
    bool first;
    bool printer;       /* it has the runtime print chosen counts */
    bool apps;          /* it runs the handout's apps */
    bool optional;      /* not every revision of Vortex builds in this configuration */
    bool debug;         /* with assertions and the code that traces */
    bool without_perf;  /* as the launcher builds when it is not asked for counters */
    bool only_compiled; /* nothing is linked or run */
    /* Verilator starts an inlined module's output register at zero, which hides a missing reset. */
    bool without_inlining;
};
extern const struct testbench testbenches[TESTBENCH_COUNT];

enum testbench_id testbench_first(enum part part);
enum testbench_id testbench_of_apps(enum part part);
char *testbench_defines(const struct testbench *testbench);

/*
 * That of the apps does only if a criterion names an app. Otherwise it serves to tell whether logs
 * that were handed in are those of the source beside them.
 */
bool testbench_earns_marks(const struct assignment *assignment, enum testbench_id id);

struct suite *testbench_suite(const struct assignment *assignment, enum testbench_id id,
                              guint32 seed, bool with_controls, GError **err);

/* The arguments with which a part's build runs one of the handout's apps; NULL for the usual. */
const char *app_arguments(enum part part, const char *app);

/* Whether students run one of the handout's apps on so many cores. */
bool students_run(const char *app, int cores);

/* Whether it is one of the four runs that students make for a part. */
bool run_is_asked_for(const struct run *run, enum part part);

#endif
