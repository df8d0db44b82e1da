#include "vortex/micro/runner.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"
#include "vortex/job/command.h"
#include "vortex/log/log.h"

#include <stdio.h>

void micro_launch_clear(struct micro_launch *launch)
{
    g_free(launch->reason);
    g_free(launch->text);
}

/* A kernel's crash is its own, so of the log's faults only those of the build count. */
static void judge_launch(const struct assignment *assignment, const char *log,
                         const struct process_end *end, struct micro_launch *launch)
{
    static const char *const unbuilt[] = {
        [FAULT_DRIVER_BUILD] = "the simulator did not build",
        [FAULT_RUNTIME_BUILD] = "the runtime did not compile",
        [FAULT_COMPILE] = "something did not compile",
    };
    g_autoptr(GPtrArray) runs = run_array_new();
    if (end->ending == ENDING_EXITED)
        log_read(assignment, log, runs, NULL);
    launch->outcome = outcome_of_process(end);
    for (guint i = 0; i < runs->len; i++) {
        for (enum fault fault = FAULT_DRIVER_BUILD; fault <= FAULT_COMPILE; fault++) {
            if (((struct run *)runs->pdata[i])->faults[fault].text) {
                launch->outcome = OUTCOME_DID_NOT_BUILD;
                launch->reason = g_strdup(unbuilt[fault]);
                return;
            }
        }
    }
    if (launch->outcome == OUTCOME_CRASHED)
        launch->reason = g_strdup_printf("the launcher exited with %d", end->status);
    else if (launch->outcome != OUTCOME_PASSED)
        launch->reason =
            g_strdup(launch->outcome == OUTCOME_TIMED_OUT ? "the launcher did not end in time"
                                                          : "the output passed its limit");
}

bool micro_launch_read(const struct plan *plan, const char *log, const struct process_end *end,
                       struct micro_launch *launch, GError **err)
{
    launch->text = command_log(log, err);
    if (!launch->text)
        return false;
    judge_launch(plan->suite->assignment, log, end, launch);
    struct plan_summary summary =
        plan_read(plan, launch->outcome == OUTCOME_PASSED ? launch->text : "");
    launch->slowest_ms = summary.slowest_ms;
    if (plan->tests->len && !summary.lines && launch->outcome == OUTCOME_PASSED) {
        launch->outcome = OUTCOME_CRASHED;
        launch->reason = g_strdup("the launcher ran no microtest");
    }
    if (launch->outcome != OUTCOME_PASSED)
        plan_fail(plan, launch->outcome, launch->reason);
    return true;
}

/* The tests of one configuration, while they wait for their launch. */
struct planned {
    struct plan plan;
    const struct results *results; /* which own the tests */
    char *results_path;
    char *log;
};

static void planned_free(void *data)
{
    struct planned *planned = data;
    g_ptr_array_unref(planned->plan.tests);
    g_free(planned->results_path);
    g_free(planned->log);
    g_free(planned);
}

static bool same_programs(const struct test *a, const struct test *b)
{
    for (int p = 0; p < (int)MAX(a->programs->len, b->programs->len); p++)
        if (!g_str_equal(test_program(a, p)->digest, test_program(b, p)->digest) ||
            test_program(a, p)->iterations != test_program(b, p)->iterations)
            return false;
    return g_str_equal(a->config, b->config);
}

static bool resume(struct results *results, const char *path, GError **err)
{
    if (!file_exists_in(path, NULL))
        return true;
    g_autoptr(results_t) stored = new_zeroed(1, sizeof *stored);
    stored->assignment = results->assignment;
    if (!record_load(&results_schema, stored, path, err))
        return false;
    struct difference difference = record_difference(&results_schema, stored, results);
    bool measured = false;
    for (guint i = 0; i < stored->tests->len; i++)
        measured |= test_outcome(stored->tests->pdata[i]) == OUTCOME_PASSED;
    if (measured && !provenance_allow_replacing(difference, path, err))
        return false;
    while (!difference.field && stored->tests->len)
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

static bool take_log(const struct launch_report *report, void *data, GError **err)
{
    const struct planned *planned = data;
    if (rename(report->log, planned->log) != 0)
        return FAIL_ERRNO(err, planned->log);
    g_auto(micro_launch_t) launch = {0};
    if (!micro_launch_read(&planned->plan, planned->log, &report->launched->end, &launch, err))
        return false;
    if (launch.reason) {
        g_autofree char *failure = command_failure(planned->results->assignment, planned->log);
        progress("      %s: %s\n      see %s", launch.reason, failure, planned->log);
    }
    return results_save(planned->results, planned->results_path, err);
}

/* Why a configuration's tests cannot run in a build folder, or NULL. */
static char *find_lack(const struct config *config, const struct build *build)
{
    if (build->xlen != config->xlen)
        return g_strdup_printf("needs an XLEN %d build folder: --build %s=DIR", config->xlen,
                               config->name);
    if (g_str_equal(config->defines, PROFILE_DEFINE) &&
        !file_exists_in(build->source, PROFILE_HEADER))
        return g_strdup("needs vxstall apply --profile");
    return NULL;
}

static bool plan_config(const struct runner *runner, const struct config *config,
                        struct planned *planned, struct job_list *jobs, GError **err)
{
    const GPtrArray *tests = planned->plan.tests;
    char *driver = planned->results->driver;
    const struct build *build = runner->general;
    if (runner->special && g_hash_table_contains(runner->special, config->name))
        build = g_hash_table_lookup(runner->special, config->name);
    g_autofree char *lack = find_lack(config, build);
    progress("%s, %s: %u test%s%s", driver, config->name, tests->len, text_plural(tests->len),
             lack ? " skipped" : "");
    if (lack) {
        for (guint i = 0; i < tests->len; i++)
            ((struct test *)tests->pdata[i])->skipped = g_strdup(lack);
        return true;
    }
    g_autofree char *files = job_list_new_folder(jobs);
    if (!plan_write(&planned->plan, files, err))
        return false;
    const struct configuration configuration = {
        .driver = driver, .cores = config->cores, .defines = (char *)config->defines};
    const struct launch launch = {.app = MICRO_APP, .files = files};
    job_list_add(jobs, build, &configuration, &launch, take_log, planned);
    return true;
}

bool runner_plan(const struct runner *runner, const struct suite *suite, const char *driver,
                 struct job_list *jobs, GError **err)
{
    struct results *results =
        results_new(suite->assignment, driver, suite->options.seed, runner->general->source);
    job_list_keep(jobs, results, (GDestroyNotify)results_free);
    record_clear(&provenance_schema, &results->provenance);
    record_copy(&provenance_schema, &results->provenance,
                job_list_provenance(jobs, runner->general));
    if (runner->margin >= 0)
        results->margin = runner->margin;
    g_autofree char *path = results_path(runner->out, driver);
    if (!runner->fresh && !resume(results, path, err))
        return false;

    g_autoptr(GPtrArray) open = enter_tests(results, suite);
    for (const struct config *config = configs; config->name; config++) {
        struct planned *planned = g_new(struct planned, 1);
        *planned = (struct planned){
            .plan = {.suite = suite,
                     .tests = g_ptr_array_new(),
                     .breakdown_class = results->breakdown_class,
                     .seconds = MICRO_KERNEL_SECONDS},
            .results = results,
            .results_path = g_strdup(path),
            .log = g_strdup_printf("%s/micro-%s-%s.launch", runner->out, driver, config->name)};
        job_list_keep(jobs, planned, planned_free);
        for (guint i = 0; i < open->len; i++)
            if (g_str_equal(((struct test *)open->pdata[i])->config, config->name))
                g_ptr_array_add(planned->plan.tests, open->pdata[i]);
        if (planned->plan.tests->len && !plan_config(runner, config, planned, jobs, err))
            return false;
    }
    return results_save(results, path, err);
}
