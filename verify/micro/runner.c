#include "micro/runner.h"

#include "base/file.h"
#include "base/text.h"
#include "log/log.h"
#include "place/survey.h"

#include <unistd.h>

/* Near the moved tag, SimX frees a producer up to this many cycles before it frees its register. */
#define LATE_RELEASE_MARGIN 3

json_t *results_new(const char *driver, guint32 seed, json_t *provenance, const char *source)
{
    g_autofree char *scoreboard = file_read_in(source, "sim/simx/scoreboard.cpp");
    g_autofree char *types = file_read_in(source, VORTEX_TYPES);
    bool late =
        g_str_equal(driver, "simx") && scoreboard && strstr(scoreboard, "pending_releases_");
    int64_t breakdown = types ? survey_lookup(types, NULL, SURVEY_BREAKDOWN_CLASS) : -1;
    json_t *results = stored_new(MICRO_FORMAT, MICRO_VERSION);
    json_object_update(results, provenance);
    json_object_update_new(results,
                           json_pack("{ss sI si si s[]}", "driver", driver, "seed",
                                     (json_int_t)seed, "margin", late ? LATE_RELEASE_MARGIN : 0,
                                     "breakdown_class", (int)MAX(breakdown, 0), "tests"));
    return results;
}

char *results_path(const char *folder, const char *driver)
{
    return g_strdup_printf("%s/micro-%s.json", folder, driver);
}

json_t *results_load(const char *path, GError **err)
{
    return stored_load(path, MICRO_FORMAT, MICRO_VERSION, err);
}

int results_margin(const json_t *results)
{
    return (int)CLAMP(json_get_int(results, "margin"), 0, 1000);
}

json_t *results_find(const json_t *results, const char *name)
{
    const json_t *tests = json_object_get(results, "tests");
    for (size_t i = 0; i < json_array_size(tests); i++)
        if (g_str_equal(json_get_text(json_array_get(tests, i), "name"), name))
            return json_array_get(tests, i);
    return NULL;
}

/* The launcher exits 0 after a runtime that did not compile, so the log has to be read. */
static char *build_problem(const char *log, const struct process_end *end)
{
    static const char *const causes[] = {
        [FAULT_TIME_LIMIT] = "the launcher did not end in time",
        [FAULT_DRIVER_BUILD] = "the simulator did not build",
        [FAULT_RUNTIME_BUILD] = "the runtime did not compile",
        [FAULT_COMPILE] = "something did not compile",
    };
    g_autoptr(GPtrArray) runs = run_array_new();
    log_read(log, runs, NULL);
    for (guint i = 0; i < runs->len; i++)
        for (size_t fault = 0; fault < G_N_ELEMENTS(causes); fault++)
            if (((struct run *)runs->pdata[i])->faults[fault].text)
                return g_strdup(causes[fault]);
    if (end->ending == ENDING_OUTPUT_LIMIT)
        return g_strdup("the output passed its limit");
    return command_succeeded(end) ? NULL
                                  : g_strdup_printf("the launcher exited with %d", end->status);
}

bool runner_launch(const struct plan *plan, const struct site *site, const char *driver,
                   const char *log, char **problem, GError **err)
{
    const struct config *config =
        config_find(json_get_text(json_array_get(plan->tests, 0), "config"));
    struct launch launch = {driver, MICRO_APP, config->cores, config->defines};
    struct process_end end;
    if (!command_launch(site, &launch, log, &end, err))
        return false;
    g_autofree char *text = NULL;
    size_t size;
    if (!g_file_get_contents(log, &text, &size, err))
        return false;
    for (char *zero = text; (zero = memchr(zero, '\0', size - (size_t)(zero - text)));)
        *zero = ' ';
    *problem = build_problem(log, &end);
    if (!plan_read(plan, *problem ? "" : text) && !*problem && !strstr(text, "\nMICRO "))
        *problem = g_strdup("the launcher ran no microtest");
    for (size_t t = 0; *problem && t < json_array_size(plan->tests); t++)
        json_object_set_new(
            json_array_get(json_object_get(json_array_get(plan->tests, t), "programs"), 0),
            "failed", json_string(*problem));
    return true;
}

static bool same_programs(const json_t *a, const json_t *b)
{
    const json_t *ours = json_object_get(a, "programs");
    const json_t *theirs = json_object_get(b, "programs");
    for (size_t i = 0; i < MAX(json_array_size(ours), json_array_size(theirs)); i++) {
        const json_t *one = json_array_get(ours, i);
        const json_t *other = json_array_get(theirs, i);
        if (!json_equal(json_object_get(one, "digest"), json_object_get(other, "digest")) ||
            json_get_int(one, "iterations") != json_get_int(other, "iterations"))
            return false;
    }
    return json_equal(json_object_get(a, "config"), json_object_get(b, "config"));
}

static bool resume(const struct runner *runner, json_t *results, const char *path, GError **err)
{
    if (runner->fresh || !g_file_test(path, G_FILE_TEST_EXISTS))
        return true;
    g_autoptr(json_t) earlier = results_load(path, err);
    if (!earlier)
        return false;
    const char *difference = provenance_difference(results, earlier);
    if (json_get_int(results, "seed") != json_get_int(earlier, "seed"))
        difference = "--seed";
    json_t *tests = json_object_get(earlier, "tests");
    for (size_t i = 0; difference && i < json_array_size(tests); i++)
        if (test_is_measured(json_array_get(tests, i)))
            return FAIL(
                err,
                "%s was measured with other %s; name another folder, or replace it with --fresh",
                path, difference);
    if (!difference)
        json_array_extend(json_object_get(results, "tests"), tests);
    return true;
}

/* Enters the suite's tests into the results, and returns those of them that have no counts yet. */
static json_t *enter_tests(json_t *results, const struct suite *suite)
{
    json_t *open = json_array();
    for (size_t i = 0; i < json_array_size(suite->tests); i++) {
        g_autoptr(json_t) test = json_deep_copy(json_array_get(suite->tests, i));
        json_t *stored = results_find(results, json_get_text(test, "name"));
        if (stored && test_is_measured(stored) && same_programs(stored, test))
            continue;
        if (stored) {
            json_object_clear(stored);
            json_object_update(stored, test);
        } else {
            json_array_append(json_object_get(results, "tests"), test);
        }
        json_array_append(open, stored ? stored : test);
    }
    return open;
}

static bool run_config(const struct runner *runner, const struct plan *plan,
                       const struct config *config, const char *driver, GError **err)
{
    const struct build *build =
        runner->special ? g_hash_table_lookup(runner->special, config->name) : NULL;
    build = build ? build : runner->general;
    size_t count = json_array_size(plan->tests);
    if (build->xlen != config->xlen) {
        progress("%s, %s: %zu tests skipped", driver, config->name, count);
        for (size_t i = 0; i < count; i++)
            json_object_set_new(json_array_get(plan->tests, i), "skipped",
                                json_sprintf("needs an XLEN %d build folder: --build %s=DIR",
                                             config->xlen, config->name));
        return true;
    }
    progress("%s, %s: %zu tests", driver, config->name, count);
    struct site site = {.launcher = runner->launcher,
                        .source = build->source,
                        .build = build->folder,
                        .seconds = runner->seconds};
    g_autofree char *app_folder = g_build_filename(build->folder, MICRO_APP, NULL);
    g_autofree char *log =
        g_strdup_printf("%s/micro-%s-%s.launch", runner->out, driver, config->name);
    g_autofree char *problem = NULL;
    unlink(log);
    if (!plan_write(plan, app_folder, err) ||
        !runner_launch(plan, &site, driver, log, &problem, err))
        return false;
    if (problem)
        progress("    %s; see %s", problem, log);
    return true;
}

bool runner_run(const struct runner *runner, const struct suite *suite, const char *driver,
                GError **err)
{
    g_autoptr(json_t) provenance = build_provenance(runner->general);
    g_autoptr(json_t) results =
        results_new(driver, suite->options.seed, provenance, runner->general->source);
    g_autofree char *path = results_path(runner->out, driver);
    if (runner->margin >= 0)
        json_object_set_new(results, "margin", json_integer(runner->margin));
    if (!resume(runner, results, path, err))
        return false;
    g_autoptr(json_t) open = enter_tests(results, suite);
    for (const struct config *config = configs; config->name; config++) {
        g_autoptr(json_t) tests = json_array();
        for (size_t i = 0; i < json_array_size(open); i++)
            if (g_str_equal(json_get_text(json_array_get(open, i), "config"), config->name))
                json_array_append(tests, json_array_get(open, i));
        struct plan plan = {
            suite, tests, (int)json_get_int(results, "breakdown_class"), MICRO_KERNEL_SECONDS, {0}};
        if (json_array_size(tests) &&
            (!run_config(runner, &plan, config, driver, err) || !stored_save(path, results, err)))
            return false;
    }
    return stored_save(path, results, err);
}
