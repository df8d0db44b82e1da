/* Known answers for the profile. An instruction that is watched writes register 6. */
#include "vortex/micro/suite.h"

#define ITERATIONS 8
#define SET_STRIDE 4096 /* lines so far apart share a set of either first-level cache */
#define LINES 8         /* twice the ways of such a set */
#define LINE_BYTES 64
#define OTHER_WARPS 3

typedef void body_writer(struct kernel *kernel, struct body *body, int step);

static void more_nops(struct kernel *kernel G_GNUC_UNUSED, struct body *body, int step)
{
    for (int i = 0; i < 2 + 3 * step; i++)
        emit(body, "nop");
}

static void more_jumps(struct kernel *kernel G_GNUC_UNUSED, struct body *body, int step)
{
    for (int i = 0; i < 2 + 3 * step; i++)
        emit(body, "jal x6, . + 4");
}

static void longer_chain(struct kernel *kernel G_GNUC_UNUSED, struct body *body, int step)
{
    for (int i = 0; i < 12 + 3 * step; i++)
        emit(body, "fdiv.s f6, f6, f29, rne");
}

/* The branch keeps the warp from fetching ahead, and so the whole of each wait counts. */
static void missing_loads(struct kernel *kernel, struct body *body, int step)
{
    put(kernel->setup, "li s7, %d", step ? SET_STRIDE : LINE_BYTES);
    emit(body, "mv t2, s1");
    for (int i = 0; i < LINES; i++) {
        emit(body, "add t2, t2, s7");
        emit(body, "lw x6, 0(t2)");
        emit(body, "beq x6, x6, . + 4");
    }
}

/* Each thread stores to a line of its own, and all of those share a set. */
static void more_stores(struct kernel *kernel, struct body *body, int step)
{
    put(kernel->setup, "li t0, 15\n    .insn r 0x0b, 0, 0, x0, t0, x0 # four threads");
    put(kernel->setup,
        "csrr s0, mscratch\n    lw s0, 0(s0)\n    csrr t2, 0xcc0\n    slli t2, t2, 13");
    put(kernel->setup, "li t0, 0x10000800\n    add t2, t2, t0");
    put(kernel->setup, "li t0, %d\n    add t3, t2, t0", SET_STRIDE);
    for (int i = 0; i < 32 + 8 * step; i++)
        emit(body, "sw x0, 0(%s)", i % 2 ? "t3" : "t2");
}

static void distant_jumps(struct kernel *kernel, struct body *body, int step)
{
    emit(body, "jal ra, hops");
    body->instrs += LINES;
    put(kernel->routines, ".balign 64\n    .skip 1024\nhops:\n    .rept %d", LINES - 1);
    put(kernel->routines, "j 1f\n    .skip %d\n1:\n    .endr\n    ret",
        (step ? SET_STRIDE : LINE_BYTES) - INSTRUCTION_BYTES);
}

static struct test *add_one_warp_test(struct suite *suite, const char *name,
                                      body_writer *write_body)
{
    struct test *test = suite_add(suite, "profile", "profile/charge/%s", name);
    for (int step = 0; step < 2; step++) {
        struct kernel *kernel = kernel_new(ITERATIONS);
        write_body(kernel, kernel_body(kernel, 0, 0), step);
        test_add_program(suite, test, kernel);
    }
    return test;
}

/* An idle warp has a share of each cycle in which nothing issues. */
static void expect_lost(struct test *test, enum counter counter, int idle_warps)
{
    for (int warp = 0; warp < idle_warps; warp++) {
        test_expect(test, counter, COUNTER_CYCLES, 0, 1);
        test_expect(test, counter, COUNTER_INSTRS, 1, 0);
    }
}

/* The second warp is at the barrier long before the first has run its nops. */
static void barrier_test(struct suite *suite)
{
    struct test *test = suite_add(suite, "profile", "profile/charge/barrier");
    for (int step = 0; step < 2; step++) {
        struct body *bodies[2];
        struct kernel *kernel = kernel_new_pair(ITERATIONS, (const int[]){0, 2}, bodies);
        for (int i = 0; i < 8 + 4 * step; i++)
            emit(bodies[0], "nop");
        for (int i = 0; i < 2; i++)
            emit(bodies[i], "%s", BARRIER("s6"));
        test_add_program(suite, test, kernel);
    }
    expect_lost(test, COUNTER_CHARGED_BARRIER, 1);
}

/*
 * A test's two programs differ in one thing, so the cycles that Vortex's own counter gains must all
 * go to one kind of instruction, under one cause.
 */
static void charge_tests(struct suite *suite)
{
    static const struct {
        const char *name;
        body_writer *write_body;
        enum counter counter;
    } alone[] = {
        {"fetch", more_nops, COUNTER_CHARGED_FETCH},
        {"branch", more_jumps, COUNTER_CHARGED_BRANCH},
        {"fpu", longer_chain, COUNTER_CHARGED_FPU},
        {"load", missing_loads, COUNTER_CHARGED_LOAD},
        {"full", more_stores, COUNTER_CHARGED_FULL},
        {"icache", distant_jumps, COUNTER_CHARGED_ICACHE},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(alone); i++)
        test_expect(add_one_warp_test(suite, alone[i].name, alone[i].write_body), alone[i].counter,
                    COUNTER_CYCLES, 0, 1);
    expect_lost(add_one_warp_test(suite, "ended", more_nops), COUNTER_CHARGED_ENDED, OTHER_WARPS);
    barrier_test(suite);
    struct test *test = add_one_warp_test(suite, "requests", more_stores);
    test_expect(test, COUNTER_PROFILE_REQUESTS, COUNTER_L1_WRITES, 0, 1);
    test_expect(test, COUNTER_PROFILE_MISSES, COUNTER_L1_WRITE_MISSES, 0, 1);
}

/*
 * In each program a producer writes x6, and the next instruction may read it. The host adds up only
 * those waits of the profile that name such a pair in the kernel's own code, and the answer comes
 * from Vortex's stall total in the test's other programs.
 */
static void wait_tests(struct suite *suite)
{
    for (enum cause first = 0; first <= CAUSE_SFU; first++) {
        for (enum cause second = 0; second <= CAUSE_SFU; second++) {
            struct test *test = suite_add(suite, "profile", "profile/first=%s,second=%s",
                                          cause_names[first], cause_names[second]);
            test_add_overlap(suite, test, (const enum cause[]){first, second});
            test_expect(test, COUNTER_PROFILE_FIRST, COUNTER_STALLS, WAITS_NEITHER, WAITS_BOTH);
            test_expect(test, COUNTER_PROFILE_LOWEST, COUNTER_STALLS, WAITS_NEITHER, WAITS_FIRST);
            test_expect(test, COUNTER_PROFILE_WARPS, COUNTER_STALLS, WAITS_NEITHER, WAITS_FIRST);
            test_expect(test, COUNTER_PROFILE_WARPS, COUNTER_STALLS, WAITS_NEITHER, WAITS_SECOND);
        }
    }
}

void profile_tests(struct suite *suite)
{
    wait_tests(suite);
    charge_tests(suite);
}
