#include "grade/testbench/testbench.h"

#include "assignment/marking.h"

const char *const part_names[PART_COUNT] = {"a", "b"};

#define THOROUGH (ORACLE_RANDOM | ORACLE_MORE_RANDOM | ORACLE_LONG)
#define SIMX .files = "^(?!hw/)", .part = PART_A
#define RTL .files = "^(hw/|VX_)", .part = PART_B

/* These make the RTL quicker to build and to run, and leave the scoreboard as it is. */
#define MODELLED_FPU " -DVX_CFG_FPU_TYPE_DPI"
#define ONE_BANK                                                                      \
    " -DVX_CFG_NUM_GPR_BANKS=1 -DVX_CFG_LMEM_NUM_BANKS=1 -DVX_CFG_DCACHE_NUM_BANKS=1" \
    " -DVX_CFG_PLATFORM_MEMORY_NUM_BANKS=1"
#define SMALL_CACHES                                                                    \
    " -DVX_CFG_ICACHE_SIZE=8192 -DVX_CFG_ICACHE_NUM_WAYS=1 -DVX_CFG_ICACHE_MSHR_SIZE=4" \
    " -DVX_CFG_DCACHE_SIZE=2048 -DVX_CFG_DCACHE_NUM_WAYS=1 -DVX_CFG_DCACHE_MSHR_SIZE=4"
#define SMALL_STORAGE ONE_BANK SMALL_CACHES " -DVX_CFG_NUM_OPCS=1 -DVX_CFG_LMEM_DISABLE"
#define SMALLEST                                          \
    MODELLED_FPU SMALL_STORAGE                            \
        " -DVX_CFG_TCU_TYPE_DPI -DVX_CFG_NUM_ALU_LANES=1" \
        " -DVX_CFG_NUM_FPU_LANES=1 -DVX_CFG_NUM_LSU_LANES=1 -DVX_CFG_NUM_SFU_LANES=1"

const struct testbench testbenches[TESTBENCH_COUNT] = {
    [TESTBENCH_A_WIDE] = {.name = "wide-tcu",
                          .config = "wide-tcu",
                          SIMX,
                          .oracle = ORACLE_INSTRUCTIONS | THOROUGH,
                          .first = true,
                          .printer = true},
    [TESTBENCH_A_LARGE] = {.name = "large-debug",
                           .config = "large",
                           SIMX,
                           .oracle = ORACLE_EXTENSIONS | ORACLE_RANDOM,
                           .printer = true,
                           .optional = true,
                           .debug = true},
    [TESTBENCH_A_NO_PERF] = {.name = "no-perf",
                             .config = "plain-64",
                             SIMX,
                             .optional = true,
                             .without_perf = true,
                             .only_compiled = true},
    [TESTBENCH_A_HANDOUT] =
        {.name = "default", .config = "default", SIMX, .oracle = THOROUGH, .apps = true},
    [TESTBENCH_B_SLICES] = {.name = "slices",
                            .config = "slices",
                            .savings = MODELLED_FPU ONE_BANK SMALL_CACHES,
                            RTL,
                            .oracle = ORACLE_INSTRUCTIONS | THOROUGH,
                            .first = true},
    [TESTBENCH_B_DEBUG] = {.name = "debug",
                           .config = "default",
                           .savings = SMALLEST,
                           RTL,
                           .optional = true,
                           .debug = true,
                           .only_compiled = true},
    [TESTBENCH_B_NO_PERF] = {.name = "no-perf",
                             .config = "default",
                             .savings = SMALLEST,
                             RTL,
                             .optional = true,
                             .without_perf = true,
                             .only_compiled = true},
    [TESTBENCH_B_NO_F] = {.name = "no-f",
                          .config = "no-f",
                          .savings = SMALL_STORAGE,
                          RTL,
                          .oracle = ORACLE_RANDOM,
                          .optional = true,
                          .without_inlining = true},
    [TESTBENCH_B_WIDE] = {.name = "wide-64",
                          .config = "wide-64",
                          .savings = SMALLEST,
                          RTL,
                          .oracle = ORACLE_EXTENSIONS | ORACLE_RANDOM,
                          .optional = true},
    /* The apps print through the student's own runtime. */
    [TESTBENCH_B_HANDOUT] = {.name = "default",
                             .config = "default",
                             .files = "^(?!sim/simx/)",
                             .part = PART_B,
                             .oracle = THOROUGH,
                             .apps = true},
};

enum testbench_id testbench_first(enum part part)
{
    return part == PART_A ? TESTBENCH_A_WIDE : TESTBENCH_B_SLICES;
}

enum testbench_id testbench_of_apps(enum part part)
{
    return part == PART_A ? TESTBENCH_A_HANDOUT : TESTBENCH_B_HANDOUT;
}

char *testbench_defines(const struct testbench *testbench)
{
    return g_strchug(
        g_strconcat(config_find(testbench->config)->defines, testbench->savings, NULL));
}

bool testbench_earns_marks(const struct assignment *assignment, enum testbench_id id)
{
    if (!testbenches[id].apps)
        return true;
    for (size_t i = 0; i < APP_COUNT; i++) {
        g_autofree char *test = g_strconcat("app/", handout_apps[i], NULL);
        if (criteria_of_test(assignment, g_intern_string(test), PROPERTY_EXACT))
            return true;
    }
    return false;
}

struct suite *testbench_suite(const struct assignment *assignment, enum testbench_id id,
                              guint32 seed, bool with_controls, GError **err)
{
    const struct testbench *testbench = &testbenches[id];
    return suite_new(
        assignment,
        (struct suite_options){.seed = seed,
                               .on = config_find(testbench->config),
                               .for_grader = true,
                               .attribution = testbench->first,
                               .oracle = testbench->oracle | (with_controls ? ORACLE_CONTROLS : 0)},
        err);
}

/* At the handout's size, sgemm would take a tenth of Part A's time. */
const char *app_arguments(enum part part, const char *app)
{
    return part == PART_A && g_str_equal(app, "sgemm") ? "-n32" : NULL;
}

bool students_run(const char *app, int cores)
{
    return cores == 1 || (cores == MULTICORE_CORES && g_str_equal(app, MULTICORE_APP));
}

bool run_is_asked_for(const struct run *run, enum part part)
{
    return run_model(run) == (enum model)part && app_is_of_handout(run->app) && !*run->variant &&
           students_run(run->app, (int)MIN(run->cores, RUN_MAX_CORES));
}
