/* A source tree seen through a reader, with changes kept in memory. */
#ifndef VXSTALL_PATCH_TREE_H
#define VXSTALL_PATCH_TREE_H

#include "base/error.h"

/* Returns the contents of path in source, or NULL if it has no such file. */
typedef char *tree_reader(const char *source, const char *path);

typedef struct tree {
    tree_reader *read;
    const char *source;
    GHashTable *files;  /* path -> contents, or NULL */
    GPtrArray *changed; /* the paths given to tree_set() */
} tree_t;

/* For a folder, the reader is file_read_in(). The source must outlive the tree. */
struct tree *tree_new(tree_reader *read, const char *source);
void tree_free(struct tree *tree);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(tree_t, tree_free)

const char *tree_get(struct tree *tree, const char *path);

/* Takes over contents. NULL removes the file. */
void tree_set(struct tree *tree, const char *path, char *contents);

/* Writes the changed files below folder. */
bool tree_write(struct tree *tree, const char *folder, GError **err);

#endif
