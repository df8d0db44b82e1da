/*
 * A toy scoreboard and printer, into which any set of faults can be put. It tests the grader's
 * logic, and is never evidence about Vortex.
 */
#ifndef VXSTALL_TESTS_MODEL_H
#define VXSTALL_TESTS_MODEL_H

#include "vortex/micro/test.h"

/*
 * Each fault edits a statement. Two edits of one replace or undo each other, as a narrow counter
 * cuts off what an uninitialised one starts with, and so they are not combined.
 */
#define FLAWS(X)                                                     \
    X(HIGHEST_WARP, "highest-warp", "warp", "highest-warp")          \
    X(FIRST_WARP_ONLY, "first-warp-only", "warp", "first-warp-only") \
    X(PER_WARP, "per-warp", "warp", "per-warp")                      \
    X(LAST_OPERAND, "last-operand", "operand", "last-operand")       \
    X(RD_LAST, "rd-last", "operand", "rd-last")                      \
    X(PER_OPERAND, "per-operand", "operand", "per-operand")          \
    X(LSU_WINS, "lsu-wins", "operand", "unit-priority")              \
    X(RD_IGNORED, "rd-ignored", "rd", "rd-ignored")                  \
    X(RS2_IGNORED, "rs2-ignored", "rs2", "source-ignored")           \
    X(RS3_IGNORED, "rs3-ignored", "rs3", "rs3-ignored")              \
    X(CONSUMER_UNIT, "consumer-unit", "unit", "consumer-unit")       \
    X(ALWAYS_FPU, "always-fpu", "unit", "one-unit")                  \
    X(SWAPPED, "swapped", "read", "units-swapped")                   \
    X(SFU_DROPPED, "sfu-dropped", "read", "unit-dropped")            \
    X(DEAD, "dead", "count", "never-counted")                        \
    X(LATE_CYCLE, "late-cycle", "busy", "late-cycle")                \
    X(ONE_SLICE, "one-slice", "slice", "one-slice")                  \
    X(ONE_CORE, "one-core", "core", "one-core")                      \
    X(FCSR_TO_FPU, "fcsr-to-fpu", "empty", "no-register")            \
    X(EMPTY_USES, "empty-uses", "empty", "empty-uses")               \
    X(TOTAL_DOUBLED, "total-doubled", "total", "total-changed")      \
    X(SLOWER, "slower", "timing", "timing-changed")                  \
    X(UNINITIALISED, "uninitialised", "width", "uninitialised")      \
    X(ABORTS_ON_STALL, "aborts-on-stall", "abort", "crashes")        \
    X(ABORTS_ON_PAIR, "aborts-on-pair", "abort", "crashes")          \
    X(ONE_REGISTER, "one-register", "table", "differs")              \
    X(REM_TO_SFU, "rem-to-sfu", "table", "differs")                  \
    X(FULL_MASK_ONLY, "full-mask-only", "mask", "differs")           \
    X(THIRD_WARP, "third-warp", "loop", "differs")                   \
    X(FOUR_WARPS, "four-warps", "loop", "differs")                   \
    X(WIDTH_16, "width-16", "width", "differs")                      \
    X(WIDTH_32, "width-32", "width", "differs")                      \
    X(OTHER_COUNTER, "other-counter", "other", "other-figures")      \
    X(WRONG_FORM, "wrong-form", "wording", "wrong-form")             \
    X(MISPLACED, "misplaced", "place", "misplaced")                  \
    X(OF_CYCLES, "shares-of-cycles", "whole", "shares-of-cycles")    \
    X(TRUNCATED, "truncated", "rounding", "truncated")               \
    X(DIVIDES_BY_ZERO, "divides-by-zero", "zero", "crashes")         \
    X(NO_PER_CORE, "no-per-core", "cores", "no-per-core")            \
    X(ALWAYS_PER_CORE, "always-per-core", "cores", "no-per-core")    \
    X(NOT_SUMMED, "not-summed", "sum", "totals-not-summed")          \
    X(OTHER_LINE, "other-line", "metric", "other-figures")           \
    X(NO_LINE, "no-line", "call", "no-line")

#define FLAW_ENUM(id, name, context, mistake) FLAW_##id,
enum flaw { FLAWS(FLAW_ENUM) FLAW_COUNT };

extern const struct flaw_row {
    const char *name;
    const char *statement; /* that it edits */
    const char *mistake;   /* what the grader is to call it */
} flaw_rows[FLAW_COUNT];

#define FLAW(id) ((uint64_t)1 << FLAW_##id)
#define MODEL_COUNTERS (COUNTER_SFU + 1)

/* The rule that the toy solution follows, whichever the grader asks for. It starts as the
 * handout's. */
extern struct toy_rule {
    bool highest_warp;
    int operands[4]; /* 0 is rd */
    enum unit remainder;
} model_rule;

/* A kernel's assembly, as far as timing depends on it. */
struct toy_kernel;
struct toy_kernel *model_parse(const char *source);
void model_free(struct toy_kernel *kernel);

/* False if the model aborts. */
bool model_run(const struct toy_kernel *kernel, const struct config *config, int iterations,
               uint64_t flaws, uint64_t counts[][MODEL_COUNTERS]);

/* One class of Vortex's own counters, as the host dumps it for a core with these counts. */
char *model_dump(int core, const uint64_t counts[MODEL_COUNTERS], uint64_t flaws);

/* Appends the report of those counts. False if the printer aborts. */
bool model_report(GString *out, int cores, uint64_t counts[][MODEL_COUNTERS], uint64_t flaws);

#endif
