#include "vortex/micro/coverage.h"

#include "base/file.h"
#include "vortex/micro/instructions.h"

#define BARE "no-instruction"
#define FIRST_REGISTER 10
#define BASE_REGISTER 9 /* s1 */
#define IDLE_REGISTER 7
#define SCRATCH 64 /* bytes from the base */

enum wait { WAITS = 1, AWAITED = 2 };

static int next_register(void *data, bool fp G_GNUC_UNUSED, bool written G_GNUC_UNUSED)
{
    int *next = data;
    return (*next)++;
}

/* An instruction waits for another unit than its own, so that the two waits can be told apart. */
static enum unit producer_of(enum unit unit)
{
    return unit == UNIT_FPU ? UNIT_LSU : UNIT_FPU;
}

/* An integer keeps its value, which may be an address or a mask, on its way through the FPU. */
static void emit_producer(struct body *body, enum unit unit, struct reg operand, bool waits)
{
    int target = waits ? operand.number : IDLE_REGISTER;
    if (unit == UNIT_FPU && !operand.fp)
        emit(body, "fmv.w.x f6, x%d", operand.number);
    emit_buffer_fill(body);
    if (unit == UNIT_LSU)
        emit(body, "%s%d, 0(s1)", operand.fp ? "flw f" : "lw x", target);
    else if (operand.fp)
        emit(body, "fsgnj.s f%d, f28, f28", target);
    else
        emit(body, "fmv.x.w x%d, f6", target);
}

static void emit_consumer(struct body *body, struct reg result, bool waits)
{
    if (result.fp)
        emit(body, "fsgnj.s f27, f%d, f28", waits ? result.number : 28);
    else
        emit(body, "add x31, x%d, x0", waits ? result.number : 0);
}

/* The models start with different values, and a value may decide a latency. */
static struct kernel *start_kernel(const struct assembly *assembly)
{
    struct kernel *kernel = kernel_new(1);
    for (int i = 0; i < assembly->operand_count; i++) {
        struct reg operand = assembly->operands[i];
        if (operand.fp)
            put(kernel->setup, "fsgnj.s f%d, f28, f28", operand.number);
        else if (operand.number != BASE_REGISTER)
            put(kernel->setup, "li x%d, %d", operand.number, operand.number);
    }
    return kernel;
}

static struct kernel *instruction_kernel(enum unit unit, const struct assembly *assembly,
                                         unsigned waits)
{
    struct kernel *kernel = start_kernel(assembly);
    struct body *body = kernel_body(kernel, 0, 0);
    for (int i = 0; i < assembly->operand_count; i++) {
        struct reg operand = assembly->operands[i];
        emit_lines(body, assembly->before);
        emit_producer(body, producer_of(unit), operand, waits & WAITS);
        emit_lines(body, assembly->code);
        if (assembly->writes && !*assembly->after)
            emit_consumer(body, assembly->operands[0], waits & AWAITED);
        emit_lines(body, assembly->after);
        emit(body, "%s", WSYNC);
    }
    return kernel;
}

/* The first comes from the FPU and the second from the LSU, each with the value that it had. */
static void emit_two_producers(struct body *body, struct reg first, struct reg second)
{
    const char *width = second.fp ? "f" : "";
    char file = second.fp ? 'f' : 'x';
    emit(body, "%ssw %c%d, %d(s1)", width, file, second.number, SCRATCH);
    if (!first.fp)
        emit(body, "fmv.w.x f6, x%d", first.number);
    emit_buffer_fill(body);
    emit(body, "%slw %c%d, %d(s1)", width, file, second.number, SCRATCH);
    emit(body, first.fp ? "fsgnj.s f%d, f28, f28" : "fmv.x.w x%d, f6", first.number);
}

/* Each operand is busy together with the next one, so that their order shows. */
static void add_order(struct suite *suite, const struct instruction *instruction,
                      const struct assembly *assembly)
{
    const char *config = suite->options.on->name;
    struct test *test =
        suite_add(suite, config, "oracle/%s/two-busy/%s", config, instruction->name);
    struct kernel *kernel = start_kernel(assembly);
    struct body *body = kernel_body(kernel, 0, 0);
    for (int i = 1; i < assembly->operand_count; i++) {
        emit_lines(body, assembly->before);
        emit_two_producers(body, assembly->operands[i - 1], assembly->operands[i]);
        emit_lines(body, assembly->code);
        emit_lines(body, assembly->after);
        emit(body, "%s", WSYNC);
    }
    test->oracle = true;
    test_add_program(suite, test, kernel);
}

static void add_control(struct suite *suite, const struct instruction *instruction,
                        const struct assembly *assembly, enum wait lacking)
{
    struct test *control = suite_add(suite, suite->options.on->name, COVERAGE_CONTROL "/%s/%s",
                                     lacking == WAITS ? "of" : "for", instruction->name);
    control->oracle = true;
    test_add_program(
        suite, control,
        instruction_kernel(instruction->unit, assembly, (WAITS | AWAITED) & ~(unsigned)lacking));
}

static void add_instruction(struct suite *suite, const struct instruction *instruction)
{
    const char *config = suite->options.on->name;
    struct test *test = suite_add(suite, config, "oracle/%s/%s/%s", config,
                                  unit_names[instruction->unit], instruction->name);
    g_autoptr(GRand) random = suite_random(suite, test);
    int next = FIRST_REGISTER;
    const struct chooser chooser = {
        .pick = next_register, .data = &next, .base = BASE_REGISTER, .random = random};
    g_auto(assembly_t) assembly = instruction_assemble(instruction, &chooser);
    test->oracle = true;
    test_add_program(suite, test,
                     instruction_kernel(instruction->unit, &assembly, WAITS | AWAITED));
    if (assembly.operand_count > 1)
        add_order(suite, instruction, &assembly);
    if (!(suite->options.oracle & ORACLE_CONTROLS))
        return;
    add_control(suite, instruction, &assembly, WAITS);
    if (assembly.writes && !instruction->stops)
        add_control(suite, instruction, &assembly, AWAITED);
}

static void add_bare(struct suite *suite)
{
    const char *config = suite->options.on->name;
    struct test *test = suite_add(suite, config, "oracle/%s/" BARE, config);
    struct kernel *kernel = kernel_new(1);
    emit_buffer_fill(kernel_body(kernel, 0, 0));
    test->oracle = true;
    test_add_program(suite, test, kernel);
}

static void emit_wait_across_store(struct body *body, struct reg awaited)
{
    int number = awaited.number;
    emit_buffer_fill(body);
    if (awaited.fp)
        emit(body, "fsgnj.s f%d, f%d, f%d", number, number, number);
    else
        emit(body, "addi x%d, x%d, 0", number, number);
    emit(body, "sw x0, %d(s1)", SCRATCH);
    emit_consumer(body, awaited, true);
}

/*
 * An instruction that writes no register still has a destination field, whose value is arbitrary.
 * So every register is awaited across one.
 */
static void add_waits_across_store(struct suite *suite)
{
    const char *config = suite->options.on->name;
    struct test *test = suite_add(suite, config, "oracle/%s/across-a-store", config);
    struct kernel *kernel = kernel_new(1);
    struct body *body = kernel_body(kernel, 0, 0);
    for (int number = 0; number < MICRO_REGISTERS; number++) {
        emit_wait_across_store(body, (struct reg){.number = number, .fp = true});
        emit_wait_across_store(body, (struct reg){.number = number});
    }
    test->oracle = true;
    test_add_program(suite, test, kernel);
}

void coverage_tests(struct suite *suite, bool extensions)
{
    add_bare(suite);
    if (!extensions)
        add_waits_across_store(suite);
    for (guint i = 0; i < suite->instructions->len; i++) {
        const struct instruction *instruction = suite->instructions->pdata[i];
        bool is_extension = instruction->needs & (NEEDS_A | NEEDS_64);
        if (is_extension == extensions && instruction_runs_on(instruction, suite->options.on))
            add_instruction(suite, instruction);
    }
}

/* The oracle's test whose name ends in that word, or NULL. */
static const struct test *find_by_last_word(const GPtrArray *tests, const char *word)
{
    for (guint i = 0; i < tests->len; i++) {
        const struct test *test = tests->pdata[i];
        if (test_in_family(test, "oracle") && g_str_equal(file_base_name(test->name), word))
            return test;
    }
    return NULL;
}

const struct test *coverage_bare(const GPtrArray *tests)
{
    return find_by_last_word(tests, BARE);
}

static double stalls_of(const struct test *test)
{
    return test_total(test, LAST_PROGRAM, ALL_CORES, COUNTER_STALLS);
}

void coverage_gaps(const GPtrArray *tests, GPtrArray *gaps)
{
    for (guint i = 0; i < tests->len; i++) {
        const struct test *control = tests->pdata[i];
        if (!test_in_family(control, COVERAGE_CONTROL))
            continue;
        const struct test *test = find_by_last_word(tests, file_base_name(control->name));
        if (test && stalls_of(test) > stalls_of(control))
            continue;
        char *gap = g_strconcat("a wait", control->name + strlen(COVERAGE_CONTROL), NULL);
        g_ptr_array_add(gaps, g_strdelimit(gap, "/", ' '));
    }
}

char *coverage_wait(const struct test *test, enum unit unit)
{
    enum { PART_FAMILY, PART_CONFIG, PART_UNIT, PART_NAME, PARTS };
    g_auto(GStrv) parts = g_strsplit(test->name, "/", PARTS);
    if (g_strv_length(parts) != PARTS)
        return NULL;
    int own = text_index(unit_names, UNIT_COUNT, parts[PART_UNIT]);
    if (own == (int)unit)
        return g_strdup_printf("a wait for `%s`", parts[PART_NAME]);
    if (own < 0 || producer_of((enum unit)own) != unit)
        return NULL;
    g_autofree char *producer = g_ascii_strup(unit_names[unit], -1);
    return g_strdup_printf("a wait of `%s` for the %s", parts[PART_NAME], producer);
}
