#include "grade/assess/baseline.h"

#include "base/file.h"
#include "grade/build/reference.h"
#include "grade/intake/change.h"
#include "vortex/job/checkout.h"
#include "vortex/job/command.h"
#include "vortex/micro/coverage.h"
#include "vortex/source/types.h"

static void drop_testbench(struct baseline *baseline, enum testbench_id testbench)
{
    g_clear_pointer(&baseline->expected.unpatched[testbench], measurement_free);
    g_clear_pointer(&baseline->expected.reference[testbench], measurement_free);
    g_clear_pointer(&baseline->expected.handout[testbench], measurement_free);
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

/* Plans a tree's builds in those testbenches of so many parts that the unpatched tree has. */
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

void baseline_leave_out(struct baseline *baseline, enum testbench_id testbench)
{
    baseline->unpatched[testbench] = NULL;
    baseline->reference[testbench] = NULL;
    baseline->handout[testbench] = NULL;
}

/*
 * Why the build or one of its known answers did not run, or NULL. Another revision of Vortex may
 * lack an instruction, so a failure of any other kernel only leaves a gap.
 */
static const char *failure_of(const struct measurement *measurement)
{
    if (measurement->outcome != OUTCOME_PASSED)
        return measurement->errors;
    for (guint i = 0; i < measurement->results->tests->len; i++) {
        const struct test *test = measurement->results->tests->pdata[i];
        if (!test->oracle && test_failure(test))
            return test_failure(test);
    }
    return NULL;
}

/* NULL if the measurement has failed. It is then forgotten, so that it is tried again later. */
static struct measurement *load_if_passed(struct store *store, const char *key, const char *what)
{
    g_autoptr(measurement_t) measurement = store_result(store, key);
    if (!measurement)
        return NULL;
    const char *failure = failure_of(measurement);
    if (!failure)
        return g_steal_pointer(&measurement);
    g_autofree char *libraries = checkout_missing_libraries(store->base_folder);
    progress("vxstall: %s does not build and run: %s\nThe log is %s/measured/%s.launch. %s%s.",
             what, failure, store->out, key, libraries ? "In the checkout, " : "",
             libraries ? libraries
                       : "If a file is not found there, --expose shows it to the build");
    store_forget(store, key);
    return NULL;
}

/* Measures the keys of a part's testbenches into found. wanted has a bit for each to measure. */
static bool measure_keys(const struct measuring *measuring, enum part part, const char *const *keys,
                         unsigned wanted, struct measurement **found, GError **err)
{
    g_autoptr(GPtrArray) list = g_ptr_array_new();
    for (enum testbench_id id = 0; id < TESTBENCH_COUNT; id++)
        if (testbenches[id].part == part && keys[id] && (wanted & (1U << id)))
            g_ptr_array_add(list, (void *)keys[id]);
    if (!measure_all(measuring, list, err))
        return false;
    for (enum testbench_id id = 0; id < TESTBENCH_COUNT; id++)
        if (g_ptr_array_find(list, keys[id], NULL))
            found[id] = load_if_passed(measuring->store, keys[id], measuring->what);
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
    source_examine(evidence, part, &baseline->expected, baseline->expected.reference, NULL);
    for (int c = 0; c < assignment->criterion_count; c++) {
        const struct criterion *criterion = &assignment->criteria[c];
        const struct item *item = &assignment->items[criterion->item];
        if (part != PART_A && !item->in_both_parts)
            continue;
        bool tested = evidence_tally(evidence, c).all > 0;
        bool needs_test = part == PART_A && assignment->folder;
        if (evidence_earns_item(evidence, criterion->item) && (tested || !needs_test))
            continue;
        if (tested)
            progress("vxstall: the reference does not earn %s.%s", part_names[part], item->name);
        else
            progress("vxstall: the reference does not earn %s.%s, on which no test bears",
                     part_names[part], criterion->id);
        return false;
    }
    return true;
}

/* Names the tests and apps of a testbench that the reference fails. */
static void add_gaps(GPtrArray *gaps, const struct expected_results *expected,
                     enum testbench_id testbench)
{
    const GPtrArray *tests = expected->unpatched[testbench]->results->tests;
    for (guint i = 0; i < tests->len; i++) {
        const struct test *test = tests->pdata[i];
        if (!test_in_family(test, COVERAGE_CONTROL) &&
            !source_test_counts(expected, testbench, test))
            g_ptr_array_add(gaps, g_strdup(test->name));
    }
    coverage_gaps(tests, gaps);
    if (!testbenches[testbench].apps)
        return;
    for (size_t i = 0; i < APP_COUNT; i++) {
        const struct printout *printout =
            measurement_printout(expected->reference[testbench], handout_apps[i]);
        if (!printout || printout->outcome != OUTCOME_PASSED)
            g_ptr_array_add(gaps, g_strdup(handout_apps[i]));
    }
}

/* Which of a testbench's planned measurements is missing, if any. */
static enum refusal testbench_refusal(const struct baseline *baseline, enum testbench_id testbench)
{
    const struct expected_results *expected = &baseline->expected;
    if (!expected->unpatched[testbench])
        return REFUSAL_UNPATCHED_FAILS;
    if (baseline->reference[testbench] && !expected->reference[testbench])
        return REFUSAL_REFERENCE_FAILS;
    if (baseline->handout[testbench] && !expected->handout[testbench])
        return REFUSAL_REFERENCE_FAILS;
    return REFUSAL_NONE;
}

/* Finds a part's gaps, and returns why it cannot be graded at all, if so. */
static enum refusal inspect(struct baseline *baseline, enum part part)
{
    struct expected_results *expected = &baseline->expected;
    GPtrArray *gaps = g_ptr_array_new_with_free_func(g_free);
    baseline->gaps[part] = gaps;
    bool with_series = false;
    for (enum testbench_id testbench = 0; testbench < TESTBENCH_COUNT; testbench++) {
        if (testbenches[testbench].part != part || !baseline->unpatched[testbench])
            continue;
        with_series = baseline->reference[testbench];
        enum refusal refusal = testbench_refusal(baseline, testbench);
        if (refusal && !testbenches[testbench].optional)
            return refusal;
        if (refusal) {
            g_ptr_array_add(gaps,
                            g_strdup_printf("the configuration %s", testbenches[testbench].name));
            drop_testbench(baseline, testbench);
        } else {
            add_gaps(gaps, expected, testbench);
        }
    }
    for (guint i = 0; i < gaps->len; i++)
        progress("vxstall: the reference cannot show %s here, so Part %c is not tested on it",
                 (char *)gaps->pdata[i], 'A' + part);
    if (!with_series)
        return REFUSAL_NONE;
    if (!earns_everything(baseline, part))
        return REFUSAL_REFERENCE_FAILS;
    return REFUSAL_NONE;
}

static bool measure_part(struct baseline *baseline, struct measuring measuring, enum part part,
                         GError **err)
{
    struct expected_results *expected = &baseline->expected;
    enum testbench_id first = testbench_first(part);
    /* The first build may add to the base, so it runs alone. */
    measuring.what = "the unpatched tree";
    if (!measure_keys(&measuring, part, baseline->unpatched, 1U << first, expected->unpatched, err))
        return false;
    if (!expected->unpatched[first])
        return true;
    if (!measure_keys(&measuring, part, baseline->unpatched, ~(1U << first), expected->unpatched,
                      err))
        return false;
    measuring.what = "the reference";
    if (!measure_keys(&measuring, part, baseline->reference, testbenches_found(expected->unpatched),
                      expected->reference, err))
        return false;
    measuring.what = "the reference in the handout's way";
    return measure_keys(&measuring, part, baseline->handout, testbenches_found(expected->reference),
                        expected->handout, err);
}

bool baseline_measure(struct baseline *baseline, struct store *store, struct pool_size size,
                      enum part part, enum refusal *refusal, GError **err)
{
    if (!measure_part(baseline, (struct measuring){.store = store, .size = size}, part, err))
        return false;
    *refusal = inspect(baseline, part);
    return true;
}
