/*
 * Programs whose answer the reference build gives. Both models are deterministic, so a right
 * solution matches it to the cycle. They use all registers, all warps and all operand positions,
 * in situations that nobody chose.
 */
#include "vortex/micro/suite.h"

#define PROGRAMS 8
#define LENGTH 40
#define ITERATIONS 5
#define REGISTERS 32
#define RECENT 3
#define MANY_WARPS 16
#define FEW_PROGRAMS 2
#define DATA_WORDS 64
#define RUN_LENGTH 6

/* Each of these happens one time in so many. */
#define RECENT_SOURCE_ODDS 2
#define RECENT_DESTINATION_ODDS 6
#define RUN_ODDS 12

/* X and F are a destination, x and f a source, m an address, c a CSR, b a branch's target. */
static const struct instruction_form forms[] = {
    {5, "add", "Xxx"},      {2, "mul", "Xxx"},     {4, "div", "Xxx"},      {8, "lw", "Xm"},
    {3, "sw", "xm"},        {7, "csrr", "Xc"},     {1, "beq", "xxb"},      {6, "flw", "Fm"},
    {2, "fsw", "fm"},       {2, "fadd.s", "Fff"},  {6, "fmadd.s", "Ffff"}, {3, "fdiv.s", "Fff"},
    {2, "fsgnjx.s", "Fff"}, {2, "fcvt.s.w", "Fx"}, {3, "fcvt.w.s", "Xf"},  {1, "flt.s", "Xff"},
    {1, "frflags", "X"},
};
#define INTEGER_FORMS 7

/* Registers are drawn without replacement until all have been, so that none is left out. */
struct register_file {
    int undrawn[REGISTERS];
    int undrawn_count;
    int recent[RECENT]; /* the last destinations, the newest first */
};

struct writer {
    GRand *random;
    struct body *body;
    size_t forms;
    int counter; /* the two registers that this warp keeps for its loop and its addresses */
    int base;
    struct register_file integers;
    struct register_file floats;
};

static struct register_file *file_of(struct writer *writer, bool fp)
{
    return fp ? &writer->floats : &writer->integers;
}

static bool one_time_in(GRand *random, int odds)
{
    return g_rand_int_range(random, 0, odds) == 0;
}

static int draw_register(struct register_file *file, GRand *random)
{
    if (file->undrawn_count == 0) {
        for (int reg = 0; reg < REGISTERS; reg++)
            file->undrawn[reg] = reg;
        file->undrawn_count = REGISTERS;
    }
    int index = g_rand_int_range(random, 0, file->undrawn_count);
    int reg = file->undrawn[index];
    file->undrawn_count--;
    file->undrawn[index] = file->undrawn[file->undrawn_count];
    return reg;
}

/* A register that was written a moment ago, one time in odds; otherwise a newly drawn one. */
static int pick(struct writer *writer, bool fp, int odds)
{
    struct register_file *file = file_of(writer, fp);
    if (one_time_in(writer->random, odds))
        return file->recent[g_rand_int_range(writer->random, 0, RECENT)];
    for (;;) {
        int reg = draw_register(file, writer->random);
        bool reserved = !fp && (reg == writer->counter || reg == writer->base);
        if (!reserved)
            return reg;
    }
}

/* The RTL fails an assertion when an FP instruction writes x0. */
static int pick_destination(struct writer *writer, bool fp)
{
    for (;;) {
        int reg = pick(writer, fp, RECENT_DESTINATION_ODDS);
        if (fp || reg != 0)
            return reg;
    }
}

static void emit_form(struct writer *writer, const struct instruction_form *form)
{
    g_autoptr(GString) line = g_string_new(form->mnemonic);
    int destination = 0;
    for (const char *kind = form->operands; *kind; kind++) {
        bool fp = g_ascii_tolower(*kind) == 'f';
        char prefix = fp ? 'f' : 'x';
        g_string_append(line, kind == form->operands ? " " : ", ");
        if (*kind == 'm') {
            int offset = 4 * g_rand_int_range(writer->random, 0, DATA_WORDS);
            g_string_append_printf(line, "%d(x%d)", offset, writer->base);
        } else if (*kind == 'c') {
            /* The warp's number is the same in all threads, so no branch diverges. */
            g_string_append(line, "0xcc1");
        } else if (*kind == 'b') {
            g_string_append(line, ".+4");
        } else if (g_ascii_isupper(*kind)) {
            destination = pick_destination(writer, fp);
            g_string_append_printf(line, "%c%d", prefix, destination);
        } else {
            g_string_append_printf(line, "%c%d", prefix, pick(writer, fp, RECENT_SOURCE_ODDS));
        }
    }
    emit(writer->body, "%s", line->str);
    if (g_ascii_isupper(*form->operands)) {
        int *recent = file_of(writer, *form->operands == 'F')->recent;
        memmove(recent + 1, recent, (RECENT - 1) * sizeof *recent);
        recent[0] = destination;
    }
}

/* The body has a loop of its own, and so may use the registers that other kernels keep. */
static void write_warp(struct writer *writer)
{
    GRand *random = writer->random;
    writer->counter = g_rand_int_range(random, 1, REGISTERS);
    /* Any register but x0 and the counter. */
    int skipped = g_rand_int_range(random, 0, REGISTERS - 2);
    writer->base = 1 + (writer->counter + skipped) % (REGISTERS - 1);
    emit(writer->body, "li x%d, %d", writer->counter, ITERATIONS);
    emit(writer->body, "li x%d, 0x10000000", writer->base);
    put(writer->body->text, "1:");
    for (int left = LENGTH; left > 0;) {
        /* Now and then a run of one operation fills its unit's queue. */
        const struct instruction_form *form = instruction_form_pick(forms, writer->forms, random);
        int run = one_time_in(random, RUN_ODDS) ? RUN_LENGTH : 1;
        for (int i = 0; i < run; i++)
            emit_form(writer, form);
        left -= run;
    }
    emit(writer->body, "addi x%d, x%d, -1", writer->counter, writer->counter);
    emit(writer->body, "bnez x%d, 1b", writer->counter);
    emit(writer->body, "li s0, 0");
}

/* Every step-th warp from first to before end takes part, and the others leave at once. */
struct active_warps {
    int first[MICRO_MAX_CORES];
    int end;
    int step;
};

/* The threads of each warp diverge and reconverge, which no other test makes Vortex count. */
static const char diverge[] = "andi t0, s3, 1\n    .insn r 0x0b, 2, 0, t1, t0, x0 # split\n"
                              "    .insn r 0x0b, 3, 0, x0, t1, x0 # join";

static void random_test(struct suite *suite, const struct config *config, const char *name,
                        struct active_warps active)
{
    struct test *test = suite_add(suite, config->name, "oracle/%s/%s", config->name, name);
    g_autoptr(GRand) random = suite_random(suite, test);
    struct kernel *kernel = kernel_new(1);
    kernel->integer_only = config->units == UNITS_NO_FPU;
    test->dump = g_str_equal(name, "random-0");
    if (test->dump)
        put(kernel->setup, "%s", diverge);
    /* The models start with different values, and a register's value may decide a latency. */
    for (int reg = 0; reg < REGISTERS; reg++) {
        put(kernel->setup, "li x%d, %d", reg, 3 * reg + 1);
        if (!kernel->integer_only)
            put(kernel->setup, "fmv.s f%d, f28", reg);
    }
    for (int core = 0; core < config->cores; core++)
        for (int warp = active.first[core]; warp < active.end; warp += active.step)
            write_warp(&(struct writer){.random = random,
                                        .body = kernel_body(kernel, core, warp),
                                        .forms = kernel->integer_only ? INTEGER_FORMS
                                                                      : G_N_ELEMENTS(forms)});
    test->oracle = true;
    test_add_program(suite, test, kernel);
}

/* One unit's count passes 2^16, and the host then looks for the counter's high half. */
static void long_test(struct suite *suite, const struct config *config, enum unit unit)
{
    static const struct {
        const char *instruction;
        int iterations;
    } chains[UNIT_COUNT] = {[UNIT_ALU] = {"div x6, s11, s5", 250},
                            [UNIT_FPU] = {"fdiv.s f6, f28, f29, rne", 120},
                            [UNIT_LSU] = {"lw x6, 0(s1)", 130},
                            [UNIT_SFU] = {"csrr x6, 0xcc1", 250}};
    struct test *test =
        suite_add(suite, config->name, "oracle/%s/long-%s", config->name, unit_names[unit]);
    struct kernel *kernel = kernel_new(chains[unit].iterations);
    for (int i = 0; i < 16; i++)
        emit(kernel_body(kernel, 0, 0), "%s", chains[unit].instruction);
    test->oracle = true;
    test->probe = true;
    test_add_program(suite, test, kernel);
}

void oracle_tests(struct suite *suite)
{
    const struct config *config = suite->options.on;
    bool needs_few = config->units == UNITS_NO_FPU || config->xlen == 64;
    int programs = needs_few ? FEW_PROGRAMS : PROGRAMS;
    for (int number = 0; number < programs; number++) {
        g_autofree char *name = g_strdup_printf("random-%d", number);
        struct active_warps active = {.end = MICRO_WARPS, .step = 1};
        /* In some programs the low warps are idle, so that the high ones decide. */
        if (number % 2 == 1)
            for (int core = 0; core < config->cores; core++)
                active.first[core] = (number / 2 + core) % MICRO_WARPS;
        random_test(suite, config, name, active);
    }
    if (config->warps > MICRO_WARPS) {
        int last = config->warps - 1;
        /* An odd step reaches every slice, and keeps the program short. */
        int step = config->warps > MANY_WARPS ? config->warps / MANY_WARPS + 1 : 1;
        random_test(suite, config, "all-warps",
                    (struct active_warps){.end = config->warps, .step = step});
        random_test(
            suite, config, "last-warps",
            (struct active_warps){.first = {last - 2, last}, .end = config->warps, .step = 1});
    }
    if (config->slices == 1 && config->units != UNITS_NO_FPU)
        for (enum unit place = UNIT_FPU; place < UNIT_COUNT; place++)
            long_test(suite, config, unit_in(suite->assignment, place));
    if (config->units == UNITS_TENSOR) {
        struct test *test = suite_add(suite, config->name, "oracle/%s/tensor", config->name);
        test->oracle = true;
        test->dump = true;
        test_add_program(suite, test, tensor_kernel(true));
    }
}
