#include "patch/tree.h"

#include "base/file.h"
#include "base/text.h"

struct tree *tree_new(tree_reader *read, const char *source)
{
    struct tree *tree = g_new0(struct tree, 1);
    tree->read = read;
    tree->source = source;
    tree->files = text_table_new();
    tree->changed = g_ptr_array_new_with_free_func(g_free);
    return tree;
}

void tree_free(struct tree *tree)
{
    g_hash_table_unref(tree->files);
    g_ptr_array_unref(tree->changed);
    g_free(tree);
}

const char *tree_get(struct tree *tree, const char *path)
{
    if (tree->read && !g_hash_table_contains(tree->files, path))
        g_hash_table_insert(tree->files, g_strdup(path), tree->read(tree->source, path));
    return g_hash_table_lookup(tree->files, path);
}

void tree_set(struct tree *tree, const char *path, char *contents)
{
    if (!text_in(tree->changed, path))
        g_ptr_array_add(tree->changed, g_strdup(path));
    g_hash_table_insert(tree->files, g_strdup(path), contents);
}

bool tree_write(struct tree *tree, const char *folder, GError **err)
{
    for (guint i = 0; i < tree->changed->len; i++) {
        const char *path = tree->changed->pdata[i];
        if (!file_write_in(folder, path, tree_get(tree, path), err))
            return false;
    }
    return true;
}
