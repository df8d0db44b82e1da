/* The results of both models, side by side. */
#ifndef VXSTALL_VORTEX_MICRO_TABLE_H
#define VXSTALL_VORTEX_MICRO_TABLE_H

#include "doc/document.h"
#include "vortex/micro/judge.h"
#include "vortex/micro/results.h"

struct micro_row {
    const char *name;
    const struct test *test;
    struct judgement models[MODEL_COUNT];
    const char *contradiction; /* between the models, or NULL */
};

typedef struct micro_table {
    struct results *results[MODEL_COUNT]; /* NULL for a model that was not run */
    GArray *rows;
    guint counts[STATUS_COUNT]; /* of tests on models that were run */
} micro_table_t;

/* Reads and judges micro-simx.json and micro-rtlsim.json in a folder. One of them must exist. */
struct micro_table *micro_table_load(const struct assignment *assignment, const char *folder,
                                     GError **err);
void micro_table_free(struct micro_table *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(micro_table_t, micro_table_free)

const struct micro_row *micro_table_row(const struct micro_table *table, guint index);

/* With brief, only the findings and the counts. */
char *micro_report(const struct micro_table *table, enum markup markup, bool brief);

#endif
