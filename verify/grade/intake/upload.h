/* The files of one submission, in memory. No name from an archive ever reaches the disk. */
#ifndef VXSTALL_GRADE_INTAKE_UPLOAD_H
#define VXSTALL_GRADE_INTAKE_UPLOAD_H

#include "base/error.h"

#define UPLOAD_MAX_ENTRIES 200000
#define UPLOAD_MAX_DEPTH 3 /* of archives within archives */
#define UPLOAD_MAX_FILE \
    (32 << 20) /* a larger file is streamed, and left out unless it is a log or an archive */
#define UPLOAD_MAX_KEPT (256 << 20)     /* of all files that could matter */
#define UPLOAD_MAX_UNPACKED (8LL << 30) /* of all files */

struct upload_file {
    char *path;
    GBytes *bytes;
};

typedef struct upload {
    GArray *files;    /* of struct upload_file, in the order read */
    GPtrArray *runs;  /* of the logs that were streamed */
    GPtrArray *notes; /* on what was left out */
    size_t entries;
    size_t kept;
    int64_t unpacked;
} upload_t;

struct upload *upload_new(void);
void upload_free(struct upload *upload);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(upload_t, upload_free)

/* Adds a file, folder or archive under name. What the student is to blame for is ERROR_REFUSED. */
bool upload_add(struct upload *upload, const char *path, const char *name, GError **err);

const struct upload_file *upload_at(const struct upload *upload, guint index);

/* A file as UTF-8 with line feeds, or NULL if it is no text. */
char *upload_text(const struct upload_file *file);

/* Adds the runs of all its logs, with misworded lines taken for what they mean. */
void upload_read_logs(struct upload *upload, GPtrArray *runs);

/* A file's path as the student knows it, without the number of its upload. */
const char *upload_shown_path(const struct upload_file *file);

/* Writes the current member of an archive. Damage and excess are ERROR_REFUSED. */
struct archive;
bool upload_save_member(struct archive *archive, const char *path, GError **err);

#endif
