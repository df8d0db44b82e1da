#include "patch/journal.h"

#include "base/file.h"
#include "base/text.h"
#include "patch/quilt.h"

#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define WORK ".vxstall-work"
#define JOURNAL WORK "/journal"

bool journal_is_open(const char *checkout)
{
    return file_exists_in(checkout, JOURNAL);
}

static bool unlink_if_there(const char *path, GError **err)
{
    if (unlink(path) == 0)
        return true;
    if (errno == ENOENT)
        return true;
    return FAIL_ERRNO(err, path);
}

/* Also removes the folders of the series that this empties. */
static bool remove_file(const char *checkout, const char *name, GError **err)
{
    g_autofree char *path = g_build_filename(checkout, name, NULL);
    if (!unlink_if_there(path, err))
        return false;
    const char *ours = strstr(path + strlen(checkout), "/" QUILT_PREFIX);
    if (!ours)
        return true;
    for (char *slash = strrchr(path, '/'); slash > ours; slash = strrchr(path, '/')) {
        *slash = '\0';
        rmdir(path);
    }
    return true;
}

/* The file gets the mode of mode_source, or if that does not exist, the mode of any new file. */
static bool put_file(const char *folder, const char *name, const char *text,
                     const char *mode_source, GError **err)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autofree char *parent = g_path_get_dirname(path);
    struct stat info;
    bool has_mode = stat(mode_source, &info) == 0;
    if (!unlink_if_there(path, err))
        return false;
    if (!file_make_folder(parent, err))
        return false;
    if (!g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0666, err))
        return false;
    if (!has_mode)
        return true;
    if (chmod(path, info.st_mode & ALLPERMS) != 0)
        return FAIL_ERRNO(err, path);
    return true;
}

/* A file that is neither the old nor the new one was edited since, and is kept beside the old. */
static bool restore(const char *checkout, const char *name, GError **err)
{
    g_autofree char *old_path = g_build_filename(checkout, WORK "/old", name, NULL);
    g_autofree char *new_path = g_build_filename(checkout, WORK "/new", name, NULL);
    g_autofree char *old_text = file_read_in(old_path, NULL);
    g_autofree char *new_text = file_read_in(new_path, NULL);
    g_autofree char *now = file_read_in(checkout, name);
    if (!g_strcmp0(now, old_text))
        return true;
    if (now && *now && g_strcmp0(now, new_text) != 0) {
        g_autofree char *kept = g_strconcat(name, ".vxstall-kept", NULL);
        while (file_exists_in(checkout, kept))
            text_replace(&kept, g_strconcat(kept, "~", NULL));
        if (!put_file(checkout, kept, now, old_path, err))
            return false;
        (void)fprintf(stderr, "vxstall: your version of %s is kept as %s\n", name, kept);
    }
    if (old_text)
        return put_file(checkout, name, old_text, old_path, err);
    return remove_file(checkout, name, err);
}

/* Without the journal, what is left of the folder means nothing. */
static void close_journal(const char *checkout)
{
    g_autofree char *work = g_build_filename(checkout, WORK, NULL);
    remove_file(checkout, JOURNAL, NULL);
    file_remove_tree(work);
}

/* Restores each file that has a copy in that folder of the journal. */
static bool restore_all(const char *checkout, const char *copies, GError **err)
{
    g_autofree char *folder = g_build_filename(checkout, copies, NULL);
    g_autoptr(GPtrArray) names = file_walk_all(folder);
    for (guint i = 0; i < names->len; i++)
        if (!restore(checkout, names->pdata[i], err))
            return false;
    return true;
}

bool journal_recover(const char *checkout, GError **err)
{
    if (journal_is_open(checkout)) {
        if (!restore_all(checkout, WORK "/old", err))
            return false;
        if (!restore_all(checkout, WORK "/new", err))
            return false;
    }
    close_journal(checkout);
    return true;
}

/* Untouched files keep their times, so that make does not rebuild for them. */
static GPtrArray *list_differing(struct tree *tree)
{
    GPtrArray *names = g_ptr_array_new();
    for (guint i = 0; i < tree->changed->len; i++) {
        g_autofree char *now = file_read_in(tree->source, tree->changed->pdata[i]);
        if (g_strcmp0(now, tree_get(tree, tree->changed->pdata[i])) != 0)
            g_ptr_array_add(names, tree->changed->pdata[i]);
    }
    return names;
}

bool journal_check(struct tree *tree, GError **err)
{
    g_autoptr(GPtrArray) names = list_differing(tree);
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        g_autofree char *path = g_build_filename(tree->source, name, NULL);
        g_autofree char *text = file_read_in(path, NULL);
        struct stat info;
        if (lstat(path, &info) != 0)
            continue;
        if (S_ISLNK(info.st_mode))
            return REFUSE(err,
                          "%s is a symbolic link, and what it points to may be shared; put the "
                          "file itself in its place",
                          name);
        if (!text || strlen(text) != (size_t)info.st_size)
            return REFUSE(err, "%s cannot be read as a text file", name);
    }
    return true;
}

/* Copies a file into the journal, as it is and as it shall be. */
static bool save_copies(struct tree *tree, const char *name, GError **err)
{
    const char *checkout = tree->source;
    g_autofree char *now = file_read_in(checkout, name);
    g_autofree char *path = g_build_filename(checkout, name, NULL);
    /* quilt pop gives a file the mode of its backup. */
    g_autofree char *mode_source = g_build_filename(checkout, quilt_original_of(name), NULL);
    g_autofree char *old_name = g_build_filename(WORK "/old", name, NULL);
    g_autofree char *new_name = g_build_filename(WORK "/new", name, NULL);
    if (now) {
        if (!put_file(checkout, old_name, now, path, err))
            return false;
    }
    if (!tree_get(tree, name))
        return true;
    return put_file(checkout, new_name, tree_get(tree, name), mode_source, err);
}

static bool install(struct tree *tree, const char *name, GError **err)
{
    g_autofree char *recorded = g_build_filename(tree->source, WORK "/new", name, NULL);
    if (tree_get(tree, name))
        return put_file(tree->source, name, tree_get(tree, name), recorded, err);
    return remove_file(tree->source, name, err);
}

static bool write_changes(struct tree *tree, const GPtrArray *names, GError **err)
{
    for (guint i = 0; i < names->len; i++)
        if (!save_copies(tree, names->pdata[i], err))
            return false;
    if (!put_file(tree->source, JOURNAL, "", "", err))
        return false;
    for (guint i = 0; i < names->len; i++)
        if (!install(tree, names->pdata[i], err))
            return false;
    return true;
}

bool journal_commit(struct tree *tree, GError **err)
{
    g_autoptr(GPtrArray) names = list_differing(tree);
    /* All of this takes milliseconds, so an interrupt waits for its end. */
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    bool written = write_changes(tree, names, err);
    if (written)
        close_journal(tree->source);
    else
        journal_recover(tree->source, NULL);
    sigprocmask(SIG_SETMASK, &before, NULL);
    return written;
}
