#include "grade/evidence/evidence.h"

#include "assignment/marking.h"
#include "base/record.h"

#define ROUNDING 1e-9

static void result_free(void *result)
{
    g_free(((struct result *)result)->detail);
    g_free(result);
}

static void finding_free(void *finding)
{
    g_free(((struct finding *)finding)->proof);
    g_free(finding);
}

struct evidence *evidence_new(const struct assignment *assignment)
{
    struct evidence *evidence = g_rc_box_new0(struct evidence);
    evidence->assignment = assignment;
    evidence->tallies = g_new0(struct tally, (size_t)assignment->criterion_count);
    evidence->results = g_ptr_array_new_with_free_func(result_free);
    evidence->observations = g_array_new(false, false, sizeof(struct observation));
    evidence->findings = g_ptr_array_new_with_free_func(finding_free);
    return evidence;
}

struct evidence *evidence_ref(struct evidence *evidence)
{
    return g_rc_box_acquire(evidence);
}

static void evidence_clear(void *data)
{
    struct evidence *evidence = data;
    g_ptr_array_unref(evidence->results);
    g_array_unref(evidence->observations);
    g_ptr_array_unref(evidence->findings);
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
                            .detail = passed ? NULL : g_strdup(detail)};
    result.criteria = criteria_of_test(assignment, result.test, property);
    g_ptr_array_add(evidence->results, g_memdup2(&result, sizeof result));
    for (int c = 0; c < assignment->criterion_count; c++) {
        if (!(result.criteria & criterion_bit(c)))
            continue;
        struct tally *tally = &evidence->tallies[c];
        tally->of[outcome]++;
        tally->all++;
        if (proves && outcome == OUTCOME_HIDDEN)
            tally->hidden_with_work++;
        if (proves && passed)
            tally->proven = true;
    }
}

const struct result *evidence_result(const struct evidence *evidence, guint index)
{
    return evidence->results->pdata[index];
}

const struct finding *evidence_finding(const struct evidence *evidence, guint index)
{
    return evidence->findings->pdata[index];
}

void evidence_name(struct evidence *evidence, const char *id, const char *format, ...)
{
    struct finding finding = {.mistake = g_intern_string(id)};
    for (guint i = 0; i < evidence->findings->len; i++)
        if (evidence_finding(evidence, i)->mistake == finding.mistake)
            return;
    va_list args;
    va_start(args, format);
    finding.proof = g_strdup_vprintf(format, args);
    va_end(args);
    g_ptr_array_add(evidence->findings, g_memdup2(&finding, sizeof finding));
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
        return (passed + unproven * tally.hidden_with_work) / tally.all;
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
    for (guint i = 0; i < evidence->results->len; i++) {
        const struct result *result = evidence_result(evidence, i);
        if (result->property == property &&
            (outcome == OUTCOME_COUNT || result->outcome == outcome))
            count++;
    }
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

bool evidence_earns_item(const struct evidence *evidence, int item)
{
    return !(evidence_item_credit(evidence, item, 0) < 1 - ROUNDING);
}

bool evidence_is_clean(const struct evidence *evidence)
{
    for (int c = 0; c < evidence->assignment->criterion_count; c++)
        if (evidence_tally(evidence, c).all && evidence_credit(evidence, c, 0) < 1)
            return false;
    return true;
}

static const struct field result_fields[] = {
    {"test", FIELD_TEXT, MEMBER(struct result, test)},
    {"property", FIELD_INTEGER, MEMBER(struct result, property)},
    {"outcome", FIELD_NAME, MEMBER(struct result, outcome), NAMES(outcome_names)},
    {"proves", FIELD_FLAG, MEMBER(struct result, proves)},
    {"detail", FIELD_TEXT, MEMBER(struct result, detail)},
};
static const struct schema result_schema = {FIELDS(struct result, result_fields), .as_array = true};

static const struct field finding_fields[] = {
    {"mistake", FIELD_TEXT, MEMBER(struct finding, mistake)},
    {"proof", FIELD_TEXT, MEMBER(struct finding, proof)},
};
static const struct schema finding_schema = {FIELDS(struct finding, finding_fields),
                                             .as_array = true};

static void write_carried(const void *record, json_t *object)
{
    const struct evidence *evidence = record;
    if (!evidence->carried)
        return;
    json_t *credits = json_array();
    for (int item = 0; item < evidence->assignment->item_count; item++)
        json_array_append_new(credits, json_real(evidence->carried[item]));
    json_object_set_new(object, "carried", credits);
}

static void read_carried(void *record, const json_t *object)
{
    struct evidence *evidence = record;
    const json_t *credits = json_object_get(object, "carried");
    if (!credits)
        return;
    evidence->carried = g_new0(double, MAX_ITEMS);
    for (int item = 0; item < evidence->assignment->item_count; item++)
        evidence->carried[item] = json_number_value(json_array_get(credits, (size_t)item));
}

static const struct field evidence_fields[] = {
    {"by_run", FIELD_FLAG, MEMBER(struct evidence, by_run)},
    {"findings", FIELD_LIST, MEMBER(struct evidence, findings), .schema = &finding_schema},
    {"results", FIELD_LIST, MEMBER(struct evidence, results), .schema = &result_schema},
    {"carried", FIELD_CUSTOM, .read = read_carried, .write = write_carried},
};
static const struct schema evidence_schema = {FIELDS(struct evidence, evidence_fields)};

json_t *evidence_to_json(const struct evidence *evidence)
{
    return record_write(&evidence_schema, evidence);
}

/* Adds what was read one by one, which makes the tallies again. Returns false if it is damaged. */
static bool add_stored(struct evidence *evidence, const struct evidence *stored)
{
    for (guint i = 0; i < stored->results->len; i++) {
        const struct result *result = evidence_result(stored, i);
        if (!result->test || (unsigned)result->property >= PROPERTY_COUNT)
            return false;
        evidence_add(evidence, result->test, result->property, result->outcome, result->proves,
                     result->detail);
    }
    for (guint i = 0; i < stored->findings->len; i++) {
        const struct finding *finding = evidence_finding(stored, i);
        if (!finding->mistake || !finding->proof)
            return false;
        evidence_name(evidence, finding->mistake, "%s", finding->proof);
    }
    return true;
}

struct evidence *evidence_from_json(const struct assignment *assignment, const json_t *object)
{
    if (!json_object_get(object, "results"))
        return NULL;
    struct evidence stored = {.assignment = assignment};
    record_read(&evidence_schema, &stored, object);
    g_autoptr(evidence_t) evidence = evidence_new(assignment);
    evidence->by_run = stored.by_run;
    evidence->carried = stored.carried;
    bool whole = add_stored(evidence, &stored);
    record_clear(&evidence_schema, &stored);
    if (!whole)
        return NULL;
    return g_steal_pointer(&evidence);
}
