#include "grade/intake/base.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"
#include "grade/intake/kind.h"
#include "patch/apply.h"
#include "vortex/job/command.h"
#include "vortex/job/copy.h"
#include "vortex/job/provenance.h"
#include "vortex/source/series.h"

#include <stdio.h>

#define SHORT_NAME 7 /* digits of a commit */
#define MAX_VERSIONS "--max-count=40"

/* Leaves out history, build folders, and whatever holds our own output. */
static bool copy_checkout(const char *checkout, const char *work, const char *copy, GError **err)
{
    g_autoptr(GPtrArray) names = file_list(checkout, err);
    if (!names)
        return false;
    if (!file_make_folder(copy, err))
        return false;
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        g_autofree char *path = g_build_filename(checkout, name, NULL);
        g_autofree char *inside = g_strconcat(path, "/", NULL);
        if (g_str_equal(name, ".git") || file_exists_in(path, "config.mk") ||
            g_str_has_prefix(work, inside))
            continue;
        g_autofree char *target = g_build_filename(copy, name, NULL);
        if (!copy_tree(path, target, COPY_FILES, err))
            return false;
    }
    return process_call(NULL, ARGV("chmod", "-R", "u+w,go+rX,go-w", copy), err);
}

static bool revert_to(const char *checkout, const char *ref, const char *copy, GError **err)
{
    g_autofree char *changed = process_output(
        checkout, ARGV("git", "diff", "--name-only", "--no-renames", ref, "--"), err);
    if (!changed)
        return false;
    g_autofree char *added = process_output(
        checkout, ARGV("git", "ls-files", "-o", "--exclude-standard", "sim", "sw", "hw"), err);
    if (!added)
        return false;
    g_autofree char *all = g_strconcat(changed, "\n", added, NULL);
    g_autoptr(GPtrArray) paths = text_lines(all);
    for (guint i = 0; i < paths->len; i++) {
        if (!source_is_code(paths->pdata[i]))
            continue;
        g_autofree char *text = git_read_file(checkout, ref, paths->pdata[i]);
        g_autofree char *path = g_build_filename(copy, paths->pdata[i], NULL);
        file_remove_tree(path);
        if (text && !file_write(path, text, err))
            return false;
    }
    return true;
}

static bool undo_series(const struct assignment *assignment, const char *copy, GError **err)
{
    g_autoptr(series_t) series = series_load(assignment, NULL, err);
    if (!series)
        return false;
    return apply_undo(copy, series, err) >= 0;
}

/* Loose patches and notes at the top could hold a solution, and no build needs them. */
static bool remove_patches(const char *copy, GError **err)
{
    g_autoptr(GPtrArray) names = file_list(copy, err);
    if (!names)
        return false;
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *path = g_build_filename(copy, names->pdata[i], NULL);
        if (text_matches("^(\\.pc|patches|.*\\.(patch|diff))$", names->pdata[i]))
            file_remove_tree(path);
    }
    return true;
}

/* The commit that ref names, or with NULL the checkout's own revision. */
static char *resolve_revision(const char *checkout, const char *ref, GError **err)
{
    if (!ref)
        return source_revision(checkout);
    g_autofree char *commit = g_strconcat(ref, "^{commit}", NULL);
    return process_output(checkout,
                          ARGV("git", "rev-parse", "--verify", "--end-of-options", commit), err);
}

/* Takes the solution out of the copy: the student's changes since ref, or else our series. */
static bool remove_solution(const struct base *base, const char *ref, GError **err)
{
    if (ref)
        return revert_to(base->checkout, base->revision, base->folder, err);
    return undo_series(base->assignment, base->folder, err);
}

/* base.revision is written last, and so shows that the copy is complete. */
static bool make_base(struct base *base, const char *ref, const char *work, GError **err)
{
    g_autofree char *now = resolve_revision(base->checkout, ref, err);
    if (!now)
        return false;
    g_autofree char *kernels = g_build_filename(work, "kernels", NULL);
    base->revision = file_read_in(work, "base.revision");
    bool built = base->revision && file_is_folder(base->folder) && file_is_folder(kernels);
    if (built && g_str_equal(base->revision, now))
        return true;
    if (built && !ref) {
        progress("%s has moved to %.9s. This class stays on %.9s, as it was first graded.",
                 base->checkout, now, base->revision);
        return true;
    }
    text_replace(&base->revision, g_strdup(now));
    g_autofree char *digest = g_build_filename(work, "base.digest", NULL);
    file_remove_tree(digest);
    file_remove_tree(kernels);
    file_remove_tree(base->folder);
    if (!copy_checkout(base->checkout, work, base->folder, err))
        return false;
    if (!remove_solution(base, ref, err))
        return false;
    if (!remove_patches(base->folder, err))
        return false;
    return file_write_in(work, "base.revision", now, err);
}

/* The prepare command may add files to the base later, so the digest is taken once and stored. */
static bool find_digest(struct base *base, const char *work, GError **err)
{
    base->digest = file_read_in(work, "base.digest");
    if (base->digest)
        return true;
    g_autoptr(GHashTable) inputs = inputs_of_checkout(base->folder);
    base->digest = inputs_digest(inputs, SCOPE_SOURCES | SCOPE_APPS);
    return file_write_in(work, "base.digest", base->digest, err);
}

static void list_files(struct base *base)
{
    g_autoptr(GPtrArray) paths = file_walk_all(base->folder);
    for (guint i = 0; i < paths->len; i++) {
        g_hash_table_add(base->names, g_strdup(file_base_name(paths->pdata[i])));
        if (source_is_code(paths->pdata[i]))
            g_ptr_array_add(base->code, g_steal_pointer(&paths->pdata[i]));
    }
}

struct base *base_open(const struct assignment *assignment, const char *checkout, const char *ref,
                       const char *work, GError **err)
{
    if (!file_exists_in(checkout, "VX_types.toml")) {
        error_set(err, ERROR_OTHER, "%s: not a Vortex v3.0 source tree", checkout);
        return NULL;
    }
    g_autoptr(base_t) base = new_zeroed(1, sizeof *base);
    base->assignment = assignment;
    base->checkout = checkout;
    base->folder = g_build_filename(work, "base", NULL);
    base->scratch = g_build_filename(work, "scratch", NULL);
    base->versions =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    base->code = g_ptr_array_new_with_free_func(g_free);
    base->names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    if (!make_base(base, ref, work, err))
        return NULL;
    list_files(base);
    if (!find_digest(base, work, err))
        return NULL;
    return g_steal_pointer(&base);
}

void base_free(struct base *base)
{
    file_remove_tree(base->scratch);
    g_free(base->folder);
    g_free(base->scratch);
    g_free(base->revision);
    g_free(base->digest);
    g_ptr_array_unref(base->code);
    g_hash_table_unref(base->names);
    g_hash_table_unref(base->versions);
    g_clear_pointer(&base->commits, g_hash_table_unref);
    g_clear_pointer(&base->line_owners, g_hash_table_unref);
    g_free(base->distinctive_counts);
    g_free(base);
}

char *base_read(const struct base *base, const char *path)
{
    if (!path || strstr(path, ".."))
        return NULL;
    return file_read_in(base->folder, path);
}

bool base_has_commit(struct base *base, const char *commit)
{
    if (!base->commits) {
        base->commits = text_table_new();
        g_autofree char *list =
            process_output(base->checkout, ARGV("git", "rev-list", base->revision, "--"), NULL);
        g_autoptr(GPtrArray) lines = text_lines(text_or_empty(list));
        for (guint i = 0; i < lines->len; i++)
            g_hash_table_insert(base->commits, g_strndup(lines->pdata[i], SHORT_NAME),
                                g_strdup(lines->pdata[i]));
    }
    g_autofree char *start = g_strndup(commit, SHORT_NAME);
    const char *whole = g_hash_table_lookup(base->commits, start);
    return whole && g_str_has_prefix(whole, commit);
}

/* Only the base's history counts: a later commit may hold the solution. */
const GPtrArray *base_versions(struct base *base, const char *path)
{
    GPtrArray *texts = g_hash_table_lookup(base->versions, path);
    if (texts)
        return texts;
    texts = g_ptr_array_new_with_free_func(g_free);
    g_hash_table_insert(base->versions, g_strdup(path), texts);
    if (!file_exists_in(base->checkout, ".git"))
        return texts;
    g_autofree char *log = process_output(
        base->checkout, ARGV("git", "log", base->revision, "--format=%H", MAX_VERSIONS, "--", path),
        NULL);
    g_autoptr(GPtrArray) commits = text_lines(text_or_empty(log));
    for (guint i = 0; i < commits->len; i++) {
        char *text = git_read_file(base->checkout, commits->pdata[i], path);
        if (text)
            g_ptr_array_add(texts, text);
    }
    return texts;
}

char *base_rebase(const struct base *base, const char *current, const char *version,
                  const char *changed, GError **err)
{
    const char *const texts[] = {current, version, changed};
    const char *const names[] = {"current", "version", "changed"};
    file_remove_tree(base->scratch);
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        g_autofree char *trimmed = g_strchomp(g_strdup(texts[i]));
        g_autofree char *text = g_strconcat(trimmed, "\n", NULL);
        if (!file_write_in(base->scratch, names[i], text, err))
            return NULL;
    }
    /* git exits with the number of conflicts, and with 128 or more for a fault. */
    g_autofree char *clean = process_output(
        base->scratch,
        ARGV("sh", "-c", "git merge-file current version changed && echo clean || [ $? -lt 128 ]"),
        err);
    if (!clean || !*clean)
        return NULL;
    return file_read_in(base->scratch, "current");
}
