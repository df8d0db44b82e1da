/* Judges runs: the one result that every report format prints. */
#ifndef VXSTALL_VORTEX_VERIFY_VERDICT_H
#define VXSTALL_VORTEX_VERIFY_VERDICT_H

#include "vortex/verify/rule.h"

typedef struct verdict {
    const GPtrArray *runs;
    GArray *checks;
    guint counts[STATUS_COUNT];
    GHashTable *failed_runs;
    GStringChunk *strings;
} verdict_t;

/* unread holds messages about files with no run. It and expectation may be NULL. */
struct verdict *verdict_new(const GPtrArray *runs, const GPtrArray *unread,
                            const struct expectation *expectation);
void verdict_free(struct verdict *verdict);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(verdict_t, verdict_free)

const struct check *verdict_check(const struct verdict *verdict, guint index);
bool verdict_run_failed(const struct verdict *verdict, const struct run *run);

/* The first failed check, or NULL. */
const struct check *verdict_first_finding(const struct verdict *verdict);

/* The same among the rules that hold for any program. */
const struct check *verdict_first_broken_law(const struct verdict *verdict);

/* "file:line: run: message", as far as those are known. */
char *check_describe(const struct check *check);

#endif
