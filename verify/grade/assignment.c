#include "grade/assignment.h"

#include "base/text.h"

#include <fnmatch.h>
#include <string.h>

const char *const part_names[PART_COUNT] = {"a", "b"};

const char *const item_names[ITEM_COUNT] = {
    "addresses", "form", "per_core",    "totals", "once",   "producer",
    "operands",  "warp", "no_register", "slices", "timing",
};

#define SIMX "^(?!hw/)", PART_A
#define RTL "^(hw/|VX_)", PART_B

const struct stage stages[STAGE_COUNT] = {
    {"wide-tcu", "wide-tcu", SIMX, .first = true, .printer = true},
    {"default", "default", SIMX, .apps = true},
    {"large-debug", "large", SIMX, .printer = true, .optional = true, .debug = true,
     .on_signs = true},
    {"no-perf", "plain-64", SIMX, .optional = true, .without_perf = true, .only_compiled = true},
    {"slices", "slices", RTL, .first = true},
    {"debug", "default", RTL, .optional = true, .debug = true, .only_compiled = true},
    {"no-perf", "default", RTL, .optional = true, .without_perf = true, .only_compiled = true},
    /* The apps print through the student's own runtime. */
    {"default", "default", "^(?!sim/simx/)", PART_B, .apps = true},
    {"no-f", "no-f", RTL, .optional = true},
    {"wide-64", "wide-64", RTL, .optional = true},
};

enum stage_id stage_first(enum part part)
{
    return part == PART_A ? STAGE_A_WIDE : STAGE_B_SLICES;
}

#define DEBUG_SIGNS "assert|ASSERT|DEBUG|DBG|XLEN|\\bD[PT][HN]?\\s*\\("
/* A mask, a narrow type, or a number or another setting that could be a bound on the warps. */
#define SIZE_SIGNS                                                                       \
    "\\b1\\w*[)}]?\\s*<<|int(8|16)_t|\\b(short|char|bitset)\\b|\\b([4-9]|\\d\\d|0[xb])|" \
    "(&|<=|>) *3|NUM_(?!WARPS|SRC|REGS)|_SIZE|SIMD"

bool code_has_signs(const char *path, const char *added)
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

#define TWO_CORES(...) 2, .counts = {{__VA_ARGS__}, {__VA_ARGS__}}
#define FOUR_CORES                      \
    .counts = {{1000, 702, 92, 43},     \
               {6000, 1212, 3618, 672}, \
               {3000, 6, 339, 1806},    \
               {10000, 3120, 30, 1520}}
#define OTHER_CLASS(name, number)                                                \
    {                                                                            \
        "class-" name, TWO_CORES(8000, 3776, 2184, 656), .other_class = (number) \
    }

/* Two equal cores let a core's line and the total's stand in for each other. */
const struct scenario scenarios[] = {
    {"plain", TWO_CORES(8000, 3776, 2184, 656)},
    {"round-up", TWO_CORES(10000, 1252, 4453, 2798), .all_round_up = true},
    {"round-down", TWO_CORES(10000, 3049, 1948, 3554)},
    {"round-few", TWO_CORES(11, 2, 5, 3)},
    {"only-alu", TWO_CORES(1, 0, 0, 0)},
    {"no-stalls", TWO_CORES(0, 0, 0, 0)},
    {"large", TWO_CORES(8000ULL << 29, 3776ULL << 29, 2184ULL << 29, 656ULL << 29)},
    {"over-the-total", TWO_CORES(1000, 501, 401, 301)},
    {"no-alu", TWO_CORES(1000, 500, 300, 200)},
    {"few-no-alu", TWO_CORES(10, 5, 3, 2)},
    {"one-core", 1, .counts = {{8000, 3776, 2184, 656}}},
    {"other-hardware", TWO_CORES(8000, 0, 4408, 656), .other_hardware = true},
    {"four-cores", 4, FOUR_CORES},
    {"many-cores", SCENARIO_MAX_CORES, FOUR_CORES},
    OTHER_CLASS("base", "0"),
    OTHER_CLASS("icache", "3"),
    OTHER_CLASS("dcache", "4"),
    OTHER_CLASS("l2", "5"),
    OTHER_CLASS("l3", "6"),
    OTHER_CLASS("memory", "7"),
    OTHER_CLASS("tcu", "11"),
    {0},
};

const char *const dictated_words[] = {"VX_CSR_MPM_",       "scrb_fpu",
                                      "scrb_lsu",          "scrb_sfu",
                                      "scb_stall_units",   "print_scrb_attribution",
                                      "scoreboard stalls", NULL};

const char *const handout_files[] = {
    "VX_types.toml",         "sim/simx/core.cpp",          "sim/simx/core.h",
    "sim/simx/csr_unit.cpp", "sw/runtime/common/perf.cpp", NULL};

bool run_is_asked_for(const struct run *run, enum part part)
{
    return run_model(run) == (enum model)part && app_is_of_handout(run->app) && !*run->variant &&
           (run->cores == 1 || (run->cores == 4 && g_str_equal(run->app, "sgemm")));
}

uint64_t scenario_count(const struct scenario *scenario, int core, int unit)
{
    return scenario->counts[core % 4][unit] * (uint64_t)(1 + core / 4);
}

uint64_t scenario_cycles(const struct scenario *scenario, int core)
{
    return 3 * scenario_count(scenario, core, 0) + 100;
}

const struct criterion criteria[CRITERION_COUNT] = {
    {ITEM_ADDRESSES, 3, "the counters are at the handout's addresses", ASPECT_ADDRESS, "*U",
     "wrong-address"},
    {ITEM_ADDRESSES, 1, "so are their high halves", ASPECT_ADDRESS, "*_H", "wrong-address"},
    {ITEM_FORM, 2, "the line has the handout's wording", ASPECT_WORDING, "*", "wrong-form"},
    {ITEM_FORM, 1, "it directly follows the stalls: line", ASPECT_PLACE, "*", "misplaced"},
    {ITEM_FORM, 5, "it shows the total and each unit's share", ASPECT_SHARES,
     "plain only-alu other-hardware log/*", "wrong-shares"},
    {ITEM_FORM, 1, "shares are rounded to the nearest", ASPECT_SHARES, "round-*", "wrong-shares"},
    {ITEM_FORM, 1, "with no stalls, all shares are 0%", ASPECT_SHARES, "no-stalls", "wrong-shares"},
    {ITEM_FORM, 1, "counts may pass 32 bits", ASPECT_SHARES, "large", "wrong-shares"},
    {ITEM_FORM, 1, "the ALU's count is the remainder, and never below zero", ASPECT_SHARES,
     "over-the-total no-alu few-no-alu", "wrong-shares"},
    {ITEM_PER_CORE, 3, "each of several cores has a line with its own figures", ASPECT_CORE_LINES,
     "*", "no-per-core"},
    {ITEM_PER_CORE, 1, "a single core has none", ASPECT_NO_CORE_LINES, "*", "no-per-core"},
    {ITEM_TOTALS, 1, "the last line has the sums of the cores", ASPECT_TOTAL_LINE, "*",
     "totals-not-summed"},
    {ITEM_ONCE, 1, "a cycle of a slice is counted once", ASPECT_ONCE, "*", "differs"},
    {ITEM_PRODUCER, 1, "a wait for the ALU is left in the remainder", ASPECT_UNIT, "*=alu log/*",
     "differs"},
    {ITEM_PRODUCER, 1, "a wait for the FPU goes to its counter", ASPECT_UNIT, "*=fpu log/*",
     "differs"},
    {ITEM_PRODUCER, 1, "a wait for the LSU goes to its counter", ASPECT_UNIT, "*=lsu log/*",
     "differs"},
    {ITEM_PRODUCER, 1, "a wait for the SFU goes to its counter", ASPECT_UNIT, "*=sfu log/*",
     "differs"},
    {ITEM_PRODUCER, 1, "integer and FP registers have their own producers", ASPECT_CHOICE,
     "files/*", "differs"},
    {ITEM_OPERANDS, 2, "rd is looked at, and first", ASPECT_CHOICE,
     "one/*/rd=* two/*/rd=*,rs1=* two/*/rd=*,rs2=* log/*", "differs"},
    {ITEM_OPERANDS, 3, "rs1 is looked at, and then rs2", ASPECT_CHOICE,
     "one/*/rs1=* one/*/rs2=* two/*/rs1=*,rs2=* log/*", "differs"},
    {ITEM_OPERANDS, 1, "rs3 is looked at, and last", ASPECT_CHOICE, "one/*rs3=* two/*rs3=* log/*",
     "differs"},
    {ITEM_WARP, 1, "the lowest blocked warp decides", ASPECT_CHOICE, "warps/* log/*", "differs"},
    {ITEM_NO_REGISTER, 1, "a wait with no busy register is left to the ALU", ASPECT_CHOICE,
     "fcsr/* full-queue/* log/*", "differs"},
    {ITEM_SLICES, 1, "each issue slice and each core counts for itself", ASPECT_CHOICE,
     "slices/* cores/* log/*", "differs"},
    {ITEM_TIMING, 1, "cycles and instructions are unchanged", ASPECT_CYCLES, "*", "timing-changed"},
    {ITEM_TIMING, 1, "so are the stall total and all other figures", ASPECT_STALL_TOTAL, "*",
     "total-changed"},
    {ITEM_PRODUCER, 2, "whole programs are counted right to the cycle, in every configuration",
     ASPECT_EXACT, "*", "differs"},
};

#define BIT(name) (1U << CRITERION_##name)
#define SPAN(first, last) (2 * BIT(last) - BIT(first))
#define UNITS SPAN(ALU, SFU)
#define OPERANDS SPAN(RD, RS3)
#define RULE SPAN(ONCE, SLICES)
#define EITHER (READ_RIGHT | READ_SECOND_WINS)
#define ANY (READ_RIGHT | READ_WRONG)
#define SINGLES             \
    {                       \
        "one/*", READ_RIGHT \
    }

#define SOURCE_IGNORED(slot)                                                                \
    {                                                                                       \
        "source-ignored", "does not look at every source register", OPERANDS, 0,            \
        {                                                                                   \
            {"one/*/" slot "=*", READ_NOTHING}, {"one/*/rs3=*", READ_RIGHT | READ_NOTHING}, \
                {"one/*/rs2=*", READ_RIGHT | READ_NOTHING}, SINGLES                         \
        }                                                                                   \
    }

#define UNIT_PRIORITY(unit)                                                                        \
    {                                                                                              \
        "unit-priority", "one unit always wins among busy operands; the rule goes by their order", \
            OPERANDS, 0,                                                                           \
        {                                                                                          \
            {"two/*,*=" unit, READ_SECOND_WINS}, {"two/*=" unit ",*", READ_RIGHT},                 \
                {"two/*", EITHER}, SINGLES                                                         \
        }                                                                                          \
    }

const struct mistake mistakes[] = {
    {"absent", "nothing was handed in for this part", .explains = 0},
    {"logs-missing", "a run is missing or broken, and earns nothing", .explains = 0},
    {"does-not-build", "the change does not compile", .explains = 0},
    {"hangs", "the model does not come to an end", .explains = 0},
    {"floods", "the model prints more than can be measured; remove debugging output",
     .explains = 0},
    {"crashes", "the model or the runtime crashes, or the app fails", .explains = 0},
    {"wrong-address", "a counter is not at the address that the handout gives it", .explains = 0},
    {"wrong-form", "the line is not in the handout's form", .explains = 0},
    {"misplaced", "the line does not directly follow the stalls: line", .explains = 0},
    {"wrong-shares", "the printed figures are not those of the counters", .explains = 0},
    {"no-per-core",
     "each core needs a line with its own figures when, and only when, there are several",
     .explains = 0},
    {"totals-not-summed", "the total line is missing, or is not the sum of the cores' counts",
     .explains = 0},
    {"timing-changed", "changes cycle or instruction counts; the feature only observes",
     .explains = 0},
    {"total-changed", "changes the stall total, which counts once a cycle and slice",
     .explains = 0},
    {"differs", "wrong counts", .explains = 0},

    {"no-address", "VX_types.toml does not give the CORE class all six addresses",
     SPAN(LOW_ADDRESSES, HIGH_ADDRESSES), .traits = TRAIT_NO_ADDRESS},
    {"no-line", "prints no attribution line", SPAN(WORDING, TOTAL_LINE), .traits = TRAIT_NO_LINE},
    {"wrong-form", NULL, SPAN(WORDING, TOTAL_LINE), .traits = TRAIT_UNREADABLE_LINE},
    {"totals-not-summed", NULL, SPAN(WORDING, PLACE) | BIT(TOTAL_LINE),
     .traits = TRAIT_NO_TOTAL_LINE},
    {"shares-of-cycles", "prints shares of the cycles; they are of the stall total",
     SPAN(SHARES, REMAINDER), .traits = TRAIT_SHARES_OF_CYCLES},
    {"truncated", "cuts the shares off; calc_percent() rounds them", SPAN(SHARES, ROUNDING),
     .traits = TRAIT_TRUNCATED},

    {"other-figures", "changes a figure that Vortex already reported; the feature only adds a line",
     BIT(STALL_TOTAL), .traits = TRAIT_OTHER_FIGURES},
    {"other-figures", NULL, BIT(EXACT), .traits = TRAIT_OTHER_FIGURES_LATER},

    {"consumer-unit",
     "charges the waiting instruction's unit; the rule takes the unit that will write the register",
     RULE,
     0,
     {{"one/*", READ_CONSUMER}}},
    {"never-counted", "the three counters stay at zero: they are never incremented, or never read",
     RULE | SPAN(CYCLES, STALL_TOTAL), .traits = TRAIT_NEVER_COUNTED},
    {"uninitialised", "the counters do not start from zero", BIT(ONCE) | BIT(EXACT),
     .traits = TRAIT_UNINITIALISED},
    {"one-unit", "charges one unit, whatever is waited for", RULE, TRAIT_ONE_UNIT, {SINGLES}},
    {"units-swapped", "the counts of two units are swapped", UNITS, TRAIT_UNITS_SWAPPED, {SINGLES}},
    {"unit-dropped",
     "a unit is never charged, so its waits end up with the ALU",
     UNITS,
     TRAIT_UNIT_DROPPED,
     {SINGLES}},
    {"wrong-unit",
     "the waits for a unit go to another unit's counter",
     UNITS,
     TRAIT_UNIT_MISDIRECTED,
     {SINGLES}},
    {"late-cycle",
     "the last cycle of every wait goes to the ALU; in the RTL operands_ready lags a cycle, so the "
     "busy bits must be those before writeback",
     BIT(EXACT),
     TRAIT_LATE_CYCLE,
     {SINGLES}},
    {"empty-uses",
     "takes an entry of get_uses() when the list is empty; with only an fcsr field busy, the rule "
     "charges the ALU",
     RULE | SPAN(CYCLES, STALL_TOTAL),
     TRAIT_SIMX,
     {{"fcsr/*", READ_CRASHED}, {"one/int/*", ANY}}},

    {"rd-ignored",
     "does not look at rd; the rule looks at it first",
     BIT(RD) | BIT(RS3),
     0,
     {{"one/*/rd=*", READ_NOTHING}, SINGLES}},
    {"rs3-ignored",
     "does not look at rs3, which fused multiply-adds read",
     BIT(RS3),
     0,
     {{"one/*/rs3=*", READ_NOTHING}, SINGLES}},
    SOURCE_IGNORED("rs2"),
    SOURCE_IGNORED("rs1"),
    {"per-operand",
     "counts every busy operand; the rule counts once a cycle",
     BIT(ONCE) | OPERANDS,
     0,
     {{"two/*", READ_BOTH}, SINGLES}},
    {"last-operand",
     "charges a later busy operand; the rule takes the first of rd, rs1, rs2, rs3",
     OPERANDS,
     0,
     {{"two/*", READ_SECOND_WINS}, SINGLES}},
    {"rd-last",
     "looks at rd after the sources; the order is rd, rs1, rs2, rs3",
     BIT(RD) | BIT(RS3),
     0,
     {{"two/*/rd=*", READ_SECOND_WINS}, {"two/*", READ_RIGHT}, SINGLES}},
    UNIT_PRIORITY("fpu"),
    UNIT_PRIORITY("lsu"),
    UNIT_PRIORITY("sfu"),
    {"shared-files",
     "an integer and an FP register with the same number share their producer",
     BIT(FILES),
     0,
     {{"files/*", READ_WRONG}, {"one/* two/*", READ_RIGHT}}},

    {"first-warp-only",
     "looks only at the first warp; the rule takes the lowest one that is blocked",
     BIT(WARP),
     0,
     {{"warps/only*", READ_NOTHING}, {"warps/*", READ_FIRST_ONLY}, {"slices/*", READ_RIGHT}}},
    {"shared-warps",
     "the warps share one record of producers; each needs its own",
     BIT(WARP),
     0,
     {{"warps/only*", READ_RIGHT}, {"warps/*", READ_MISLED}}},
    {"per-warp",
     "counts every blocked warp; the rule counts once a cycle and slice",
     BIT(ONCE) | BIT(WARP),
     0,
     {{"warps/only*", READ_RIGHT}, {"warps/*", READ_BOTH}}},
    {"highest-warp",
     "charges a higher blocked warp; the rule takes the lowest",
     BIT(WARP),
     0,
     {{"warps/only*", READ_RIGHT}, {"warps/*", READ_SECOND_WINS}}},
    {"no-register",
     "a wait with no busy register (fcsr, a full queue) is not left to the ALU",
     BIT(NO_REGISTER),
     0,
     {{"one/*", READ_RIGHT}, {"fcsr/* full-queue/*", ANY}}},
    {"one-slice",
     "does not count the second issue slice",
     BIT(SLICES),
     0,
     {{"slices/only*", READ_NOTHING}, {"slices/*", READ_FIRST_ONLY}, {"warps/only*", READ_RIGHT}}},
    {"one-core",
     "does not count every core, each for itself",
     BIT(SLICES),
     0,
     {{"cores/*", READ_WRONG}, {"slices/* one/*", READ_RIGHT}}},
    {"counted-twice", "counts some cycles more than once, as for each blocked warp or busy operand",
     BIT(ONCE) | UNITS | BIT(SHARES), .traits = TRAIT_COUNTED_TWICE},
    {0},
};

const struct mistake *mistake_find(const char *id)
{
    for (const struct mistake *mistake = mistakes; mistake->id; mistake++)
        if (g_str_equal(mistake->id, id))
            return mistake;
    return NULL;
}

bool globs_match(const char *globs, const char *test)
{
    const char *rest = strchr(test, '/');
    for (const char *at = globs; *at; at += strspn(at, " ")) {
        char glob[64];
        size_t length = strcspn(at, " ");
        g_strlcpy(glob, at, MIN(length + 1, sizeof glob));
        if (!fnmatch(glob, test, 0) || (rest && !fnmatch(glob, rest + 1, 0)))
            return true;
        at += length;
    }
    return false;
}
