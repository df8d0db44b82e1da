#include "vortex/refresh/upstream.h"

#include "base/file.h"
#include "base/text.h"
#include "process/process.h"
#include "vortex/job/copy.h"

#define GIT(...) ARGV("env", "GIT_TERMINAL_PROMPT=0", "git", __VA_ARGS__)

char *upstream_resolve(const struct upstream *upstream, const char *ref, GError **err)
{
    /* An annotated tag's commit comes first, then a tag, then a branch. */
    g_autofree char *peeled = g_strconcat("refs/tags/", ref, "^{}", NULL);
    g_autofree char *tag = g_strconcat("refs/tags/", ref, NULL);
    g_autofree char *branch = g_strconcat("refs/heads/", ref, NULL);
    g_autofree char *answer = process_output(
        upstream->clone, GIT("ls-remote", "--", upstream->remote, peeled, tag, branch), err);
    if (!answer) {
        g_prefix_error(err, "cannot ask the remote '%s' where %s points: ", upstream->remote, ref);
        return NULL;
    }
    g_auto(GStrv) words = text_words(answer);
    for (const char *const *name = ARGV(peeled, tag, branch); *name; name++)
        for (char **word = words; word[0] && word[1]; word += 2)
            if (g_str_equal(word[1], *name))
                return g_strdup(word[0]);
    error_set(err, ERROR_OTHER, "the remote '%s' has no tag or branch '%s'", upstream->remote, ref);
    return NULL;
}

bool upstream_fetch(const struct upstream *upstream, const char *ref, const char *commit,
                    GError **err)
{
    const char *scratch = upstream->scratch;
    g_autofree char *objects = process_output(
        upstream->clone, GIT("rev-parse", "--path-format=absolute", "--git-path", "objects"), err);
    if (!objects)
        return false;
    g_autofree char *url =
        process_output(upstream->clone, GIT("ls-remote", "--get-url", "--", upstream->remote), err);
    if (!url)
        return false;
    /* A remote that is a folder is named from the clone. */
    if (!g_path_is_absolute(url) && file_exists_in(upstream->clone, url))
        text_replace(&url, g_canonicalize_filename(url, upstream->clone));
    g_autofree char *git_folder = g_path_get_dirname(objects);
    g_autofree char *shallow = file_read_in(git_folder, "shallow");
    if (!file_make_folder(scratch, err))
        return false;
    if (!process_call(scratch, GIT("init", "-q"), err))
        return false;
    if (!file_write_in(scratch, ".git/objects/info/alternates", objects, err))
        return false;
    if (shallow) {
        if (!file_write_in(scratch, ".git/shallow", shallow, err))
            return false;
    }
    if (!process_call(scratch, GIT("config", "remote.origin.url", url), err))
        return false;
    if (process_call(scratch, GIT("cat-file", "-e", commit), NULL))
        return true;
    if (!process_call(
            scratch,
            GIT("fetch", "-q", "--no-tags", "--no-recurse-submodules", "--", "origin", ref), err))
        return false;
    return process_call(scratch, GIT("cat-file", "-e", commit), err);
}

/* Whether the clone has the submodule's files, at that commit. */
static bool clone_has_submodule(const struct upstream *upstream, const char *commit,
                                const char *path)
{
    g_autofree char *folder = g_build_filename(upstream->clone, path, NULL);
    g_autoptr(GPtrArray) names = file_list(folder, NULL);
    if (!names || !names->len)
        return false;
    g_autofree char *link = g_strconcat("HEAD:", path, NULL);
    g_autofree char *present = NULL;
    if (file_exists_in(folder, ".git"))
        present = process_output(folder, GIT("rev-parse", "HEAD"), NULL);
    else
        present = process_output(upstream->clone, GIT("rev-parse", link), NULL);
    return g_strcmp0(present, commit) == 0;
}

/* A submodule that the clone has at the same commit is copied, with what was built in it. */
static bool get_submodule(const struct upstream *upstream, const char *commit, const char *path,
                          GError **err)
{
    const char *scratch = upstream->scratch;
    if (!clone_has_submodule(upstream, commit, path)) {
        if (!process_call(scratch, GIT("submodule", "-q", "sync", "--", path), err))
            return false;
        return process_call(
            scratch,
            GIT("submodule", "-q", "update", "--init", "--recursive", "--force", "--", path), err);
    }
    g_autofree char *original = g_build_filename(upstream->clone, path, ".", NULL);
    g_autofree char *copy = g_build_filename(scratch, path, NULL);
    g_autofree char *records = g_build_filename(copy, ".git", NULL);
    bool copied = copy_tree(original, copy, COPY_FILES, err);
    file_remove_tree(records);
    return copied;
}

static bool remove_all_but_git(const char *folder, GError **err)
{
    g_autoptr(GPtrArray) names = file_list(folder, err);
    if (!names)
        return false;
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *path = g_build_filename(folder, names->pdata[i], NULL);
        if (!g_str_equal(names->pdata[i], ".git"))
            file_remove_tree(path);
    }
    return true;
}

bool upstream_check_out(const struct upstream *upstream, const char *commit, GError **err)
{
    const char *scratch = upstream->scratch;
    if (!remove_all_but_git(scratch, err))
        return false;
    if (!process_call(scratch, GIT("checkout", "-q", "-f", "--detach", commit), err))
        return false;
    g_autofree char *entries =
        process_output(scratch, GIT("-c", "core.quotePath=false", "ls-tree", "-r", commit), err);
    if (!entries)
        return false;
    g_autoptr(GPtrArray) lines = text_lines(entries);
    for (guint i = 0; i < lines->len; i++) {
        const char *rest = lines->pdata[i];
        bool is_submodule = text_skip(&rest, "160000 commit ");
        if (!is_submodule)
            continue;
        g_auto(GStrv) commit_and_path = g_strsplit(rest, "\t", 2);
        if (!get_submodule(upstream, commit_and_path[0], commit_and_path[1], err))
            return false;
    }
    return true;
}
