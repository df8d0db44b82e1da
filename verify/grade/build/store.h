/*
 * The store of measurements in an output folder. Each has an identity: the base, the change, the
 * commands, the tests, the seed and the toolchain. So equal work is built once, a repeated run
 * builds nothing again, and nothing stale is ever used.
 */
#ifndef VXSTALL_GRADE_BUILD_STORE_H
#define VXSTALL_GRADE_BUILD_STORE_H

#include "grade/build/sandbox.h"
#include "grade/testbench/measurement.h"
#include "grade/testbench/testbench.h"
#include "patch/tree.h"
#include "vortex/job/job.h"

/* All that a worker on another machine must know. */
struct setup {
    char *base; /* a digest of the unpatched source */
    char *revision;
    struct workspace layout; /* as in struct mirror */
    char *commands;          /* the store sets this digest of them */
    enum sandbox_kind sandbox;
    struct build_limits limits;
    GPtrArray *hidden;
    int jobs;
    guint32 seed; /* 0 for the output folder's own secret one */
};

/* One change in one testbench. */
struct action {
    char *key;
    enum testbench_id testbench;
    bool unpatched;  /* and so trusted: it may write its source and the compiler cache */
    char *change;    /* a digest of the changed files */
    char *control;   /* the key of what is built beside it after a failure, or NULL */
    bool has_result; /* this process has found one that stands */
};

typedef struct store {
    const struct assignment *assignment;
    char *out;
    char *base_folder; /* the unpatched source */
    struct setup setup;
    char **test_sets; /* for each testbench, a digest of all that it runs, once that is needed */
    GHashTable *actions;
} store_t;

struct store *store_create(const struct assignment *assignment, const char *out,
                           const struct setup *setup, GError **err);
struct store *store_open(const struct assignment *assignment, const char *out, GError **err);
void store_free(struct store *store);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(store_t, store_free)

/* out/folder/name with a suffix. */
char *store_path(const struct store *store, const char *folder, const char *name,
                 const char *suffix);

/*
 * Sets aside a testbench's changed files to be measured. tree is NULL for the unpatched source,
 * which must be measured before any other of its testbench. The action belongs to the store.
 */
const struct action *store_action(struct store *store, enum testbench_id testbench,
                                  struct tree *tree, const char *control, GError **err);

char *store_unpatched_key(const struct store *store, enum testbench_id testbench);

/* An action that this or another process has made. */
const struct action *store_find(struct store *store, const char *key, GError **err);

/* The stored measurement, or NULL if there is none that stands. */
struct measurement *store_result(struct store *store, const char *key);
bool store_has_result(struct store *store, const char *key);
void store_forget(const struct store *store, const char *key);

/* Adds what it was measured on to the measurement, which has its tools already. */
bool store_save(const struct store *store, const struct action *action,
                struct measurement *measurement, GError **err);

#endif
