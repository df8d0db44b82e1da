#include "grade/testbench/testbench.h"

#include "base/text.h"

const char *const part_names[PART_COUNT] = {"a", "b"};

#define SIMX .files = "^(?!hw/)", .part = PART_A
#define RTL .files = "^(hw/|VX_)", .part = PART_B

const struct testbench testbenches[TESTBENCH_COUNT] = {
    [TESTBENCH_A_WIDE] =
        {.name = "wide-tcu", .config = "wide-tcu", SIMX, .first = true, .printer = true},
    [TESTBENCH_A_HANDOUT] = {.name = "default", .config = "default", SIMX, .apps = true},
    [TESTBENCH_A_LARGE] = {.name = "large-debug",
                           .config = "large",
                           SIMX,
                           .printer = true,
                           .optional = true,
                           .debug = true,
                           .conditional = true},
    [TESTBENCH_A_NO_PERF] = {.name = "no-perf",
                             .config = "plain-64",
                             SIMX,
                             .optional = true,
                             .without_perf = true,
                             .only_compiled = true},
    [TESTBENCH_B_SLICES] = {.name = "slices", .config = "slices", RTL, .first = true},
    [TESTBENCH_B_DEBUG] = {.name = "debug",
                           .config = "default",
                           RTL,
                           .optional = true,
                           .debug = true,
                           .only_compiled = true},
    [TESTBENCH_B_NO_PERF] = {.name = "no-perf",
                             .config = "default",
                             RTL,
                             .optional = true,
                             .without_perf = true,
                             .only_compiled = true},
    /* The apps print through the student's own runtime. */
    [TESTBENCH_B_HANDOUT] = {.name = "default",
                             .config = "default",
                             .files = "^(?!sim/simx/)",
                             .part = PART_B,
                             .apps = true},
    [TESTBENCH_B_NO_F] = {.name = "no-f", .config = "no-f", RTL, .optional = true},
    [TESTBENCH_B_WIDE] = {.name = "wide-64", .config = "wide-64", RTL, .optional = true},
};

enum testbench_id testbench_first(enum part part)
{
    return part == PART_A ? TESTBENCH_A_WIDE : TESTBENCH_B_SLICES;
}

#define DEPENDS_ON_BUILD "assert|ASSERT|DEBUG|DBG|XLEN|\\bD[PT][HN]?\\s*\\("
/* A mask, a narrow type, or a number or another setting that could be a bound on the warps. */
#define DEPENDS_ON_WARPS                                                                 \
    "\\b1\\w*[)}]?\\s*<<|int(8|16)_t|\\b(short|char|bitset)\\b|\\b([4-9]|\\d\\d|0[xb])|" \
    "(&|<=|>) *3|NUM_(?!WARPS|SRC|REGS)|_SIZE|SIMD"

bool code_needs_large_build(const char *path, const char *added)
{
    g_autofree char *code = text_substitute("//.*", "", added);
    if (g_str_has_prefix(path, "sim/"))
        return text_matches(DEPENDS_ON_BUILD "|" DEPENDS_ON_WARPS, code);
    return g_str_has_prefix(path, "sw/") && text_matches(DEPENDS_ON_BUILD, code);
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
