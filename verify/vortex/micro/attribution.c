/*
 * Tests with a known answer. Each is a row of programs, its steps, with the same producers: the
 * first waits for none of them, and each next one adds the wait that the rule ranks next. What a
 * step adds to Vortex's own stall total belongs, by the rule, to that step's unit. The sum over the
 * steps is the answer for the last program, and no counter of the series goes into it.
 */
#include "vortex/micro/suite.h"

#define ITERATIONS 4
#define UNITS 4
#define RANDOM_TESTS 8
#define FIRST_REG 6 /* what a test's producers write, unless it draws them at random */
#define SECOND_REG 7
#define FIRST_FREE_REG 10
#define QUEUE_FILL 12 /* so many instructions in a row fill a unit's queue */

/* An operand of the consumer, and who writes it. */
struct wait {
    enum operand operand;
    enum cause unit;
    int reg;
};

/* One consumer and its producers, in one warp. */
struct hazard {
    int core;
    int warp;
    bool fp; /* the registers are FP ones, which only the FPU and the LSU write */
    int count;
    struct wait waits[2]; /* in the rule's order */
    bool reversed;        /* the second producer is issued first */
    const char *between;  /* an instruction between the producers and the consumer */
    int padding;
    int iterations;
};

static void emit_producer(struct body *body, enum cause unit, bool fp, int reg)
{
    if (unit == CAUSE_ALU)
        emit(body, "div x%d, s11, s5", reg);
    else if (unit == CAUSE_FPU && fp)
        emit(body, "fdiv.s f%d, f28, f29, rne", reg);
    else if (unit == CAUSE_FPU)
        emit(body, "fcvt.w.s x%d, f28, rne", reg);
    else if (unit == CAUSE_LSU)
        emit(body, "%s%d, 0(s1)", fp ? "flw f" : "lw x", reg);
    else
        emit(body, "csrr x%d, 0xcc0", reg);
}

static bool waits_for_rs3(const struct hazard *hazard)
{
    for (int i = 0; i < hazard->count; i++)
        if (hazard->waits[i].operand == OPERAND_RS3)
            return true;
    return false;
}

/* The consumer, waiting for the hazard's first count operands. */
static void emit_consumer(struct body *body, const struct hazard *hazard, int count)
{
    /* For the operands that do not wait: registers that nothing else writes. */
    static const int idle_integer[OPERAND_COUNT] = {[OPERAND_RD] = 31};
    static const int idle_fp[OPERAND_COUNT] = {
        [OPERAND_RD] = 27, [OPERAND_RS1] = 28, [OPERAND_RS2] = 28, [OPERAND_RS3] = 28};
    int regs[OPERAND_COUNT];
    memcpy(regs, hazard->fp ? idle_fp : idle_integer, sizeof regs);
    /* Earlier steps only need the wait; fmadd would add one for fflags on some models. */
    bool last = count == hazard->count;
    for (int i = 0; i < count; i++) {
        enum operand operand = last ? hazard->waits[i].operand : OPERAND_RS1;
        regs[operand] = hazard->waits[i].reg;
    }
    if (!hazard->fp)
        emit(body, "add x%d, x%d, x%d", regs[OPERAND_RD], regs[OPERAND_RS1], regs[OPERAND_RS2]);
    else if (last && waits_for_rs3(hazard))
        emit(body, "fmadd.s f%d, f%d, f%d, f%d, rne", regs[OPERAND_RD], regs[OPERAND_RS1],
             regs[OPERAND_RS2], regs[OPERAND_RS3]);
    else
        emit(body, "fsgnj.s f%d, f%d, f%d", regs[OPERAND_RD], regs[OPERAND_RS1], regs[OPERAND_RS2]);
}

static void emit_hazard(struct kernel *kernel, const struct hazard *hazard, int count)
{
    struct body *body = kernel_body(kernel, hazard->core, hazard->warp);
    for (int i = 0; i < hazard->padding; i++)
        emit(body, "nop");
    emit_buffer_fill(body);
    for (int i = 0; i < hazard->count; i++) {
        const struct wait *wait = &hazard->waits[hazard->reversed ? hazard->count - 1 - i : i];
        emit_producer(body, wait->unit, hazard->fp, wait->reg);
    }
    if (hazard->between)
        emit(body, "%s", hazard->between);
    emit_consumer(body, hazard, count);
    emit(body, "%s", WSYNC);
    /* SimX's dispatch turns to another slice each cycle. This one restores the phase. */
    emit(body, "%s", WSYNC);
}

static void add_hazard(struct suite *suite, struct test *test, const struct hazard *hazard)
{
    for (int count = 0; count <= hazard->count; count++) {
        struct kernel *kernel = kernel_new(hazard->iterations ? hazard->iterations : ITERATIONS);
        emit_hazard(kernel, hazard, count);
        test_add_step(suite, test, kernel, count ? hazard->waits[count - 1].unit : CAUSE_FPU);
    }
    /* A second producer that is done first adds nothing, and that is the test. */
    test->must_stall = 1;
}

static bool can_produce(struct wait wait, bool fp)
{
    if (fp)
        return wait.unit == CAUSE_FPU || wait.unit == CAUSE_LSU;
    return wait.operand != OPERAND_RS3;
}

static const char *register_file(bool fp)
{
    return fp ? "fp" : "int";
}

/* Pairs a wait with each one for another unit whose operand comes later in the rule's order. */
static void two_operand_tests(struct suite *suite, const char *config, bool fp, struct wait first,
                              int first_rank)
{
    for (int rank = first_rank + 1; rank < OPERAND_COUNT; rank++) {
        for (enum cause unit = 0; unit < UNITS; unit++) {
            struct wait second = {
                .operand = suite->assignment->operands[rank], .unit = unit, .reg = SECOND_REG};
            if (second.unit == first.unit || !can_produce(second, fp))
                continue;
            struct test *test =
                suite_add(suite, config, "attribution/two/%s/%s=%s,%s=%s", register_file(fp),
                          operand_names[first.operand], cause_names[first.unit],
                          operand_names[second.operand], cause_names[second.unit]);
            add_hazard(suite, test,
                       &(struct hazard){.fp = fp, .count = 2, .waits = {first, second}});
        }
    }
}

static void operand_tests(struct suite *suite, const char *config, bool fp)
{
    for (int rank = 0; rank < OPERAND_COUNT; rank++) {
        for (enum cause unit = 0; unit < UNITS; unit++) {
            struct wait wait = {
                .operand = suite->assignment->operands[rank], .unit = unit, .reg = FIRST_REG};
            if (!can_produce(wait, fp))
                continue;
            struct test *test =
                suite_add(suite, config, "attribution/one/%s/%s=%s", register_file(fp),
                          operand_names[wait.operand], cause_names[wait.unit]);
            add_hazard(suite, test, &(struct hazard){.fp = fp, .count = 1, .waits = {wait}});
            two_operand_tests(suite, config, fp, wait, rank);
        }
    }
}

/* x6 and f6 are both busy, with different units. */
static void register_file_tests(struct suite *suite, const char *config)
{
    add_hazard(
        suite, suite_add(suite, config, "attribution/files/x6=lsu,then-f6=fpu"),
        &(struct hazard){.count = 1,
                         .waits = {{.operand = OPERAND_RS1, .unit = CAUSE_LSU, .reg = FIRST_REG}},
                         .between = "fsgnj.s f6, f28, f28"});
    add_hazard(
        suite, suite_add(suite, config, "attribution/files/f6=fpu,then-x6=lsu"),
        &(struct hazard){.fp = true,
                         .count = 1,
                         .waits = {{.operand = OPERAND_RS1, .unit = CAUSE_FPU, .reg = FIRST_REG}},
                         .between = "lw x6, 0(s1)"});
}

struct kernel *attribution_pair(const int warps[2], const enum cause units[2], enum waiting waiting)
{
    struct body *bodies[2];
    struct kernel *kernel = kernel_new_pair(ITERATIONS, warps, bodies);
    for (int i = 0; i < 2; i++) {
        struct body *body = bodies[i];
        bool waits = waiting & (i == 0 ? WAITS_FIRST : WAITS_SECOND);
        emit_producer(body, units[i], false, FIRST_REG);
        /*
         * A slice commits one instruction a cycle, so whatever ends together with the other warp's
         * producer can make that warp's wait longer. A wait moves all that follows it, and this
         * must not differ between the steps. So the consumer is the FPU's, which the RTL commits
         * last, and the rest of the loop stays behind a division, which in SimX outlasts every
         * producer.
         */
        emit(body, "fmv.w.x f6, %s", waits ? "x6" : "x0");
        emit(body, "div x7, s11, s5");
        emit(body, "%s", WSYNC);
    }
    return kernel;
}

static void add_warp_pair(struct suite *suite, struct test *test, const int warps[2],
                          const enum cause units[2])
{
    test_add_step(suite, test, attribution_pair(warps, units, WAITS_NEITHER), CAUSE_ALU);
    test_add_step(suite, test, attribution_pair(warps, units, WAITS_FIRST), units[0]);
    test_add_step(suite, test, attribution_pair(warps, units, WAITS_BOTH), units[1]);
    test->must_stall = 1;
}

static void warp_tests(struct suite *suite, const char *group, const struct config *config,
                       int first, int second)
{
    for (enum cause first_unit = 0; first_unit < UNITS; first_unit++) {
        for (enum cause second_unit = 0; second_unit < UNITS; second_unit++) {
            if (first_unit == second_unit)
                continue;
            struct test *test = suite_add(suite, config->name, "attribution/%s/first=%s,second=%s",
                                          group, cause_names[first_unit], cause_names[second_unit]);
            add_warp_pair(suite, test, (const int[]){first, second},
                          (const enum cause[]){first_unit, second_unit});
            test->shares_slice = (second - first) % config->slices == 0;
        }
    }
}

/* One warp that is not the first of its core or slice, or not on the first core. */
static void lone_warp_tests(struct suite *suite, const char *place, const struct config *config,
                            int core, int warp)
{
    for (enum unit counted = UNIT_FPU; counted < UNIT_COUNT; counted++) {
        enum cause unit = (enum cause)unit_in(suite->assignment, counted);
        add_hazard(
            suite, suite_add(suite, config->name, "attribution/%s=%s", place, cause_names[unit]),
            &(struct hazard){.core = core,
                             .warp = warp,
                             .count = 1,
                             .waits = {{.operand = OPERAND_RS1, .unit = unit, .reg = FIRST_REG}}});
    }
}

/* In each step, the consumers of one more unit wait. */
static struct kernel *mixed_kernel(int cores, int iterations, int repeats[MICRO_MAX_CORES][UNITS],
                                   int step)
{
    struct kernel *kernel = kernel_new(iterations);
    for (int core = 0; core < cores; core++) {
        for (int unit = 0; unit < UNITS; unit++) {
            const struct wait wait = {
                .operand = OPERAND_RS1, .unit = (enum cause)unit, .reg = FIRST_REG};
            const struct hazard hazard = {.core = core, .count = 1, .waits = {wait}};
            for (int i = 0; i < repeats[core][unit]; i++)
                emit_hazard(kernel, &hazard, unit < step ? 1 : 0);
        }
    }
    return kernel;
}

/*
 * Every unit on every core, in shares that differ between cores and with the seed. Vortex's own
 * report of it is kept.
 */
static void mixed_test(struct suite *suite, const struct config *config)
{
    static const int least_repeats[MICRO_MAX_CORES][UNITS] = {{1, 3, 5, 1}, {3, 5, 1, 3}};
    struct test *test = suite_add(suite, config->name, "attribution/mixed");
    g_autoptr(GRand) random = suite_random(suite, test);
    int iterations = ITERATIONS;
    /* Many warps are slow to simulate, and the grader runs this test for every submission. */
    if (config->warps <= MICRO_WARPS)
        iterations = g_rand_int_range(random, 8, 16);
    int repeats[MICRO_MAX_CORES][UNITS];
    for (int core = 0; core < MICRO_MAX_CORES; core++)
        for (int unit = 0; unit < UNITS; unit++)
            repeats[core][unit] = least_repeats[core][unit] + g_rand_int_range(random, 0, 2);
    for (int step = 0; step <= UNITS; step++)
        test_add_step(suite, test, mixed_kernel(config->cores, iterations, repeats, step),
                      step ? (enum cause)(step - 1) : CAUSE_FPU);
    test->must_stall = UNITS;
    test->report = true;
}

/* Waits with no busy register. A model that has none of them must charge nothing. */
static void add_registerless(struct suite *suite, struct test *test, enum cause cause,
                             const char *first, const char *follower, int followers)
{
    for (int step = 0; step < 2; step++) {
        struct kernel *kernel = kernel_new(ITERATIONS);
        struct body *body = kernel_body(kernel, 0, 0);
        emit_buffer_fill(body);
        emit(body, "%s", first);
        int count = step ? followers : 0;
        for (int i = 0; i < count; i++) {
            g_autoptr(GString) line = g_string_new(follower);
            g_autofree char *reg = g_strdup_printf("%d", FIRST_FREE_REG + i);
            g_string_replace(line, "#", reg, 0);
            emit(body, "%s", line->str);
        }
        emit(body, "%s", WSYNC);
        test_add_step(suite, test, kernel, step ? cause : CAUSE_FPU);
    }
}

static void registerless_tests(struct suite *suite, const char *config)
{
    const char *divide = "fdiv.s f6, f28, f29, rne";
    add_registerless(suite, suite_add(suite, config, "attribution/fcsr/independent-add"),
                     CAUSE_FCSR, divide, "fadd.s f#, f28, f29, rne", 1);
    add_registerless(suite, suite_add(suite, config, "attribution/fcsr/read-flags"), CAUSE_FCSR,
                     divide, "frflags x#", 1);
    add_registerless(suite, suite_add(suite, config, "attribution/full-queue/fpu"),
                     CAUSE_STRUCTURAL, divide, "fsgnj.s f#, f28, f29", QUEUE_FILL);
    add_registerless(suite, suite_add(suite, config, "attribution/full-queue/lsu"),
                     CAUSE_STRUCTURAL, "nop", "flw f#, 0(s1)", QUEUE_FILL);
    struct test *test = suite_add(suite, config, "attribution/no-stall");
    struct kernel *kernel = kernel_new(ITERATIONS);
    for (int i = 0; i < 8; i++)
        emit(kernel_body(kernel, 0, 0), "add x%d, s5, s11", FIRST_FREE_REG + i);
    test_add_step(suite, test, kernel, CAUSE_ALU);
    test->no_stall = true;
}

/* Draws both waits. False if they are not in the rule's order, or make no test. */
static bool draw_waits(const struct assignment *assignment, GRand *random, struct hazard *hazard)
{
    struct wait *waits = hazard->waits;
    int ranks[2];
    for (int i = 0; i < 2; i++) {
        ranks[i] = g_rand_int_range(random, 0, OPERAND_COUNT);
        waits[i].operand = assignment->operands[ranks[i]];
        waits[i].unit = (enum cause)g_rand_int_range(random, 0, UNITS);
        waits[i].reg = g_rand_int_range(random, FIRST_FREE_REG, FIRST_FREE_REG + 8);
    }
    bool in_order = ranks[0] < ranks[1];
    bool distinct = waits[0].unit != waits[1].unit && waits[0].reg != waits[1].reg;
    bool possible = can_produce(waits[0], hazard->fp) && can_produce(waits[1], hazard->fp);
    return in_order && distinct && possible;
}

static void random_hazard_test(struct suite *suite, const struct config *config, int number)
{
    struct test *test = suite_add(suite, config->name, "attribution/random/%d", number);
    g_autoptr(GRand) random = suite_random(suite, test);
    struct hazard hazard = {.count = 2};
    hazard.warp = g_rand_int_range(random, 0, MICRO_WARPS);
    hazard.fp = g_rand_boolean(random);
    hazard.reversed = g_rand_boolean(random);
    hazard.padding = g_rand_int_range(random, 0, 8);
    hazard.iterations = g_rand_int_range(random, 3, 20);
    while (!draw_waits(suite->assignment, random, &hazard))
        continue;
    add_hazard(suite, test, &hazard);
}

void attribution_tests(struct suite *suite)
{
    const struct assignment *assignment = suite->assignment;
    const struct config *plain = suite_config(suite, 1, 1);
    const struct config *sliced = suite_config(suite, 1, 2);
    const struct config *cores = suite_config(suite, 2, 1);
    operand_tests(suite, plain->name, false);
    operand_tests(suite, plain->name, true);
    register_file_tests(suite, plain->name);
    /* Warps are dealt to slices in turn, so this one shares a slice with the first. */
    int slice_mate = MAX(2, plain->slices);
    g_autofree char *alone = g_strdup_printf("warps/only-warp%d", slice_mate);
    if (assignment->highest_warp)
        warp_tests(suite, "warps", plain, slice_mate, 0);
    else
        warp_tests(suite, "warps", plain, 0, slice_mate);
    lone_warp_tests(suite, alone, plain, 0, slice_mate);
    registerless_tests(suite, plain->name);
    if (sliced) {
        warp_tests(suite, "slices", sliced, 0, 1);
        lone_warp_tests(suite, "slices/only-second", sliced, 0, 1);
    }
    if (cores)
        lone_warp_tests(suite, "cores/only-second", cores, 1, 0);
    mixed_test(suite, cores ? cores : plain);
    for (int i = 0; i < RANDOM_TESTS; i++)
        random_hazard_test(suite, plain, i);
}
