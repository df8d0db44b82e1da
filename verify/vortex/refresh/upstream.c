#include "vortex/refresh/upstream.h"

#include "base/file.h"
#include "base/text.h"
#include "process/process.h"
#include "vortex/job/copy.h"

#define GIT(folder, err, ...) \
    process_output(folder, ARGV("env", "GIT_TERMINAL_PROMPT=0", "git", __VA_ARGS__), err)

static bool went_well(char *output)
{
    g_free(output);
    return output != NULL;
}

char *upstream_resolve(const struct upstream *upstream, const char *ref, GError **err)
{
    /* An annotated tag's commit comes first, then a tag, then a branch. */
    g_autofree char *peeled = g_strconcat("refs/tags/", ref, "^{}", NULL);
    g_autofree char *tag = g_strconcat("refs/tags/", ref, NULL);
    g_autofree char *branch = g_strconcat("refs/heads/", ref, NULL);
    g_autofree char *answer =
        GIT(upstream->clone, err, "ls-remote", "--", upstream->remote, peeled, tag, branch);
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
    g_autofree char *objects =
        GIT(upstream->clone, err, "rev-parse", "--path-format=absolute", "--git-path", "objects");
    if (!objects)
        return false;
    g_autofree char *url =
        GIT(upstream->clone, err, "ls-remote", "--get-url", "--", upstream->remote);
    if (!url)
        return false;
    /* A remote that is a folder is named from the clone. */
    if (!g_path_is_absolute(url) && file_exists_in(upstream->clone, url))
        text_replace(&url, g_canonicalize_filename(url, upstream->clone));
    g_autofree char *git_folder = g_path_get_dirname(objects);
    g_autofree char *shallow = file_read_in(git_folder, "shallow");
    if (!file_make_folder(scratch, err))
        return false;
    if (!went_well(GIT(scratch, err, "init", "-q")))
        return false;
    if (!file_write_in(scratch, ".git/objects/info/alternates", objects, err))
        return false;
    if (shallow && !file_write_in(scratch, ".git/shallow", shallow, err))
        return false;
    if (!went_well(GIT(scratch, err, "config", "remote.origin.url", url)))
        return false;
    if (went_well(GIT(scratch, NULL, "cat-file", "-e", commit)))
        return true;
    if (!went_well(GIT(scratch, err, "fetch", "-q", "--no-tags", "--no-recurse-submodules", "--",
                       "origin", ref)))
        return false;
    return went_well(GIT(scratch, err, "cat-file", "-e", commit));
}

/* A submodule that the clone has at the same commit is copied, with what was built in it. */
static bool get_submodule(const struct upstream *upstream, const char *commit, const char *path,
                          GError **err)
{
    g_autofree char *own = g_build_filename(upstream->clone, path, ".", NULL);
    g_autofree char *copy = g_build_filename(upstream->scratch, path, NULL);
    g_autofree char *link = g_strconcat("HEAD:", path, NULL);
    g_autofree char *has = file_exists_in(own, ".git")
                               ? GIT(own, NULL, "rev-parse", "HEAD")
                               : GIT(upstream->clone, NULL, "rev-parse", link);
    g_autoptr(GPtrArray) names = file_list(own, NULL);
    if (!names || !names->len || g_strcmp0(has, commit) != 0) {
        if (!went_well(GIT(upstream->scratch, err, "submodule", "-q", "sync", "--", path)))
            return false;
        return went_well(GIT(upstream->scratch, err, "submodule", "-q", "update", "--init",
                             "--recursive", "--force", "--", path));
    }
    g_autofree char *records = g_build_filename(copy, ".git", NULL);
    bool copied = copy_tree(own, copy, COPY_FILES, err);
    file_remove_tree(records);
    return copied;
}

bool upstream_check_out(const struct upstream *upstream, const char *commit, GError **err)
{
    const char *scratch = upstream->scratch;
    g_autoptr(GPtrArray) names = file_list(scratch, err);
    for (guint i = 0; names && i < names->len; i++) {
        g_autofree char *path = g_build_filename(scratch, names->pdata[i], NULL);
        if (!g_str_equal(names->pdata[i], ".git"))
            file_remove_tree(path);
    }
    g_autofree char *entries =
        names && went_well(GIT(scratch, err, "checkout", "-q", "-f", "--detach", commit))
            ? GIT(scratch, err, "-c", "core.quotePath=false", "ls-tree", "-r", commit)
            : NULL;
    g_autoptr(GPtrArray) lines = text_lines(entries ? entries : "");
    for (guint i = 0; i < lines->len; i++) {
        const char *rest = lines->pdata[i];
        g_auto(GStrv) parts = text_skip(&rest, "160000 commit ") ? g_strsplit(rest, "\t", 2) : NULL;
        if (parts && !get_submodule(upstream, parts[0], parts[1], err))
            return false;
    }
    return entries != NULL;
}
