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

/* An operand of the consumer, and who writes it. */
struct wait {
    enum operand operand;
    enum cause unit;
    int reg;
};

/* One consumer and its producers, in one warp. */
struct scene {
    int core;
    int warp;
    bool fp; /* the registers are FP ones, which only the FPU and the LSU write */
    int count;
    struct wait waits[2]; /* in the rule's order */
    bool reversed;        /* the second producer is issued first */
    const char *decoy;    /* an instruction between the producers and the consumer */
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

/* The consumer, waiting for the scene's first count operands. */
static void emit_consumer(struct body *body, const struct scene *scene, int count)
{
    int regs[OPERAND_COUNT] = {27, 28, 28, 28};
    if (!scene->fp)
        regs[OPERAND_RD] = 31, regs[OPERAND_RS1] = regs[OPERAND_RS2] = 0;
    /* Earlier steps only need the wait; fmadd would add one for fflags on some models. */
    bool last = count == scene->count;
    for (int i = 0; i < count; i++)
        regs[last ? scene->waits[i].operand : OPERAND_RS1] = scene->waits[i].reg;
    if (!scene->fp)
        emit(body, "add x%d, x%d, x%d", regs[OPERAND_RD], regs[OPERAND_RS1], regs[OPERAND_RS2]);
    else if (last && (scene->waits[0].operand == OPERAND_RS3 ||
                      scene->waits[count - 1].operand == OPERAND_RS3))
        emit(body, "fmadd.s f%d, f%d, f%d, f%d, rne", regs[OPERAND_RD], regs[OPERAND_RS1],
             regs[OPERAND_RS2], regs[OPERAND_RS3]);
    else
        emit(body, "fsgnj.s f%d, f%d, f%d", regs[OPERAND_RD], regs[OPERAND_RS1], regs[OPERAND_RS2]);
}

static void emit_scene(struct kernel *kernel, const struct scene *scene, int count)
{
    struct body *body = kernel_body(kernel, scene->core, scene->warp);
    for (int i = 0; i < scene->padding; i++)
        emit(body, "nop");
    emit_gate(body);
    for (int i = 0; i < scene->count; i++) {
        const struct wait *wait = &scene->waits[scene->reversed ? scene->count - 1 - i : i];
        emit_producer(body, wait->unit, scene->fp, wait->reg);
    }
    if (scene->decoy)
        emit(body, "%s", scene->decoy);
    emit_consumer(body, scene, count);
    emit(body, "%s", WSYNC);
    /* SimX's dispatch turns to another slice each cycle. This one restores the phase. */
    emit(body, "%s", WSYNC);
}

static void add_scene(struct suite *suite, struct test *test, const struct scene *scene)
{
    for (int count = 0; count <= scene->count; count++) {
        struct kernel *kernel = kernel_new(scene->iterations ? scene->iterations : ITERATIONS);
        emit_scene(kernel, scene, count);
        test_add_step(suite, test, kernel, count ? scene->waits[count - 1].unit : CAUSE_FPU);
    }
    /* A second producer that is done first adds nothing, and that is the test. */
    test->must_stall = 1;
}

static bool reaches(enum cause unit, enum operand operand, bool fp)
{
    return fp ? unit == CAUSE_FPU || unit == CAUSE_LSU : operand != OPERAND_RS3;
}

static void operand_tests(struct suite *suite, const char *config, bool fp)
{
    const struct assignment *assignment = suite->assignment;
    const char *file = fp ? "fp" : "int";
    for (int first = 0; first < OPERAND_COUNT * UNITS; first++) {
        struct wait a = {.operand = assignment->operands[first / UNITS],
                         .unit = (enum cause)(first % UNITS),
                         .reg = 6};
        if (!reaches(a.unit, a.operand, fp))
            continue;
        struct test *test = suite_add(suite, config, "attribution/one/%s/%s=%s", file,
                                      operand_names[a.operand], cause_names[a.unit]);
        add_scene(suite, test, &(struct scene){.fp = fp, .count = 1, .waits = {a}});
        for (int second = (first / UNITS + 1) * UNITS; second < OPERAND_COUNT * UNITS; second++) {
            struct wait b = {.operand = assignment->operands[second / UNITS],
                             .unit = (enum cause)(second % UNITS),
                             .reg = 7};
            if (b.unit == a.unit || !reaches(b.unit, b.operand, fp))
                continue;
            test = suite_add(suite, config, "attribution/two/%s/%s=%s,%s=%s", file,
                             operand_names[a.operand], cause_names[a.unit],
                             operand_names[b.operand], cause_names[b.unit]);
            add_scene(suite, test, &(struct scene){.fp = fp, .count = 2, .waits = {a, b}});
        }
    }
}

/* x6 and f6 are both busy, with different units. */
static void register_file_tests(struct suite *suite, const char *config)
{
    add_scene(suite, suite_add(suite, config, "attribution/files/x6=lsu,then-f6=fpu"),
              &(struct scene){.count = 1,
                              .waits = {{OPERAND_RS1, CAUSE_LSU, 6}},
                              .decoy = "fsgnj.s f6, f28, f28"});
    add_scene(suite, suite_add(suite, config, "attribution/files/f6=fpu,then-x6=lsu"),
              &(struct scene){.fp = true,
                              .count = 1,
                              .waits = {{OPERAND_RS1, CAUSE_FPU, 6}},
                              .decoy = "lw x6, 0(s1)"});
}

struct kernel *attribution_pair(const int warps[2], const enum cause units[2], unsigned waiting)
{
    struct body *bodies[2];
    struct kernel *kernel = kernel_new_pair(ITERATIONS, warps, bodies);
    for (int i = 0; i < 2; i++) {
        struct body *body = bodies[i];
        emit_producer(body, units[i], false, 6);
        /*
         * A slice commits one instruction a cycle, so whatever ends together with the other warp's
         * producer can make that warp's wait longer. A wait moves all that follows it, and this
         * must not differ between the steps. So the consumer is the FPU's, which the RTL commits
         * last, and the rest of the loop stays behind a division, which in SimX outlasts every
         * producer.
         */
        emit(body, "fmv.w.x f6, %s", waiting >> i & 1 ? "x6" : "x0");
        emit(body, "div x7, s11, s5");
        emit(body, "%s", WSYNC);
    }
    return kernel;
}

static void add_warp_pair(struct suite *suite, struct test *test, const int warps[2],
                          const enum cause units[2])
{
    for (int count = 0; count <= 2; count++)
        test_add_step(suite, test, attribution_pair(warps, units, (1U << count) - 1),
                      count ? units[count - 1] : CAUSE_ALU);
    test->must_stall = 1;
}

static void warp_tests(struct suite *suite, const char *group, const struct config *config,
                       int first, int second)
{
    for (int pair = 0; config && pair < UNITS * UNITS; pair++) {
        const enum cause units[2] = {(enum cause)(pair / UNITS), (enum cause)(pair % UNITS)};
        if (units[0] == units[1])
            continue;
        struct test *test = suite_add(suite, config->name, "attribution/%s/first=%s,second=%s",
                                      group, cause_names[units[0]], cause_names[units[1]]);
        add_warp_pair(suite, test, (const int[]){first, second}, units);
        test->shares_slice = (second - first) % config->slices == 0;
    }
}

/* One warp that is not the first of its core or slice, or not on the first core. */
static void lone_warp_tests(struct suite *suite, const char *place, const struct config *config,
                            int core, int warp)
{
    for (enum unit counted = UNIT_FPU; config && counted < UNIT_COUNT; counted++) {
        enum cause unit = (enum cause)unit_in(suite->assignment, counted);
        add_scene(suite,
                  suite_add(suite, config->name, "attribution/%s=%s", place, cause_names[unit]),
                  &(struct scene){
                      .core = core, .warp = warp, .count = 1, .waits = {{OPERAND_RS1, unit, 6}}});
    }
}

/*
 * Every unit on every core, in shares that differ between cores and with the seed. Vortex's own
 * report of it is kept.
 */
static void mixed_test(struct suite *suite, const struct config *config)
{
    struct test *test = suite_add(suite, config->name, "attribution/mixed");
    g_autoptr(GRand) random = suite_random(suite, test);
    /* Many warps are slow to simulate, and the grader runs this test for every submission. */
    int iterations = config->warps > MICRO_WARPS ? ITERATIONS : g_rand_int_range(random, 8, 16);
    int repeats[MICRO_MAX_CORES][UNITS];
    for (int i = 0; i < MICRO_MAX_CORES * UNITS; i++)
        repeats[i / UNITS][i % UNITS] = g_rand_int_range(random, 1, 3) + (i % 3) * 2;
    for (int step = 0; step <= UNITS; step++) {
        struct kernel *kernel = kernel_new(iterations);
        for (int core = 0; core < config->cores; core++)
            for (int unit = 0; unit < UNITS; unit++)
                for (int i = 0; i < repeats[core][unit]; i++)
                    emit_scene(kernel,
                               &(struct scene){.core = core,
                                               .count = 1,
                                               .waits = {{OPERAND_RS1, (enum cause)unit, 6}}},
                               unit < step);
        test_add_step(suite, test, kernel, step ? (enum cause)(step - 1) : CAUSE_FPU);
    }
    test->must_stall = UNITS;
    test->report = true;
}

/* Waits with no busy register. A model that has none of them must charge nothing. */
static void add_unregistered(struct suite *suite, struct test *test, enum cause cause,
                             const char *first, const char *follower, int followers)
{
    for (int step = 0; step < 2; step++) {
        struct kernel *kernel = kernel_new(ITERATIONS);
        struct body *body = kernel_body(kernel, 0, 0);
        emit_gate(body);
        emit(body, "%s", first);
        for (int i = 0; step && i < followers; i++) {
            g_autoptr(GString) line = g_string_new(follower);
            g_autofree char *reg = g_strdup_printf("%d", 10 + i);
            g_string_replace(line, "#", reg, 0);
            emit(body, "%s", line->str);
        }
        emit(body, "%s", WSYNC);
        test_add_step(suite, test, kernel, step ? cause : CAUSE_FPU);
    }
}

static void unregistered_tests(struct suite *suite, const char *config)
{
    const char *divide = "fdiv.s f6, f28, f29, rne";
    add_unregistered(suite, suite_add(suite, config, "attribution/fcsr/independent-add"),
                     CAUSE_FCSR, divide, "fadd.s f#, f28, f29, rne", 1);
    add_unregistered(suite, suite_add(suite, config, "attribution/fcsr/read-flags"), CAUSE_FCSR,
                     divide, "frflags x#", 1);
    add_unregistered(suite, suite_add(suite, config, "attribution/full-queue/fpu"),
                     CAUSE_STRUCTURAL, divide, "fsgnj.s f#, f28, f29", 12);
    add_unregistered(suite, suite_add(suite, config, "attribution/full-queue/lsu"),
                     CAUSE_STRUCTURAL, "nop", "flw f#, 0(s1)", 12);
    struct test *test = suite_add(suite, config, "attribution/no-stall");
    struct kernel *kernel = kernel_new(ITERATIONS);
    for (int i = 0; i < 8; i++)
        emit(kernel_body(kernel, 0, 0), "add x%d, s5, s11", 10 + i);
    test_add_step(suite, test, kernel, CAUSE_ALU);
    test->no_stall = true;
}

static void random_scene_test(struct suite *suite, const struct config *config, int number)
{
    struct test *test = suite_add(suite, config->name, "attribution/random/%d", number);
    g_autoptr(GRand) random = suite_random(suite, test);
    struct scene scene = {.count = 2};
    scene.warp = g_rand_int_range(random, 0, MICRO_WARPS);
    scene.fp = g_rand_boolean(random);
    scene.reversed = g_rand_boolean(random);
    scene.padding = g_rand_int_range(random, 0, 8);
    scene.iterations = g_rand_int_range(random, 3, 20);
    struct wait *waits = scene.waits;
    int ranks[2];
    do {
        for (int i = 0; i < 2; i++) {
            ranks[i] = g_rand_int_range(random, 0, OPERAND_COUNT);
            waits[i].operand = suite->assignment->operands[ranks[i]];
            waits[i].unit = (enum cause)g_rand_int_range(random, 0, UNITS);
            waits[i].reg = g_rand_int_range(random, 10, 18);
        }
    } while (ranks[0] >= ranks[1] || waits[0].unit == waits[1].unit ||
             waits[0].reg == waits[1].reg || !reaches(waits[0].unit, waits[0].operand, scene.fp) ||
             !reaches(waits[1].unit, waits[1].operand, scene.fp));
    add_scene(suite, test, &scene);
}

void attribution_tests(struct suite *suite)
{
    const struct assignment *assignment = suite->assignment;
    const struct config *plain = suite_home(suite, 1, 1);
    const struct config *sliced = suite_home(suite, 1, 2);
    const struct config *cores = suite_home(suite, 2, 1);
    operand_tests(suite, plain->name, false);
    operand_tests(suite, plain->name, true);
    register_file_tests(suite, plain->name);
    /* Warps are dealt to slices in turn, so this one shares a slice with the first. */
    int rival = MAX(2, plain->slices);
    g_autofree char *alone = g_strdup_printf("warps/only-warp%d", rival);
    warp_tests(suite, "warps", plain, assignment->highest_warp ? rival : 0,
               assignment->highest_warp ? 0 : rival);
    lone_warp_tests(suite, alone, plain, 0, rival);
    unregistered_tests(suite, plain->name);
    warp_tests(suite, "slices", sliced, 0, 1);
    lone_warp_tests(suite, "slices/only-second", sliced, 0, 1);
    lone_warp_tests(suite, "cores/only-second", cores, 1, 0);
    mixed_test(suite, cores ? cores : plain);
    for (int i = 0; i < RANDOM_TESTS; i++)
        random_scene_test(suite, plain, i);
}
