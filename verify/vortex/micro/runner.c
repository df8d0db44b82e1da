#include "vortex/micro/runner.h"

#include "base/file.h"
#include "base/text.h"
#include "vortex/log/log.h"

#include <unistd.h>

void launched_clear(struct launched *launched)
{
    g_free(launched->reason);
    g_free(launched->text);
}

/* A kernel's crash is its own, so of the log's faults only those of the build count. */
static void judge_launch(const struct assignment *assignment, const char *log,
                         const struct process_end *end, struct launched *launched)
{
    static const char *const unbuilt[] = {
        [FAULT_DRIVER_BUILD] = "the simulator did not build",
        [FAULT_RUNTIME_BUILD] = "the runtime did not compile",
        [FAULT_COMPILE] = "something did not compile",
    };
    g_autoptr(GPtrArray) runs = run_array_new();
    if (end->ending == ENDING_EXITED)
        log_read(assignment, log, runs, NULL);
    launched->outcome = outcome_of_process(end);
    for (guint i = 0; i < runs->len; i++) {
        for (enum fault fault = FAULT_DRIVER_BUILD; fault <= FAULT_COMPILE; fault++) {
            if (((struct run *)runs->pdata[i])->faults[fault].text) {
                launched->outcome = OUTCOME_DID_NOT_BUILD;
                launched->reason = g_strdup(unbuilt[fault]);
                return;
            }
        }
    }
    if (launched->outcome == OUTCOME_CRASHED)
        launched->reason = g_strdup_printf("the launcher exited with %d", end->status);
    else if (launched->outcome != OUTCOME_PASSED)
        launched->reason =
            g_strdup(launched->outcome == OUTCOME_TIMED_OUT ? "the launcher did not end in time"
                                                            : "the output passed its limit");
}

bool runner_call(const struct assignment *assignment, const struct context *context,
                 const struct launch *launch, const char *log, struct launched *launched,
                 GError **err)
{
    struct process_end end;
    if (!command_launch(context, launch, log, &end, err) ||
        !(launched->text = command_log(log, err)))
        return false;
    judge_launch(assignment, log, &end, launched);
    return true;
}

bool runner_launch(const struct plan *plan, const struct context *context, const char *driver,
                   const char *log, struct launched *launched, GError **err)
{
    const struct config *config = config_find(((struct test *)plan->tests->pdata[0])->config);
    struct launch launch = {driver, MICRO_APP, config->cores, config->defines, .arguments = NULL};
    if (!runner_call(plan->suite->assignment, context, &launch, log, launched, err))
        return false;
    struct plan_summary summary =
        plan_read(plan, launched->outcome == OUTCOME_PASSED ? launched->text : "");
    launched->slowest_ms = summary.slowest_ms;
    if (!summary.lines && launched->outcome == OUTCOME_PASSED) {
        launched->outcome = OUTCOME_CRASHED;
        launched->reason = g_strdup("the launcher ran no microtest");
    }
    if (launched->outcome != OUTCOME_PASSED)
        plan_fail(plan, launched->outcome, launched->reason);
    return true;
}

static bool same_programs(const struct test *a, const struct test *b)
{
    for (int p = 0; p < (int)MAX(a->programs->len, b->programs->len); p++)
        if (!g_str_equal(test_program(a, p)->digest, test_program(b, p)->digest) ||
            test_program(a, p)->iterations != test_program(b, p)->iterations)
            return false;
    return g_str_equal(a->config, b->config);
}

static bool resume(const struct assignment *assignment, struct results *results, const char *path,
                   GError **err)
{
    g_autoptr(json_t) identity = json_copy(results->origin);
    json_object_del(identity, "date");
    json_object_del(identity, "edits");
    json_object_set_new(identity, "seed", json_integer(results->seed));
    g_auto(earlier_t) earlier = {0};
    if (!resume_read(path, MICRO_STORED, identity, &earlier, err))
        return false;
    if (earlier.currency == RESUME_NOTHING)
        return true;
    g_autoptr(results_t) stored = results_from_json(assignment, earlier.record);
    bool measured = false;
    for (guint i = 0; i < stored->tests->len; i++)
        measured = measured || test_outcome(stored->tests->pdata[i]) == OUTCOME_PASSED;
    if (measured && !resume_allow(&earlier, path, err))
        return false;
    while (earlier.currency == RESUME_CURRENT && stored->tests->len)
        g_ptr_array_add(results->tests, g_ptr_array_steal_index(stored->tests, 0));
    return true;
}

/* Enters the suite's tests into the results, and returns those of them that have no counts yet. */
static GPtrArray *enter_tests(struct results *results, const struct suite *suite)
{
    GPtrArray *open = g_ptr_array_new();
    for (guint i = 0; i < suite->tests->len; i++) {
        const struct test *test = suite->tests->pdata[i];
        struct test *stored = tests_find(results->tests, test->name);
        if (stored && test_outcome(stored) == OUTCOME_PASSED && same_programs(stored, test))
            continue;
        guint place = results->tests->len;
        if (g_ptr_array_find(results->tests, stored, &place))
            g_ptr_array_remove_index(results->tests, place);
        g_ptr_array_insert(results->tests, (int)place, test_copy(test));
        g_ptr_array_add(open, results->tests->pdata[place]);
    }
    return open;
}

static bool run_config(const struct runner *runner, const struct plan *plan,
                       const struct config *config, const char *driver, const json_t *provenance,
                       GError **err)
{
    const struct build *build =
        runner->special ? g_hash_table_lookup(runner->special, config->name) : NULL;
    build = build ? build : runner->general;
    g_autofree char *lack = build->xlen != config->xlen
                                ? g_strdup_printf("needs an XLEN %d build folder: --build %s=DIR",
                                                  config->xlen, config->name)
                            : g_str_equal(config->defines, PROFILE_DEFINE) &&
                                    !file_exists_in(build->source, PROFILE_HEADER)
                                ? g_strdup("needs vxstall apply --profile")
                                : NULL;
    if (lack) {
        progress("%s, %s: %u test%s skipped", driver, config->name, plan->tests->len,
                 text_plural(plan->tests->len));
        for (guint i = 0; i < plan->tests->len; i++)
            ((struct test *)plan->tests->pdata[i])->skipped = g_strdup(lack);
        return true;
    }
    progress("%s, %s: %u test%s", driver, config->name, plan->tests->len,
             text_plural(plan->tests->len));
    struct context context = {.launcher = runner->launcher,
                              .source = build->source,
                              .build = build->folder,
                              .seconds = runner->seconds};
    g_autofree char *app_folder = g_build_filename(build->folder, MICRO_APP, NULL);
    g_autofree char *log =
        g_strdup_printf("%s/micro-%s-%s.launch", runner->out, driver, config->name);
    g_auto(launched_t) launched = {0};
    g_auto(rebuild_t) rebuild;
    rebuild_init(&rebuild, build, NULL, NULL);
    unlink(log);
    if ((build == runner->general && !provenance_holds(provenance, rebuild.inputs, err)) ||
        !rebuild_begin(&rebuild, err) || !plan_write(plan, app_folder, err) ||
        !runner_launch(plan, &context, driver, log, &launched, err) || !rebuild_end(&rebuild, err))
        return false;
    g_autofree char *failure =
        launched.reason ? command_failure(plan->suite->assignment, log) : NULL;
    if (failure)
        progress("    %s: %s\n    see %s", launched.reason, failure, log);
    return true;
}

static bool save(const struct results *results, const char *path, GError **err)
{
    g_autoptr(json_t) record = results_to_json(results);
    return stored_save_compact(path, record, err);
}

bool runner_run(const struct runner *runner, const struct suite *suite, const char *driver,
                GError **err)
{
    g_autoptr(json_t) provenance = build_provenance(runner->general, runner->launcher);
    g_autoptr(results_t) results = results_new(suite->assignment, driver, suite->options.seed,
                                               provenance, runner->general->source);
    g_autofree char *path = results_path(runner->out, driver);
    results->margin = runner->margin >= 0 ? runner->margin : results->margin;
    if (!runner->fresh && !resume(suite->assignment, results, path, err))
        return false;
    g_autoptr(GPtrArray) open = enter_tests(results, suite);
    for (const struct config *config = configs; config->name; config++) {
        g_autoptr(GPtrArray) tests = g_ptr_array_new();
        for (guint i = 0; i < open->len; i++)
            if (g_str_equal(((struct test *)open->pdata[i])->config, config->name))
                g_ptr_array_add(tests, open->pdata[i]);
        struct plan plan = {suite, tests, results->breakdown_class, MICRO_KERNEL_SECONDS, {0}};
        if (tests->len && (!run_config(runner, &plan, config, driver, provenance, err) ||
                           !save(results, path, err)))
            return false;
    }
    return save(results, path, err);
}
