#include "grade/intake/course.h"

#include "apply/apply.h"
#include "base/file.h"
#include "base/text.h"
#include "run/command.h"
#include "run/provenance.h"

#include <stdio.h>

#define MAX_VERSIONS "--max-count=40"

static bool succeeds(const char *folder, const char *const *argv, GError **err)
{
    g_autofree char *output = process_output(folder, argv, err);
    return output != NULL;
}

/* Leaves out history, build folders, and whatever holds our own output. */
static bool copy_checkout(const char *checkout, const char *work, const char *copy, GError **err)
{
    g_autoptr(GPtrArray) names = file_list(checkout, err);
    if (!names || !file_make_folder(copy, err))
        return false;
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        g_autofree char *path = g_build_filename(checkout, name, NULL);
        g_autofree char *inside = g_strconcat(path, "/", NULL);
        if (g_str_equal(name, ".git") || file_exists_in(path, "config.mk") ||
            g_str_has_prefix(work, inside))
            continue;
        if (!succeeds(NULL,
                      ARGV("cp", "-RP", "--preserve=mode,timestamps", "--reflink=auto", path, copy),
                      err))
            return false;
    }
    return succeeds(NULL, ARGV("chmod", "-R", "u+w,go+rX,go-w", copy), err);
}

static bool revert_to(const char *checkout, const char *ref, const char *copy, GError **err)
{
    g_autofree char *changed = process_output(
        checkout, ARGV("git", "diff", "--name-only", "--no-renames", ref, "--"), err);
    g_autofree char *added =
        changed
            ? process_output(checkout,
                             ARGV("git", "ls-files", "-o", "--exclude-standard", "sim", "sw", "hw"),
                             err)
            : NULL;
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

/* Loose patches and notes at the top could hold a solution, and no build needs them. */
static bool remove_patches(const char *copy, GError **err)
{
    g_autoptr(GPtrArray) names = file_list(copy, err);
    for (guint i = 0; names && i < names->len; i++) {
        g_autofree char *path = g_build_filename(copy, names->pdata[i], NULL);
        if (g_regex_match_simple("^(\\.pc|patches|.*\\.(patch|diff))$", names->pdata[i],
                                 G_REGEX_RAW, 0))
            file_remove_tree(path);
    }
    return names != NULL;
}

/* The stamp is the base's revision, and is written last. */
static bool make_base(struct course *course, const char *ref, const char *work, GError **err)
{
    g_autofree char *commit = ref ? g_strconcat(ref, "^{commit}", NULL) : NULL;
    g_autofree char *now =
        ref ? process_output(course->checkout,
                             ARGV("git", "rev-parse", "--verify", "--end-of-options", commit), err)
            : source_revision(course->checkout);
    g_autofree char *kernels = g_build_filename(work, "kernels", NULL);
    if (!now)
        return false;
    course->revision = file_read_in(work, "base.revision");
    bool same = !g_strcmp0(course->revision, now);
    if (course->revision && file_is_folder(course->base) && file_is_folder(kernels) &&
        (same || !ref)) {
        if (!same)
            progress("%s has moved to %.9s. This class stays on %.9s, as it was first graded.",
                     course->checkout, now, course->revision);
        return true;
    }
    text_replace(&course->revision, g_strdup(now));
    file_remove_tree(kernels);
    file_remove_tree(course->base);
    return copy_checkout(course->checkout, work, course->base, err) &&
           (ref ? revert_to(course->checkout, now, course->base, err)
                : apply_undo(course->base, err) >= 0) &&
           remove_patches(course->base, err) && file_write_in(work, "base.revision", now, err);
}

struct course *course_open(const char *checkout, const char *ref, const char *work, GError **err)
{
    if (!file_exists_in(checkout, "VX_types.toml")) {
        error_set(err, ERROR_OTHER, "%s: not a Vortex v3.0 source tree", checkout);
        return NULL;
    }
    struct course *course = g_new0(struct course, 1);
    course->checkout = checkout;
    course->base = g_build_filename(work, "base", NULL);
    course->scratch = g_build_filename(work, "scratch", NULL);
    course->versions =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    bool made = make_base(course, ref, work, err);
    course->code = source_code_paths(course->base);
    course->digest = source_digest(course->base);
    if (made)
        return course;
    course_free(course);
    return NULL;
}

void course_free(struct course *course)
{
    file_remove_tree(course->scratch);
    g_free(course->base);
    g_free(course->scratch);
    g_free(course->revision);
    g_free(course->digest);
    g_ptr_array_unref(course->code);
    g_hash_table_unref(course->versions);
    g_free(course);
}

/* Only the base's history counts: a later commit may hold the solution. */
const GPtrArray *course_versions(struct course *course, const char *path)
{
    GPtrArray *texts = g_hash_table_lookup(course->versions, path);
    if (texts)
        return texts;
    texts = g_ptr_array_new_with_free_func(g_free);
    g_hash_table_insert(course->versions, g_strdup(path), texts);
    g_autofree char *log = file_exists_in(course->checkout, ".git")
                               ? process_output(course->checkout,
                                                ARGV("git", "log", course->revision, "--format=%H",
                                                     MAX_VERSIONS, "--", path),
                                                NULL)
                               : NULL;
    g_autoptr(GPtrArray) commits = text_lines(log ? log : "");
    for (guint i = 0; i < commits->len; i++) {
        char *text = git_read_file(course->checkout, commits->pdata[i], path);
        if (text)
            g_ptr_array_add(texts, text);
    }
    return texts;
}

char *course_rebase(const struct course *course, const char *current, const char *version,
                    const char *changed)
{
    const char *const texts[] = {current, version, changed};
    const char *const names[] = {"current", "version", "changed"};
    file_remove_tree(course->scratch);
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        g_autofree char *trimmed = g_strchomp(g_strdup(texts[i]));
        g_autofree char *text = g_strconcat(trimmed, "\n", NULL);
        if (!file_write_in(course->scratch, names[i], text, NULL))
            return NULL;
    }
    if (!succeeds(course->scratch, ARGV("git", "merge-file", names[0], names[1], names[2]), NULL))
        return NULL;
    return file_read_in(course->scratch, names[0]);
}
