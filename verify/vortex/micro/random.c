/* Random programs on all warps. Each thread has 256 bytes: scratch words, then its registers. */
#include "vortex/micro/suite.h"

#define TESTS 24
#define LENGTH 48
#define REGISTERS 8 /* a0-a7 and f0-f7 */
#define SCRATCH_WORDS 32
#define IMMEDIATE_LIMIT 2048
#define ITERATIONS 3

/* X and F are a destination, x and f a source, i an immediate, m an offset into the scratch. */
static const struct instruction_form forms[] = {
    {8, "add", "Xxx"},      {4, "sub", "Xxx"},      {4, "xor", "Xxx"},     {2, "sltu", "Xxx"},
    {2, "sll", "Xxx"},      {6, "addi", "Xxi"},     {4, "mul", "Xxx"},     {2, "mulh", "Xxx"},
    {2, "div", "Xxx"},      {1, "remu", "Xxx"},     {8, "lw", "Xm"},       {2, "lbu", "Xm"},
    {5, "sw", "xm"},        {4, "flw", "Fm"},       {2, "fsw", "fm"},      {5, "fadd.s", "Fff"},
    {4, "fmul.s", "Fff"},   {4, "fmadd.s", "Ffff"}, {2, "fdiv.s", "Fff"},  {1, "fsqrt.s", "Ff"},
    {2, "fsgnjx.s", "Fff"}, {1, "fmin.s", "Fff"},   {2, "fcvt.s.w", "Fx"}, {2, "fcvt.w.s", "Xf"},
    {1, "flt.s", "Xff"},    {3, "csrr", "Xc"},
};

/* The register that was written last, in each file. */
struct last_written {
    int integer;
    int fp;
};

/* Half of the sources are the last result of their file, so that waits are common. */
static void emit_random(struct body *body, GRand *random, struct last_written *last)
{
    const struct instruction_form *form = instruction_form_pick(forms, G_N_ELEMENTS(forms), random);
    g_autoptr(GString) line = g_string_new(form->mnemonic);
    const struct last_written before = *last;
    for (const char *kind = form->operands; *kind; kind++) {
        /* Drawn for every operand, since the recorded programs depend on the order of draws. */
        int reg = g_rand_int_range(random, 0, REGISTERS);
        g_string_append(line, kind == form->operands ? " " : ", ");
        switch (*kind) {
        case 'i':
            g_string_append_printf(line, "%d",
                                   g_rand_int_range(random, -IMMEDIATE_LIMIT, IMMEDIATE_LIMIT));
            break;
        case 'm':
            g_string_append_printf(line, "%d(s6)", 4 * g_rand_int_range(random, 0, SCRATCH_WORDS));
            break;
        case 'c':
            g_string_append(line, "0xcc0");
            break;
        case 'X':
            last->integer = reg;
            g_string_append_printf(line, "a%d", reg);
            break;
        case 'F':
            last->fp = reg;
            g_string_append_printf(line, "f%d", reg);
            break;
        case 'x':
            g_string_append_printf(line, "a%d", g_rand_boolean(random) ? before.integer : reg);
            break;
        default:
            g_string_append_printf(line, "f%d", g_rand_boolean(random) ? before.fp : reg);
            break;
        }
    }
    emit(body, "%s", line->str);
}

void random_tests(struct suite *suite)
{
    for (int number = 0; number < TESTS; number++) {
        struct test *test = suite_add(suite, "default", "random/%d", number);
        g_autoptr(GRand) random = suite_random(suite, test);
        struct kernel *kernel = kernel_new(ITERATIONS);
        put(kernel->setup,
            "slli t0, s2, 2\n    add t0, t0, s3\n    slli t0, t0, 8\n    add s6, s1, t0");
        for (int reg = 0; reg < REGISTERS; reg++) {
            put(kernel->setup, "lw a%d, %d(s6)\n    fcvt.s.w f%d, a%d", reg, 4 * reg, reg, reg);
            put(kernel->finish, "sw a%d, %d(s6)", reg, 4 * (SCRATCH_WORDS + reg));
            put(kernel->finish, "fsw f%d, %d(s6)", reg, 4 * (SCRATCH_WORDS + REGISTERS + reg));
        }
        for (int warp = 0; warp < MICRO_WARPS; warp++) {
            struct last_written last = {0};
            for (int i = 0; i < LENGTH; i++)
                emit_random(kernel_body(kernel, 0, warp), random, &last);
        }
        test_add_program(suite, test, kernel);
        test_measure(test, METRIC_CYCLES_PER_INSTRUCTION,
                     MICRO_WARPS * (LENGTH + KERNEL_LOOP_INSTRS));
    }
}
