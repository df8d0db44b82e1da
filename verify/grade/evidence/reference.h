/* The results of our series on the course's own revision and toolchain. */
#ifndef VXSTALL_GRADE_EVIDENCE_REFERENCE_H
#define VXSTALL_GRADE_EVIDENCE_REFERENCE_H

#include "base/json.h"
#include "grade/testbench/testbench.h"

#define REFERENCE_HANDOUT "handout" /* the subfolder of the second reference's logs */

typedef struct reference {
    GPtrArray *runs;
    GPtrArray *handout; /* SimX's runs with get_uses(), where that reads a freed instruction */
    char *revision;     /* NULL if the folder does not record it */
    GHashTable *excluded[PART_COUNT]; /* names of the microtests that do not count */
} reference_t;

/* With no folder, an empty reference. Refuses logs that do not pass `vxstall verify`. */
struct reference *reference_load(const struct assignment *assignment, const char *folder,
                                 GError **err);
void reference_free(struct reference *reference);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(reference_t, reference_free)

#endif
