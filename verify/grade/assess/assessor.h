/*
 * From a hand-in to its assessment. It knows no course and no student, and the grader, the
 * students' check and the autograder all work through it.
 */
#ifndef VXSTALL_GRADE_ASSESS_ASSESSOR_H
#define VXSTALL_GRADE_ASSESS_ASSESSOR_H

#include "grade/assess/queue.h"

#define DEFAULT_MEMORY_MB 4096

/* Each text may be NULL, except out. */
struct assessor_request {
    const struct assignment *assignment;
    const char *out; /* an absolute path */
    const char *checkout;
    /* The commit at which a student started. The checkout is then theirs, and has no reference. */
    const char *from;
    const char *reference; /* a folder of logs */
    const char *build;
    const char *prepare;
    const char *launcher;
    enum sandbox_kind sandbox;
    char *const *exposed;     /* paths that students' builds may read */
    const GPtrArray *secrets; /* paths that they may not, beside those above; may be NULL */
    int parts;
    bool logs_count;
    bool flags_logs; /* that are not those of the source beside them */
    struct pool_size size;
    int timeout; /* as in struct setup; so are the next two */
    int memory;
    guint32 seed;
};

typedef struct assessor {
    struct assessor_request request;
    char *scratch;     /* a folder for uploads */
    struct base *base; /* NULL if only logs can be graded */
    struct reference *reference;
    char *reference_to_make; /* the folder for its logs, if they are missing */
    struct baseline baseline;
    struct queue queue;
} assessor_t;

/* It keeps the request's pointers. */
struct assessor *assessor_open(const struct assessor_request *request, GError **err);
void assessor_free(struct assessor *assessor);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(assessor_t, assessor_free)

struct assess_choices {
    bool as_is; /* what was understood is graded */
    bool again; /* what is stored of its measurements is forgotten */
};

/* Both are NULL only for a fault of this machine. The second does all that needs no build. */
struct change *assessor_read(const struct assessor *assessor, const struct handin *handin,
                             GError **err);
struct entry *assessor_take(struct assessor *assessor, const struct change *change,
                            struct assess_choices choices, GError **err);

/* The assessment of a hand-in that met such a fault. */
struct assessment *assessor_fault(const struct assessor *assessor);

/* Takes over an entry that waits. */
void assessor_add(struct assessor *assessor, struct entry *entry);

/* A few sentences on what assessor_run() will have to do. */
char *assessor_estimate(const struct assessor *assessor);

/* Measures all that waits. With warming, the baseline is made even if nothing does. */
bool assessor_run(struct assessor *assessor, bool warming, queue_listener *listener, void *data,
                  GError **err);

#endif
