/*
 * Programs whose answer the reference build gives. Both models are deterministic, so a right
 * solution matches it to the cycle. A mistake is shown with the first test that it fails, so the
 * tests that tell most about it come first.
 */
#include "vortex/micro/coverage.h"
#include "vortex/micro/random.h"

#define FEW_PROGRAMS 2
#define MORE_PROGRAMS 8
#define MANY_WARPS 16
#define CHAIN_LENGTH 16

static struct test *add_test(struct suite *suite, const char *name)
{
    const char *config = suite->options.on->name;
    struct test *test = suite_add(suite, config, "oracle/%s/%s", config, name);
    test->oracle = true;
    return test;
}

static void plain_tests(struct suite *suite)
{
    int count = suite->options.oracle & ORACLE_MORE_RANDOM ? MORE_PROGRAMS : FEW_PROGRAMS;
    for (int number = 0; number < count; number++) {
        g_autofree char *name = g_strdup_printf("random-%d", number);
        struct random_shape shape = {.end = MICRO_WARPS, .step = 1};
        /* In some programs the low warps are idle, so that the high ones decide. */
        if (number % 2 == 1)
            for (int core = 0; core < suite->options.on->cores; core++)
                shape.first[core] = (number / 2 + core) % MICRO_WARPS;
        struct test *test = add_test(suite, name);
        test->dump = number == 0;
        test_add_random(suite, test, shape);
    }
}

static struct test *feature_test(struct suite *suite, const char *name, unsigned features)
{
    struct test *test = add_test(suite, name);
    test_add_random(suite, test,
                    (struct random_shape){.features = features, .end = MICRO_WARPS, .step = 1});
    return test;
}

static void many_warp_tests(struct suite *suite)
{
    int warps = suite->options.on->warps;
    /* An odd step reaches every slice, and keeps the program short. */
    int step = warps > MANY_WARPS ? warps / MANY_WARPS + 1 : 1;
    test_add_random(suite, add_test(suite, "all-warps"),
                    (struct random_shape){.end = warps, .step = step});
    test_add_random(
        suite, add_test(suite, "last-warps"),
        (struct random_shape){
            .features = RANDOM_ALL, .first = {warps - 3, warps - 1}, .end = warps, .step = 1});
}

static void random_programs(struct suite *suite)
{
    plain_tests(suite);
    feature_test(suite, "thread-masks", RANDOM_MASKS);
    /* No other test makes Vortex's own counters count divergence. */
    feature_test(suite, "divergence", RANDOM_DIVERGENCE)->dump = true;
    feature_test(suite, "barriers", RANDOM_BARRIERS);
    feature_test(suite, "several-launches", 0)->relaunch = true;
    if (suite->options.on->warps > MICRO_WARPS)
        many_warp_tests(suite);
}

/* One unit's count passes 2^16, and the host then looks for the counter's high half. */
static void long_test(struct suite *suite, enum unit place)
{
    static const struct {
        const char *instruction;
        int iterations;
    } chains[UNIT_COUNT] = {[UNIT_ALU] = {"div x6, s11, s5", 250},
                            [UNIT_FPU] = {"fdiv.s f6, f28, f29, rne", 120},
                            [UNIT_LSU] = {"lw x6, 0(s1)", 130},
                            [UNIT_SFU] = {"csrr x6, 0xcc1", 250}};
    enum unit unit = unit_in(suite->assignment, place);
    g_autofree char *name = g_strconcat("long-", unit_names[unit], NULL);
    struct test *test = add_test(suite, name);
    struct kernel *kernel = kernel_new(chains[unit].iterations);
    /* Each place has another warp, so that no slice is left out. */
    for (int i = 0; i < CHAIN_LENGTH; i++)
        emit(kernel_body(kernel, 0, (int)place), "%s", chains[unit].instruction);
    test->probe = true;
    test_add_program(suite, test, kernel);
}

void oracle_tests(struct suite *suite)
{
    unsigned groups = suite->options.oracle;
    if (groups & (ORACLE_INSTRUCTIONS | ORACLE_EXTENSIONS))
        coverage_tests(suite, groups & ORACLE_EXTENSIONS);
    if (groups & ORACLE_RANDOM)
        random_programs(suite);
    if (groups & ORACLE_LONG)
        for (enum unit place = UNIT_FPU; place < UNIT_COUNT; place++)
            long_test(suite, place);
    if (suite->options.on->units == UNITS_TENSOR) {
        struct test *test = add_test(suite, "tensor");
        test->dump = true;
        test_add_program(suite, test, tensor_kernel(true));
        test_add_program(suite, add_test(suite, "tensor-operands"), tensor_operands_kernel());
    }
}
