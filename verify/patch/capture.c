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
#define MODE_SUBMODULE "160000"
#define MODE_EXECUTABLE "100755"

static char *read_committed(const char *checkout, const char *path)
{
    return git_read_file(checkout, "HEAD", path);
}

/* Runs a script that prints paths, with the pathspecs as its arguments. */
static GPtrArray *ask_git(const char *checkout, const char *script, char *const *pathspecs,
                          GError **err)
{
    g_autoptr(GPtrArray) argv = g_ptr_array_new_with_free_func(g_free);
    text_add_all(argv, ARGV("sh", "-ec", script, "sh"));
    text_add_all(argv, (const char *const *)pathspecs);
    g_ptr_array_add(argv, NULL);
    g_autofree char *list = process_output(checkout, (const char *const *)argv->pdata, err);
    if (!list)
        return NULL;
    return text_lines(list);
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
    if (!paths)
        return NULL;
    g_autoptr(GPtrArray) named = ask_git(capture->checkout, tracked, pathspecs, err);
    if (!named)
        return NULL;
    g_autoptr(GPtrArray) patched = series_paths(capture->earlier);
    for (guint i = 0; i < patched->len; i++)
        if (!*pathspecs || text_in(named, patched->pdata[i]))
            text_add_once(paths, "%s", (char *)patched->pdata[i]);
    GPtrArray *candidates = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < paths->len; i++)
        if (!is_own_record(capture, paths->pdata[i]))
            g_ptr_array_add(candidates, g_strdup(paths->pdata[i]));
    return candidates;
}

/* Otherwise a mistyped path would leave its edit out. */
static bool check_pathspecs(const struct capture *capture, const GPtrArray *edited, GError **err)
{
    for (char *const *pathspec = capture->paths; *pathspec; pathspec++) {
        g_autoptr(GPtrArray) paths = list_candidates(capture, (char *[]){*pathspec, NULL}, err);
        if (!paths)
            return false;
        bool excludes = text_matches("^:(!|\\^|\\(.*exclude)", *pathspec);
        bool names_edit = false;
        for (guint i = 0; i < paths->len; i++)
            if (text_in(edited, paths->pdata[i]))
                names_edit = true;
        if (!excludes && !names_edit)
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
    bool has_crlf = text && strstr(text, "\r\n");
    bool had_crlf = before && strstr(before, "\r\n");
    if (!has_crlf || had_crlf)
        return;
    bool git_converts = process_call(checkout, ARGV("sh", "-c", script, "sh", path), NULL);
    if (git_converts)
        tree_set(edited, path, text_substitute("\r\n", "\n", text));
}

static GPtrArray *earlier_versions(const char *checkout, const char *path)
{
    GPtrArray *versions = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autofree char *log = process_output(
        checkout, ARGV("git", "log", MAX_VERSIONS, "--format=%H", "HEAD", "--", path), NULL);
    g_autoptr(GPtrArray) commits = text_lines(text_or_empty(log));
    for (guint i = 0; i < commits->len; i++) {
        g_autofree char *text = git_read_file(checkout, commits->pdata[i], path);
        if (text)
            g_ptr_array_add(versions, text_lines(text));
    }
    return versions;
}

/* git exits with 1 if the texts differ. */
static char *diff_in(const char *folder, const char *before, const char *after, GError **err)
{
    const char *script = "git diff --no-index --no-ext-diff --no-color --text --patience -U0 "
                         "--inter-hunk-context=0 a b; [ $? -le 1 ]";
    if (!file_write_in(folder, "a", before, err))
        return NULL;
    if (!file_write_in(folder, "b", after, err))
        return NULL;
    return process_output(folder, ARGV("sh", "-c", script), err);
}

/* A diff of two texts without context. */
static char *diff_of(const char *before, const char *after, GError **err)
{
    g_autofree char *folder = g_dir_make_tmp(NULL, err);
    if (!folder)
        return NULL;
    char *diff = diff_in(folder, before, after, err);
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
    uint64_t removed = change.count[DIFF_OLD];
    /* The index of the first removed line, or of the line that the new ones go before. */
    uint64_t first = removed ? change.start[DIFF_OLD] - 1 : change.start[DIFF_OLD];
    uint64_t hunks = MAX(removed, 1);
    for (uint64_t i = 0; i < hunks; i++) {
        struct hunk *hunk = patch_add_hunk(patch, path);
        guint line = (guint)(first + i);
        hunk->action = removed ? HUNK_DELETE : HUNK_BEFORE;
        if (i == hunks - 1)
            add_lines(hunk, after, change.start[DIFF_NEW] - 1, change.count[DIFF_NEW]);
        if (!choose_anchor(hunk, versions, line))
            return REFUSE(err, "no line near line %u has words that no other line has", line + 1);
    }
    return true;
}

/* old_text is NULL for a new file. */
static bool add_file(struct patch *patch, const char *checkout, const char *path,
                     const char *old_text, const char *new_text, GError **err)
{
    g_autoptr(GPtrArray) after = text_lines(new_text);
    if (!old_text) {
        add_lines(patch_add_hunk(patch, path), after, 0, after->len);
        return true;
    }
    g_autofree char *diff = diff_of(old_text, new_text, err);
    if (!diff)
        return false;
    g_autoptr(GPtrArray) rows = text_lines(diff);
    g_autoptr(GPtrArray) before = text_lines(old_text);
    g_autoptr(GPtrArray) earlier = earlier_versions(checkout, path);
    const struct versions versions = {.present = before, .earlier = earlier};
    for (guint i = 0; i < rows->len; i++) {
        struct hunk_header change;
        if (!diff_read_header(rows->pdata[i], &change))
            continue;
        if (!add_change(patch, path, change, versions, after, err))
            return false;
    }
    return true;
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
    if (entry && g_str_has_prefix(entry, MODE_SUBMODULE))
        return REFUSE(err,
                      "this submodule has changed, and a patch holds the files of one repository; "
                      "capture it by itself, and name the other paths here");
    if (lstat(whole, &info) != 0)
        return REFUSE(err, "an anchored patch cannot remove a file; name the paths to capture");
    bool is_text = S_ISREG(info.st_mode) && text && (off_t)strlen(text) == info.st_size;
    if (!is_text || !*text)
        return REFUSE(err, "it is no text file, or an empty one");
    bool is_executable = info.st_mode & S_IXUSR;
    bool was_executable = entry && g_str_has_prefix(entry, MODE_EXECUTABLE);
    bool git_tracks_modes = g_strcmp0(modes, "false") != 0;
    if (git_tracks_modes && is_executable != was_executable)
        return REFUSE(err, "an anchored patch cannot set a file's mode");
    return true;
}

static bool has_lines_of(const struct patch *patch, struct tree *tree)
{
    for (guint h = 0; h < patch->hunks->len; h++)
        if (resolve_finds_lines(patch->hunks->pdata[h], tree))
            return true;
    return false;
}

/* The edits must be on top of the earlier patches, or the new one would take their lines out. */
static bool check_series_applied(const GPtrArray *patches, struct tree *edited, GError **err)
{
    for (guint p = 0; p < patches->len; p++) {
        const struct patch *patch = patches->pdata[p];
        if (!has_lines_of(patch, edited))
            return REFUSE(err, "the checkout lacks %s; make your edits on top of the series",
                          patch->name);
    }
    return true;
}

/* Reads the patch back from its text, and checks that it turns base into edited. */
static struct patch *round_trip(const struct patch *draft, const GPtrArray *paths,
                                struct tree *base, struct tree *edited, GError **err)
{
    g_autofree char *text = patch_text(draft);
    g_autoptr(patch_t) patch = patch_parse(draft->name, text, err);
    if (!patch)
        return NULL;
    g_autofree char *resolved = resolve_patch(patch, base, err);
    if (!resolved)
        return NULL;
    for (guint i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        if (g_strcmp0(tree_get(base, path), tree_get(edited, path)) != 0) {
            error_set(err, ERROR_REFUSED,
                      "%s: a patch cannot give this file's line endings; end every line, the last "
                      "one too, as the lines around it end",
                      path);
            return NULL;
        }
    }
    return g_steal_pointer(&patch);
}

/* Adds the hunks for one file, if it was edited. */
static bool capture_file(struct patch *draft, const char *checkout, const char *path,
                         struct tree *base, struct tree *edited, GError **err)
{
    const char *old_text = tree_get(base, path);
    normalise_endings(checkout, path, old_text, edited);
    const char *new_text = tree_get(edited, path);
    if (!old_text && !new_text) {
        bool taken_out_with_series = text_in(edited->changed, path);
        if (taken_out_with_series || !is_on_disk(checkout, path))
            return true;
    }
    if (!check_expressible(checkout, path, err))
        return false;
    if (g_strcmp0(old_text, new_text) == 0)
        return true;
    return add_file(draft, checkout, path, old_text, new_text, err);
}

struct patch *capture_edits(const struct capture *capture, const char *name, const char *header,
                            GError **err)
{
    g_autoptr(GPtrArray) paths = list_candidates(capture, capture->paths, err);
    if (!paths)
        return NULL;
    g_autoptr(tree_t) base = apply_unpatched(read_committed, capture->checkout);
    g_autoptr(tree_t) edited = apply_unpatched(file_read_in, capture->checkout);
    g_autoptr(GPtrArray) texts = resolve_series(capture->earlier, base, err);
    if (!texts)
        return NULL;
    if (!check_series_applied(capture->earlier, edited, err))
        return NULL;
    g_autoptr(patch_t) draft = patch_new(name, header);
    g_autoptr(GPtrArray) captured = g_ptr_array_new();
    for (guint i = 0; i < paths->len; i++) {
        char *path = paths->pdata[i];
        if (!capture_file(draft, capture->checkout, path, base, edited, err)) {
            g_prefix_error(err, "%s: ", path);
            return NULL;
        }
        if (g_strcmp0(tree_get(base, path), tree_get(edited, path)) != 0)
            g_ptr_array_add(captured, path);
    }
    if (!check_pathspecs(capture, captured, err))
        return NULL;
    if (!draft->hunks->len) {
        error_set(err, ERROR_REFUSED, "%s has no uncommitted edit that the series lacks",
                  capture->checkout);
        return NULL;
    }
    return round_trip(draft, paths, base, edited, err);
}
