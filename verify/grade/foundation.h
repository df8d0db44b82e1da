/* What every grade of a part rests on: the unpatched tree and the reference, built and measured. */
#ifndef VXSTALL_GRADE_FOUNDATION_H
#define VXSTALL_GRADE_FOUNDATION_H

#include "grade/build/pool.h"
#include "grade/score/source.h"
#include "grade/student.h"

typedef struct foundation {
    const char *unpatched[STAGE_COUNT]; /* keys, which belong to the store */
    const char *reference[STAGE_COUNT]; /* NULL in a student's own check */
    const char *handout[STAGE_COUNT];   /* NULL unless the base needs the second reference */
    char *likeness[PART_COUNT];         /* of the reference */
    char *types;
    struct standard standard;
    GPtrArray *gaps[PART_COUNT]; /* what cannot be tested here, in words */
} foundation_t;

void foundation_clear(struct foundation *foundation);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(foundation_t, foundation_clear)

/* Orders the builds of the first parts. A student's own check has no series, and one stage a part.
 */
bool foundation_order(struct foundation *foundation, struct store *store, const char *base,
                      int parts, bool with_series, GError **err);

/* Measures them for a part. *refusal is why they cannot be had, which is nobody's mistake. */
bool foundation_lay(struct foundation *foundation, const struct pool *pool, enum part part,
                    enum refusal *refusal, GError **err);

#endif
