/*
 * Builds and measures changes. A measurement is stored under a key made of the setup and the
 * changed files, so equal work is built once, and a resumed or repeated run builds nothing again.
 */
#ifndef VXSTALL_GRADE_WORKSHOP_H
#define VXSTALL_GRADE_WORKSHOP_H

#include "base/json.h"
#include "grade/mistake.h"
#include "place/tree.h"

#define WORKSHOP_FORMAT "vxstall-workshop"
#define WORKSHOP_VERSION 1
#define WORKSHOP_MAX_OUTPUT (16 << 20)

typedef struct workshop {
    char *out;
    json_t *setup; /* all that a worker on another machine must know */
} workshop_t;

/* Adds to setup the secret seed of this output folder, and saves it there. */
struct workshop *workshop_create(const char *out, json_t *setup, GError **err);
struct workshop *workshop_open(const char *out, GError **err);
void workshop_free(struct workshop *workshop);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(workshop_t, workshop_free)

bool workshop_probe(const struct workshop *workshop, GError **err);

/* The key of the unpatched tree, which must be measured before any other of its part. */
char *workshop_baseline_key(const struct workshop *workshop, enum part part);

/* Sets aside a part's changed files to be measured, and returns their key. */
char *workshop_submit(const struct workshop *workshop, enum part part, struct tree *tree,
                      GError **err);

/* The stored measurement, or NULL if there is none yet. */
json_t *workshop_result(const struct workshop *workshop, const char *key);
bool workshop_has_result(const struct workshop *workshop, const char *key);
void workshop_forget(const struct workshop *workshop, const char *key);

/* Measures, unless that is done. False only for a fault of this machine, which stores nothing. */
bool workshop_measure(const struct workshop *workshop, const char *key, GError **err);

#endif
