/* A folder of results: one file for each revision, configuration and toolchain. */
#ifndef VXSTALL_VORTEX_HISTORY_STORE_H
#define VXSTALL_VORTEX_HISTORY_STORE_H

#include "assignment/assignment.h"

/* One figure of one test. The strings belong to the history. */
struct entry {
    const char *revision;
    int64_t date;
    const char *toolchain; /* "" in a target, which is comparable with any; so is digest */
    const char *digest;
    const char *driver;
    const char *config;
    const char *test;
    const char *metric;
    double value;
};

typedef struct history {
    GPtrArray *records;
    GArray *entries; /* oldest revision first */
} history_t;

/* Files what `vxstall run` and `vxstall micro run` wrote. Refuses results that fail their checks.
 */
bool history_add(const struct assignment *assignment, const char *folder, const char *results,
                 GError **err);

/* Reads a folder, one of its files, or a table in the handout's form. */
struct history *history_load(const struct assignment *assignment, const char *path, GError **err);
void history_free(struct history *history);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(history_t, history_free)

const struct entry *history_entry(const struct history *history, guint index);

#endif
