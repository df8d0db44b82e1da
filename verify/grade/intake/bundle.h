/* The files of one submission, in memory. No name from an archive ever reaches the disk. */
#ifndef VXSTALL_GRADE_INTAKE_BUNDLE_H
#define VXSTALL_GRADE_INTAKE_BUNDLE_H

#include "base/error.h"

#define BUNDLE_MAX_ENTRIES 200000
#define BUNDLE_MAX_DEPTH 3 /* of archives within archives */
#define BUNDLE_MAX_FILE \
    (32 << 20) /* a larger file is streamed, and left out unless it is a log or an archive */
#define BUNDLE_MAX_KEPT (256 << 20)     /* of all files that could matter */
#define BUNDLE_MAX_UNPACKED (8LL << 30) /* of all files */

struct bundle_file {
    char *path;
    GBytes *bytes;
};

typedef struct bundle {
    GArray *files;    /* of struct bundle_file, in the order read */
    GPtrArray *runs;  /* of the logs that were streamed */
    GPtrArray *notes; /* on what was left out */
    size_t entries;
    size_t kept;
    int64_t unpacked;
} bundle_t;

struct bundle *bundle_new(void);
void bundle_free(struct bundle *bundle);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(bundle_t, bundle_free)

/* Adds a file, folder or archive under name. What the student is to blame for is ERROR_REFUSED. */
bool bundle_add(struct bundle *bundle, const char *path, const char *name, GError **err);

const struct bundle_file *bundle_at(const struct bundle *bundle, guint index);

/* A file as UTF-8 with line feeds, or NULL if it is no text. */
char *bundle_text(const struct bundle_file *file);

/* Adds the runs of all its logs, with misworded lines taken for what they mean. */
void bundle_read_logs(struct bundle *bundle, GPtrArray *runs);

/* A file's path as the student knows it, without the number of its upload. */
const char *bundle_shown_path(const struct bundle_file *file);

/* Writes the current member of an archive. Damage and excess are ERROR_REFUSED. */
struct archive;
bool bundle_save_member(struct archive *archive, const char *path, GError **err);

#endif
