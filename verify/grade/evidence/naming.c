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

/* The first of a mistake's clauses that is about a test, or NULL. */
static const struct clause *clause_for(const struct mistake *mistake, const char *test)
{
    for (size_t c = 0; c < MAX_CLAUSES && mistake->clauses[c].tests; c++)
        if (globs_match(mistake->clauses[c].tests, test))
            return &mistake->clauses[c];
    return NULL;
}

/* A signature is not seen unless a test bears on its first clause. Logs have only symptoms. */
static bool has_signature(const struct evidence *evidence, const struct mistake *mistake)
{
    bool seen = !mistake->clauses[0].tests || (evidence->by_run && mistake->symptoms);
    for (guint i = 0; i < evidence->observations->len; i++) {
        const struct observation *observation =
            &g_array_index(evidence->observations, struct observation, i);
        const struct clause *clause = clause_for(mistake, observation->test);
        if (clause && !(observation->behaviours & clause->behaviours))
            return false;
        if (clause == &mistake->clauses[0])
            seen = true;
    }
    return seen && (evidence->symptoms & mistake->symptoms) == mistake->symptoms;
}

/* The first result that tells against one of some criteria; if tests is given, one of those. */
static const struct result *first_failure(const struct evidence *evidence, uint64_t criteria,
                                          const char *tests)
{
    for (guint i = 0; i < evidence->results->len; i++) {
        const struct result *result = evidence_result(evidence, i);
        bool failed =
            result->outcome == OUTCOME_WRONG_COUNT || outcome_is_breakdown(result->outcome);
        if (!failed || !(result->criteria & criteria))
            continue;
        if (!tests || globs_match(tests, result->test))
            return result;
    }
    return NULL;
}

/* The failure, among those of some criteria, that best shows a mistake; or NULL. */
static const struct result *find_proof(const struct evidence *evidence,
                                       const struct mistake *mistake, uint64_t criteria)
{
    const char *tests = mistake->symptoms ? NULL : mistake->clauses[0].tests;
    const struct result *proof = first_failure(evidence, criteria, tests);
    if (!proof)
        proof = first_failure(evidence, criteria, NULL);
    return proof;
}

static void add_finding(struct evidence *evidence, const char *id, const struct result *proof)
{
    evidence_name(evidence, id, "%s: %s", proof->test,
                  proof->detail ? proof->detail : outcome_names[proof->outcome]);
}

/* Names the mistakes whose signatures are seen. Returns the criteria that they leave unexplained.
 */
static uint64_t name_by_signature(struct evidence *evidence)
{
    const struct assignment *assignment = evidence->assignment;
    uint64_t exact = criteria_about(assignment, PROPERTY_EXACT, PROPERTY_EXACT);
    uint64_t counting = criteria_about(assignment, PROPERTY_ONCE, PROPERTY_EXACT);
    uint64_t unexplained = UINT64_MAX;
    for (guint i = 0; i < assignment->mistakes->len; i++) {
        const struct mistake *mistake = &g_array_index(assignment->mistakes, struct mistake, i);
        uint64_t explains = mistake->explains;
        /* A log cannot tell what else is wrong with figures that one mistake explains. */
        if (evidence->by_run && mistake->symptoms)
            explains |= counting;
        const struct result *proof = find_proof(evidence, mistake, explains & unexplained);
        if (!proof || !has_signature(evidence, mistake))
            continue;
        /* A crash is only explained by a mistake whose signature has one. */
        bool signature_has_crash = mistake->clauses[0].behaviours == BEHAVES_CRASHED;
        if (outcome_is_breakdown(proof->outcome) != signature_has_crash)
            continue;
        add_finding(evidence, mistake->id, proof);
        unexplained &= ~explains;
        if (explains & counting)
            unexplained &= ~exact;
    }
    return unexplained;
}

void naming_add_findings(struct evidence *evidence)
{
    const struct assignment *assignment = evidence->assignment;
    uint64_t unexplained = name_by_signature(evidence);
    for (int c = 0; c < assignment->criterion_count; c++) {
        const struct result *proof = first_failure(evidence, unexplained & criterion_bit(c), NULL);
        if (!proof)
            continue;
        if (outcome_is_breakdown(proof->outcome))
            add_finding(evidence, naming_breakdown(proof->outcome), proof);
        else
            add_finding(evidence, assignment->criteria[c].mistake, proof);
    }
}
