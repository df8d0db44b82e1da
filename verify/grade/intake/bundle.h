/* The files of one submission, in memory. No archive is ever unpacked onto a disk. */
#ifndef VXSTALL_GRADE_INTAKE_BUNDLE_H
#define VXSTALL_GRADE_INTAKE_BUNDLE_H

#include "base/error.h"

#define BUNDLE_MAX_ENTRIES 200000
#define BUNDLE_MAX_DEPTH 3              /* of archives within archives */
#define BUNDLE_MAX_FILE (32 << 20)      /* a larger file is left out */
#define BUNDLE_MAX_KEPT (256 << 20)     /* of all files that could matter */
#define BUNDLE_MAX_UNPACKED (8LL << 30) /* of all files */

struct bundle_file {
    char *path;
    GBytes *bytes;
};

typedef struct bundle {
    GArray *files; /* of struct bundle_file, in the order read */
    GPtrArray *notes;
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
void bundle_read_logs(const struct bundle *bundle, GPtrArray *runs);

/* A file's path as the student knows it, without the number of its upload. */
const char *bundle_shown_path(const struct bundle_file *file);

/* Calls visit for each regular file of a zip, until it returns false. False if it is no zip. */
struct archive;
typedef bool archive_visitor(const char *name, struct archive *archive, void *data, GError **err);
bool archive_visit(const char *path, archive_visitor *visit, void *data, GError **err);

/* Writes the entry that is being visited. */
bool archive_save(struct archive *archive, const char *path, GError **err);

#endif
