#include "grade/assess/baseline.h"

#include "base/file.h"
#include "grade/build/reference_runs.h"
#include "grade/intake/change.h"
#include "patch/resolve.h"
#include "vortex/job/checkout.h"
#include "vortex/job/command.h"
#include "vortex/source/series.h"
#include "vortex/source/types.h"

static void drop_testbench(struct baseline *baseline, enum testbench_id testbench)
{
    g_clear_pointer(&baseline->standard.unpatched[testbench], measurement_free);
    g_clear_pointer(&baseline->standard.reference[testbench], measurement_free);
    g_clear_pointer(&baseline->standard.handout[testbench], measurement_free);
}

void baseline_clear(struct baseline *baseline)
{
    for (enum testbench_id testbench = 0; testbench < TESTBENCH_COUNT; testbench++)
        drop_testbench(baseline, testbench);
    for (enum part part = 0; part < PART_COUNT; part++) {
        g_free(baseline->likeness[part]);
        g_clear_pointer(&baseline->gaps[part], g_ptr_array_unref);
    }
    g_free(baseline->types);
}

static bool place_series(const struct assignment *assignment, struct tree *tree, int parts,
                         GError **err)
{
    g_autoptr(series_t) series = series_load(assignment, NULL, err);
    g_autoptr(GPtrArray) patches =
        series ? series_select(series->patches, (struct selection){parts == 1, DEPTH_HANDOUT})
               : NULL;
    g_autoptr(GPtrArray) texts = patches ? resolve_series(patches, tree, err) : NULL;
    return texts != NULL;
}

bool baseline_plan(struct baseline *baseline, struct store *store, const char *base, int parts,
                   bool with_series, GError **err)
{
    const struct assignment *assignment = baseline->assignment;
    baseline->assignment = store->assignment;
    g_autoptr(tree_t) tree = tree_new(file_read_in, base);
    if (with_series && !place_series(assignment, tree, parts, err))
        return false;
    baseline->types = g_strdup(tree_get(tree, VORTEX_TYPES));
    for (enum part part = 0; (int)part < parts; part++)
        baseline->likeness[part] = change_likeness(tree, part);
    for (enum testbench_id testbench = 0; testbench < TESTBENCH_COUNT; testbench++) {
        if ((int)testbenches[testbench].part >= parts ||
            (!with_series && !testbenches[testbench].first))
            continue;
        const struct action *unpatched = store_action(store, testbench, NULL, NULL, err);
        const struct action *reference =
            unpatched && with_series ? store_action(store, testbench, tree, unpatched->key, err)
                                     : unpatched;
        if (!reference)
            return false;
        baseline->unpatched[testbench] = unpatched->key;
        baseline->reference[testbench] = with_series ? reference->key : NULL;
    }
    if (!with_series || !vortex_reads_freed_owner(base))
        return true;
    if (!reference_runs_follow_handout(assignment, tree, err))
        return false;
    for (enum testbench_id testbench = 0; testbenches[testbench].part == PART_A; testbench++) {
        const struct action *action =
            store_action(store, testbench, tree, baseline->reference[testbench], err);
        if (!action)
            return false;
        baseline->handout[testbench] = action->key;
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

/* Measures some of a part's testbenches into found. Those that have a place in skip are left out.
 */
static bool measure_testbenches(const struct pool *pool, enum part part, const char *const *keys,
                                unsigned testbench_set, const char *what,
                                struct measurement **found, GError **err)
{
    g_autoptr(GPtrArray) list = g_ptr_array_new();
    bool building = false;
    for (enum testbench_id testbench = 0; testbench < TESTBENCH_COUNT; testbench++) {
        if (testbenches[testbench].part != part || !keys[testbench] ||
            !(testbench_set >> testbench & 1))
            continue;
        g_ptr_array_add(list, (void *)keys[testbench]);
        building = building || !store_has_result(pool->store, keys[testbench]);
    }
    if (building)
        progress("Part %c: building %s", 'A' + part, what);
    if (!pool_run(&(struct pool){pool->store, pool->jobs, pool->slurm, .data = NULL}, list, err))
        return false;
    for (enum testbench_id testbench = 0; testbench < TESTBENCH_COUNT; testbench++)
        if (g_ptr_array_find(list, keys[testbench], NULL))
            found[testbench] = take(pool->store, keys[testbench], what);
    return true;
}

static unsigned testbenches_found(struct measurement *const *found)
{
    unsigned set = 0;
    for (enum testbench_id testbench = 0; testbench < TESTBENCH_COUNT; testbench++)
        set |= found[testbench] ? 1U << testbench : 0;
    return set;
}

/* A right solution must not lose marks, so the reference has to earn all of them. */
static bool earns_everything(const struct baseline *baseline, enum part part)
{
    const struct assignment *assignment = baseline->assignment;
    g_autoptr(evidence_t) evidence = evidence_new(assignment);
    source_examine_addresses(evidence, baseline->types);
    source_examine(evidence, part, &baseline->standard, baseline->standard.reference, NULL);
    for (int c = 0; c < assignment->criterion_count; c++) {
        bool tested = evidence_tally(evidence, c).all > 0;
        bool due = part == PART_A || assignment->items[assignment->criteria[c].item].in_both_parts;
        if (due && (evidence_item_credit(evidence, assignment->criteria[c].item, 0) < 1 - 1e-9 ||
                    (part == PART_A && !tested && assignment->folder))) {
            progress("vxstall: the reference does not earn %s.%s%s", part_names[part],
                     tested ? assignment->items[assignment->criteria[c].item].name
                            : assignment->criteria[c].id,
                     tested ? "" : ", on which no test bears");
            return false;
        }
    }
    return true;
}

/* Names the tests and apps of a testbench that the reference fails. */
static void add_gaps(GPtrArray *gaps, const struct standard *standard, enum testbench_id testbench)
{
    const GPtrArray *tests = standard->unpatched[testbench]->results->tests;
    for (guint i = 0; i < tests->len; i++) {
        const struct test *test = tests->pdata[i];
        if (!source_test_counts(standard, testbench, test))
            g_ptr_array_add(gaps, g_strdup(test->name));
    }
    for (size_t i = 0; i < APP_COUNT && testbenches[testbench].apps; i++) {
        const struct printout *printout =
            measurement_printout(standard->reference[testbench], handout_apps[i]);
        if (!printout || printout->outcome != OUTCOME_PASSED)
            g_ptr_array_add(gaps, g_strdup(handout_apps[i]));
    }
}

static enum refusal inspect(struct baseline *baseline, enum part part)
{
    struct standard *standard = &baseline->standard;
    GPtrArray *gaps = baseline->gaps[part] = g_ptr_array_new_with_free_func(g_free);
    bool with_series = false;
    for (enum testbench_id testbench = 0; testbench < TESTBENCH_COUNT; testbench++) {
        if (testbenches[testbench].part != part || !baseline->unpatched[testbench])
            continue;
        with_series = baseline->reference[testbench];
        enum refusal refusal =
            !standard->unpatched[testbench] ? REFUSAL_UNPATCHED_FAILS
            : (with_series && !standard->reference[testbench]) ||
                    (baseline->handout[testbench] && !standard->handout[testbench])
                ? REFUSAL_REFERENCE_FAILS
                : REFUSAL_NONE;
        if (refusal && !testbenches[testbench].optional)
            return refusal;
        if (refusal) {
            g_ptr_array_add(gaps,
                            g_strdup_printf("the configuration %s", testbenches[testbench].name));
            drop_testbench(baseline, testbench);
        } else {
            add_gaps(gaps, standard, testbench);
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
    enum testbench_id first = testbench_first(part);
    /* The first build may add to the base, so it runs alone. */
    if (!measure_testbenches(pool, part, baseline->unpatched, 1U << first, what,
                             standard->unpatched, err))
        return false;
    if (standard->unpatched[first] &&
        (!measure_testbenches(pool, part, baseline->unpatched, ~(1U << first), what,
                              standard->unpatched, err) ||
         !measure_testbenches(pool, part, baseline->reference,
                              testbenches_found(standard->unpatched), "the reference",
                              standard->reference, err) ||
         !measure_testbenches(pool, part, baseline->handout, testbenches_found(standard->reference),
                              "the reference in the handout's way", standard->handout, err)))
        return false;
    *refusal = inspect(baseline, part);
    return true;
}
