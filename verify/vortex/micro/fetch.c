/* Fetch and branches, against as many independent integer instructions in a warm loop. */
#include "vortex/micro/suite.h"

#define LINE_INSTRS 16
#define BLOCK_BYTES 192
#define ITERATIONS 16
#define BASELINE_INSTRS 256

static void emit_independent(struct body *body, int count)
{
    for (int i = 0; i < count; i++)
        emit(body, "add a%d, s5, s11", i % 8);
}

/* The baseline is one long loop, whose cycles are scaled to the test's instruction count. */
static void add_programs(struct suite *suite, struct test *test, struct kernel *kernel, bool cold)
{
    struct kernel *baseline = kernel_new(2);
    emit_independent(kernel_body(baseline, 0, 0), BASELINE_INSTRS);
    test_measure(test, METRIC_RELATIVE_BY_INSTRUCTION, kernel_instrs(kernel, 0));
    test_add_program(suite, test, baseline);
    test_add_program(suite, test, kernel);
    if (cold)
        test_claim(test, COUNTER_ICACHE_MISSES, 1, 2);
    else
        test_claim(test, COUNTER_ICACHE_MISSES, 0, 0);
}

/*
 * The body calls a block of three cache lines: a backward target, the branch, a forward target.
 * When cold, each iteration calls a new copy.
 */
static struct kernel *branch_kernel(int place, bool forward, bool taken, bool cold)
{
    struct kernel *kernel = kernel_new(ITERATIONS);
    put(kernel->setup, "la s6, blocks + 64");
    struct body *body = kernel_body(kernel, 0, 0);
    emit(body, "jalr ra, s6");
    emit(body, "addi s6, s6, %d", cold ? BLOCK_BYTES : 0);
    body->instrs += place + 2;
    GString *code = kernel->routines;
    put(code, ".balign 64\nblocks:\n    .rept %d", cold ? 2 * ITERATIONS : 1);
    put(code, "1: ret\n    .skip 60");
    for (int i = 0; i < place; i++)
        put(code, "add a%d, s5, s11", i % 8);
    put(code, "%s x0, x0, %s", taken ? "beq" : "bne", forward ? "2f" : "1b");
    put(code, "ret\n    .skip %d", INSTRUCTION_BYTES * (LINE_INSTRS - place));
    put(code, "2: ret\n    .skip 52\n    .endr");
    return kernel;
}

static void branch_test(struct suite *suite, int place, bool forward, bool taken, bool cold)
{
    struct test *test = suite_add(suite, "default", "fetch/branch/place=%d,%s,%s,%s", place,
                                  forward ? "forward" : "backward", taken ? "taken" : "untaken",
                                  cold ? "cold" : "warm");
    add_programs(suite, test, branch_kernel(place, forward, taken, cold), cold);
}

static void branch_tests(struct suite *suite)
{
    static const int places[] = {0, 4, 8, 12, 15};
    for (size_t p = 0; p < G_N_ELEMENTS(places); p++)
        for (int forward = 0; forward < 2; forward++)
            for (int taken = 0; taken < 2; taken++)
                for (int cold = 0; cold < 2; cold++)
                    branch_test(suite, places[p], forward, taken, cold);
}

static void density_tests(struct suite *suite)
{
    for (int spacing = 1; spacing <= LINE_INSTRS; spacing *= 2) {
        for (int taken = 0; taken < 2; taken++) {
            struct test *test = suite_add(suite, "default", "fetch/density/one-in-%d,%s", spacing,
                                          taken ? "taken" : "untaken");
            struct kernel *kernel = kernel_new(4);
            struct body *body = kernel_body(kernel, 0, 0);
            for (int i = 0; i < 4 * LINE_INSTRS; i += spacing) {
                emit_independent(body, spacing - 1);
                emit(body, "%s x0, x0, .+4", taken ? "beq" : "bne");
            }
            add_programs(suite, test, kernel, false);
        }
    }
}

static void loop_tests(struct suite *suite)
{
    for (int size = 0; size <= 6; size++) {
        for (int across = 0; across < 2; across++) {
            struct test *test = suite_add(suite, "default", "fetch/loop/body=%d,%s", size,
                                          across ? "across-lines" : "in-one-line");
            struct kernel *kernel = kernel_new(ITERATIONS);
            kernel->loop_offset = across ? LINE_INSTRS - 1 : 0;
            emit_independent(kernel_body(kernel, 0, 0), size);
            add_programs(suite, test, kernel, false);
        }
    }
}

void fetch_tests(struct suite *suite)
{
    branch_tests(suite);
    density_tests(suite);
    loop_tests(suite);
}
