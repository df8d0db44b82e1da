/* Splits what an instructor passes into hand-ins: whose they are, and which files they have. */
#ifndef VXSTALL_GRADE_DOWNLOAD_HANDIN_H
#define VXSTALL_GRADE_DOWNLOAD_HANDIN_H

#include "grade/download/identity.h"
#include "grade/download/pattern.h"

#define HANDIN_MAX_FILES 200000
#define HANDIN_MAX_BYTES (8LL << 30) /* unpacked */

enum upload_state { UPLOAD_READY, UPLOAD_DAMAGED, UPLOAD_TOO_LARGE, UPLOAD_NO_FILE };

/* A file or folder as the student sent it. */
struct upload {
    char *name;     /* "" for a folder that is the whole upload */
    uint64_t order; /* as in struct parsed_name */
    guint member;
    char *path; /* where it lies while the hand-in is delivered */
    enum upload_state state;
};

struct handin {
    GPtrArray *people; /* of struct identity; several for a group */
    GArray *uploads;
    uint64_t order;         /* of the latest upload */
    char *time;             /* likewise, or NULL */
    GPtrArray *attachments; /* its uploads in Canvas; see attachment.h */
    bool late;
    bool unordered; /* it may be several tries, whose names do not show their order */
};

/* The hand-ins of one operand. */
typedef struct batch {
    struct download *download;
    enum layout layout;
    GPtrArray *handins;
    GPtrArray *unmatched; /* the names of members that fit no student */
    GPtrArray *ambiguous; /* and of those that fit several */
} batch_t;

struct batch_request {
    bool single;                   /* the operand is one student's, whatever its files are called */
    GHashTable *users;             /* the Canvas ids that the course knows */
    const char *scratch;           /* a folder for the members of a zip */
    const struct pattern *pattern; /* may be NULL; the next two go with it */
    pattern_lookup *lookup;
    void *data;
};

/* Reads only names. Refuses a class's download that is cut short. */
struct batch *batch_open(const char *operand, struct batch_request request, GError **err);
void batch_free(struct batch *batch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(batch_t, batch_free)

#endif
