#include "grade/testbench/testbench.h"

#include "base/text.h"

const char *const part_names[PART_COUNT] = {"a", "b"};

#define SIMX "^(?!hw/)", PART_A
#define RTL "^(hw/|VX_)", PART_B

const struct testbench testbenches[TESTBENCH_COUNT] = {
    {"wide-tcu", "wide-tcu", SIMX, .first = true, .printer = true},
    {"default", "default", SIMX, .apps = true},
    {"large-debug", "large", SIMX, .printer = true, .optional = true, .debug = true,
     .conditional = true},
    {"no-perf", "plain-64", SIMX, .optional = true, .without_perf = true, .only_compiled = true},
    {"slices", "slices", RTL, .first = true},
    {"debug", "default", RTL, .optional = true, .debug = true, .only_compiled = true},
    {"no-perf", "default", RTL, .optional = true, .without_perf = true, .only_compiled = true},
    /* The apps print through the student's own runtime. */
    {.name = "default",
     .config = "default",
     .files = "^(?!sim/simx/)",
     .part = PART_B,
     .apps = true},
    {"no-f", "no-f", RTL, .optional = true},
    {"wide-64", "wide-64", RTL, .optional = true},
};

enum testbench_id testbench_first(enum part part)
{
    return part == PART_A ? TESTBENCH_A_WIDE : TESTBENCH_B_SLICES;
}

#define DEBUG_SIGNS "assert|ASSERT|DEBUG|DBG|XLEN|\\bD[PT][HN]?\\s*\\("
/* A mask, a narrow type, or a number or another setting that could be a bound on the warps. */
#define SIZE_SIGNS                                                                       \
    "\\b1\\w*[)}]?\\s*<<|int(8|16)_t|\\b(short|char|bitset)\\b|\\b([4-9]|\\d\\d|0[xb])|" \
    "(&|<=|>) *3|NUM_(?!WARPS|SRC|REGS)|_SIZE|SIMD"

bool code_needs_large_build(const char *path, const char *added)
{
    g_autofree char *code = text_substitute("//.*", "", added);
    return g_str_has_prefix(path, "sim/")
               ? text_matches(DEBUG_SIGNS "|" SIZE_SIGNS, code)
               : g_str_has_prefix(path, "sw/") && text_matches(DEBUG_SIGNS, code);
}

/* At the handout's size, sgemm would take a tenth of Part A's time. */
const char *app_arguments(enum part part, const char *app)
{
    return part == PART_A && g_str_equal(app, "sgemm") ? "-n32" : NULL;
}

bool students_run(const char *app, int cores)
{
    return cores == 1 || (cores == 4 && g_str_equal(app, "sgemm"));
}

bool run_is_asked_for(const struct run *run, enum part part)
{
    return run_model(run) == (enum model)part && app_is_of_handout(run->app) && !*run->variant &&
           students_run(run->app, (int)MIN(run->cores, RUN_MAX_CORES));
}
