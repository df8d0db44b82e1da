#include "grade/evidence/assessment.h"

#include "grade/evidence/naming.h"

struct assessment *assessment_new(const struct assignment *assignment, int parts)
{
    struct assessment *assessment = g_rc_box_new0(struct assessment);
    assessment->assignment = assignment;
    assessment->ledger = ledger_new();
    assessment->notes = g_ptr_array_new_with_free_func(g_free);
    assessment->flags = g_ptr_array_new_with_free_func(g_free);
    assessment->measurements = g_ptr_array_new_with_free_func(g_free);
    assessment->prints = g_array_new(false, false, sizeof(guint32));
    for (enum part part = 0; part < PART_COUNT; part++)
        assessment->parts[part] = (struct part_assessment){.graded = (int)part < parts,
                                                           .evidence = evidence_new(assignment)};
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
        evidence_unref(assessment->parts[part].evidence);
        g_free(assessment->parts[part].normal_digest);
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

bool assessment_is_scored(const struct assessment *assessment)
{
    return !assessment->refusal && !assessment_is_pending(assessment);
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
    evidence_unref(assessment->parts[part].evidence);
    assessment->parts[part].evidence = evidence;
    assessment->parts[part].pending = false;
}

static json_t *part_to_json(const struct part_assessment *part)
{
    return json_pack("{sb sb sb ss?}", "is_reference", part->is_reference, "graded", part->graded,
                     "pending", part->pending, "likeness", part->normal_digest);
}

json_t *assessment_to_json(const struct assessment *assessment)
{
    return json_pack("{si si so so so so so so}", "basis", assessment->basis, "refusal",
                     assessment->refusal, "ledger", ledger_to_json(assessment->ledger), "notes",
                     json_texts(assessment->notes), "flags", json_texts(assessment->flags),
                     "measurements", json_texts(assessment->measurements), "a",
                     part_to_json(&assessment->parts[PART_A]), "b",
                     part_to_json(&assessment->parts[PART_B]));
}

struct assessment *assessment_from_json(const struct assignment *assignment, const json_t *object,
                                        struct evidence *const evidence[PART_COUNT])
{
    struct assessment *assessment = assessment_new(assignment, 0);
    assessment->basis = (enum basis)CLAMP(json_get_int(object, "basis"), 0, BASIS_SOURCE);
    assessment->refusal =
        (enum refusal)CLAMP(json_get_int(object, "refusal"), 0, REFUSAL_COUNT - 1);
    ledger_read_json(assessment->ledger, json_object_get(object, "ledger"));
    json_get_texts(object, "notes", assessment->notes);
    json_get_texts(object, "flags", assessment->flags);
    json_get_texts(object, "measurements", assessment->measurements);
    for (enum part part = 0; part < PART_COUNT; part++) {
        const json_t *stored = json_object_get(object, part_names[part]);
        evidence_unref(assessment->parts[part].evidence);
        assessment->parts[part] = (struct part_assessment){
            .graded = json_is_true(json_object_get(stored, "graded")),
            .pending = json_is_true(json_object_get(stored, "pending")),
            .evidence = evidence_ref(evidence[part]),
            .normal_digest = g_strdup(json_string_value(json_object_get(stored, "likeness"))),
            .is_reference = json_is_true(json_object_get(stored, "is_reference"))};
    }
    return assessment;
}
