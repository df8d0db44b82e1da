#include "vortex/micro/random.h"

#include "vortex/micro/instructions.h"

#define TESTS 24
#define ITERATIONS 2
#define BLOCKS 4
#define BLOCK_LENGTH 10
#define RECENT 3
#define RUN_LENGTH 6
#define ALL_THREADS ((1 << MICRO_THREADS) - 1)
#define RESULT_OFFSET 992 /* of the last of a thread's 32 words, which no instruction uses */

/* Each of these happens one time in so many. */
#define RECENT_SOURCE_ODDS 2
#define RECENT_DESTINATION_ODDS 6
#define RUN_ODDS 12

#define TMC ".insn r 0x0b, 0, 0, x0, x%d, x0 # tmc"

/* Registers are drawn without replacement until all have been, so that none is left out. */
struct register_file {
    int undrawn[MICRO_REGISTERS];
    int undrawn_count;
    int recent[RECENT]; /* the last destinations, the newest first */
    uint32_t reserved;  /* a bit for each register that is not drawn */
};

struct generator {
    GRand *random;
    GPtrArray *choices; /* each instruction, as many times as its weight */
    unsigned features;
    bool has_fpu;
    int masks; /* how many have been used */
    /* Of the warp that is being written. It keeps three registers for itself. */
    struct body *body;
    int counter;
    int base;
    int control;
    struct register_file integers;
    struct register_file floats;
};

static bool one_time_in(GRand *random, int odds)
{
    return g_rand_int_range(random, 0, odds) == 0;
}

static int draw_register(struct register_file *file, GRand *random)
{
    if (file->undrawn_count == 0)
        for (int reg = 0; reg < MICRO_REGISTERS; reg++)
            if (!(file->reserved >> reg & 1))
                file->undrawn[file->undrawn_count++] = reg;
    int index = g_rand_int_range(random, 0, file->undrawn_count);
    int reg = file->undrawn[index];
    file->undrawn_count--;
    file->undrawn[index] = file->undrawn[file->undrawn_count];
    return reg;
}

/* Often a register that was written a moment ago, so that waits are common. */
static int pick(void *data, bool fp, bool written)
{
    struct generator *generator = data;
    struct register_file *file = fp ? &generator->floats : &generator->integers;
    for (;;) {
        int reg;
        if (one_time_in(generator->random, written ? RECENT_DESTINATION_ODDS : RECENT_SOURCE_ODDS))
            reg = file->recent[g_rand_int_range(generator->random, 0, RECENT)];
        else
            reg = draw_register(file, generator->random);
        /* The RTL fails an assertion when an FP instruction writes x0. */
        if (fp || reg != 0 || !written)
            return reg;
    }
}

static void emit_instruction(struct generator *generator, const struct instruction *instruction)
{
    const struct chooser chooser = {
        .pick = pick, .data = generator, .base = generator->base, .random = generator->random};
    g_auto(assembly_t) assembly = instruction_assemble(instruction, &chooser);
    emit_lines(generator->body, assembly.before);
    emit_lines(generator->body, assembly.code);
    emit_lines(generator->body, assembly.after);
    if (!assembly.writes)
        return;
    int *recent = assembly.operands[0].fp ? generator->floats.recent : generator->integers.recent;
    memmove(recent + 1, recent, (RECENT - 1) * sizeof *recent);
    recent[0] = assembly.operands[0].number;
}

/* Now and then a run of one instruction fills its unit's queue. */
static void emit_straight(struct generator *generator, int length)
{
    GRand *random = generator->random;
    while (length > 0) {
        int index = g_rand_int_range(random, 0, (int)generator->choices->len);
        int run = one_time_in(random, RUN_ODDS) ? RUN_LENGTH : 1;
        for (int i = 0; i < run; i++)
            emit_instruction(generator, generator->choices->pdata[index]);
        length -= run;
    }
}

/* The masks are taken in turn, so a program of four warps has each of them. */
static void emit_masked(struct generator *generator)
{
    struct body *body = generator->body;
    int mask = 1 + generator->masks++ % (ALL_THREADS - 1);
    emit(body, "li x%d, %d", generator->control, mask);
    emit(body, TMC, generator->control);
    emit_straight(generator, BLOCK_LENGTH);
    emit(body, "li x%d, %d", generator->control, ALL_THREADS);
    emit(body, TMC, generator->control);
}

static void emit_divergent(struct generator *generator)
{
    struct body *body = generator->body;
    int condition = pick(generator, false, true);
    emit(body, "csrr x%d, 0xcc0", condition);
    emit(body, "andi x%d, x%d, %d", condition, condition,
         g_rand_int_range(generator->random, 1, MICRO_THREADS));
    /* A split tests bit 0 only. With other bits it may not diverge, and one side is skipped. */
    emit(body, "snez x%d, x%d", condition, condition);
    emit(body, ".insn r 0x0b, 2, 0, x%d, x%d, x0 # split", generator->control, condition);
    emit(body, "beqz x%d, 2f", condition);
    emit_straight(generator, BLOCK_LENGTH / 2);
    emit(body, "j 3f");
    put(body->text, "2:");
    emit_straight(generator, BLOCK_LENGTH / 2);
    put(body->text, "3:");
    emit(body, ".insn r 0x0b, 3, 0, x0, x%d, x0 # join", generator->control);
    /* Each side runs the branch and the join. */
    body->instrs += 2;
}

static void emit_block(struct generator *generator, int block)
{
    bool masks = generator->features & RANDOM_MASKS;
    bool diverges = generator->features & RANDOM_DIVERGENCE;
    if (diverges && (!masks || block % 2))
        emit_divergent(generator);
    else if (masks)
        emit_masked(generator);
    else
        emit_straight(generator, BLOCK_LENGTH);
}

static int reserve_register(struct generator *generator)
{
    for (;;) {
        int reg = g_rand_int_range(generator->random, 1, MICRO_REGISTERS);
        if (generator->integers.reserved >> reg & 1)
            continue;
        generator->integers.reserved |= 1U << reg;
        return reg;
    }
}

/*
 * Each of four warps has 1 KB of data, in which its threads' words alternate. Every register gets a
 * value, since the models start with different ones, and a value may decide a latency.
 */
static void write_setup(const struct generator *generator)
{
    GString *setup = generator->body->setup;
    int base = generator->base;
    int other = generator->control;
    put(setup, "mv x%d, s0", generator->counter);
    put(setup, "csrr x%d, 0xcc1", base);
    put(setup, "andi x%d, x%d, %d", base, base, MICRO_WARPS - 1);
    put(setup, "slli x%d, x%d, 7", base, base);
    put(setup, "csrr x%d, 0xcc0", other);
    put(setup, "add x%d, x%d, x%d", base, base, other);
    put(setup, "slli x%d, x%d, 3", base, base);
    put(setup, "li x%d, 0x10000000", other);
    put(setup, "add x%d, x%d, x%d", base, base, other);
    for (int reg = 0; reg < MICRO_REGISTERS; reg++) {
        if (reg && !(generator->integers.reserved >> reg & 1))
            put(setup, "xori x%d, x%d, %d", reg, base, 61 * reg);
        if (generator->has_fpu)
            put(setup, "fcvt.s.w f%d, x%d", reg, reg);
    }
}

/* The sum of all registers joins the data. The loop has left its counter at zero. */
static void write_finish(const struct generator *generator)
{
    GString *finish = generator->body->finish;
    int sum = generator->counter;
    int other = generator->control;
    for (int reg = 0; reg < MICRO_REGISTERS; reg++) {
        if (!(generator->integers.reserved >> reg & 1))
            put(finish, "add x%d, x%d, x%d", sum, sum, reg);
        put(finish, "fmv.x.w x%d, f%d", other, reg);
        put(finish, "add x%d, x%d, x%d", sum, sum, other);
    }
    put(finish, "sw x%d, %d(x%d)", sum, RESULT_OFFSET, generator->base);
    /* Without it, the models can differ in whether that store is in memory when the launch ends. */
    put(finish, "fence");
}

static void write_warp(struct generator *generator, struct body *body, int warps)
{
    generator->body = body;
    generator->integers = generator->floats = (struct register_file){0};
    generator->counter = reserve_register(generator);
    generator->base = reserve_register(generator);
    generator->control = reserve_register(generator);
    body->counter = generator->counter;
    write_setup(generator);
    for (int block = 0; block < BLOCKS; block++) {
        emit_block(generator, block);
        if (!(generator->features & RANDOM_BARRIERS))
            continue;
        int count = pick(generator, false, true);
        emit(body, "li x%d, %d", count, warps);
        emit(body, BARRIER("x%d"), count);
    }
}

static GPtrArray *list_choices(const struct suite *suite, const struct test *test)
{
    GPtrArray *choices = g_ptr_array_new();
    const struct config *config = config_find(test->config);
    for (guint i = 0; i < suite->instructions->len; i++) {
        struct instruction *instruction = suite->instructions->pdata[i];
        if (!instruction_runs_on(instruction, config) || (instruction->differs && !test->oracle))
            continue;
        for (int copy = 0; copy < instruction->weight; copy++)
            g_ptr_array_add(choices, instruction);
    }
    return choices;
}

void test_add_random(struct suite *suite, struct test *test, struct random_shape shape)
{
    const struct config *config = config_find(test->config);
    g_autoptr(GRand) random = suite_random(suite, test);
    g_autoptr(GPtrArray) choices = list_choices(suite, test);
    struct generator generator = {.random = random,
                                  .choices = choices,
                                  .features = shape.features,
                                  .has_fpu = config->units != UNITS_NO_FPU};
    struct kernel *kernel = kernel_new(ITERATIONS);
    kernel->integer_only = !generator.has_fpu;
    for (int core = 0; core < config->cores; core++) {
        int warps = (shape.end - shape.first[core] + shape.step - 1) / shape.step;
        for (int warp = shape.first[core]; warp < shape.end; warp += shape.step) {
            write_warp(&generator, kernel_body(kernel, core, warp), warps);
            if (!test->oracle)
                write_finish(&generator);
        }
    }
    test_add_program(suite, test, kernel);
}

void random_tests(struct suite *suite)
{
    for (unsigned number = 0; number < TESTS; number++) {
        struct test *test = suite_add(suite, "default", "random/%u", number);
        test_add_random(
            suite, test,
            (struct random_shape){.features = number & RANDOM_ALL, .end = MICRO_WARPS, .step = 1});
        test_measure(test, METRIC_CYCLES_PER_INSTRUCTION, test_program(test, 0)->instrs[0]);
    }
}
