#include "vortex/micro/test.h"

#include <math.h>

const char *const metric_names[METRIC_COUNT] = {
    "",
    "relative",
    "relative_by_instruction",
    "cycles_per_access",
    "cycles_per_instruction",
    "bytes_per_cycle",
};

static void program_clear(void *program)
{
    g_free(((struct program *)program)->failure);
}

struct test *test_new(const struct assignment *assignment, const char *name, const char *config)
{
    struct test *test = g_new0(struct test, 1);
    test->assignment = assignment;
    test->name = g_strdup(name);
    test->config = g_strdup(config);
    test->programs = g_array_new(false, true, sizeof(struct program));
    g_array_set_clear_func(test->programs, program_clear);
    test->claims = g_array_new(false, false, sizeof(struct claim));
    test->terms = g_array_new(false, false, sizeof(struct term));
    test->printed = g_ptr_array_new_with_free_func(g_free);
    return test;
}

void test_destroy(struct test *test)
{
    g_free(test->name);
    g_free(test->config);
    g_array_unref(test->programs);
    g_array_unref(test->claims);
    g_array_unref(test->terms);
    g_ptr_array_unref(test->printed);
    g_free(test->skipped);
    g_free(test);
}

GPtrArray *tests_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)test_destroy);
}

struct test *tests_find(const GPtrArray *tests, const char *name)
{
    /* Most callers go through another list in the same order. */
    static guint last;
    for (guint i = 0; i < tests->len; i++) {
        guint index = (last + i) % tests->len;
        struct test *test = tests->pdata[index];
        if (g_str_equal(test->name, name)) {
            last = index;
            return test;
        }
    }
    return NULL;
}

struct test *test_copy(const struct test *test)
{
    struct test *copy = test_new(test->assignment, test->name, test->config);
    const struct test own = *copy;
    *copy = *test;
    copy->name = own.name;
    copy->config = own.config;
    copy->claims = g_array_append_vals(own.claims, test->claims->data, test->claims->len);
    copy->terms = g_array_append_vals(own.terms, test->terms->data, test->terms->len);
    copy->programs = g_array_append_vals(own.programs, test->programs->data, test->programs->len);
    copy->printed = own.printed;
    copy->skipped = NULL;
    for (guint p = 0; p < copy->programs->len; p++) {
        struct program *program = &g_array_index(copy->programs, struct program, p);
        program->outcome = OUTCOME_NOT_RUN;
        program->failure = NULL;
    }
    return copy;
}

bool test_in_family(const struct test *test, const char *family)
{
    const char *name = test->name;
    if (!text_skip(&name, family))
        return false;
    return *name == '/';
}

bool test_matches(const struct test *test, const char *pattern)
{
    return test_in_family(test, pattern) || g_pattern_match_simple(pattern, test->name);
}

const struct program *test_program(const struct test *test, int index)
{
    static const struct program none;
    guint place = index < 0 ? test->programs->len - 1 : (guint)index;
    if (place >= test->programs->len)
        return &none;
    return &g_array_index(test->programs, struct program, place);
}

enum outcome test_outcome(const struct test *test)
{
    enum outcome worst = OUTCOME_NOT_RUN;
    bool all_passed = true;
    for (guint p = 0; p < test->programs->len; p++) {
        enum outcome outcome = test_program(test, (int)p)->outcome;
        worst = MAX(worst, outcome);
        if (outcome != OUTCOME_PASSED)
            all_passed = false;
    }
    if (worst == OUTCOME_PASSED && !all_passed)
        return OUTCOME_NOT_RUN;
    return worst;
}

const char *test_failure(const struct test *test)
{
    for (guint p = 0; p < test->programs->len; p++)
        if (test_program(test, (int)p)->failure)
            return test_program(test, (int)p)->failure;
    return NULL;
}

static double count_of(const struct test *test, int index, enum length length, int core,
                       enum counter counter)
{
    const struct program *program = test_program(test, index);
    bool was_read = counter < COUNTER_COUNT && (test->counters & counter_bit(counter));
    if (!was_read || program->outcome != OUTCOME_PASSED)
        return NAN;
    double sum = 0;
    for (int c = 0; c < program->cores; c++)
        if (core == ALL_CORES || core == c)
            sum += program->counts[length][c][counter];
    return sum;
}

double test_total(const struct test *test, int index, int core, enum counter counter)
{
    return count_of(test, index, LENGTH_LONG, core, counter);
}

double test_growth(const struct test *test, int index, int core, enum counter counter)
{
    return count_of(test, index, LENGTH_LONG, core, counter) -
           count_of(test, index, LENGTH_SHORT, core, counter);
}
