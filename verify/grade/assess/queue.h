/* The hand-ins whose source waits to be measured, and the order in which that is done. */
#ifndef VXSTALL_GRADE_ASSESS_QUEUE_H
#define VXSTALL_GRADE_ASSESS_QUEUE_H

#include "grade/assess/baseline.h"
#include "grade/evidence/assess.h"

typedef struct entry {
    void *owner; /* the caller's own */
    char *work;  /* the digest of its files */
    struct assessment *assessment;
    struct change_summary summary;
    const char *keys[TESTBENCH_COUNT]; /* of its measurements, or NULL; they belong to the store */
} entry_t;

/* Takes a reference to assessment. It may outlive change. */
struct entry *entry_new(struct assessment *assessment, const struct change *change);
void entry_free(struct entry *entry);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(entry_t, entry_free)

/* Whether a part of it is still to be measured. */
bool entry_waits(const struct entry *entry);

/* Called whenever an entry's assessment has come further. Returns false to stop. */
typedef bool queue_listener(const struct entry *entry, void *data, GError **err);

struct queue {
    struct store *store; /* NULL if only logs can be graded */
    struct pool_size size;
    bool flags_logs;
    struct baseline *baseline;
    const struct reference *reference;
    GPtrArray *entries;
    GHashTable *by_key; /* the entries that have a measurement's key */
    queue_listener *listener;
    void *data;
    enum part part; /* that is being measured */
};

void queue_init(struct queue *queue, struct baseline *baseline);
void queue_clear(struct queue *queue);

/* Plans the builds of an entry's pending parts. With again, their stored results are forgotten. */
bool queue_plan(const struct queue *queue, struct entry *entry, struct tree *tree, bool again,
                GError **err);

/* Takes over entry. */
void queue_add(struct queue *queue, struct entry *entry);

/* A sentence on how many builds are left, and how long they will take. */
char *queue_estimate(const struct queue *queue);

/* Measures a part of all entries. With warming, the baseline is made even if there is none. */
bool queue_run(struct queue *queue, enum part part, bool warming, GError **err);

#endif
