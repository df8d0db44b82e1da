#include "vortex/micro/extended.h"

#include "vortex/micro/steps.h"

#include <math.h>

enum flag { FLAG_STRUCTURAL_IN_TOTAL = 2, FLAG_LOCK_NOT_COUNTED = 4 };

static bool has_flag(const struct test *test, enum flag flag)
{
    return fmod(floor(test_total(test, -1, 0, COUNTER_FLAGS) / (double)flag), 2) == 1;
}

static double growth(const struct test *test, int step, enum counter counter)
{
    return test_growth(test, step, ALL_CORES, counter);
}

static double gain(const struct test *test, enum counter counter)
{
    return growth(test, -1, counter) - growth(test, 0, counter);
}

/* The first step may mix causes, so the answers are for what the later steps add to it. */
static char *check_view(const struct test *test, enum counter view, enum counter total, bool apart,
                        double slack)
{
    double wanted[CAUSE_COUNT];
    steps_causes(test, ALL_CORES, total, wanted);
    wanted[test_program(test, 0)->cause] -= growth(test, 0, total);
    double sum = 0;
    for (enum cause cause = 0; cause < CAUSE_COUNT; cause++) {
        if (cause == CAUSE_STRUCTURAL && apart)
            continue;
        double got = gain(test, view + (unsigned)cause);
        sum += growth(test, -1, view + (unsigned)cause);
        if (!(fabs(got - wanted[cause]) <= slack))
            return g_strdup_printf("%s gains %.0f; the rule gives %.0f",
                                   counters[view + (unsigned)cause].name, got, wanted[cause]);
    }
    return sum == growth(test, -1, total)
               ? NULL
               : g_strdup_printf("the %s counters do not add up to %s",
                                 view == COUNTER_BY_FIRST ? "first_" : "warps_",
                                 counters[total].name);
}

char *extended_check_steps(const struct test *test, int margin)
{
    double flags = test_total(test, -1, 0, COUNTER_FLAGS);
    if (isnan(flags))
        return NULL;
    bool apart = !has_flag(test, FLAG_STRUCTURAL_IN_TOTAL);
    double slack = margin * steps_waits(test, ALL_CORES);
    char *wrong = check_view(test, COUNTER_BY_FIRST, COUNTER_STALLS, apart, slack);
    if (wrong)
        return wrong;
    if ((wrong = check_view(test, COUNTER_BY_WARPS, COUNTER_WARPS, apart, slack)))
        return wrong;
    double stalls = growth(test, -1, COUNTER_STALLS);
    double exposed = growth(test, -1, COUNTER_EXPOSED);
    double held = growth(test, -1, COUNTER_BY_WARPS + CAUSE_STRUCTURAL);
    if (growth(test, -1, COUNTER_ISSUED) != growth(test, -1, COUNTER_INSTRS))
        return g_strdup("the cycles that issued are not as many as the instructions");
    /* With no other warp in its slice, nothing hides a stall, and no second warp adds to one. */
    if (!test->shares_slice && (exposed != stalls || growth(test, -1, COUNTER_WARPS) != stalls ||
                                growth(test, -1, COUNTER_BY_FIRST + CAUSE_STRUCTURAL) != held))
        return g_strdup("a lone warp's stalls, warp-cycles and exposed stalls are not equal");
    if (test->no_stall && held != 0)
        return g_strdup("independent instructions waited for a unit");
    return exposed <= stalls ? NULL : g_strdup("more exposed stalls than stalls");
}

enum status extended_check_terms(const struct test *test, int margin, char **message)
{
    if (isnan(growth(test, -1, COUNTER_FLAGS))) {
        *message = g_strdup("needs vxstall apply --extended");
        return STATUS_SKIPPED;
    }
    const struct term *terms = (const struct term *)(void *)test->terms->data;
    /* Only the RTL counts a full unit as a stall. */
    if (terms[0].answer >= COUNTER_PROFILE_REQUESTS && has_flag(test, FLAG_STRUCTURAL_IN_TOTAL)) {
        *message = g_strdup("only SimX's profile counts requests");
        return STATUS_SKIPPED;
    }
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
        if (!(fabs(got - wanted) <= margin * steps_waits(test, ALL_CORES))) {
            *message =
                g_strdup_printf("%s gains %.0f; the known answer is %.0f", name, got, wanted);
            return STATUS_FAILED;
        }
        if (wanted == 0 && !uncounted && term->basis < COUNTER_COUNT) {
            *message = g_strdup_printf("this model adds nothing to %s here", name);
            return STATUS_SKIPPED;
        }
    }
    return STATUS_PASSED;
}
