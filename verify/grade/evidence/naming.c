#include "grade/evidence/naming.h"

#include "assignment/marking.h"

const char *naming_breakdown(enum outcome outcome)
{
    static const char *const ids[OUTCOME_COUNT] = {[OUTCOME_CRASHED] = "crashes",
                                                   [OUTCOME_TIMED_OUT] = "hangs",
                                                   [OUTCOME_FLOODED] = "floods",
                                                   [OUTCOME_DID_NOT_BUILD] = "does-not-build"};
    return ids[outcome];
}

/* A signature that no test bears on is not seen. */
static bool has_signature(const struct evidence *evidence, const struct mistake *mistake)
{
    bool seen = !mistake->clauses[0].tests || (evidence->by_run && mistake->symptoms);
    for (guint i = 0; i < evidence->observations->len; i++) {
        const struct observation *observation =
            &g_array_index(evidence->observations, struct observation, i);
        for (size_t c = 0; c < G_N_ELEMENTS(mistake->clauses) && mistake->clauses[c].tests; c++) {
            if (!globs_match(mistake->clauses[c].tests, observation->test))
                continue;
            if (!(observation->behaviours & mistake->clauses[c].behaviours))
                return false;
            seen = seen || c == 0;
            break;
        }
    }
    return seen && (evidence->symptoms & mistake->symptoms) == mistake->symptoms;
}

/* The first result that tells against one of some criteria; if tests is given, one of those. */
static const struct result *first_failure(const struct evidence *evidence, uint64_t set,
                                          const char *tests)
{
    for (guint i = 0; i < evidence->results->len; i++) {
        const struct result *result = evidence_result(evidence, i);
        if (result->criteria & set && (!tests || globs_match(tests, result->test)) &&
            (result->outcome == OUTCOME_WRONG_COUNT || outcome_is_breakdown(result->outcome)))
            return result;
    }
    return NULL;
}

static void name(struct evidence *evidence, const char *id, const struct result *result)
{
    evidence_name(evidence, id, "%s: %s", result->test,
                  result->detail ? result->detail : outcome_names[result->outcome]);
}

void naming_add_findings(struct evidence *evidence)
{
    const struct assignment *assignment = evidence->assignment;
    uint64_t exact = criteria_about(assignment, PROPERTY_EXACT, PROPERTY_EXACT);
    uint64_t counting = criteria_about(assignment, PROPERTY_ONCE, PROPERTY_EXACT);
    uint64_t open = UINT64_MAX;
    for (guint i = 0; i < assignment->mistakes->len; i++) {
        const struct mistake *mistake = &g_array_index(assignment->mistakes, struct mistake, i);
        /* A log cannot tell what else is wrong with figures that one mistake explains. */
        uint64_t explains =
            mistake->explains | (evidence->by_run && mistake->symptoms ? counting : 0);
        const char *tests = mistake->symptoms ? NULL : mistake->clauses[0].tests;
        const struct result *shown = first_failure(evidence, explains & open, tests);
        shown = shown ? shown : first_failure(evidence, explains & open, NULL);
        /* A crash is only explained by a mistake whose signature has one. */
        if (!shown || !has_signature(evidence, mistake))
            continue;
        if (outcome_is_breakdown(shown->outcome) !=
            (mistake->clauses[0].behaviours == BEHAVES_CRASHED))
            continue;
        name(evidence, mistake->id, shown);
        open &= ~(explains | (explains & counting ? exact : 0));
    }
    for (int c = 0; c < assignment->criterion_count; c++) {
        const struct result *shown = first_failure(evidence, open & criterion_bit(c), NULL);
        if (shown)
            name(evidence,
                 outcome_is_breakdown(shown->outcome) ? naming_breakdown(shown->outcome)
                                                      : assignment->criteria[c].mistake,
                 shown);
    }
}
