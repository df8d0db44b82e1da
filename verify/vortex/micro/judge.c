#include "vortex/micro/judge.h"

#include "vortex/micro/extended.h"
#include "vortex/micro/steps.h"

#include <math.h>

#define VERDICT(judgement, outcome, ...) \
    ((judgement)->status = (outcome), (judgement)->message = g_strdup_printf(__VA_ARGS__), false)

static double iterations_of(const struct test *test, int index)
{
    return test_program(test, index)->iterations;
}

static bool check_program(const struct test *test, int index, struct judgement *judgement)
{
    const struct program *program = test_program(test, index);
    const struct config *config = config_find(test->config);
    if (config && program->cores != config->cores)
        return VERDICT(judgement, STATUS_FAILED, "it ran on %d cores, not %d", program->cores,
                       config->cores);
    for (int core = 0; core < program->cores; core++) {
        double wanted = iterations_of(test, index) * program->instrs[core];
        double got = test_growth(test, index, core, COUNTER_INSTRS);
        if (got != wanted)
            return VERDICT(judgement, STATUS_FAILED, "core %d ran %.0f instructions, not %.0f",
                           core, got, wanted);
    }
    return true;
}

static bool check_partition(const struct test *test, struct judgement *judgement)
{
    for (int core = 0; core < test_program(test, -1)->cores; core++) {
        double total = test_total(test, -1, core, COUNTER_STALLS);
        double parts = 0;
        for (enum counter counter = COUNTER_FPU; counter <= COUNTER_SFU; counter++)
            parts += test_total(test, -1, core, counter);
        if (!(parts <= total))
            return VERDICT(judgement, STATUS_FAILED,
                           "the three counters add up to %.0f, more than the %.0f stalls", parts,
                           total);
    }
    return true;
}

static bool check_claims(const struct test *test, struct judgement *judgement)
{
    for (guint i = 0; i < test->claims->len; i++) {
        const struct claim *claim = &g_array_index(test->claims, struct claim, i);
        double got = claim->each
                         ? test_growth(test, -1, 0, claim->counter) / iterations_of(test, -1)
                         : test_total(test, -1, 0, claim->counter);
        if (!(got >= claim->low && (claim->high < 0 || got <= claim->high)))
            return VERDICT(judgement, STATUS_FAILED, "%s is %g %s, and the situation needs %s %g",
                           counters[claim->counter].name, got,
                           claim->each ? "an iteration" : "in all",
                           got < claim->low ? "at least" : "at most",
                           got < claim->low ? claim->low : claim->high);
    }
    return true;
}

static double stalls_an_iteration(const struct test *test)
{
    return test_growth(test, -1, ALL_CORES, COUNTER_STALLS) / iterations_of(test, -1);
}

static bool check_attribution(const struct test *test, int margin, struct judgement *judgement)
{
    const struct assignment *assignment = test->assignment;
    int cores = test_program(test, -1)->cores;
    judgement->value = stalls_an_iteration(test);
    for (int core = 0; core < cores; core++) {
        if (charges_fit(steps_charges(test, -1, core), steps_answer(test, core),
                        margin * steps_waits(test, core)))
            continue;
        g_autofree char *got = charges_text(assignment, steps_charges(test, -1, ALL_CORES));
        g_autofree char *wanted = charges_text(assignment, steps_answer(test, ALL_CORES));
        return VERDICT(judgement, STATUS_FAILED, "charged %s; the rule gives %s%s", got, wanted,
                       cores > 1 ? " (sums over the cores)" : "");
    }
    if (test->no_stall && judgement->value != 0)
        return VERDICT(judgement, STATUS_FAILED, "independent instructions stalled");
    return true;
}

static bool check_extended(const struct test *test, int margin, struct judgement *judgement)
{
    judgement->message = extended_check_steps(test, margin);
    judgement->status = judgement->message ? STATUS_FAILED : STATUS_PASSED;
    return !judgement->message;
}

/* A test in which the wait did not occur has proved nothing. */
static bool check_stalled(const struct test *test, struct judgement *judgement)
{
    for (int step = 1; step <= test->must_stall && step < (int)test->programs->len; step++)
        if (!(test_growth(test, step, ALL_CORES, COUNTER_STALLS) >
              test_growth(test, step - 1, ALL_CORES, COUNTER_STALLS)))
            return VERDICT(judgement, STATUS_SKIPPED, "this model never waits for the %s here",
                           cause_names[test_program(test, step)->cause]);
    return true;
}

static double cycles_per_work(const struct test *test, int index)
{
    return test_growth(test, index, 0, COUNTER_CYCLES) / iterations_of(test, index) / test->work;
}

static double measure(const struct test *test)
{
    double cycles = cycles_per_work(test, -1);
    if (test->metric == METRIC_RELATIVE)
        return cycles / cycles_per_work(test, 0);
    if (test->metric == METRIC_RELATIVE_BY_INSTRUCTION)
        return cycles * test_growth(test, 0, 0, COUNTER_INSTRS) /
               test_growth(test, 0, 0, COUNTER_CYCLES);
    return test->metric == METRIC_BYTES_PER_CYCLE ? 1 / cycles : cycles;
}

static bool check_ran(const struct test *test, struct judgement *judgement)
{
    if (test && test_failure(test))
        return VERDICT(judgement, STATUS_FAILED, "a kernel failed: %s", test_failure(test));
    if (!test || test_outcome(test) != OUTCOME_PASSED)
        return VERDICT(judgement, STATUS_SKIPPED, "%s",
                       test && test->skipped ? test->skipped : "not run yet");
    if (test->oracle)
        return VERDICT(judgement, STATUS_SKIPPED, "only another build can give its answer");
    for (int p = 0; p < (int)test->programs->len; p++)
        if (!check_program(test, p, judgement))
            return false;
    return true;
}

struct judgement judge_test(const struct test *test, int margin)
{
    struct judgement judgement = {.value = NAN};
    if (!check_ran(test, &judgement))
        return judgement;
    if (test->terms->len) {
        judgement.status = extended_check_terms(test, margin, &judgement.message);
        judgement.value = judgement.message ? NAN : stalls_an_iteration(test);
    } else if (test->stepped) {
        (void)(check_attribution(test, margin, &judgement) && check_partition(test, &judgement) &&
               check_extended(test, margin, &judgement) && check_stalled(test, &judgement));
    } else if (check_partition(test, &judgement) && check_claims(test, &judgement)) {
        judgement.value = measure(test);
    }
    judgement.value = isfinite(judgement.value) ? judgement.value : NAN;
    return judgement;
}

void judgement_clear(struct judgement *judgement)
{
    g_free(judgement->message);
}

const char *judge_models(const struct test *simx, const struct test *rtl)
{
    if (!simx || !rtl || !test_in_family(simx, "random") || test_outcome(simx) != OUTCOME_PASSED ||
        test_outcome(rtl) != OUTCOME_PASSED)
        return NULL;
    const struct program *a = test_program(simx, -1);
    const struct program *b = test_program(rtl, -1);
    if (!g_str_equal(a->digest, b->digest))
        return NULL;
    if (test_total(simx, -1, ALL_CORES, COUNTER_INSTRS) !=
        test_total(rtl, -1, ALL_CORES, COUNTER_INSTRS))
        return "the models ran different numbers of instructions";
    if (memcmp(a->memory, b->memory, sizeof a->memory) != 0)
        return "the models left different results in memory";
    return NULL;
}
