#include "micro/suite.h"

#include "base/text.h"

bool test_in_family(const json_t *test, const char *family)
{
    const char *name = json_get_text(test, "name");
    return text_skip(&name, family) && *name == '/';
}

bool test_has_ladder(const json_t *test)
{
    return json_object_get(json_array_get(json_object_get(test, "programs"), 0), "cause");
}

const struct config *suite_home(const struct suite *suite, int cores, int slices)
{
    const struct config *on = suite->options.on;
    if (on)
        return on->cores >= cores && on->slices >= slices ? on : NULL;
    return config_find(cores > 1 || slices > 1 ? "wide" : "default");
}

json_t *suite_add(struct suite *suite, const char *config, const char *name_format, ...)
{
    va_list args;
    va_start(args, name_format);
    json_t *name = json_vsprintf(name_format, args);
    va_end(args);
    json_t *test = json_pack("{so ss s[]}", "name", name, "config", config, "programs");
    json_array_append_new(suite->tests, test);
    return test;
}

json_t *test_add_program(struct suite *suite, json_t *test, struct kernel *kernel)
{
    char *source = kernel_source(kernel);
    char *digest = text_digest(source);
    json_t *program = json_pack("{ss si s[ii]}", "digest", digest, "iterations", kernel->iterations,
                                "instrs", kernel_instrs(kernel, 0), kernel_instrs(kernel, 1));
    json_array_append_new(json_object_get(test, "programs"), program);
    g_hash_table_insert(suite->sources, digest, source);
    kernel_free(kernel);
    return program;
}

void test_add_step(struct suite *suite, json_t *test, struct kernel *kernel, enum cause cause)
{
    json_object_set_new(test_add_program(suite, test, kernel), "cause",
                        json_string(cause_names[cause]));
}

static void add_claim(json_t *test, const char *list, const char *counter, double low, double high)
{
    if (!json_object_get(test, list))
        json_object_set_new(test, list, json_object());
    json_object_set_new(json_object_get(test, list), counter, json_pack("[ff]", low, high));
}

void test_claim(json_t *test, const char *counter, double low, double high)
{
    add_claim(test, "each", counter, low, high);
}

void test_claim_total(json_t *test, const char *counter, double low, double high)
{
    add_claim(test, "total", counter, low, high);
}

void test_measure(json_t *test, const char *metric, int work)
{
    json_object_update_new(test, json_pack("{ss si}", "metric", metric, "work", work));
}

GRand *suite_random(const struct suite *suite, const json_t *test)
{
    const guint32 seeds[] = {suite->options.seed, g_str_hash(json_get_text(test, "name"))};
    return g_rand_new_with_seed_array(seeds, G_N_ELEMENTS(seeds));
}

bool test_matches(const json_t *test, const char *pattern)
{
    return test_in_family(test, pattern) ||
           g_pattern_match_simple(pattern, json_get_text(test, "name"));
}

static bool is_selected(const struct suite *suite, const json_t *test)
{
    const char *const *patterns = suite->options.patterns;
    if (suite->options.on && config_find(json_get_text(test, "config")) != suite->options.on)
        return false;
    for (const char *const *pattern = patterns; pattern && *pattern; pattern++)
        if (test_matches(test, *pattern))
            return true;
    return !patterns || !*patterns;
}

struct suite *suite_new(struct suite_options options)
{
    static void (*const families[])(struct suite *) = {attribution_tests, fpu_tests,  fetch_tests,
                                                       memory_tests,      copy_tests, random_tests,
                                                       breakdown_tests};
    struct suite *suite = g_new0(struct suite, 1);
    suite->options = options;
    suite->tests = json_array();
    suite->sources = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (size_t i = 0; i < G_N_ELEMENTS(families); i++)
        families[i](suite);
    for (size_t i = json_array_size(suite->tests); i-- > 0;)
        if (!is_selected(suite, json_array_get(suite->tests, i)))
            json_array_remove(suite->tests, i);
    suite->options.patterns = NULL;
    return suite;
}

void suite_free(struct suite *suite)
{
    json_decref(suite->tests);
    g_hash_table_unref(suite->sources);
    g_free(suite);
}
