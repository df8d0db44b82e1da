#include "vortex/micro/suite.h"

#include "base/text.h"
#include "vortex/micro/instructions.h"

#define GRADER_ITERATIONS 2

const struct config *suite_config(const struct suite *suite, int cores, int slices)
{
    const struct config *on = suite->options.on;
    if (on) {
        bool large_enough = on->cores >= cores && on->slices >= slices;
        return large_enough ? on : NULL;
    }
    bool needs_wide = cores > 1 || slices > 1;
    return config_find(needs_wide ? "wide" : "default");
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
    /* These runs are most of what the grader simulates, and it needs no figure from them. */
    if (suite->options.for_grader)
        kernel->iterations = MIN(kernel->iterations, GRADER_ITERATIONS);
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
    if (on && config_find(test->config) != on)
        return false;
    if (!patterns || !*patterns)
        return true;
    for (const char *const *pattern = patterns; *pattern; pattern++)
        if (test_matches(test, *pattern))
            return true;
    return false;
}

static void add_families(struct suite *suite)
{
    if (!suite->options.for_grader || suite->options.attribution)
        attribution_tests(suite);
    if (suite->options.for_grader) {
        oracle_tests(suite);
        return;
    }
    fpu_tests(suite);
    fetch_tests(suite);
    memory_tests(suite);
    copy_tests(suite);
    random_tests(suite);
    breakdown_tests(suite);
    profile_tests(suite);
}

struct suite *suite_new(const struct assignment *assignment, struct suite_options options,
                        GError **err)
{
    GPtrArray *instructions = instructions_load(err);
    if (!instructions)
        return NULL;
    struct suite *suite = g_new0(struct suite, 1);
    suite->instructions = instructions;
    suite->assignment = assignment;
    suite->options = options;
    suite->tests = tests_new();
    suite->sources = text_table_new();
    add_families(suite);
    for (int i = (int)suite->tests->len - 1; i >= 0; i--)
        if (!is_selected(suite, suite->tests->pdata[i]))
            g_ptr_array_remove_index(suite->tests, (guint)i);
    suite->options.patterns = NULL;
    return suite;
}

void suite_free(struct suite *suite)
{
    g_ptr_array_unref(suite->instructions);
    g_ptr_array_unref(suite->tests);
    g_hash_table_unref(suite->sources);
    g_free(suite);
}
