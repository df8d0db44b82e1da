/* Reads and writes quilt's records in a checkout, so that quilt can drive the series. */
#ifndef VXSTALL_PATCH_QUILT_H
#define VXSTALL_PATCH_QUILT_H

#include "patch/tree.h"

#define QUILT_PREFIX "vxstall" /* every series' folder among the patches begins so */

typedef struct quilt {
    struct tree *tree;
    char *folder;           /* the series' own among the patches, with its slash */
    char *patches;          /* where quilt looks in this checkout, relative to it */
    char *series;           /* likewise */
    GPtrArray *user_pushed; /* the user's pushed patches */
    guint own_pushed;       /* how many of ours are pushed */
    bool user_patch_on_top; /* one of the user's is pushed after ours */
} quilt_t;

/* own is the name of the series' folder. */
bool quilt_read(struct quilt *quilt, struct tree *tree, const char *own, GError **err);
void quilt_clear(struct quilt *quilt);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(quilt_t, quilt_clear)

/* The last of the user's pushed patches, or NULL. */
const char *quilt_top_user_patch(const struct quilt *quilt);

/* Keeps for quilt pop the text, or NULL, that a file had before our patch of that name. */
void quilt_back_up(const struct quilt *quilt, const char *patch, const char *path,
                   const char *text);

/* The file that path is a backup of, or else path itself. */
const char *quilt_original_of(const char *path);

/* Drops the backups of our patches. */
void quilt_forget(const struct quilt *quilt);

/* Records that of ours, just these patches are listed and pushed, after the user's pushed ones. */
bool quilt_record(const struct quilt *quilt, const GPtrArray *names, GError **err);

/* Drops the files that say where quilt looks. */
void quilt_uninstall(const struct quilt *quilt);

#endif
