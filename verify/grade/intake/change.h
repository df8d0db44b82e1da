/* Works out what a hand-in changes in the course's tree, whatever shape it came in. */
#ifndef VXSTALL_GRADE_INTAKE_CHANGE_H
#define VXSTALL_GRADE_INTAKE_CHANGE_H

#include "grade/download/handin.h"
#include "grade/intake/base.h"
#include "grade/intake/ledger.h"
#include "grade/testbench/testbench.h"

/* What a score rests on. Stored by number. */
enum basis { BASIS_NONE, BASIS_LOGS, BASIS_SOURCE };

typedef struct change {
    const struct assignment *assignment;
    char *digest; /* of the files, whatever their names and wrapping */
    struct ledger *ledger;
    enum basis basis;
    struct tree *tree; /* the course's, with the changed files sorted; NULL without a base */
    GPtrArray *runs;   /* one for each run that students make, as far as it has them */
    bool has_source;   /* it seems to have source, which a course without a base cannot read */
    bool unordered;    /* as in struct handin */
    bool foreign;      /* its files lack much that the course's have */
} change_t;

/* base is NULL in a course without a checkout. NULL only for a fault of this machine. */
struct change *change_read(const struct assignment *assignment, const struct handin *handin,
                           struct base *base, int parts, GError **err);
void change_free(struct change *change);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(change_t, change_free)

/* A digest of a part's change that ignores comments and layout. NULL if it adds no code. */
char *change_normal_digest(struct tree *tree, enum part part);

#endif
