#include "grade/baseline.h"

#include "base/file.h"
#include "grade/build/reference_runs.h"
#include "grade/intake/change.h"
#include "patch/resolve.h"
#include "vortex/run/checkout.h"
#include "vortex/run/command.h"
#include "vortex/source/series.h"
#include "vortex/source/types.h"

static void drop_stage(struct baseline *baseline, enum stage_id stage)
{
    g_clear_pointer(&baseline->standard.unpatched[stage], measurement_free);
    g_clear_pointer(&baseline->standard.reference[stage], measurement_free);
    g_clear_pointer(&baseline->standard.handout[stage], measurement_free);
}

void baseline_clear(struct baseline *baseline)
{
    for (enum stage_id stage = 0; stage < STAGE_COUNT; stage++)
        drop_stage(baseline, stage);
    for (enum part part = 0; part < PART_COUNT; part++) {
        g_free(baseline->likeness[part]);
        g_clear_pointer(&baseline->gaps[part], g_ptr_array_unref);
    }
    g_free(baseline->types);
}

static bool place_series(struct tree *tree, int parts, GError **err)
{
    g_autoptr(series_t) series = series_load(NULL, err);
    g_autoptr(GPtrArray) patches =
        series ? series_select(series->patches, (struct selection){parts == 1, DEPTH_HANDOUT})
               : NULL;
    g_autoptr(GPtrArray) texts = patches ? resolve_series(patches, tree, err) : NULL;
    return texts != NULL;
}

bool baseline_plan(struct baseline *baseline, struct store *store, const char *base, int parts,
                   bool with_series, GError **err)
{
    g_autoptr(tree_t) tree = tree_new(file_read_in, base);
    if (with_series && !place_series(tree, parts, err))
        return false;
    baseline->types = g_strdup(tree_get(tree, VORTEX_TYPES));
    for (enum part part = 0; (int)part < parts; part++)
        baseline->likeness[part] = change_likeness(tree, part);
    for (enum stage_id stage = 0; stage < STAGE_COUNT; stage++) {
        if ((int)stages[stage].part >= parts || (!with_series && !stages[stage].first))
            continue;
        const struct action *unpatched = store_action(store, stage, NULL, NULL, err);
        const struct action *reference = unpatched && with_series
                                             ? store_action(store, stage, tree, unpatched->key, err)
                                             : unpatched;
        if (!reference)
            return false;
        baseline->unpatched[stage] = unpatched->key;
        baseline->reference[stage] = with_series ? reference->key : NULL;
    }
    if (!with_series || !vortex_reads_freed_owner(base))
        return true;
    if (!reference_runs_follow_handout(tree, err))
        return false;
    for (enum stage_id stage = 0; stages[stage].part == PART_A; stage++) {
        const struct action *action =
            store_action(store, stage, tree, baseline->reference[stage], err);
        if (!action)
            return false;
        baseline->handout[stage] = action->key;
    }
    return true;
}

/* The measurement if its build and all its kernels ran. Otherwise it is forgotten, for another try.
 */
static struct measurement *take(struct store *store, const char *key, const char *what)
{
    g_autoptr(measurement_t) measurement = store_result(store, key);
    if (!measurement)
        return NULL;
    const char *failure = measurement->outcome == OUTCOME_PASSED ? NULL : measurement->errors;
    for (guint i = 0; i < measurement->results->tests->len && !failure; i++)
        failure = test_failure(measurement->results->tests->pdata[i]);
    if (!failure)
        return g_steal_pointer(&measurement);
    g_autofree char *base = store_path(store, "work", "base", "");
    g_autofree char *libraries = checkout_missing_libraries(base);
    progress("vxstall: %s does not build and run: %s\nThe log is %s/measured/%s.launch. %s%s.",
             what, failure, store->out, key, libraries ? "In the checkout, " : "",
             libraries ? libraries
                       : "If a file is not found there, --expose shows it to the build");
    store_forget(store, key);
    return NULL;
}

/* Measures some of a part's stages into found. Those that have a place in skip are left out. */
static bool measure_stages(const struct pool *pool, enum part part, const char *const *keys,
                           unsigned stage_set, const char *what, struct measurement **found,
                           GError **err)
{
    g_autoptr(GPtrArray) list = g_ptr_array_new();
    bool building = false;
    for (enum stage_id stage = 0; stage < STAGE_COUNT; stage++) {
        if (stages[stage].part != part || !keys[stage] || !(stage_set >> stage & 1))
            continue;
        g_ptr_array_add(list, (void *)keys[stage]);
        building = building || !store_has_result(pool->store, keys[stage]);
    }
    if (building)
        progress("Part %c: building %s", 'A' + part, what);
    if (!pool_run(&(struct pool){pool->store, pool->jobs, pool->slurm, .data = NULL}, list, err))
        return false;
    for (enum stage_id stage = 0; stage < STAGE_COUNT; stage++)
        if (g_ptr_array_find(list, keys[stage], NULL))
            found[stage] = take(pool->store, keys[stage], what);
    return true;
}

static unsigned stages_found(struct measurement *const *found)
{
    unsigned set = 0;
    for (enum stage_id stage = 0; stage < STAGE_COUNT; stage++)
        set |= found[stage] ? 1U << stage : 0;
    return set;
}

/* A right solution must not lose marks, so the reference has to earn all of them. */
static bool earns_everything(const struct baseline *baseline, enum part part)
{
    g_autoptr(evidence_t) evidence = evidence_new();
    source_examine_addresses(evidence, baseline->types);
    source_examine(evidence, part, &baseline->standard, baseline->standard.reference, NULL);
    for (int c = 0; c < criterion_count; c++) {
        bool tested = evidence_tally(evidence, c).all > 0;
        bool due = part == PART_A || items[criteria[c].item].in_both_parts;
        if (due && (evidence_item_credit(evidence, criteria[c].item, 0) < 1 - 1e-9 ||
                    (part == PART_A && !tested && assignment->folder))) {
            progress("vxstall: the reference does not earn %s.%s%s", part_names[part],
                     tested ? items[criteria[c].item].name : criteria[c].id,
                     tested ? "" : ", on which no test bears");
            return false;
        }
    }
    return true;
}

/* Names the tests and apps of a stage that the reference fails. */
static void add_gaps(GPtrArray *gaps, const struct standard *standard, enum stage_id stage)
{
    const GPtrArray *tests = standard->unpatched[stage]->results->tests;
    for (guint i = 0; i < tests->len; i++) {
        const struct test *test = tests->pdata[i];
        if (!source_test_counts(standard, stage, test))
            g_ptr_array_add(gaps, g_strdup(test->name));
    }
    for (size_t i = 0; i < APP_COUNT && stages[stage].apps; i++) {
        const struct printout *printout =
            measurement_printout(standard->reference[stage], handout_apps[i]);
        if (!printout || printout->outcome != OUTCOME_PASSED)
            g_ptr_array_add(gaps, g_strdup(handout_apps[i]));
    }
}

static enum refusal inspect(struct baseline *baseline, enum part part)
{
    struct standard *standard = &baseline->standard;
    GPtrArray *gaps = baseline->gaps[part] = g_ptr_array_new_with_free_func(g_free);
    bool with_series = false;
    for (enum stage_id stage = 0; stage < STAGE_COUNT; stage++) {
        if (stages[stage].part != part || !baseline->unpatched[stage])
            continue;
        with_series = baseline->reference[stage];
        enum refusal refusal = !standard->unpatched[stage] ? REFUSAL_UNPATCHED_FAILS
                               : (with_series && !standard->reference[stage]) ||
                                       (baseline->handout[stage] && !standard->handout[stage])
                                   ? REFUSAL_REFERENCE_FAILS
                                   : REFUSAL_NONE;
        if (refusal && !stages[stage].optional)
            return refusal;
        if (refusal) {
            g_ptr_array_add(gaps, g_strdup_printf("the configuration %s", stages[stage].name));
            drop_stage(baseline, stage);
        } else {
            add_gaps(gaps, standard, stage);
        }
    }
    for (guint i = 0; i < gaps->len; i++)
        progress("vxstall: the reference fails on %s here, so Part %c is not tested on it",
                 (char *)gaps->pdata[i], 'A' + part);
    return !with_series || earns_everything(baseline, part) ? REFUSAL_NONE
                                                            : REFUSAL_REFERENCE_FAILS;
}

bool baseline_measure(struct baseline *baseline, const struct pool *pool, enum part part,
                      enum refusal *refusal, GError **err)
{
    struct standard *standard = &baseline->standard;
    const char *what = "the unpatched tree";
    enum stage_id first = stage_first(part);
    /* The first build may add to the base, so it runs alone. */
    if (!measure_stages(pool, part, baseline->unpatched, 1U << first, what, standard->unpatched,
                        err))
        return false;
    if (standard->unpatched[first] &&
        (!measure_stages(pool, part, baseline->unpatched, ~(1U << first), what, standard->unpatched,
                         err) ||
         !measure_stages(pool, part, baseline->reference, stages_found(standard->unpatched),
                         "the reference", standard->reference, err) ||
         !measure_stages(pool, part, baseline->handout, stages_found(standard->reference),
                         "the reference in the handout's way", standard->handout, err)))
        return false;
    *refusal = inspect(baseline, part);
    return true;
}
