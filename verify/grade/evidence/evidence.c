#include "grade/evidence/evidence.h"

static void result_clear(void *result)
{
    g_free(((struct result *)result)->detail);
}

static void finding_clear(void *finding)
{
    g_free(((struct finding *)finding)->proof);
}

struct evidence *evidence_new(void)
{
    struct evidence *evidence = g_new0(struct evidence, 1);
    evidence->results = g_array_new(false, false, sizeof(struct result));
    g_array_set_clear_func(evidence->results, result_clear);
    evidence->observations = g_array_new(false, false, sizeof(struct observation));
    evidence->findings = g_array_new(false, false, sizeof(struct finding));
    g_array_set_clear_func(evidence->findings, finding_clear);
    return evidence;
}

void evidence_free(struct evidence *evidence)
{
    g_array_unref(evidence->results);
    g_array_unref(evidence->observations);
    g_array_unref(evidence->findings);
    g_free(evidence->carried);
    g_free(evidence);
}

void evidence_add(struct evidence *evidence, const char *test, enum property property,
                  enum outcome outcome, bool proves, const char *detail)
{
    bool passed = outcome == OUTCOME_PASSED;
    struct result result = {
        g_intern_string(test), property, outcome, proves, passed ? NULL : g_strdup(detail), 0};
    result.criteria = criteria_of_test(result.test, property);
    g_array_append_val(evidence->results, result);
}

const struct result *evidence_result(const struct evidence *evidence, guint index)
{
    return &g_array_index(evidence->results, struct result, index);
}

const struct finding *evidence_finding(const struct evidence *evidence, guint index)
{
    return &g_array_index(evidence->findings, struct finding, index);
}

void evidence_name(struct evidence *evidence, const char *id, const char *format, ...)
{
    struct finding finding = {g_intern_string(id), NULL};
    for (guint i = 0; i < evidence->findings->len; i++)
        if (evidence_finding(evidence, i)->mistake == finding.mistake)
            return;
    va_list args;
    va_start(args, format);
    finding.proof = g_strdup_vprintf(format, args);
    va_end(args);
    g_array_append_val(evidence->findings, finding);
}

struct tally evidence_tally(const struct evidence *evidence, int criterion)
{
    struct tally tally = {0};
    for (guint i = 0; i < evidence->results->len; i++) {
        const struct result *result = evidence_result(evidence, i);
        if (!(result->criteria >> criterion & 1))
            continue;
        tally.of[result->outcome]++;
        tally.all++;
        tally.backed += result->proves && result->outcome == OUTCOME_HIDDEN;
        tally.proven = tally.proven || (result->proves && result->outcome == OUTCOME_PASSED);
    }
    return tally;
}

double evidence_credit(const struct evidence *evidence, int criterion, double unproven)
{
    struct tally tally = evidence_tally(evidence, criterion);
    guint passed = tally.of[OUTCOME_PASSED];
    guint hidden = tally.of[OUTCOME_HIDDEN];
    if (!tally.all)
        return 0;
    if (evidence->by_run)
        return (passed + unproven * tally.backed) / tally.all;
    if (tally.of[OUTCOME_WRONG_COUNT] || !tally.proven)
        return 0;
    if (passed + hidden == tally.all)
        return (passed + unproven * hidden) / tally.all;
    /* A crash contradicts what these demand. Elsewhere it only hides. */
    return criteria[criterion].property >= PROPERTY_EXACT ? 0 : unproven;
}

double evidence_least_credit(const struct evidence *evidence, enum property property,
                             double unproven)
{
    double least = 1;
    for (int c = 0; c < criterion_count; c++)
        if (criteria[c].property == property)
            least = MIN(least, evidence_credit(evidence, c, unproven));
    return least;
}

guint evidence_count(const struct evidence *evidence, enum property property, enum outcome outcome)
{
    guint count = 0;
    for (guint i = 0; i < evidence->results->len; i++)
        count += evidence_result(evidence, i)->property == property &&
                 (outcome == OUTCOME_COUNT || evidence_result(evidence, i)->outcome == outcome);
    return count;
}

double evidence_weight(const struct evidence *evidence, int criterion)
{
    uint64_t applied = 0;
    for (guint i = 0; i < evidence->results->len; i++)
        applied |= evidence_result(evidence, i)->criteria;
    double sum = 0;
    for (int c = 0; c < criterion_count; c++)
        sum += criteria[c].item == criteria[criterion].item && applied >> c & 1 ? criteria[c].weight
                                                                                : 0;
    return applied >> criterion & 1 ? criteria[criterion].weight / sum : 0;
}

double evidence_item_credit(const struct evidence *evidence, int item, double unproven)
{
    double credit = evidence->carried ? evidence->carried[item] : 0;
    for (int c = 0; c < criterion_count; c++)
        if (criteria[c].item == item)
            credit += evidence_weight(evidence, c) * evidence_credit(evidence, c, unproven);
    return credit;
}

bool evidence_is_clean(const struct evidence *evidence)
{
    for (int c = 0; c < criterion_count; c++)
        if (evidence_tally(evidence, c).all && evidence_credit(evidence, c, 0) < 1)
            return false;
    return true;
}
