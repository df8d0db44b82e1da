/* One revision's table, and the limits that lie beside it. */
#ifndef VXSTALL_VORTEX_VERIFY_EXPECTATION_H
#define VXSTALL_VORTEX_VERIFY_EXPECTATION_H

#include "base/error.h"
#include "vortex/log/run.h"

#define EXPECTATION_LIMITS_FILE "limits.ini"

enum limit { LIMIT_TOTALS_GAP, LIMIT_ALU_GAP_MIN, LIMIT_ALU_GAP_MAX, LIMIT_CORE_SPREAD };

typedef struct expectation {
    GPtrArray *rows; /* of struct run */
    GArray *limits;  /* of struct setting; NULL without a limits file */
} expectation_t;

struct expectation *expectation_load(const struct assignment *assignment, const char *table_path,
                                     GError **err);
void expectation_free(struct expectation *expectation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(expectation_t, expectation_free)

/* The row that the run answers, or NULL. */
const struct run *expectation_row(const struct expectation *expectation, const struct run *run);

/* False if the limit is not given. *value is NaN where the run is exempt from it. */
bool expectation_limit(const struct expectation *expectation, const struct run *run,
                       enum limit limit, double *value);

#endif
