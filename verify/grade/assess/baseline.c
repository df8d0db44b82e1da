#include "grade/assess/baseline.h"

#include "base/file.h"
#include "grade/build/reference.h"
#include "grade/intake/change.h"
#include "vortex/job/checkout.h"
#include "vortex/job/command.h"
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
        g_free(baseline->normal_digest[part]);
        g_clear_pointer(&baseline->gaps[part], g_ptr_array_unref);
    }
    g_free(baseline->types);
}

/* Sets a tree's builds aside for the planned testbenches of the first parts. */
static bool plan_tree(const struct baseline *baseline, struct store *store, struct tree *tree,
                      int parts, const char *const *controls, const char **keys, GError **err)
{
    for (enum testbench_id id = 0; id < TESTBENCH_COUNT; id++) {
        if (!baseline->unpatched[id] || (int)testbenches[id].part >= parts)
            continue;
        const struct action *action = store_action(store, id, tree, controls[id], err);
        if (!action)
            return false;
        keys[id] = action->key;
    }
    return true;
}

static bool plan_references(struct baseline *baseline, struct store *store, int parts, GError **err)
{
    g_autoptr(tree_t) tree = reference_tree(store, parts, REFERENCE_OF_SERIES, err);
    if (!tree)
        return false;
    baseline->types = g_strdup(tree_get(tree, VORTEX_TYPES));
    for (enum part part = 0; (int)part < parts; part++)
        baseline->normal_digest[part] = change_normal_digest(tree, part);
    if (!plan_tree(baseline, store, tree, parts, baseline->unpatched, baseline->reference, err))
        return false;
    if (!vortex_reads_freed_owner(store->base_folder))
        return true;
    g_autoptr(tree_t) second = reference_tree(store, parts, REFERENCE_OF_HANDOUT, err);
    if (!second)
        return false;
    return plan_tree(baseline, store, second, 1, baseline->reference, baseline->handout, err);
}

bool baseline_plan(struct baseline *baseline, struct store *store, int parts, bool with_series,
                   GError **err)
{
    for (enum testbench_id id = 0; id < TESTBENCH_COUNT; id++) {
        if ((int)testbenches[id].part >= parts || (!with_series && !testbenches[id].first))
            continue;
        const struct action *unpatched = store_action(store, id, NULL, NULL, err);
        if (!unpatched)
            return false;
        baseline->unpatched[id] = unpatched->key;
    }
    if (!with_series)
        return true;
    return plan_references(baseline, store, parts, err);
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
    const char *base = store->base_folder;
    g_autofree char *libraries = checkout_missing_libraries(base);
    progress("vxstall: %s does not build and run: %s\nThe log is %s/measured/%s.launch. %s%s.",
             what, failure, store->out, key, libraries ? "In the checkout, " : "",
             libraries ? libraries
                       : "If a file is not found there, --expose shows it to the build");
    store_forget(store, key);
    return NULL;
}

/* Measures the keys of a part's testbenches into found, where those are wanted. */
static bool measure_keys(const struct measuring *measuring, enum part part, const char *const *keys,
                         unsigned wanted, struct measurement **found, GError **err)
{
    g_autoptr(GPtrArray) list = g_ptr_array_new();
    for (enum testbench_id id = 0; id < TESTBENCH_COUNT; id++)
        if (testbenches[id].part == part && keys[id] && wanted >> id & 1)
            g_ptr_array_add(list, (void *)keys[id]);
    if (!measure_all(measuring, list, err))
        return false;
    for (enum testbench_id id = 0; id < TESTBENCH_COUNT; id++)
        if (g_ptr_array_find(list, keys[id], NULL))
            found[id] = take(measuring->store, keys[id], measuring->what);
    return true;
}

static unsigned testbenches_found(struct measurement *const *found)
{
    unsigned set = 0;
    for (enum testbench_id id = 0; id < TESTBENCH_COUNT; id++)
        if (found[id])
            set |= 1U << id;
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

static bool measure_part(struct baseline *baseline, struct measuring measuring, enum part part,
                         GError **err)
{
    struct standard *standard = &baseline->standard;
    enum testbench_id first = testbench_first(part);
    /* The first build may add to the base, so it runs alone. */
    measuring.what = "the unpatched tree";
    if (!measure_keys(&measuring, part, baseline->unpatched, 1U << first, standard->unpatched, err))
        return false;
    if (!standard->unpatched[first])
        return true;
    if (!measure_keys(&measuring, part, baseline->unpatched, ~(1U << first), standard->unpatched,
                      err))
        return false;
    measuring.what = "the reference";
    if (!measure_keys(&measuring, part, baseline->reference, testbenches_found(standard->unpatched),
                      standard->reference, err))
        return false;
    measuring.what = "the reference in the handout's way";
    return measure_keys(&measuring, part, baseline->handout, testbenches_found(standard->reference),
                        standard->handout, err);
}

bool baseline_measure(struct baseline *baseline, struct store *store, struct pool_size size,
                      enum part part, enum refusal *refusal, GError **err)
{
    if (!measure_part(baseline, (struct measuring){.store = store, .size = size}, part, err))
        return false;
    *refusal = inspect(baseline, part);
    return true;
}
