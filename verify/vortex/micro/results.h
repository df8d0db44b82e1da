/* The tests that ran on one model, and their stored form. See docs/reference/formats.md. */
#ifndef VXSTALL_VORTEX_MICRO_RESULTS_H
#define VXSTALL_VORTEX_MICRO_RESULTS_H

#include "vortex/job/provenance.h"
#include "vortex/micro/test.h"

typedef struct results {
    const struct assignment *assignment;
    struct provenance provenance;
    char *driver;
    char *assignment_id; /* NULL for the handout's */
    guint32 seed;
    int margin;          /* the cycles of a wait that the model may give to the ALU */
    int breakdown_class; /* of the extended counters, or 0 */
    GPtrArray *tests;
} results_t;
extern const struct schema results_schema;

/* No tests yet, and what the checkout's source says about its counters. */
struct results *results_new(const struct assignment *assignment, const char *driver, guint32 seed,
                            const char *source);
void results_free(struct results *results);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(results_t, results_free)

char *results_path(const char *folder, const char *driver);
struct results *results_load(const struct assignment *assignment, const char *path, GError **err);
bool results_save(const struct results *results, const char *path, GError **err);

/* Any JSON is safe to pass. What cannot be understood has not run. */
struct results *results_from_json(const struct assignment *assignment, const json_t *record);

/* A digest of all that the tests run and claim. */
char *tests_digest(const GPtrArray *tests);

#endif
