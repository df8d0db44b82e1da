#include "grade/build/measure.h"

#include "grade/build/job.h"
#include "grade/build/offline.h"
#include "process/lock.h"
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
        return (struct time_limits){0, MICRO_KERNEL_SECONDS};
    int seconds = unpatched->seconds + (control ? control->seconds : 0);
    int slowest_ms = MAX(unpatched->slowest_ms, control ? control->slowest_ms : 0);
    return (struct time_limits){
        setup->timeout ? setup->timeout
                       : MAX(MIN_COMMAND_SECONDS, COMMAND_FACTOR * setup->jobs * seconds),
        MAX(MIN_KERNEL_SECONDS, KERNEL_FACTOR * slowest_ms / 1000)};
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

static bool control_works(struct store *store, const struct action *action,
                          struct time_limits limits, const struct measurement *stored, GError **err)
{
    const struct action *control = store_find(store, action->control, err);
    g_autofree char *log = store_path(store, "measured", action->key, ".control.launch");
    g_autoptr(measurement_t) again =
        control ? job_run(store, control, limits, log, NULL, err) : NULL;
    return again && (!broke_down(again, stored) ||
                     FAIL(err, "a build failed, and so did the reference beside it; see %s", log));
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
    g_autoptr(json_t) tools =
        unpatched ? json_incref(json_object_get(unpatched->results->origin, "tools")) : NULL;
    g_autoptr(measurement_t) measurement =
        job_run(store, action, limits, log, action->unpatched ? &tools : NULL, err);
    if (measurement && action->control && broke_down(measurement, control)) {
        measurement_free(measurement);
        measurement = control_works(store, action, limits, control, err)
                          ? job_run(store, action, limits, log, NULL, err)
                          : NULL;
    }
    return measurement && store_save(store, action, measurement, tools, err);
}

static char *lock_path(const struct store *store, const char *key)
{
    return store_path(store, "work/changes", key, ".lock");
}

void measure_free_key(const struct store *store, const char *key)
{
    g_autofree char *path = lock_path(store, key);
    lock_break(path);
}

enum outcome measure_action(struct store *store, const char *key, GError **err)
{
    /* A requeued task, or one left by a killed run, may be at the same key. */
    g_autofree char *path = lock_path(store, key);
    const struct action *action = store_find(store, key, err);
    int lock = action && (store->setup.sandbox != SANDBOX_USER || offline_start(err))
                   ? lock_take(path, (struct lock_request){.seconds = G_MAXINT}, err)
                   : -1;
    if (lock < 0)
        return OUTCOME_MACHINE_FAULT;
    bool measured = store_has_result(store, key) || measure(store, action, err);
    lock_release(lock);
    return measured ? OUTCOME_PASSED : OUTCOME_MACHINE_FAULT;
}
