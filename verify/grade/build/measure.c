#include "grade/build/measure.h"

#include "grade/build/offline.h"
#include "grade/build/private.h"
#include "grade/variant/keep.h"
#include "vortex/micro/runner.h"

#define MIN_COMMAND_SECONDS 120
#define MIN_KERNEL_SECONDS 8
#define COMMAND_FACTOR 3
#define KERNEL_FACTOR 32 /* the host's first try gets a sixteenth of a kernel's limit */

/* The unpatched build had an empty cache, so the sum is generous to a change of many files. */
static struct time_limits limits_from(const struct setup *setup,
                                      const struct measurement *unpatched,
                                      const struct measurement *control)
{
    if (!unpatched)
        return (struct time_limits){.command = 0, .kernel = MICRO_KERNEL_SECONDS};
    int seconds = unpatched->seconds + (control ? control->seconds : 0);
    int slowest_ms = MAX(unpatched->slowest_ms, control ? control->slowest_ms : 0);
    return (struct time_limits){
        .command = setup->limits.timeout
                       ? setup->limits.timeout
                       : MAX(MIN_COMMAND_SECONDS, COMMAND_FACTOR * setup->jobs * seconds),
        .kernel = MAX(MIN_KERNEL_SECONDS, KERNEL_FACTOR * slowest_ms / 1000)};
}

/* Whether something broke down that works in the control's stored measurement. */
static bool broke_down(const struct measurement *measurement, const struct measurement *control)
{
    enum outcome worst = measurement->outcome;
    for (guint i = 0; i < measurement->results->tests->len; i++)
        worst = MAX(worst, test_outcome(measurement->results->tests->pdata[i]));
    for (guint i = 0; i < measurement->printouts->len; i++) {
        const struct printout *own = measurement->printouts->pdata[i];
        const struct printout *other = control ? measurement_printout(control, own->name) : NULL;
        if (!other || other->outcome == OUTCOME_PASSED)
            worst = MAX(worst, own->outcome);
    }
    return outcome_is_breakdown(worst);
}

static bool check_control(struct store *store, const struct action *action,
                          struct time_limits limits, const struct measurement *stored, GError **err)
{
    const struct action *control = store_find(store, action->control, err);
    if (!control)
        return false;
    g_autofree char *log = store_path(store, "measured", action->key, ".control.launch");
    g_autoptr(measurement_t) again = private_measure(store, control, false, limits, log, err);
    if (!again)
        return false;
    if (broke_down(again, stored))
        return FAIL(err, "a build failed, and so did the reference beside it; see %s", log);
    return true;
}

static bool measure(struct store *store, const struct action *action, GError **err)
{
    g_autofree char *unpatched_key = store_unpatched_key(store, action->testbench);
    g_autoptr(measurement_t) unpatched =
        action->unpatched ? NULL : store_result(store, unpatched_key);
    g_autoptr(measurement_t) control =
        action->control ? store_result(store, action->control) : NULL;
    if (!action->unpatched && !unpatched)
        return FAIL(err, "the unpatched tree has no measurement with this machine's toolchain");
    struct time_limits limits = limits_from(&store->setup, unpatched, control);
    g_autofree char *log = store_path(store, "measured", action->key, ".launch");
    g_autoptr(measurement_t) measurement =
        private_measure(store, action, action->unpatched, limits, log, err);
    if (measurement && action->control && broke_down(measurement, control)) {
        g_clear_pointer(&measurement, measurement_free);
        if (!check_control(store, action, limits, control, err))
            return false;
        measurement = private_measure(store, action, false, limits, log, err);
    }
    if (!measurement)
        return false;
    if (unpatched)
        record_copy(&tools_schema, &measurement->tools, &unpatched->tools);
    return store_save(store, action, measurement, err);
}

static bool perform(const char *key, void *data, GError **err)
{
    struct store *store = ((const struct measuring *)data)->store;
    const struct action *action = store_find(store, key, err);
    if (!action)
        return false;
    if (store->setup.sandbox == SANDBOX_USER && !offline_start(err))
        return false;
    if (store_has_result(store, key))
        return true;
    return measure(store, action, err);
}

static char *describe(const char *key, void *data)
{
    const struct measuring *measuring = data;
    const struct testbench *testbench =
        &testbenches[store_find(measuring->store, key, NULL)->testbench];
    return g_strdup_printf("Part %c of %s (%s)", 'A' + testbench->part, measuring->what,
                           testbench->name);
}

static enum job_state collect(const char *key, void *data, GError **err)
{
    const struct measuring *measuring = data;
    if (!store_has_result(measuring->store, key))
        return JOB_OPEN;
    if (measuring->done && !measuring->done(key, measuring->data, err))
        return JOB_STOP;
    return JOB_DONE;
}

static bool is_wanted(const char *key, void *data)
{
    const struct measuring *measuring = data;
    return !measuring->wanted || measuring->wanted(key, measuring->data);
}

bool measure_all(const struct measuring *measuring, const GPtrArray *keys, GError **err)
{
    struct store *store = measuring->store;
    g_autoptr(GPtrArray) open = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < keys->len; i++) {
        char *key = keys->pdata[i];
        if (g_hash_table_add(seen, key) && is_wanted(key, (void *)measuring) &&
            !store_has_result(store, key))
            g_ptr_array_add(open, key);
    }
    g_autofree char *folder = g_build_filename(store->out, MEASURE_POOL, NULL);
    g_autofree char *results = g_build_filename(store->out, "measured", NULL);
    g_autofree char *copy = variant_copy(store->out);
    g_autofree char *variant =
        store->assignment->folder ? g_strconcat("--variant=", copy, NULL) : NULL;
    const struct pool pool = {.size = measuring->size,
                              .folder = folder,
                              .results = results,
                              .task = ARGV("grade", store->out, variant),
                              .perform = perform,
                              .describe = describe,
                              .collect = collect,
                              .wanted = is_wanted,
                              .data = (void *)measuring};
    return pool_run(&pool, open, err);
}

bool measure_task(const struct assignment *assignment, const char *out, char *const *keys,
                  GError **err)
{
    g_autoptr(store_t) store = store_open(assignment, out, err);
    if (!store)
        return false;
    /* On a node where no sandbox starts, every build would look like a student's failure. */
    if (!private_probe(store, err))
        return false;
    g_autofree char *folder = g_build_filename(out, MEASURE_POOL, NULL);
    const struct pool pool = {
        .folder = folder, .perform = perform, .data = &(struct measuring){.store = store}};
    return pool_task(&pool, keys, err);
}
