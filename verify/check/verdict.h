/* Judges runs: the one result that every report format prints. */
#ifndef VXSTALL_CHECK_VERDICT_H
#define VXSTALL_CHECK_VERDICT_H

#include "check/expectation.h"
#include "log/run.h"

enum status { STATUS_PASSED, STATUS_FAILED, STATUS_SKIPPED, STATUS_COUNT };
extern const char *const status_names[STATUS_COUNT];

/* The mistakes that a failed check can tell from all others. Its hint says the same in words. */
enum suspect {
    SUSPECT_NONE,
    SUSPECT_COUNTED_TWICE,
    SUSPECT_SHARES_OF_CYCLES,
    SUSPECT_TRUNCATED,
    SUSPECT_NEVER_COUNTED,
    SUSPECT_UNINITIALISED,
    SUSPECT_UNPATCHED
};

struct check {
    const char *rule;
    const char *sentence; /* what the rule demands */
    enum status status;
    const struct run *run; /* a row of the table if that has no run; NULL for an unread file */
    long line;
    const char *message;  /* the numbers, or why it was skipped; NULL if passed */
    const char *hint;     /* the likely mistake, or NULL */
    enum suspect suspect; /* of no meaning unless it failed */
    bool expectation;     /* it is about the handout's own kernels, and no law of the counters */
};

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

/* The same among those that are no expectation. */
const struct check *verdict_first_broken_law(const struct verdict *verdict);

/* "file:line: run: message", as far as those are known. */
char *check_describe(const struct check *check);

#endif
