#include "patch/capture.h"

#include "base/file.h"
#include "base/text.h"
#include "patch/apply.h"
#include "patch/choose.h"
#include "patch/quilt.h"
#include "patch/resolve.h"
#include "patch/unified.h"
#include "process/process.h"

#include <sys/stat.h>

#define MAX_VERSIONS "--max-count=40"

static char *read_committed(const char *checkout, const char *path)
{
    return git_read_file(checkout, "HEAD", path);
}

/* Runs a script that prints paths, with the pathspecs as its arguments. */
static GPtrArray *ask_git(const char *checkout, const char *script, char *const *pathspecs,
                          GError **err)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (const char *const *word = ARGV("sh", "-ec", script, "sh"); *word; word++)
        g_strv_builder_add(builder, *word);
    for (; *pathspecs; pathspecs++)
        g_strv_builder_add(builder, *pathspecs);
    g_auto(GStrv) argv = g_strv_builder_end(builder);
    g_autofree char *list = process_output(checkout, (const char *const *)argv, err);
    return list ? text_lines(list) : NULL;
}

static bool is_own_record(const struct capture *capture, const char *path)
{
    g_autofree char *own = file_real_path(capture->folder);
    g_autofree char *top = file_real_path(capture->checkout);
    g_autofree char *whole = g_build_filename(top, path, NULL);
    return file_below(whole, own) ||
           text_matches("^(\\.pc/|patches/(series$|" QUILT_PREFIX "))", path);
}

/*
 * The files that may differ from the series: those that git sees as changed or new, and those that
 * the series changes, since an edit of them may have been taken back.
 */
static GPtrArray *list_candidates(const struct capture *capture, char *const *pathspecs,
                                  GError **err)
{
    const char *changed =
        "git -c core.quotePath=false diff --name-only --no-renames --relative "
        "--ignore-submodules=untracked HEAD -- \"$@\"\n"
        "git -c core.quotePath=false ls-files --others --exclude-standard -- \"$@\"";
    const char *tracked = "git -c core.quotePath=false ls-files -- \"$@\"";
    g_autoptr(GPtrArray) paths = ask_git(capture->checkout, changed, pathspecs, err);
    g_autoptr(GPtrArray) named = paths ? ask_git(capture->checkout, tracked, pathspecs, err) : NULL;
    if (!named)
        return NULL;
    g_autoptr(GPtrArray) patched = series_paths(capture->earlier);
    for (guint i = 0; i < patched->len; i++)
        if (!*pathspecs || text_in(named, patched->pdata[i]))
            text_add_once(paths, "%s", (char *)patched->pdata[i]);
    for (guint i = paths->len; i-- > 0;)
        if (is_own_record(capture, paths->pdata[i]))
            g_ptr_array_remove_index(paths, i);
    return g_steal_pointer(&paths);
}

/* Otherwise a mistyped path would leave its edit out. */
static bool check_pathspecs(const struct capture *capture, const GPtrArray *edited, GError **err)
{
    for (char *const *pathspec = capture->paths; *pathspec; pathspec++) {
        g_autoptr(GPtrArray) paths = list_candidates(capture, (char *[]){*pathspec, NULL}, err);
        if (!paths)
            return false;
        bool matches = text_matches("^:(!|\\^|\\(.*exclude)", *pathspec);
        for (guint i = 0; i < paths->len; i++)
            matches |= text_in(edited, paths->pdata[i]);
        if (!matches)
            return REFUSE(err, "%s names no edit that the series lacks", *pathspec);
    }
    return true;
}

/* With core.autocrlf or a text attribute, git takes the carriage returns out of what it stores. */
static void normalise_endings(const char *checkout, const char *path, const char *before,
                              struct tree *edited)
{
    const char *script = "[ \"$(printf 'a\\r\\n' | git -c core.safecrlf=false hash-object --stdin "
                         "--path=\"$1\")\" = "
                         "\"$(echo a | git hash-object --stdin)\" ]";
    const char *text = tree_get(edited, path);
    if (!text || !strstr(text, "\r\n") || (before && strstr(before, "\r\n")))
        return;
    g_autofree char *converts =
        process_output(checkout, ARGV("sh", "-c", script, "sh", path), NULL);
    if (converts)
        tree_set(edited, path, text_substitute("\r\n", "\n", text));
}

static GPtrArray *earlier_versions(const char *checkout, const char *path)
{
    GPtrArray *versions = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autofree char *log = process_output(
        checkout, ARGV("git", "log", MAX_VERSIONS, "--format=%H", "HEAD", "--", path), NULL);
    g_autoptr(GPtrArray) commits = text_lines(log ? log : "");
    for (guint i = 0; i < commits->len; i++) {
        g_autofree char *text = git_read_file(checkout, commits->pdata[i], path);
        if (text)
            g_ptr_array_add(versions, text_lines(text));
    }
    return versions;
}

/* A diff of two texts without context. git exits with 1 if they differ. */
static char *diff_of(const char *before, const char *after, GError **err)
{
    g_autofree char *folder = g_dir_make_tmp(NULL, err);
    if (!folder)
        return NULL;
    const char *script = "git diff --no-index --no-ext-diff --no-color --text --patience -U0 "
                         "--inter-hunk-context=0 a b; [ $? -le 1 ]";
    char *diff = file_write_in(folder, "a", before, err) && file_write_in(folder, "b", after, err)
                     ? process_output(folder, ARGV("sh", "-c", script), err)
                     : NULL;
    file_remove_tree(folder);
    return diff;
}

/* Placing gives each line the ending of its file. */
static void add_lines(struct hunk *hunk, const GPtrArray *lines, uint64_t first, uint64_t count)
{
    for (uint64_t i = first; i < first + count; i++)
        g_ptr_array_add(hunk->lines, text_substitute("\r$", "", lines->pdata[i]));
}

/* Each removed line has a hunk, and the last of them adds the new lines. */
static bool add_change(struct patch *patch, const char *path, struct hunk_header change,
                       struct versions versions, const GPtrArray *after, GError **err)
{
    uint64_t removed = change.count[0];
    for (uint64_t i = 0; i < MAX(removed, 1); i++) {
        struct hunk *hunk = patch_add_hunk(patch, path);
        guint line = (guint)(change.start[0] + i - (removed > 0));
        hunk->action = removed ? HUNK_DELETE : HUNK_BEFORE;
        if (i + 1 >= removed)
            add_lines(hunk, after, change.start[1] - 1, change.count[1]);
        if (!choose_anchor(hunk, versions, line))
            return REFUSE(err, "no line near line %u has words that no other line has", line + 1);
    }
    return true;
}

static bool add_file(struct patch *patch, const char *checkout, const char *path,
                     const char *const texts[2], GError **err)
{
    g_autoptr(GPtrArray) after = text_lines(texts[1]);
    if (!texts[0]) {
        add_lines(patch_add_hunk(patch, path), after, 0, after->len);
        return true;
    }
    g_autofree char *diff = diff_of(texts[0], texts[1], err);
    g_autoptr(GPtrArray) rows = text_lines(diff ? diff : "");
    g_autoptr(GPtrArray) before = text_lines(texts[0]);
    g_autoptr(GPtrArray) earlier = earlier_versions(checkout, path);
    for (guint i = 0; i < rows->len; i++) {
        struct hunk_header change;
        if (diff_read_header(rows->pdata[i], &change) &&
            !add_change(patch, path, change,
                        (struct versions){.present = before, .earlier = earlier}, after, err))
            return false;
    }
    return diff != NULL;
}

static bool is_on_disk(const char *checkout, const char *path)
{
    g_autofree char *whole = g_build_filename(checkout, path, NULL);
    struct stat info;
    return lstat(whole, &info) == 0;
}

static bool check_expressible(const char *checkout, const char *path, GError **err)
{
    g_autofree char *whole = g_build_filename(checkout, path, NULL);
    g_autofree char *text = file_read_in(whole, NULL);
    g_autofree char *entry =
        process_output(checkout, ARGV("git", "ls-tree", "HEAD", "--", path), NULL);
    g_autofree char *modes =
        process_output(checkout, ARGV("git", "config", "--bool", "core.fileMode"), NULL);
    struct stat info;
    if (entry && g_str_has_prefix(entry, "160000"))
        return REFUSE(err,
                      "this submodule has changed, and a patch holds the files of one repository; "
                      "capture it by itself, and name the other paths here");
    if (lstat(whole, &info) != 0)
        return REFUSE(err, "an anchored patch cannot remove a file; name the paths to capture");
    if (!S_ISREG(info.st_mode) || !text || !*text || (off_t)strlen(text) != info.st_size)
        return REFUSE(err, "it is no text file, or an empty one");
    bool same_mode = !(info.st_mode & S_IXUSR) == !(entry && g_str_has_prefix(entry, "100755"));
    if (!same_mode && g_strcmp0(modes, "false"))
        return REFUSE(err, "an anchored patch cannot set a file's mode");
    return true;
}

/* Otherwise the new patch would take their lines out again. */
static bool check_holds(const GPtrArray *patches, struct tree *edited, GError **err)
{
    for (guint p = 0; p < patches->len; p++) {
        const struct patch *patch = patches->pdata[p];
        bool found = false;
        for (guint h = 0; h < patch->hunks->len; h++)
            found = found || resolve_finds_lines(patch->hunks->pdata[h], edited);
        if (!found)
            return REFUSE(err, "the checkout lacks %s; make your edits on top of the series",
                          patch->name);
    }
    return true;
}

/* Reads the patch back from its text, and places it. */
static struct patch *proven(const struct patch *draft, const GPtrArray *paths, struct tree *base,
                            struct tree *edited, GError **err)
{
    g_autofree char *text = patch_text(draft);
    g_autoptr(patch_t) patch = patch_parse(draft->name, text, err);
    g_autofree char *resolved = patch ? resolve_patch(patch, base, err) : NULL;
    for (guint i = 0; resolved && i < paths->len; i++) {
        if (g_strcmp0(tree_get(base, paths->pdata[i]), tree_get(edited, paths->pdata[i])) != 0) {
            error_set(err, ERROR_REFUSED,
                      "%s: a patch cannot give this file's line endings; end every line, the last "
                      "one too, as the lines around it end",
                      (char *)paths->pdata[i]);
            return NULL;
        }
    }
    return resolved ? g_steal_pointer(&patch) : NULL;
}

struct patch *capture_edits(const struct capture *capture, const char *name, const char *header,
                            GError **err)
{
    g_autoptr(GPtrArray) paths = list_candidates(capture, capture->paths, err);
    g_autoptr(tree_t) base = apply_unpatched(read_committed, capture->checkout);
    g_autoptr(tree_t) edited = apply_unpatched(file_read_in, capture->checkout);
    g_autoptr(GPtrArray) texts = paths ? resolve_series(capture->earlier, base, err) : NULL;
    if (!texts)
        return NULL;
    if (!check_holds(capture->earlier, edited, err))
        return NULL;
    g_autoptr(patch_t) draft = patch_new(name, header);
    g_autoptr(GPtrArray) captured = g_ptr_array_new();
    for (guint i = 0; i < paths->len; i++) {
        char *path = paths->pdata[i];
        normalise_endings(capture->checkout, path, tree_get(base, path), edited);
        const char *const both[2] = {tree_get(base, path), tree_get(edited, path)};
        if (!both[0] && !both[1] &&
            (text_in(edited->changed, path) || !is_on_disk(capture->checkout, path)))
            continue;
        bool differs = g_strcmp0(both[0], both[1]) != 0;
        if (!check_expressible(capture->checkout, path, err) ||
            (differs && !add_file(draft, capture->checkout, path, both, err))) {
            g_prefix_error(err, "%s: ", path);
            return NULL;
        }
        if (differs)
            g_ptr_array_add(captured, path);
    }
    if (!check_pathspecs(capture, captured, err))
        return NULL;
    if (draft->hunks->len)
        return proven(draft, paths, base, edited, err);
    error_set(err, ERROR_REFUSED, "%s has no uncommitted edit that the series lacks",
              capture->checkout);
    return NULL;
}
