#include "grade/evidence/evidence.h"

#include "assignment/marking.h"

static void result_clear(void *result)
{
    g_free(((struct result *)result)->detail);
}

static void finding_clear(void *finding)
{
    g_free(((struct finding *)finding)->proof);
}

struct evidence *evidence_new(const struct assignment *assignment)
{
    struct evidence *evidence = g_rc_box_new0(struct evidence);
    evidence->assignment = assignment;
    evidence->tallies = g_new0(struct tally, (size_t)assignment->criterion_count);
    evidence->results = g_array_new(false, false, sizeof(struct result));
    g_array_set_clear_func(evidence->results, result_clear);
    evidence->observations = g_array_new(false, false, sizeof(struct observation));
    evidence->findings = g_array_new(false, false, sizeof(struct finding));
    g_array_set_clear_func(evidence->findings, finding_clear);
    return evidence;
}

struct evidence *evidence_ref(struct evidence *evidence)
{
    return g_rc_box_acquire(evidence);
}

static void evidence_clear(void *data)
{
    struct evidence *evidence = data;
    g_array_unref(evidence->results);
    g_array_unref(evidence->observations);
    g_array_unref(evidence->findings);
    g_free(evidence->tallies);
    g_free(evidence->carried);
}

void evidence_unref(struct evidence *evidence)
{
    g_rc_box_release_full(evidence, evidence_clear);
}

void evidence_add(struct evidence *evidence, const char *test, enum property property,
                  enum outcome outcome, bool proves, const char *detail)
{
    const struct assignment *assignment = evidence->assignment;
    bool passed = outcome == OUTCOME_PASSED;
    struct result result = {.test = g_intern_string(test),
                            .property = property,
                            .outcome = outcome,
                            .proves = proves,
                            .detail = passed ? NULL : g_strdup(detail),
                            .criteria = 0};
    result.criteria = criteria_of_test(assignment, result.test, property);
    g_array_append_val(evidence->results, result);
    for (int c = 0; c < assignment->criterion_count; c++) {
        if (!(result.criteria & criterion_bit(c)))
            continue;
        struct tally *tally = &evidence->tallies[c];
        tally->of[outcome]++;
        tally->all++;
        tally->backed += proves && outcome == OUTCOME_HIDDEN;
        tally->proven |= proves && passed;
    }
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
    struct finding finding = {.mistake = g_intern_string(id), .proof = NULL};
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
    return evidence->tallies[criterion];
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
    return evidence->assignment->criteria[criterion].property >= PROPERTY_EXACT ? 0 : unproven;
}

double evidence_least_credit(const struct evidence *evidence, enum property property,
                             double unproven)
{
    const struct assignment *assignment = evidence->assignment;
    double least = 1;
    for (int c = 0; c < assignment->criterion_count; c++)
        if (assignment->criteria[c].property == property)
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
    const struct assignment *assignment = evidence->assignment;
    double sum = 0;
    for (int c = 0; c < assignment->criterion_count; c++)
        if (assignment->criteria[c].item == assignment->criteria[criterion].item &&
            evidence->tallies[c].all)
            sum += assignment->criteria[c].weight;
    return evidence->tallies[criterion].all ? assignment->criteria[criterion].weight / sum : 0;
}

double evidence_item_credit(const struct evidence *evidence, int item, double unproven)
{
    const struct assignment *assignment = evidence->assignment;
    double credit = evidence->carried ? evidence->carried[item] : 0;
    for (int c = 0; c < assignment->criterion_count; c++)
        if (assignment->criteria[c].item == item)
            credit += evidence_weight(evidence, c) * evidence_credit(evidence, c, unproven);
    return credit;
}

bool evidence_is_clean(const struct evidence *evidence)
{
    for (int c = 0; c < evidence->assignment->criterion_count; c++)
        if (evidence_tally(evidence, c).all && evidence_credit(evidence, c, 0) < 1)
            return false;
    return true;
}

json_t *evidence_to_json(const struct evidence *evidence)
{
    json_t *results = json_array();
    json_t *findings = json_array();
    json_t *carried = evidence->carried ? json_array() : NULL;
    for (guint i = 0; i < evidence->results->len; i++) {
        const struct result *result = evidence_result(evidence, i);
        json_array_append_new(results, json_pack("[oisbo]", json_text(result->test),
                                                 result->property, outcome_names[result->outcome],
                                                 result->proves, json_text(result->detail)));
    }
    for (guint i = 0; i < evidence->findings->len; i++)
        json_array_append_new(findings, json_pack("[so]", evidence_finding(evidence, i)->mistake,
                                                  json_text(evidence_finding(evidence, i)->proof)));
    for (int item = 0; carried && item < evidence->assignment->item_count; item++)
        json_array_append_new(carried, json_real(evidence->carried[item]));
    return json_pack("{sb so so so*}", "by_run", evidence->by_run, "findings", findings, "results",
                     results, "carried", carried);
}

struct evidence *evidence_from_json(const struct assignment *assignment, const json_t *object)
{
    g_autoptr(evidence_t) evidence = evidence_new(assignment);
    const json_t *results = json_object_get(object, "results");
    const json_t *findings = json_object_get(object, "findings");
    const json_t *carried = json_object_get(object, "carried");
    evidence->by_run = json_is_true(json_object_get(object, "by_run"));
    evidence->carried = carried ? g_new0(double, MAX_ITEMS) : NULL;
    for (int item = 0; carried && item < assignment->item_count; item++)
        evidence->carried[item] = json_number_value(json_array_get(carried, (size_t)item));
    for (size_t i = 0; i < json_array_size(results); i++) {
        const char *test;
        const char *outcome;
        int property;
        int proves;
        json_t *detail;
        if (json_unpack(json_array_get(results, i), "[sisbo]", &test, &property, &outcome, &proves,
                        &detail) != 0 ||
            property < 0 || property >= PROPERTY_COUNT)
            return NULL;
        evidence_add(evidence, test, (enum property)property, outcome_find(outcome), proves,
                     json_string_value(detail));
    }
    for (size_t i = 0; i < json_array_size(findings); i++) {
        const char *id;
        const char *proof;
        if (json_unpack(json_array_get(findings, i), "[ss]", &id, &proof) != 0)
            return NULL;
        evidence_name(evidence, id, "%s", proof);
    }
    return results ? g_steal_pointer(&evidence) : NULL;
}
