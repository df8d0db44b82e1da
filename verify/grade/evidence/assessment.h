/* All that was found in one hand-in. Its score follows from this, the rubric and the marks. */
#ifndef VXSTALL_GRADE_EVIDENCE_ASSESSMENT_H
#define VXSTALL_GRADE_EVIDENCE_ASSESSMENT_H

#include "grade/evidence/evidence.h"
#include "grade/intake/change.h"

struct part_assessment {
    bool graded;  /* whether the part counts in max_score */
    bool pending; /* whether it waits for a measurement */
    struct evidence *evidence;
    char *normal_digest; /* a digest of the change that ignores layout, or NULL */
    bool is_reference;   /* its normal_digest is that of the reference */
};

typedef struct assessment {
    const struct assignment *assignment;
    enum basis basis;
    enum refusal refusal;
    struct part_assessment parts[PART_COUNT];
    struct ledger *ledger;
    GPtrArray *notes;        /* for the student */
    GPtrArray *flags;        /* for the instructor alone */
    GPtrArray *measurements; /* the keys of those that its source was to have */
    char *diff;              /* what was graded, or NULL */
    GArray *fingerprints;    /* its fingerprints, as guint32 */
} assessment_t;

/* parts is how many are graded. It has no evidence yet. It is counted by reference. */
struct assessment *assessment_new(const struct assignment *assignment, int parts);
struct assessment *assessment_ref(struct assessment *assessment);
void assessment_unref(struct assessment *assessment);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(assessment_t, assessment_unref)

bool assessment_is_pending(const struct assessment *assessment);

/* Whether its evidence is whole, and can earn marks. */
bool assessment_is_scored(const struct assessment *assessment);

/* Keeps the first refusal. detail is a note for the student, and may be NULL. */
void assessment_refuse(struct assessment *assessment, enum refusal refusal, const char *detail);

/* Takes over evidence, and names its mistakes. */
void assessment_finish_part(struct assessment *assessment, enum part part,
                            struct evidence *evidence);

/* All but the evidence, the diff and the fingerprints, which are large, and are stored apart. */
json_t *assessment_to_json(const struct assessment *assessment);
struct assessment *assessment_from_json(const struct assignment *assignment, const json_t *object,
                                        struct evidence *const evidence[PART_COUNT]);

#endif
