#include "vortex/micro/judge.h"

#include "vortex/micro/steps.h"

#include <math.h>

#define NOT_RUN "not run yet"

/* A counter that was not read is NaN. Comparisons are negated where that must fail them. */

/* Ends a judgement. Returns false, so that a check can return it. */
G_GNUC_PRINTF(3, 4)
static bool conclude(struct judgement *judgement, enum status status, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    judgement->status = status;
    judgement->message = g_strdup_vprintf(format, args);
    va_end(args);
    return false;
}

static double iterations_of(const struct test *test, int index)
{
    return test_program(test, index)->iterations;
}

static bool check_program(const struct test *test, int index, struct judgement *judgement)
{
    const struct program *program = test_program(test, index);
    const struct config *config = config_find(test->config);
    if (config && program->cores != config->cores)
        return conclude(judgement, STATUS_FAILED, "it ran on %d cores, not %d", program->cores,
                        config->cores);
    for (int core = 0; core < program->cores; core++) {
        double wanted = iterations_of(test, index) * program->instrs[core];
        double got = test_growth(test, index, core, COUNTER_INSTRS);
        if (got != wanted)
            return conclude(judgement, STATUS_FAILED, "core %d ran %.0f instructions, not %.0f",
                            core, got, wanted);
    }
    return true;
}

static bool check_partition(const struct test *test, struct judgement *judgement)
{
    for (int core = 0; core < test_program(test, LAST_PROGRAM)->cores; core++) {
        double total = test_total(test, LAST_PROGRAM, core, COUNTER_STALLS);
        double parts = 0;
        for (enum counter counter = COUNTER_FPU; counter <= COUNTER_SFU; counter++)
            parts += test_total(test, LAST_PROGRAM, core, counter);
        if (!(parts <= total))
            return conclude(judgement, STATUS_FAILED,
                            "the three counters add up to %.0f, more than the %.0f stalls", parts,
                            total);
    }
    return true;
}

static bool check_claims(const struct test *test, struct judgement *judgement)
{
    for (guint i = 0; i < test->claims->len; i++) {
        const struct claim *claim = &g_array_index(test->claims, struct claim, i);
        double got = test_total(test, LAST_PROGRAM, 0, claim->counter);
        if (claim->each)
            got = test_growth(test, LAST_PROGRAM, 0, claim->counter) /
                  iterations_of(test, LAST_PROGRAM);
        bool below_high = claim->high < 0 || got <= claim->high;
        if (got >= claim->low && below_high)
            continue;
        bool too_low = got < claim->low;
        return conclude(judgement, STATUS_FAILED, "%s is %g %s, and the situation needs %s %g",
                        counters[claim->counter].name, got, claim->each ? "an iteration" : "in all",
                        too_low ? "at least" : "at most", too_low ? claim->low : claim->high);
    }
    return true;
}

static double stalls_an_iteration(const struct test *test)
{
    return test_growth(test, LAST_PROGRAM, ALL_CORES, COUNTER_STALLS) /
           iterations_of(test, LAST_PROGRAM);
}

static bool check_attribution(const struct test *test, int margin, struct judgement *judgement)
{
    const struct assignment *assignment = test->assignment;
    int cores = test_program(test, LAST_PROGRAM)->cores;
    judgement->value = stalls_an_iteration(test);
    for (int core = 0; core < cores; core++) {
        if (charges_fit(steps_charges(test, LAST_PROGRAM, core), steps_answer(test, core),
                        margin * steps_waits(test, core)))
            continue;
        g_autofree char *got =
            charges_text(assignment, steps_charges(test, LAST_PROGRAM, ALL_CORES));
        g_autofree char *wanted = charges_text(assignment, steps_answer(test, ALL_CORES));
        return conclude(judgement, STATUS_FAILED, "charged %s; the rule gives %s%s", got, wanted,
                        cores > 1 ? " (sums over the cores)" : "");
    }
    if (test->no_stall && judgement->value != 0)
        return conclude(judgement, STATUS_FAILED, "independent instructions stalled");
    return true;
}

/* The bits of the extended series' COUNTER_FLAGS. */
enum flag { FLAG_STRUCTURAL_IN_TOTAL = 2, FLAG_LOCK_NOT_COUNTED = 4 };

static bool has_flag(const struct test *test, enum flag flag)
{
    return fmod(floor(test_total(test, LAST_PROGRAM, 0, COUNTER_FLAGS) / (double)flag), 2) == 1;
}

static double growth(const struct test *test, int step, enum counter counter)
{
    return test_growth(test, step, ALL_CORES, counter);
}

static double gain(const struct test *test, enum counter counter)
{
    return growth(test, LAST_PROGRAM, counter) - growth(test, 0, counter);
}

/*
 * Checks the counters by cause from first on, which add up to total. The first step may mix causes,
 * so the answers are for what the later steps add to it.
 */
static bool check_causes(const struct test *test, enum counter first, enum counter total,
                         double slack, struct judgement *judgement)
{
    double wanted[CAUSE_COUNT];
    steps_causes(test, ALL_CORES, total, wanted);
    wanted[test_program(test, 0)->cause] -= growth(test, 0, total);
    double sum = 0;
    for (enum cause cause = 0; cause < CAUSE_COUNT; cause++) {
        if (cause == CAUSE_STRUCTURAL && !has_flag(test, FLAG_STRUCTURAL_IN_TOTAL))
            continue;
        enum counter counter = first + (unsigned)cause;
        double got = gain(test, counter);
        sum += growth(test, LAST_PROGRAM, counter);
        if (!(fabs(got - wanted[cause]) <= slack))
            return conclude(judgement, STATUS_FAILED, "%s gains %.0f; the rule gives %.0f",
                            counters[counter].name, got, wanted[cause]);
    }
    if (sum != growth(test, LAST_PROGRAM, total))
        return conclude(judgement, STATUS_FAILED, "the %s counters do not add up to %s",
                        first == COUNTER_BY_FIRST ? "first_" : "warps_", counters[total].name);
    return true;
}

/* The extended series' counters in a stepped test, if they were read. */
static bool check_extended(const struct test *test, int margin, struct judgement *judgement)
{
    if (isnan(test_total(test, LAST_PROGRAM, 0, COUNTER_FLAGS)))
        return true;
    double slack = margin * steps_waits(test, ALL_CORES);
    if (!check_causes(test, COUNTER_BY_FIRST, COUNTER_STALLS, slack, judgement))
        return false;
    if (!check_causes(test, COUNTER_BY_WARPS, COUNTER_WARPS, slack, judgement))
        return false;
    if (growth(test, LAST_PROGRAM, COUNTER_ISSUED) != growth(test, LAST_PROGRAM, COUNTER_INSTRS))
        return conclude(judgement, STATUS_FAILED,
                        "the cycles that issued are not as many as the instructions");
    double stalls = growth(test, LAST_PROGRAM, COUNTER_STALLS);
    double exposed = growth(test, LAST_PROGRAM, COUNTER_EXPOSED);
    double warp_cycles = growth(test, LAST_PROGRAM, COUNTER_WARPS);
    double first_held = growth(test, LAST_PROGRAM, COUNTER_BY_FIRST + CAUSE_STRUCTURAL);
    double held = growth(test, LAST_PROGRAM, COUNTER_BY_WARPS + CAUSE_STRUCTURAL);
    /* With no other warp in its slice, nothing hides a stall, and no second warp adds to one. */
    bool all_equal = exposed == stalls && warp_cycles == stalls && first_held == held;
    if (!test->shares_slice && !all_equal)
        return conclude(judgement, STATUS_FAILED,
                        "a lone warp's stalls, warp-cycles and exposed stalls are not equal");
    if (test->no_stall && held != 0)
        return conclude(judgement, STATUS_FAILED, "independent instructions waited for a unit");
    if (!(exposed <= stalls))
        return conclude(judgement, STATUS_FAILED, "more exposed stalls than stalls");
    return true;
}

/* For a test that states its answers as terms. */
static bool check_terms(const struct test *test, int margin, struct judgement *judgement)
{
    if (isnan(growth(test, LAST_PROGRAM, COUNTER_FLAGS)))
        return conclude(judgement, STATUS_SKIPPED, "needs vxstall apply --extended");
    const struct term *terms = &g_array_index(test->terms, struct term, 0);
    /* Only the RTL counts a full unit as a stall. */
    bool is_rtl = has_flag(test, FLAG_STRUCTURAL_IN_TOTAL);
    if (terms[0].answer >= COUNTER_PROFILE_REQUESTS && is_rtl)
        return conclude(judgement, STATUS_SKIPPED, "only SimX's profile counts requests");
    double answers[COUNTER_COUNT] = {0};
    for (const struct term *term = terms; term < terms + test->terms->len; term++)
        if (term->basis < COUNTER_COUNT)
            answers[term->answer] +=
                growth(test, term->to, term->basis) - growth(test, term->from, term->basis);
    for (const struct term *term = terms; term < terms + test->terms->len; term++) {
        const char *name = counters[term->answer].name;
        double got = gain(test, term->answer);
        /* Only the tests of a locked unit have an answer for these two. */
        bool of_lock = term->answer == COUNTER_BY_FIRST + CAUSE_STRUCTURAL ||
                       term->answer == COUNTER_BY_WARPS + CAUSE_STRUCTURAL;
        bool uncounted = of_lock && has_flag(test, FLAG_LOCK_NOT_COUNTED);
        double wanted = uncounted ? 0 : answers[term->answer];
        if (!(fabs(got - wanted) <= margin * steps_waits(test, ALL_CORES)))
            return conclude(judgement, STATUS_FAILED, "%s gains %.0f; the known answer is %.0f",
                            name, got, wanted);
        if (wanted == 0 && !uncounted && term->basis < COUNTER_COUNT)
            return conclude(judgement, STATUS_SKIPPED, "this model adds nothing to %s here", name);
    }
    return true;
}

/* A test in which the wait did not occur has proved nothing. */
static bool check_stalled(const struct test *test, struct judgement *judgement)
{
    for (int step = 1; step <= test->must_stall && step < (int)test->programs->len; step++)
        if (!(growth(test, step, COUNTER_STALLS) > growth(test, step - 1, COUNTER_STALLS)))
            return conclude(judgement, STATUS_SKIPPED, "this model never waits for the %s here",
                            cause_names[test_program(test, step)->cause]);
    return true;
}

static double cycles_per_work(const struct test *test, int index)
{
    return test_growth(test, index, 0, COUNTER_CYCLES) / iterations_of(test, index) / test->work;
}

static double measure(const struct test *test)
{
    double cycles = cycles_per_work(test, LAST_PROGRAM);
    if (test->metric == METRIC_RELATIVE)
        return cycles / cycles_per_work(test, 0);
    if (test->metric == METRIC_RELATIVE_BY_INSTRUCTION)
        return cycles * test_growth(test, 0, 0, COUNTER_INSTRS) /
               test_growth(test, 0, 0, COUNTER_CYCLES);
    return test->metric == METRIC_BYTES_PER_CYCLE ? 1 / cycles : cycles;
}

static bool check_ran(const struct test *test, struct judgement *judgement)
{
    if (test_failure(test))
        return conclude(judgement, STATUS_FAILED, "a kernel failed: %s", test_failure(test));
    if (test_outcome(test) != OUTCOME_PASSED)
        return conclude(judgement, STATUS_SKIPPED, "%s", test->skipped ? test->skipped : NOT_RUN);
    if (test->oracle)
        return conclude(judgement, STATUS_SKIPPED, "only another build can give its answer");
    for (int p = 0; p < (int)test->programs->len; p++)
        if (!check_program(test, p, judgement))
            return false;
    return true;
}

static void judge_stepped(const struct test *test, int margin, struct judgement *judgement)
{
    if (!check_attribution(test, margin, judgement))
        return;
    if (!check_partition(test, judgement))
        return;
    if (!check_extended(test, margin, judgement))
        return;
    check_stalled(test, judgement);
}

static void judge_measured(const struct test *test, struct judgement *judgement)
{
    if (!check_partition(test, judgement))
        return;
    if (!check_claims(test, judgement))
        return;
    judgement->value = measure(test);
}

struct judgement judge_test(const struct test *test, int margin)
{
    struct judgement judgement = {.status = STATUS_PASSED, .value = NAN};
    if (!test) {
        conclude(&judgement, STATUS_SKIPPED, NOT_RUN);
        return judgement;
    }
    if (!check_ran(test, &judgement))
        return judgement;
    if (test->terms->len) {
        if (check_terms(test, margin, &judgement))
            judgement.value = stalls_an_iteration(test);
    } else if (test->stepped) {
        judge_stepped(test, margin, &judgement);
    } else {
        judge_measured(test, &judgement);
    }
    if (!isfinite(judgement.value))
        judgement.value = NAN;
    return judgement;
}

void judgement_clear(struct judgement *judgement)
{
    g_free(judgement->message);
}

const char *judge_models(const struct test *simx, const struct test *rtl)
{
    if (!simx || !rtl || !test_in_family(simx, "random"))
        return NULL;
    if (test_outcome(simx) != OUTCOME_PASSED || test_outcome(rtl) != OUTCOME_PASSED)
        return NULL;
    const struct program *a = test_program(simx, LAST_PROGRAM);
    const struct program *b = test_program(rtl, LAST_PROGRAM);
    if (!g_str_equal(a->digest, b->digest))
        return NULL;
    if (test_total(simx, LAST_PROGRAM, ALL_CORES, COUNTER_INSTRS) !=
        test_total(rtl, LAST_PROGRAM, ALL_CORES, COUNTER_INSTRS))
        return "the models ran different numbers of instructions";
    if (memcmp(a->memory, b->memory, sizeof a->memory) != 0)
        return "the models left different results in memory";
    return NULL;
}
