#include "patch/place.h"

#include "base/text.h"
#include "patch/resolve.h"
#include "process/process.h"

#define MAX_SEARCHED "--max-count=300"
#define MAX_TRIED "--max-count=100"

/* source is the commit, a colon and the repository. */
static char *read_from_commit(const char *source, const char *path)
{
    const char *colon = strchr(source, ':');
    g_autofree char *commit = g_strndup(source, (size_t)(colon - source));
    return git_read_file(colon + 1, commit, path);
}

char *placing_problem(const char *repository, const char *commit, const GPtrArray *patches)
{
    g_autofree char *source = g_strconcat(commit, ":", repository, NULL);
    g_autoptr(tree_t) tree = tree_new(read_from_commit, source);
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) texts = resolve_series(patches, tree, &error);
    return texts ? NULL : g_strdup(error->message);
}

/* git's arguments, then every path that the series names. */
static char *git_on_our_paths(const char *repository, const char *const *first,
                              const GPtrArray *patches, GError **err)
{
    g_autoptr(GPtrArray) argv = g_ptr_array_new();
    for (; *first; first++)
        g_ptr_array_add(argv, (void *)*first);
    g_ptr_array_extend_and_steal(argv, series_paths(patches));
    g_ptr_array_add(argv, NULL);
    return process_output(repository, (const char *const *)argv->pdata, err);
}

char *placing_first_failure(const char *repository, const char *commit, const GPtrArray *patches)
{
    g_autofree char *log = git_on_our_paths(
        repository,
        ARGV("git", "log", "--first-parent", MAX_SEARCHED, "--format=%H %as %s", commit, "--"),
        patches, NULL);
    g_autoptr(GPtrArray) lines = text_lines(text_or_empty(log));
    for (guint i = 1; i < lines->len; i++) {
        g_autofree char *earlier = g_strndup(lines->pdata[i], strcspn(lines->pdata[i], " "));
        g_autofree char *problem = placing_problem(repository, earlier, patches);
        if (!problem)
            return g_strconcat("It placed until upstream's commit ", lines->pdata[i - 1], NULL);
    }
    return g_strdup("It places on no earlier commit within reach: the ref has moved back, or the "
                    "history is shallow.");
}

char *placing_files(const char *repository, const char *commit, const GPtrArray *patches,
                    GError **err)
{
    return git_on_our_paths(repository, ARGV("git", "ls-tree", "--full-tree", commit, "--"),
                            patches, err);
}

char *placing_summary(const char *repository, const GPtrArray *patches, GError **err)
{
    g_autofree char *log = git_on_our_paths(
        repository, ARGV("git", "log", MAX_TRIED, "--format=%h", "HEAD", "--"), patches, err);
    if (!log)
        return NULL;
    g_autoptr(GPtrArray) commits = text_lines(log);
    g_autofree char *newest = NULL;
    guint placed = 0;
    for (guint i = 0; i < commits->len; i++) {
        g_autofree char *problem = placing_problem(repository, commits->pdata[i], patches);
        if (!problem)
            placed++;
        else if (!newest)
            newest = g_strdup_printf("The newest that refuses it is %s: %s\n",
                                     (char *)commits->pdata[i], g_strdelimit(problem, "\n", '\0'));
    }
    return g_strdup_printf("The series places on %u of the last %u commits that changed its "
                           "files.\n%s",
                           placed, commits->len, text_or_empty(newest));
}
