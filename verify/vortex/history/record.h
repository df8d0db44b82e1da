/* One file of a history: the figures of one revision, configuration and toolchain. */
#ifndef VXSTALL_VORTEX_HISTORY_RECORD_H
#define VXSTALL_VORTEX_HISTORY_RECORD_H

#include "vortex/job/provenance.h"

struct recorded_figure {
    const char *metric; /* interned */
    double value;
    bool whole; /* it is a count */
};

struct recorded_test {
    char *name;
    char *digest;
    GArray *figures;
};

typedef struct history_record {
    char *revision; /* "" in a target; so is toolchain_id */
    int64_t date;
    char *series;
    struct tools toolchain;
    char *toolchain_id;
    char *driver;
    char *config;
    GPtrArray *tests;
} history_record_t;

/* provenance is NULL for a target. */
struct history_record *history_record_new(const struct provenance *provenance, const char *driver,
                                          const char *config);
struct history_record *history_record_load(const char *path, GError **err);
bool history_record_save(const struct history_record *record, const char *path, GError **err);
void history_record_free(struct history_record *record);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(history_record_t, history_record_free)

/* Its path in a history, less the ending. */
char *history_record_stem(const struct history_record *record);

/* A test with no figures yet, in the place of any of that name. */
struct recorded_test *history_record_add_test(struct history_record *record, const char *name,
                                              const char *digest);
void recorded_test_add_figure(struct recorded_test *test, struct recorded_figure figure);

/* NULL if it has none of that metric. */
const struct recorded_figure *recorded_test_figure(const struct recorded_test *test,
                                                   const char *metric);

#endif
