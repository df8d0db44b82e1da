#include "grade/evidence/source.h"

#include "assignment/marking.h"
#include "base/text.h"
#include "grade/evidence/figures.h"
#include "grade/evidence/naming.h"
#include "grade/evidence/printer.h"
#include "grade/evidence/rule.h"
#include "grade/testbench/scenario.h"
#include "vortex/micro/judge.h"
#include "vortex/micro/steps.h"
#include "vortex/source/types.h"

void source_examine_addresses(struct evidence *evidence, const char *types)
{
    bool misplaced = false;
    for (int i = 2 * UNIT_FPU; i < 2 * UNIT_COUNT; i++) {
        const struct named_counter *counter = &evidence->assignment->counters[i / 2];
        g_autofree char *name = g_strconcat(counter->name, i % 2 ? "_H" : "", NULL);
        g_autofree char *test = g_strconcat("types/", name, NULL);
        int64_t wanted = counter->address + (i % 2 ? CSR_HIGH_HALF : 0);
        int64_t given = vortex_lookup(types, "csr_mpm_core", name);
        /* A counter may have another name, if it is in the right place. */
        g_autofree char *owner = vortex_slot_owner(types, "csr_mpm_core", wanted);
        g_autofree char *detail =
            given < 0 ? g_strdup_printf("nothing is at 0x%" PRIX64, (uint64_t)wanted)
                      : g_strdup_printf("it is at 0x%" PRIX64 "; expected 0x%" PRIX64,
                                        (uint64_t)given, (uint64_t)wanted);
        bool right = given < 0 ? owner != NULL : given == wanted;
        evidence_add(evidence, test, PROPERTY_ADDRESS, right ? OUTCOME_PASSED : OUTCOME_WRONG_COUNT,
                     true, detail);
        misplaced = misplaced || (given >= 0 && !right);
    }
    evidence->symptoms |= misplaced ? 0 : SYMPTOM_NO_ADDRESS;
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

/* A change that does nothing leaves the timing alone too, so only live counters prove anything. */
static void examine_timing(struct evidence *evidence, const struct sample *sample, bool live)
{
    enum outcome ran = test_outcome(sample->test);
    enum counter changed = COUNTER_CYCLES;
    while (ran == OUTCOME_PASSED && changed <= COUNTER_STALLS && sample_agrees(sample, changed))
        changed++;
    g_autofree char *detail = ran != OUTCOME_PASSED       ? g_strdup(test_failure(sample->test))
                              : changed <= COUNTER_STALLS ? counter_difference(sample, changed)
                                                          : NULL;
    enum outcome cycles = changed < COUNTER_STALLS ? OUTCOME_WRONG_COUNT : OUTCOME_PASSED;
    enum outcome total = changed < COUNTER_STALLS    ? OUTCOME_HIDDEN
                         : changed == COUNTER_STALLS ? OUTCOME_WRONG_COUNT
                                                     : OUTCOME_PASSED;
    evidence_add(evidence, sample->test->name, PROPERTY_CYCLES,
                 ran == OUTCOME_PASSED ? cycles : ran, live, detail);
    evidence_add(evidence, sample->test->name, PROPERTY_STALL_TOTAL,
                 ran == OUTCOME_PASSED ? total : ran, live, detail);
}

/* The largest difference between two runs in one unit's count. */
static double distance(const struct test *test, const struct test *other, int core)
{
    struct charges got = steps_charges(test, -1, core);
    struct charges wanted = steps_charges(other, -1, core);
    double largest = 0;
    for (enum unit unit = UNIT_FPU; unit < UNIT_COUNT; unit++)
        largest = MAX(largest, ABS(got.of[unit] - wanted.of[unit]));
    return largest;
}

/*
 * With all warps running, SimX takes instructions from the heap. What the handout's way then reads
 * in a freed one depends on the solution's own allocations, so it has no one answer.
 */
static bool charges_rightly(const struct test *test, const struct test *reference,
                            const struct test *handout, int core)
{
    double leeway = handout && g_str_has_suffix(test->name, "/all-warps")
                        ? distance(handout, reference, core)
                        : 0;
    return distance(test, reference, core) == 0 ||
           (handout && distance(test, handout, core) <= leeway);
}

/*
 * sample->unpatched is the reference's run here, and handout the second reference's or NULL. A
 * change of the timing that its own criteria have been charged for only hides the answer.
 */
static void examine_oracle(struct evidence *evidence, const struct sample *sample,
                           const struct test *handout, bool charged)
{
    const struct assignment *assignment = evidence->assignment;
    const struct test *test = sample->test;
    enum outcome outcome = test_outcome(test);
    g_autofree char *detail = g_strdup(test_failure(test));
    for (enum counter counter = COUNTER_CYCLES; counter <= COUNTER_STALLS; counter++) {
        if (outcome != OUTCOME_PASSED || sample_agrees(sample, counter) ||
            (charged && counter == COUNTER_STALLS))
            continue;
        outcome = charged ? OUTCOME_HIDDEN : OUTCOME_WRONG_COUNT;
        text_replace(&detail, counter_difference(sample, counter));
    }
    for (int core = 0; core < MICRO_MAX_CORES && outcome == OUTCOME_PASSED; core++) {
        struct charges got = steps_charges(test, -1, core);
        struct charges wanted = steps_charges(sample->unpatched, -1, core);
        if (!charges_rightly(test, sample->unpatched, handout, core))
            outcome = OUTCOME_WRONG_COUNT;
        g_autofree char *ours = charges_text(assignment, got);
        g_autofree char *theirs = charges_text(assignment, wanted);
        text_replace(&detail,
                     g_strdup_printf("core %d charged %s; the rule gives %s", core, ours, theirs));
    }
    if (outcome == OUTCOME_PASSED && test_program(test, -1)->carry == CARRY_LOST &&
        test_program(sample->unpatched, -1)->carry == CARRY_KEPT) {
        outcome = OUTCOME_WRONG_COUNT;
        text_replace(&detail, g_strdup("with bit 32 of the count set, the host read it without; "
                                       "the counter or its read is too narrow"));
    }
    evidence_add(evidence, test->name, PROPERTY_EXACT, outcome, true, detail);
}

static bool keeps_timing(const struct evidence *evidence)
{
    return evidence_least_credit(evidence, PROPERTY_CYCLES, 0) == 1 &&
           evidence_least_credit(evidence, PROPERTY_STALL_TOTAL, 0) == 1;
}

bool source_test_counts(const struct standard *standard, enum testbench_id testbench,
                        const struct test *test)
{
    GHashTable *excluded = standard->excluded[testbenches[testbench].part];
    const struct measurement *reference = standard->reference[testbench];
    if (excluded && g_hash_table_contains(excluded, test->name))
        return false;
    if (!reference || !test->stepped)
        return true;
    g_auto(judgement_t) judgement =
        judge_test(tests_find(reference->results->tests, test->name), reference->results->margin);
    return judgement.status != STATUS_FAILED;
}

/* Goes by the unpatched tree's tests, so that one which a measurement lacks has not passed. */
static void examine_tests(struct evidence *evidence, const struct standard *standard,
                          enum testbench_id testbench, const struct measurement *student)
{
    const struct results *unpatched = standard->unpatched[testbench]->results;
    const struct measurement *reference = standard->reference[testbench];
    const struct measurement *handout = standard->handout[testbench];
    g_autoptr(GPtrArray) lacking = tests_new();
    g_autoptr(GArray) stepped = g_array_new(false, false, sizeof(struct sample));
    g_autoptr(GArray) all = g_array_new(false, false, sizeof(struct sample));
    for (guint i = 0; i < unpatched->tests->len; i++) {
        const struct test *test = unpatched->tests->pdata[i];
        struct sample sample = {.test = tests_find(student->results->tests, test->name),
                                .unpatched = test};
        if (!source_test_counts(standard, testbench, test))
            continue;
        if (!sample.test) {
            g_ptr_array_add(lacking, test_copy(test));
            sample.test = lacking->pdata[lacking->len - 1];
        }
        g_array_append_val(all, sample);
        if (test->stepped)
            g_array_append_val(stepped, sample);
    }
    bool live = testbenches[testbench].first && rule_examine(evidence, stepped, unpatched->margin);
    for (guint i = 0; i < all->len; i++) {
        struct sample sample = g_array_index(all, struct sample, i);
        if (testbenches[testbench].first)
            examine_timing(evidence, &sample, live);
        sample.unpatched =
            reference ? tests_find(reference->results->tests, sample.test->name) : NULL;
        if (sample.test->oracle && sample.unpatched)
            examine_oracle(evidence, &sample,
                           handout ? tests_find(handout->results->tests, sample.test->name) : NULL,
                           testbenches[testbench].first || !keeps_timing(evidence));
    }
}

static bool prints_the_same(const struct assignment *assignment, const struct section *got,
                            const struct printout *printout)
{
    if (!printout || printout->outcome != OUTCOME_PASSED)
        return false;
    struct run *run = printout_read(assignment, printout);
    const struct section *wanted = &run_report(run)->total;
    bool same = got->line && got->stalls == wanted->stalls && got->cycles == wanted->cycles &&
                got->instrs == wanted->instrs &&
                !memcmp(got->share, wanted->share, sizeof got->share);
    run_free(run);
    return same;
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
        struct run *runs[] = {printout_read(assignment, ours), printout_read(assignment, theirs)};
        const struct section *got = &run_report(runs[0])->total;
        const struct section *wanted = &run_report(runs[1])->total;
        g_autofree char *printed = printer_figures(got);
        g_autofree char *expected = printer_figures(wanted);
        if (!prints_the_same(assignment, got, theirs) &&
            !prints_the_same(assignment, got, handout ? measurement_printout(handout, app) : NULL))
            outcome = OUTCOME_WRONG_COUNT;
        detail = g_strdup_printf("printed %s in %" PRIu64 " cycles; expected %s in %" PRIu64,
                                 printed, got->cycles, expected, wanted->cycles);
        run_free(runs[0]);
        run_free(runs[1]);
    }
    evidence_add(evidence, test, PROPERTY_EXACT,
                 outcome == OUTCOME_PASSED || comparable ? outcome : OUTCOME_HIDDEN, true, detail);
}

/* What the build printed for a scenario, an app or a dump, beside the reference's; or NULL. */
static char *changed_figure(const struct assignment *assignment, const struct standard *standard,
                            enum testbench_id testbench, const struct measurement *student,
                            const struct printout *own, const struct printout *theirs)
{
    const struct test *test = tests_find(student->results->tests, own->name);
    const struct measurement *unpatched = standard->unpatched[testbench];
    if (!test)
        return figures_compare_lines(assignment, own, theirs);
    /* With other cycles, every counter differs. */
    struct sample sample = {.test = test,
                            .unpatched = tests_find(unpatched->results->tests, own->name)};
    return sample_agrees(&sample, COUNTER_CYCLES)
               ? figures_compare_counters(assignment, own, theirs,
                                          measurement_printout(unpatched, own->name),
                                          testbenches[testbench].part)
               : NULL;
}

static bool is_other_class(const char *name)
{
    const struct scenario *scenario = scenarios;
    while (scenario->name && !g_str_equal(scenario->name, name))
        scenario++;
    return scenario->other_class;
}

/* A student's own check has no reference, and needs none: the unpatched tree has these figures. */
static void examine_figures(struct evidence *evidence, const struct standard *standard,
                            enum testbench_id testbench, const struct measurement *student)
{
    const struct measurement *right = standard->reference[testbench]
                                          ? standard->reference[testbench]
                                          : standard->unpatched[testbench];
    bool first = testbenches[testbench].first;
    bool alone = !evidence_count(evidence, first ? PROPERTY_STALL_TOTAL : PROPERTY_EXACT,
                                 OUTCOME_WRONG_COUNT);
    for (guint i = 0; i < right->printouts->len; i++) {
        const struct printout *theirs = right->printouts->pdata[i];
        const struct printout *own = measurement_printout(student, theirs->name);
        /* Any other crash has been charged to the test itself. */
        if (!own || theirs->outcome != OUTCOME_PASSED ||
            (own->outcome != OUTCOME_PASSED && !is_other_class(own->name)))
            continue;
        g_autofree char *test = g_strconcat("figures/", own->name, NULL);
        g_autofree char *detail =
            changed_figure(evidence->assignment, standard, testbench, student, own, theirs);
        evidence_add(evidence, test, first ? PROPERTY_STALL_TOTAL : PROPERTY_EXACT,
                     detail ? OUTCOME_WRONG_COUNT : OUTCOME_PASSED, false, detail);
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
    for (int c = 0; c < assignment->criterion_count; c++)
        if (printing & criterion_bit(c) && evidence_credit(again, c, 0) < 1 &&
            evidence_credit(evidence, c, 0) == 1)
            evidence_add(evidence, test, PROPERTY_EXACT, OUTCOME_WRONG_COUNT, false,
                         assignment->criteria[c].demand);
}

static void examine_later(struct evidence *evidence, const struct standard *standard,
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
    examine_tests(evidence, standard, testbench, student);
    if (testbenches[testbench].printer)
        examine_printer_again(evidence, testbench, student);
    if (keeps_timing(evidence) && keeps_timing(printer))
        examine_figures(evidence, standard, testbench, student);
    bool comparable = prints_rightly(printer) && keeps_timing(evidence);
    for (size_t i = 0; i < APP_COUNT && testbenches[testbench].apps; i++)
        examine_app(evidence, handout_apps[i], student, standard->reference[testbench],
                    standard->handout[testbench], comparable);
}

/* A criterion that no test has borne on yet may have its tests in a later build. */
static bool has_exactness_to_lose(const struct evidence *evidence)
{
    const struct assignment *assignment = evidence->assignment;
    for (int c = 0; c < assignment->criterion_count; c++)
        if (assignment->criteria[c].property == PROPERTY_EXACT &&
            (!evidence_tally(evidence, c).all || evidence_credit(evidence, c, 1) > 0))
            return evidence_count(evidence, PROPERTY_EXACT, OUTCOME_COUNT) > 0;
    return false;
}

enum testbench_id source_examine(struct evidence *evidence, enum part part,
                                 const struct standard *standard,
                                 struct measurement *const student[TESTBENCH_COUNT],
                                 const struct evidence *printer)
{
    evidence->symptoms |= part == PART_A ? SYMPTOM_SIMX : 0;
    for (enum testbench_id testbench = 0; testbench < TESTBENCH_COUNT; testbench++) {
        const struct measurement *own = student[testbench];
        if (testbenches[testbench].part != part ||
            (!testbenches[testbench].first &&
             (!standard->reference[testbench] || !has_exactness_to_lose(evidence))))
            continue;
        if (!own)
            return testbench;
        if (!testbenches[testbench].first) {
            examine_later(evidence, standard, testbench, own, printer ? printer : evidence);
        } else if (own->outcome == OUTCOME_PASSED) {
            if (testbenches[testbench].printer)
                printer_examine(evidence, own);
            examine_tests(evidence, standard, testbench, own);
            examine_figures(evidence, standard, testbench, own);
        } else if (outcome_is_breakdown(own->outcome)) {
            evidence_name(evidence, naming_breakdown(own->outcome), "%s", own->errors);
        }
    }
    return TESTBENCH_COUNT;
}
