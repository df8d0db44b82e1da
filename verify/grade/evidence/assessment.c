#include "grade/evidence/assessment.h"

#include "grade/evidence/naming.h"

struct assessment *assessment_new(int parts)
{
    struct assessment *assessment = g_rc_box_new0(struct assessment);
    assessment->ledger = ledger_new();
    assessment->notes = g_ptr_array_new_with_free_func(g_free);
    assessment->flags = g_ptr_array_new_with_free_func(g_free);
    assessment->measurements = g_ptr_array_new_with_free_func(g_free);
    assessment->prints = g_array_new(false, false, sizeof(guint32));
    for (enum part part = 0; part < PART_COUNT; part++)
        assessment->parts[part] =
            (struct part_assessment){(int)part < parts, .evidence = evidence_new()};
    return assessment;
}

struct assessment *assessment_ref(struct assessment *assessment)
{
    return g_rc_box_acquire(assessment);
}

static void assessment_clear(void *data)
{
    struct assessment *assessment = data;
    ledger_free(assessment->ledger);
    g_ptr_array_unref(assessment->notes);
    g_ptr_array_unref(assessment->flags);
    g_ptr_array_unref(assessment->measurements);
    g_array_unref(assessment->prints);
    g_free(assessment->diff);
    for (enum part part = 0; part < PART_COUNT; part++) {
        evidence_free(assessment->parts[part].evidence);
        g_free(assessment->parts[part].likeness);
    }
}

void assessment_unref(struct assessment *assessment)
{
    g_rc_box_release_full(assessment, assessment_clear);
}

bool assessment_is_pending(const struct assessment *assessment)
{
    return assessment->parts[PART_A].pending || assessment->parts[PART_B].pending;
}

void assessment_refuse(struct assessment *assessment, enum refusal refusal, const char *detail)
{
    if (assessment->refusal)
        return;
    assessment->refusal = refusal;
    if (detail)
        g_ptr_array_add(assessment->notes, g_strdup(detail));
}

void assessment_finish_part(struct assessment *assessment, enum part part,
                            struct evidence *evidence)
{
    naming_add_findings(evidence);
    evidence_free(assessment->parts[part].evidence);
    assessment->parts[part].evidence = evidence;
    assessment->parts[part].pending = false;
}

static json_t *part_to_json(const struct part_assessment *part)
{
    const struct evidence *evidence = part->evidence;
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
    for (int item = 0; carried && item < item_count; item++)
        json_array_append_new(carried, json_real(evidence->carried[item]));
    return json_pack("{sb sb sb ss? so so so*}", "is_reference", part->is_reference, "graded",
                     part->graded, "pending", part->pending, "likeness", part->likeness, "findings",
                     findings, "results", results, "carried", carried);
}

json_t *assessment_to_json(const struct assessment *assessment)
{
    json_t *prints = json_array();
    for (guint i = 0; i < assessment->prints->len; i++)
        json_array_append_new(prints, json_integer(g_array_index(assessment->prints, guint32, i)));
    return json_pack("{si si so so so so so so so so}", "basis", assessment->basis, "refusal",
                     assessment->refusal, "ledger", ledger_to_json(assessment->ledger), "notes",
                     json_texts(assessment->notes), "flags", json_texts(assessment->flags),
                     "measurements", json_texts(assessment->measurements), "diff",
                     json_text(assessment->diff), "prints", prints, "a",
                     part_to_json(&assessment->parts[PART_A]), "b",
                     part_to_json(&assessment->parts[PART_B]));
}

static bool part_from_json(struct part_assessment *part, const json_t *object)
{
    struct evidence *evidence = part->evidence;
    const json_t *results = json_object_get(object, "results");
    const json_t *findings = json_object_get(object, "findings");
    const json_t *carried = json_object_get(object, "carried");
    part->graded = json_is_true(json_object_get(object, "graded"));
    part->pending = json_is_true(json_object_get(object, "pending"));
    part->is_reference = json_is_true(json_object_get(object, "is_reference"));
    part->likeness = g_strdup(json_string_value(json_object_get(object, "likeness")));
    evidence->carried = carried ? g_new0(double, MAX_ITEMS) : NULL;
    for (int item = 0; carried && item < item_count; item++)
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
            return false;
        evidence_add(evidence, test, (enum property)property, outcome_find(outcome), proves,
                     json_string_value(detail));
    }
    for (size_t i = 0; i < json_array_size(findings); i++) {
        const char *id;
        const char *proof;
        if (json_unpack(json_array_get(findings, i), "[ss]", &id, &proof) != 0)
            return false;
        evidence_name(evidence, id, "%s", proof);
    }
    return results != NULL;
}

void assessment_read_prints(struct assessment *assessment, const json_t *object)
{
    const json_t *prints = json_object_get(object, "prints");
    for (size_t i = 0; i < json_array_size(prints); i++)
        g_array_append_vals(assessment->prints,
                            &(guint32){(guint32)json_integer_value(json_array_get(prints, i))}, 1);
}

struct assessment *assessment_from_json(const json_t *object)
{
    g_autoptr(assessment_t) assessment = assessment_new(0);
    assessment->basis = (enum basis)CLAMP(json_get_int(object, "basis"), 0, BASIS_SOURCE);
    assessment->refusal =
        (enum refusal)CLAMP(json_get_int(object, "refusal"), 0, REFUSAL_COUNT - 1);
    assessment->diff = g_strdup(json_string_value(json_object_get(object, "diff")));
    ledger_read_json(assessment->ledger, json_object_get(object, "ledger"));
    json_get_texts(object, "notes", assessment->notes);
    json_get_texts(object, "flags", assessment->flags);
    json_get_texts(object, "measurements", assessment->measurements);
    assessment_read_prints(assessment, object);
    for (enum part part = 0; part < PART_COUNT; part++) {
        assessment->parts[part].evidence->by_run = assessment->basis == BASIS_LOGS;
        if (!part_from_json(&assessment->parts[part], json_object_get(object, part_names[part])))
            return NULL;
    }
    return g_steal_pointer(&assessment);
}
