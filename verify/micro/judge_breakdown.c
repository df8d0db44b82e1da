/* Known answers for the extended counters, from a test's ladder or as it states them. */
#include "micro/judge.h"

#include "base/text.h"

#include <math.h>

#define FLAG_STRUCTURAL_IN_TOTAL 2

static double growth(const json_t *test, int step, const char *view, const char *name)
{
    g_autofree char *counter = g_strconcat(view, name, NULL);
    return program_growth(test, test_program(test, step), -1, counter);
}

/* The first step may mix causes, so the answers are for what the later steps add to it. */
static char *check_view(const json_t *test, const char *view, const char *total, bool apart,
                        double slack)
{
    double wanted[CAUSE_COUNT];
    judge_ladder(test, -1, total, wanted);
    wanted[program_cause(test_program(test, 0))] -= growth(test, 0, total, "");
    double sum = 0;
    for (enum cause cause = 0; cause < CAUSE_COUNT; cause++) {
        if (cause == CAUSE_STRUCTURAL && apart)
            continue;
        double got =
            growth(test, -1, view, cause_names[cause]) - growth(test, 0, view, cause_names[cause]);
        sum += growth(test, -1, view, cause_names[cause]);
        if (!(fabs(got - wanted[cause]) <= slack))
            return g_strdup_printf("%s%s gains %.0f; the rule gives %.0f", view, cause_names[cause],
                                   got, wanted[cause]);
    }
    return sum == growth(test, -1, total, "")
               ? NULL
               : g_strdup_printf("the %s counters do not add up to %s", view, total);
}

char *judge_breakdown(const json_t *test, int margin)
{
    double flags = program_total(test, test_program(test, -1), 0, "flags");
    if (isnan(flags))
        return NULL;
    bool apart = fmod(floor(flags / FLAG_STRUCTURAL_IN_TOTAL), 2) == 0;
    double slack = margin * judge_waits(test, -1);
    char *wrong = check_view(test, "first_", "stalls", apart, slack);
    if (wrong || (wrong = check_view(test, "warps_", "warps", apart, slack)))
        return wrong;
    double stalls = growth(test, -1, "stalls", "");
    double exposed = growth(test, -1, "exposed", "");
    if (growth(test, -1, "issued", "") != growth(test, -1, "instrs", ""))
        return g_strdup("the cycles that issued are not as many as the instructions");
    /* With no other warp in its slice, nothing hides a stall, and no second warp adds to one. */
    if (!json_object_get(test, "shares_slice") &&
        (exposed != stalls || growth(test, -1, "warps", "") != stalls ||
         growth(test, -1, "first_", "structural") != growth(test, -1, "warps_", "structural")))
        return g_strdup("a lone warp's stalls, warp-cycles and exposed stalls are not equal");
    if (json_object_get(test, "no_stall") && growth(test, -1, "warps_", "structural") != 0)
        return g_strdup("independent instructions waited for a unit");
    return exposed <= stalls ? NULL : g_strdup("more exposed stalls than stalls");
}

/* A term is a counter and two programs, and stands for its gain from the first to the second. */
static double answer_of(const json_t *test, const json_t *terms)
{
    double sum = 0;
    for (size_t i = 0; i < json_array_size(terms); i++) {
        const json_t *term = json_array_get(terms, i);
        const char *basis = json_string_value(json_array_get(term, 0));
        for (size_t end = 1; basis && end <= 2; end++) {
            int step = (int)CLAMP(json_integer_value(json_array_get(term, end)), 0, INT_MAX);
            sum += (end == 1 ? -1 : 1) * growth(test, step, basis, "");
        }
    }
    return sum;
}

struct judgement judge_answers(const json_t *test, int margin)
{
    if (isnan(growth(test, -1, "flags", "")))
        return (struct judgement){STATUS_SKIPPED, g_strdup("needs apply.sh --extended"),
                                  .value = NAN};
    const char *counter;
    json_t *terms;
    json_object_foreach (json_object_get(test, "answers"), counter, terms) {
        double got = growth(test, -1, counter, "") - growth(test, 0, counter, "");
        double wanted = answer_of(test, terms);
        if (!(fabs(got - wanted) <= margin * judge_waits(test, -1)))
            return (struct judgement){
                STATUS_FAILED,
                g_strdup_printf("%s gains %.0f; the known answer is %.0f", counter, got, wanted),
                .value = NAN};
        if (wanted == 0 && json_array_size(terms))
            return (struct judgement){
                STATUS_SKIPPED, g_strdup_printf("this model adds nothing to %s here", counter),
                .value = NAN};
    }
    double iterations = (double)json_get_int(test_program(test, -1), "iterations");
    return (struct judgement){STATUS_PASSED, .value = growth(test, -1, "stalls", "") / iterations};
}
