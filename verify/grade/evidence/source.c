#include "grade/evidence/source.h"

#include "assignment/marking.h"
#include "base/text.h"
#include "grade/evidence/charges.h"
#include "grade/evidence/figures.h"
#include "grade/evidence/naming.h"
#include "grade/evidence/printer.h"
#include "grade/evidence/rule.h"
#include "grade/testbench/scenario.h"
#include "vortex/micro/coverage.h"
#include "vortex/micro/judge.h"
#include "vortex/source/types.h"

/* For one half of a counter. Returns whether its name is there, at another address. */
static bool examine_address(struct evidence *evidence, const char *types, const char *name,
                            int64_t wanted)
{
    g_autofree char *test = g_strconcat("types/", name, NULL);
    int64_t given = vortex_lookup(types, "csr_mpm_core", name);
    g_autofree char *detail = NULL;
    bool right;
    if (given < 0) {
        /* A counter may have another name, if it is in the right place. */
        g_autofree char *owner = vortex_slot_owner(types, "csr_mpm_core", wanted);
        right = owner != NULL;
        detail = g_strdup_printf("nothing is at 0x%" PRIX64, (uint64_t)wanted);
    } else {
        right = given == wanted;
        detail = g_strdup_printf("it is at 0x%" PRIX64 "; expected 0x%" PRIX64, (uint64_t)given,
                                 (uint64_t)wanted);
    }
    evidence_add(evidence, test, PROPERTY_ADDRESS, right ? OUTCOME_PASSED : OUTCOME_WRONG_COUNT,
                 true, detail);
    return given >= 0 && !right;
}

void source_examine_addresses(struct evidence *evidence, const char *types)
{
    bool misplaced = false;
    for (enum unit place = UNIT_FPU; place < UNIT_COUNT; place++) {
        const struct named_counter *counter = &evidence->assignment->counters[place];
        g_autofree char *high = g_strconcat(counter->name, "_H", NULL);
        if (examine_address(evidence, types, counter->name, counter->address))
            misplaced = true;
        if (examine_address(evidence, types, high, counter->address + CSR_HIGH_HALF))
            misplaced = true;
    }
    if (!misplaced)
        evidence->symptoms |= SYMPTOM_NO_ADDRESS;
}

static char *counter_difference(const struct sample *sample, enum counter counter)
{
    int p = 0;
    while (p + 1 < (int)sample->test->programs->len &&
           test_total(sample->test, p, ALL_CORES, counter) ==
               test_total(sample->unpatched, p, ALL_CORES, counter))
        p++;
    return g_strdup_printf("%.0f %s; expected %.0f, as without the change",
                           test_total(sample->test, p, ALL_CORES, counter), counters[counter].name,
                           test_total(sample->unpatched, p, ALL_CORES, counter));
}

/* The first of the cycles, the instructions and the stalls that differs, or COUNTER_COUNT. */
static enum counter first_changed_counter(const struct sample *sample)
{
    for (enum counter counter = COUNTER_CYCLES; counter <= COUNTER_STALLS; counter++)
        if (!sample_agrees(sample, counter))
            return counter;
    return COUNTER_COUNT;
}

/* A change that does nothing leaves the timing alone too, so only live counters prove anything. */
static void examine_timing(struct evidence *evidence, const struct sample *sample, bool live)
{
    enum outcome cycles = test_outcome(sample->test);
    enum outcome total = cycles;
    g_autofree char *detail = NULL;
    if (cycles != OUTCOME_PASSED) {
        detail = g_strdup(test_failure(sample->test));
    } else {
        enum counter changed = first_changed_counter(sample);
        if (changed != COUNTER_COUNT)
            detail = counter_difference(sample, changed);
        if (changed == COUNTER_STALLS) {
            total = OUTCOME_WRONG_COUNT;
        } else if (changed != COUNTER_COUNT) {
            cycles = OUTCOME_WRONG_COUNT;
            total = OUTCOME_HIDDEN;
        }
    }
    evidence_add(evidence, sample->test->name, PROPERTY_CYCLES, cycles, live, detail);
    evidence_add(evidence, sample->test->name, PROPERTY_STALL_TOTAL, total, live, detail);
}

/* charged: a change of the timing costs its own criteria, and so only hides the answer here. */
static void examine_oracle(struct evidence *evidence, const struct sample *sample,
                           const struct answers *answers, bool charged)
{
    const struct test *test = sample->test;
    if (test_outcome(test) != OUTCOME_PASSED) {
        evidence_add(evidence, test->name, PROPERTY_EXACT, test_outcome(test), true,
                     test_failure(test));
        return;
    }
    enum counter changed = first_changed_counter(sample);
    bool only_total_charged = charged && changed == COUNTER_STALLS;
    g_autofree char *detail = NULL;
    enum outcome outcome;
    if (changed != COUNTER_COUNT && !only_total_charged) {
        detail = counter_difference(sample, changed);
        outcome = charged ? OUTCOME_HIDDEN : OUTCOME_WRONG_COUNT;
    } else {
        detail = charges_compare(answers, test->name);
        outcome = detail ? OUTCOME_WRONG_COUNT : OUTCOME_PASSED;
    }
    evidence_add(evidence, test->name, PROPERTY_EXACT, outcome, true, detail);
}

static bool keeps_timing(const struct evidence *evidence)
{
    return evidence_least_credit(evidence, PROPERTY_CYCLES, 0) == 1 &&
           evidence_least_credit(evidence, PROPERTY_STALL_TOTAL, 0) == 1;
}

bool source_test_counts(const struct expected_results *expected, enum testbench_id testbench,
                        const struct test *test)
{
    GHashTable *excluded = expected->excluded[testbenches[testbench].part];
    const struct measurement *reference = expected->reference[testbench];
    if (excluded && g_hash_table_contains(excluded, test->name))
        return false;
    if (test_in_family(test, COVERAGE_CONTROL) || test_outcome(test) != OUTCOME_PASSED)
        return false;
    if (!reference)
        return true;
    const struct test *theirs = tests_find(reference->results->tests, test->name);
    if (!theirs)
        return false;
    g_auto(judgement_t) judgement = judge_test(theirs, reference->results->margin);
    return judgement.status != STATUS_FAILED;
}

/* Goes by the unpatched tree's tests, so that one which a measurement lacks has not passed. */
static void examine_tests(struct evidence *evidence, const struct expected_results *expected,
                          enum testbench_id testbench, const struct measurement *student)
{
    const struct results *unpatched = expected->unpatched[testbench]->results;
    const struct measurement *reference = expected->reference[testbench];
    const struct answers answers = {
        .student = student, .reference = reference, .handout = expected->handout[testbench]};
    g_autoptr(GPtrArray) lacking = tests_new();
    g_autoptr(GArray) stepped = g_array_new(false, false, sizeof(struct sample));
    g_autoptr(GArray) all = g_array_new(false, false, sizeof(struct sample));
    for (guint i = 0; i < unpatched->tests->len; i++) {
        const struct test *test = unpatched->tests->pdata[i];
        struct sample sample = {.test = measurement_test(student, test->name), .unpatched = test};
        if (!source_test_counts(expected, testbench, test))
            continue;
        if (!sample.test) {
            g_ptr_array_add(lacking, test_copy(test));
            sample.test = lacking->pdata[lacking->len - 1];
        }
        g_array_append_val(all, sample);
        if (test->stepped)
            g_array_append_val(stepped, sample);
    }
    bool first = testbenches[testbench].first;
    bool live = false;
    if (first)
        live = rule_examine(evidence, stepped, unpatched->margin);
    for (guint i = 0; i < all->len; i++) {
        struct sample sample = g_array_index(all, struct sample, i);
        if (first)
            examine_timing(evidence, &sample, live);
        sample.unpatched = measurement_test(reference, sample.test->name);
        if (sample.test->oracle && sample.unpatched)
            examine_oracle(evidence, &sample, &answers, first || !keeps_timing(evidence));
    }
}

static bool prints_the_same(const struct assignment *assignment, const struct section *got,
                            const struct printout *printout)
{
    if (!printout || printout->outcome != OUTCOME_PASSED)
        return false;
    struct run *run = printout_read(assignment, printout);
    const struct section *wanted = &run_report(run)->total;
    bool same_timing = got->cycles == wanted->cycles && got->instrs == wanted->instrs;
    bool same_line = got->line && got->stalls == wanted->stalls &&
                     memcmp(got->share, wanted->share, sizeof got->share) == 0;
    run_free(run);
    return same_timing && same_line;
}

static bool prints_rightly(const struct evidence *printer)
{
    return evidence_least_credit(printer, PROPERTY_SHARES, 0) == 1 &&
           evidence_least_credit(printer, PROPERTY_TOTAL_LINE, 0) == 1;
}

static void examine_app(struct evidence *evidence, const char *app,
                        const struct measurement *student, const struct measurement *reference,
                        const struct measurement *handout, bool comparable)
{
    const struct assignment *assignment = evidence->assignment;
    const struct printout *theirs = measurement_printout(reference, app);
    const struct printout *ours = measurement_printout(student, app);
    if (!theirs || theirs->outcome != OUTCOME_PASSED)
        return;
    g_autofree char *test = g_strconcat("app/", app, NULL);
    enum outcome outcome = ours ? ours->outcome : OUTCOME_NOT_RUN;
    g_autofree char *detail = NULL;
    if (outcome == OUTCOME_PASSED) {
        struct run *our_run = printout_read(assignment, ours);
        struct run *their_run = printout_read(assignment, theirs);
        const struct section *got = &run_report(our_run)->total;
        const struct section *wanted = &run_report(their_run)->total;
        const struct printout *second = handout ? measurement_printout(handout, app) : NULL;
        g_autofree char *printed = printer_figures(got);
        g_autofree char *expected = printer_figures(wanted);
        if (!prints_the_same(assignment, got, theirs) && !prints_the_same(assignment, got, second))
            outcome = OUTCOME_WRONG_COUNT;
        detail = g_strdup_printf("printed %s in %" PRIu64 " cycles; expected %s in %" PRIu64,
                                 printed, got->cycles, expected, wanted->cycles);
        run_free(our_run);
        run_free(their_run);
    }
    if (outcome != OUTCOME_PASSED && !comparable)
        outcome = OUTCOME_HIDDEN;
    evidence_add(evidence, test, PROPERTY_EXACT, outcome, true, detail);
}

static bool is_other_class(const char *name)
{
    for (const struct scenario *scenario = scenarios; scenario->name; scenario++)
        if (g_str_equal(scenario->name, name))
            return scenario->other_class != NULL;
    return false;
}

/* How the printout of a scenario, an app or a dump differs from the reference's; or NULL. */
static char *changed_figure(const struct assignment *assignment,
                            const struct expected_results *expected, enum testbench_id testbench,
                            const struct measurement *student, const struct printout *own,
                            const struct printout *theirs)
{
    const struct test *test = measurement_test(student, own->name);
    const struct measurement *unpatched = expected->unpatched[testbench];
    if (is_other_class(own->name))
        return figures_compare_reports(assignment, own, theirs, "without the change");
    if (!test)
        return figures_compare_lines(assignment, own, theirs);
    struct sample sample = {.test = test, .unpatched = measurement_test(unpatched, own->name)};
    /* With other cycles, every counter differs. */
    if (!sample_agrees(&sample, COUNTER_CYCLES))
        return NULL;
    return figures_compare_counters(assignment, own, theirs,
                                    measurement_printout(unpatched, own->name),
                                    testbenches[testbench].part);
}

/* A student's own check has no reference, and needs none: the unpatched tree has these figures. */
static void examine_figures(struct evidence *evidence, const struct expected_results *expected,
                            enum testbench_id testbench, const struct measurement *student)
{
    const struct measurement *right = expected->reference[testbench]
                                          ? expected->reference[testbench]
                                          : expected->unpatched[testbench];
    bool first = testbenches[testbench].first;
    enum property property = first ? PROPERTY_STALL_TOTAL : PROPERTY_EXACT;
    bool alone = !evidence_count(evidence, property, OUTCOME_WRONG_COUNT);
    for (guint i = 0; i < right->printouts->len; i++) {
        const struct printout *theirs = right->printouts->pdata[i];
        const struct printout *own = measurement_printout(student, theirs->name);
        if (!own || theirs->outcome != OUTCOME_PASSED)
            continue;
        /* Any other crash has been charged to the test itself. */
        if (own->outcome != OUTCOME_PASSED && !is_other_class(own->name))
            continue;
        g_autofree char *test = g_strconcat("figures/", own->name, NULL);
        g_autofree char *detail =
            changed_figure(evidence->assignment, expected, testbench, student, own, theirs);
        evidence_add(evidence, test, property, detail ? OUTCOME_WRONG_COUNT : OUTCOME_PASSED, false,
                     detail);
        if (detail && alone)
            evidence->symptoms |= first ? SYMPTOM_OTHER_FIGURES : SYMPTOM_OTHER_FIGURES_LATER;
    }
}

/* A printer that is right in the first build is to be right in this one. */
static void examine_printer_again(struct evidence *evidence, enum testbench_id testbench,
                                  const struct measurement *student)
{
    const struct assignment *assignment = evidence->assignment;
    g_autoptr(evidence_t) again = evidence_new(assignment);
    printer_examine(again, student);
    g_autofree char *test = g_strconcat("printer/", testbenches[testbench].name, NULL);
    uint64_t printing = criteria_about(assignment, PROPERTY_WORDING, PROPERTY_TOTAL_LINE);
    for (int c = 0; c < assignment->criterion_count; c++) {
        bool newly_lost = evidence_credit(evidence, c, 0) == 1 && evidence_credit(again, c, 0) < 1;
        if (newly_lost && (printing & criterion_bit(c)))
            evidence_add(evidence, test, PROPERTY_EXACT, OUTCOME_WRONG_COUNT, false,
                         assignment->criteria[c].demand);
    }
}

static void examine_later(struct evidence *evidence, const struct expected_results *expected,
                          enum testbench_id testbench, const struct measurement *student,
                          const struct evidence *printer)
{
    g_autofree char *build = g_strconcat("build/", testbenches[testbench].name, NULL);
    if (student->outcome != OUTCOME_PASSED) {
        /* This build has the runtime too, which Part A has been charged for. */
        bool excused = testbenches[testbench].apps && printer != evidence &&
                       !evidence_count(printer, PROPERTY_SHARES, OUTCOME_COUNT);
        evidence_add(evidence, build, PROPERTY_EXACT, excused ? OUTCOME_HIDDEN : student->outcome,
                     false, student->errors);
        return;
    }
    if (testbenches[testbench].only_compiled) {
        evidence_add(evidence, build, PROPERTY_EXACT, OUTCOME_PASSED, false, NULL);
        return;
    }
    examine_tests(evidence, expected, testbench, student);
    if (testbenches[testbench].printer)
        examine_printer_again(evidence, testbench, student);
    if (keeps_timing(evidence) && keeps_timing(printer))
        examine_figures(evidence, expected, testbench, student);
    bool comparable = prints_rightly(printer) && keeps_timing(evidence);
    if (!testbenches[testbench].apps)
        return;
    for (size_t i = 0; i < APP_COUNT; i++)
        examine_app(evidence, handout_apps[i], student, expected->reference[testbench],
                    expected->handout[testbench], comparable);
}

/* A criterion that no test has borne on yet may have its tests in a later build. */
static bool has_exactness_to_lose(const struct evidence *evidence)
{
    const struct assignment *assignment = evidence->assignment;
    if (!evidence_count(evidence, PROPERTY_EXACT, OUTCOME_COUNT))
        return false;
    for (int c = 0; c < assignment->criterion_count; c++) {
        if (assignment->criteria[c].property != PROPERTY_EXACT)
            continue;
        if (!evidence_tally(evidence, c).all || evidence_credit(evidence, c, 1) > 0)
            return true;
    }
    return false;
}

static void examine_first(struct evidence *evidence, const struct expected_results *expected,
                          enum testbench_id testbench, const struct measurement *student)
{
    if (student->outcome != OUTCOME_PASSED) {
        if (outcome_is_breakdown(student->outcome))
            evidence_name(evidence, naming_breakdown(student->outcome), "%s", student->errors);
        return;
    }
    if (testbenches[testbench].printer)
        printer_examine(evidence, student);
    examine_tests(evidence, expected, testbench, student);
    examine_figures(evidence, expected, testbench, student);
}

enum testbench_id source_examine(struct evidence *evidence, enum part part,
                                 const struct expected_results *expected,
                                 struct measurement *const student[TESTBENCH_COUNT],
                                 const struct evidence *printer)
{
    if (part == PART_A)
        evidence->symptoms |= SYMPTOM_SIMX;
    for (enum testbench_id testbench = 0; testbench < TESTBENCH_COUNT; testbench++) {
        if (testbenches[testbench].part != part ||
            !testbench_earns_marks(evidence->assignment, testbench))
            continue;
        bool first = testbenches[testbench].first;
        bool needed = first || (expected->reference[testbench] && has_exactness_to_lose(evidence));
        if (!needed)
            continue;
        if (!student[testbench])
            return testbench;
        if (first)
            examine_first(evidence, expected, testbench, student[testbench]);
        else
            examine_later(evidence, expected, testbench, student[testbench],
                          printer ? printer : evidence);
    }
    return TESTBENCH_COUNT;
}
