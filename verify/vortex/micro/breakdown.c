/*
 * Known answers that the attribution stepped tests cannot give the extended counters: waits that
 * overlap, waits that another warp hides, a locked unit, and the tensor core. Each answer comes
 * from Vortex's own counters in the test's other programs.
 */
#include "vortex/micro/suite.h"

#define ITERATIONS 4
#define PRODUCT_INSTRS 16 /* the micro-ops of one matrix product on 4 threads */

/* Warps 0 and 2 share a slice at issue width 1 and 2. */
static const int warps[2] = {0, 2};

void test_add_overlap(struct suite *suite, struct test *test, const enum cause units[2])
{
    for (enum waiting waiting = 0; waiting <= WAITS_BOTH; waiting++)
        test_add_program(suite, test, attribution_pair(warps, units, waiting));
}

/* Two warps that wait at once are blocked for as long as each is alone. */
static void overlap_test(struct suite *suite, const char *config, const enum cause units[2])
{
    struct test *test = suite_add(suite, config, "breakdown/overlap/first=%s,second=%s",
                                  cause_names[units[0]], cause_names[units[1]]);
    test_add_overlap(suite, test, units);
    for (int i = 0; i < 2; i++) {
        int alone = i == 0 ? WAITS_FIRST : WAITS_SECOND;
        test_expect(test, COUNTER_BY_WARPS + units[i], COUNTER_STALLS, WAITS_NEITHER, alone);
        test_expect(test, COUNTER_WARPS, COUNTER_STALLS, WAITS_NEITHER, alone);
    }
}

/* Each instruction that one warp issues during the other's wait takes one exposed cycle away. */
static void hidden_test(struct suite *suite, const char *config)
{
    struct test *test = suite_add(suite, config, "breakdown/hidden");
    for (int step = 0; step < 2; step++) {
        struct body *bodies[2];
        struct kernel *kernel = kernel_new_pair(ITERATIONS, warps, bodies);
        emit(bodies[0], "fdiv.s f6, f28, f29, rne");
        emit(bodies[0], "fdiv.s f6, f6, f29, rne");
        emit(bodies[0], "fdiv.s f6, f6, f29, rne");
        emit(bodies[0], "fsgnj.s f7, f6, f6");
        for (int i = 0; i < 2 + step; i++)
            emit(bodies[1], "nop");
        for (int i = 0; i < 2; i++)
            emit(bodies[i], "%s", BARRIER("s6"));
        test_add_program(suite, test, kernel);
    }
    test_expect(test, COUNTER_EXPOSED, COUNTER_STALLS, 0, 1);
    test_expect(test, COUNTER_EXPOSED, COUNTER_INSTRS, 1, 0);
}

/* A wgmma locks the unit from its first micro-op to its last, and a wmma does not. */
static void emit_product(struct body *body, bool locks)
{
    emit(body, ".insn r 0x0b, %d, 2, x0, x2, x0 # %s, FP16 into FP32 in f0-f7", locks,
         locks ? "wgmma" : "wmma");
    body->instrs += PRODUCT_INSTRS - 1;
}

static void clear_operands(struct kernel *kernel)
{
    put(kernel->setup, "li a1, 0x100000 # a tile at the start of local memory, 16 bytes a row");
    for (int reg = 0; reg < MICRO_REGISTERS; reg++)
        put(kernel->setup, "fmv.w.x f%d, x0", reg);
}

struct kernel *tensor_kernel(bool waits)
{
    struct kernel *kernel = kernel_new(ITERATIONS);
    struct body *body = kernel_body(kernel, 0, 0);
    clear_operands(kernel);
    emit_product(body, false);
    emit(body, "fsgnj.s f9, %s", waits ? "f5, f7" : "f8, f8");
    emit(body, "%s", WSYNC);
    return kernel;
}

struct kernel *tensor_operands_kernel(void)
{
    struct kernel *kernel = kernel_new(1);
    struct body *body = kernel_body(kernel, 0, 0);
    clear_operands(kernel);
    for (int reg = 0; reg < MICRO_REGISTERS; reg++) {
        emit_buffer_fill(body);
        emit(body, "flw f%d, 0(s1)", reg);
        emit_product(body, false);
    }
    return kernel;
}

/* A stepped test, so it also shows that the handout's counters leave this wait to the ALU. */
static void tensor_test(struct suite *suite)
{
    struct test *test = suite_add(suite, "tcu", "breakdown/tensor/rs1=tcu");
    test_add_step(suite, test, tensor_kernel(false), CAUSE_TCU);
    test_add_step(suite, test, tensor_kernel(true), CAUSE_TCU);
    test->must_stall = 1;
}

/*
 * The first warp locks the unit, and its micro-op number pause then waits for a divide. The other
 * warp arrives during that wait, and is held to the end. A late divide adds a cycle to the wait.
 */
static struct kernel *lock_kernel(int pause, bool late)
{
    struct body *bodies[2];
    struct kernel *kernel = kernel_new_pair(ITERATIONS, warps, bodies);
    clear_operands(kernel);
    emit_buffer_fill(bodies[0]);
    if (late)
        emit(bodies[0], "nop");
    emit(bodies[0], "fdiv.s f%d, f28, f29, rne", pause);
    if (!late)
        emit(bodies[0], "nop");
    for (int i = 0; i < 6; i++)
        emit(bodies[1], "nop");
    for (int i = 0; i < 2; i++) {
        emit_product(bodies[i], true);
        emit(bodies[i], "%s", WSYNC);
    }
    return kernel;
}

static void lock_tests(struct suite *suite)
{
    /* While the first warp is stalled, the second one's hold counts in warp-cycles alone. */
    struct test *test = suite_add(suite, "tcu", "breakdown/tensor/locked,longer-wait");
    test_add_program(suite, test, lock_kernel(1, false));
    test_add_program(suite, test, lock_kernel(1, true));
    test_expect(test, COUNTER_BY_WARPS + CAUSE_STRUCTURAL, COUNTER_STALLS, 0, 1);
    test_expect(test, COUNTER_BY_FIRST + CAUSE_STRUCTURAL, COUNTER_COUNT, 0, 0);

    /* One more micro-op issues during the hold. A nop at the end is the measure of one. */
    test = suite_add(suite, "tcu", "breakdown/tensor/locked,earlier-wait");
    test_add_program(suite, test, lock_kernel(2, false));
    struct kernel *kernel = lock_kernel(1, false);
    emit(kernel_body(kernel, 0, warps[0]), "nop");
    test_add_program(suite, test, kernel);
    test_expect(test, COUNTER_BY_FIRST + CAUSE_STRUCTURAL, COUNTER_INSTRS, 0, 1);
}

void breakdown_tests(struct suite *suite)
{
    const char *config = suite_config(suite, 1, 1)->name;
    for (enum cause unit = 0; unit <= CAUSE_SFU; unit++)
        overlap_test(suite, config, (const enum cause[]){unit, (unit + 1) % (CAUSE_SFU + 1)});
    hidden_test(suite, config);
    tensor_test(suite);
    lock_tests(suite);
}
