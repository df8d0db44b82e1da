#include "grade/evidence/assessment.h"

#include "base/record.h"
#include "grade/evidence/naming.h"

/* Unlike an ordinary text, it is stored as null where there is none. */
static void write_normal_digest(const void *record, json_t *object)
{
    const struct part_assessment *part = record;
    json_object_set_new(object, "likeness", json_text(part->normal_digest));
}

static void read_normal_digest(void *record, const json_t *object)
{
    struct part_assessment *part = record;
    part->normal_digest = g_strdup(json_string_value(json_object_get(object, "likeness")));
}

static const struct field part_fields[] = {
    {"is_reference", FIELD_FLAG, MEMBER(struct part_assessment, is_reference)},
    {"graded", FIELD_FLAG, MEMBER(struct part_assessment, graded)},
    {"pending", FIELD_FLAG, MEMBER(struct part_assessment, pending)},
    {"likeness", FIELD_CUSTOM, .read = read_normal_digest, .write = write_normal_digest},
};
static const struct schema part_schema = {FIELDS(struct part_assessment, part_fields)};

static void write_ledger(const void *record, json_t *object)
{
    const struct assessment *assessment = record;
    json_object_set_new(object, "ledger", ledger_to_json(assessment->ledger));
}

static void read_ledger(void *record, const json_t *object)
{
    struct assessment *assessment = record;
    assessment->ledger = ledger_from_json(json_object_get(object, "ledger"));
}

static const struct field assessment_fields[] = {
    {"basis", FIELD_INTEGER, MEMBER(struct assessment, basis), .most = BASIS_SOURCE},
    {"refusal", FIELD_INTEGER, MEMBER(struct assessment, refusal), .most = REFUSAL_COUNT - 1},
    {"ledger", FIELD_CUSTOM, .read = read_ledger, .write = write_ledger},
    {"notes", FIELD_TEXTS, MEMBER(struct assessment, notes)},
    {"flags", FIELD_TEXTS, MEMBER(struct assessment, flags)},
    {"measurements", FIELD_TEXTS, MEMBER(struct assessment, measurements)},
    {"a", FIELD_RECORD, MEMBER(struct assessment, parts[PART_A]), .schema = &part_schema},
    {"b", FIELD_RECORD, MEMBER(struct assessment, parts[PART_B]), .schema = &part_schema},
};
static const struct schema assessment_schema = {FIELDS(struct assessment, assessment_fields)};

/* Its parts still lack their evidence. object may be NULL. */
static struct assessment *read_assessment(const struct assignment *assignment, const json_t *object)
{
    struct assessment *assessment = g_rc_box_new0(struct assessment);
    record_read(&assessment_schema, assessment, object);
    assessment->assignment = assignment;
    assessment->fingerprints = g_array_new(false, false, sizeof(guint32));
    return assessment;
}

struct assessment *assessment_new(const struct assignment *assignment, int parts)
{
    struct assessment *assessment = read_assessment(assignment, NULL);
    for (enum part part = 0; part < PART_COUNT; part++) {
        assessment->parts[part].graded = (int)part < parts;
        assessment->parts[part].evidence = evidence_new(assignment);
    }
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
    record_clear(&assessment_schema, assessment);
    g_array_unref(assessment->fingerprints);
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

json_t *assessment_to_json(const struct assessment *assessment)
{
    return record_write(&assessment_schema, assessment);
}

struct assessment *assessment_from_json(const struct assignment *assignment, const json_t *object,
                                        struct evidence *const evidence[PART_COUNT])
{
    struct assessment *assessment = read_assessment(assignment, object);
    for (enum part part = 0; part < PART_COUNT; part++)
        assessment->parts[part].evidence = evidence_ref(evidence[part]);
    return assessment;
}
