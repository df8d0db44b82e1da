#include "vortex/micro/suite.h"

#include "base/text.h"

const struct config *suite_home(const struct suite *suite, int cores, int slices)
{
    const struct config *on = suite->options.on;
    if (on)
        return on->cores >= cores && on->slices >= slices ? on : NULL;
    return config_find(cores > 1 || slices > 1 ? "wide" : "default");
}

struct test *suite_add(struct suite *suite, const char *config, const char *name_format, ...)
{
    va_list args;
    va_start(args, name_format);
    g_autofree char *name = g_strdup_vprintf(name_format, args);
    va_end(args);
    struct test *test = test_new(suite->assignment, name, config);
    g_ptr_array_add(suite->tests, test);
    return test;
}

struct program *test_add_program(struct suite *suite, struct test *test, struct kernel *kernel)
{
    char *source = kernel_source(kernel);
    char *digest = text_digest(source);
    struct program program = {.iterations = kernel->iterations,
                              .instrs = {kernel_instrs(kernel, 0), kernel_instrs(kernel, 1)}};
    g_strlcpy(program.digest, digest, sizeof program.digest);
    g_array_append_val(test->programs, program);
    g_hash_table_insert(suite->sources, digest, source);
    kernel_free(kernel);
    return &g_array_index(test->programs, struct program, test->programs->len - 1);
}

void test_add_step(struct suite *suite, struct test *test, struct kernel *kernel, enum cause cause)
{
    test_add_program(suite, test, kernel)->cause = cause;
    test->stepped = true;
}

void test_claim(struct test *test, enum counter counter, double low, double high)
{
    struct claim claim = {.counter = counter, .each = true, .low = low, .high = high};
    g_array_append_val(test->claims, claim);
}

void test_claim_total(struct test *test, enum counter counter, double low, double high)
{
    struct claim claim = {.counter = counter, .each = false, .low = low, .high = high};
    g_array_append_val(test->claims, claim);
}

void test_expect(struct test *test, enum counter counter, enum counter basis, int from, int to)
{
    struct term term = {.answer = counter, .basis = basis, .from = from, .to = to};
    g_array_append_val(test->terms, term);
}

void test_measure(struct test *test, enum metric metric, int work)
{
    test->metric = metric;
    test->work = work;
}

GRand *suite_random(const struct suite *suite, const struct test *test)
{
    const guint32 seeds[] = {suite->options.seed, g_str_hash(test->name)};
    return g_rand_new_with_seed_array(seeds, G_N_ELEMENTS(seeds));
}

static bool is_selected(const struct suite *suite, const struct test *test)
{
    const char *const *patterns = suite->options.patterns;
    const struct config *on = suite->options.on;
    /* Only the oracle has kernels without FP instructions. */
    if (on && (config_find(test->config) != on || (on->units == UNITS_NO_FPU && !test->oracle)))
        return false;
    for (const char *const *pattern = patterns; pattern && *pattern; pattern++)
        if (test_matches(test, *pattern))
            return true;
    return !patterns || !*patterns;
}

struct suite *suite_new(const struct assignment *assignment, struct suite_options options)
{
    static void (*const families[])(struct suite *) = {
        attribution_tests, fpu_tests,       fetch_tests,   memory_tests, copy_tests,
        random_tests,      breakdown_tests, profile_tests, charge_tests};
    struct suite *suite = g_new0(struct suite, 1);
    suite->assignment = assignment;
    suite->options = options;
    suite->tests = tests_new();
    suite->sources = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    /* The grader, which alone asks for the oracle, uses only the first family beside it. */
    for (size_t i = 0; i < (options.oracle ? 1 : G_N_ELEMENTS(families)); i++)
        families[i](suite);
    if (options.oracle)
        oracle_tests(suite);
    for (guint i = suite->tests->len; i-- > 0;)
        if (!is_selected(suite, suite->tests->pdata[i]))
            g_ptr_array_remove_index(suite->tests, i);
    suite->options.patterns = NULL;
    return suite;
}

void suite_free(struct suite *suite)
{
    g_ptr_array_unref(suite->tests);
    g_hash_table_unref(suite->sources);
    g_free(suite);
}
