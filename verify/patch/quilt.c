#include "patch/quilt.h"

#include "base/file.h"
#include "base/text.h"

#include <stdlib.h>

#define APPLIED ".pc/applied-patches"
#define BACKUPS ".pc/"

enum { SETTING_VERSION, SETTING_PATCHES, SETTING_SERIES, SETTING_COUNT };
static const char *const settings[SETTING_COUNT] = {".pc/.version", ".pc/.quilt_patches",
                                                    ".pc/.quilt_series"};

static char *read_setting(struct tree *tree, int setting, const char *otherwise)
{
    const char *text = tree_get(tree, settings[setting]);
    return g_strchomp(g_strdup(text ? text : otherwise));
}

/* NULL if the path, or a folder that it is in, leads out of the checkout. */
static char *within(const char *checkout, const char *path)
{
    g_autofree char *top = file_real_path(checkout);
    g_autofree char *whole = g_canonicalize_filename(path, top);
    g_autofree char *real = file_real_path(whole);
    const char *rest = file_below(real, top);
    if (!rest)
        return NULL;
    return g_strdup(*rest ? rest : ".");
}

/* The first of the places in which quilt looks for its series file. */
static char *find_series_file(struct tree *tree, const char *patches)
{
    g_autofree char *name = read_setting(tree, SETTING_SERIES, "series");
    g_autofree char *hidden = g_build_filename(".pc", name, NULL);
    if (tree_get(tree, hidden))
        return g_steal_pointer(&hidden);
    if (g_path_is_absolute(name) || tree_get(tree, name))
        return g_steal_pointer(&name);
    return g_build_filename(patches, name, NULL);
}

bool quilt_read(struct quilt *quilt, struct tree *tree, const char *own, GError **err)
{
    g_autofree char *patches = read_setting(tree, SETTING_PATCHES, "patches");
    g_autofree char *series = find_series_file(tree, patches);
    *quilt = (struct quilt){.tree = tree,
                            .folder = g_strconcat(own, "/", NULL),
                            .patches = within(tree->source, patches),
                            .series = within(tree->source, series),
                            .user_pushed = g_ptr_array_new_with_free_func(g_free)};
    g_autoptr(GPtrArray) pushed = text_lines(text_or_empty(tree_get(tree, APPLIED)));
    for (guint i = 0; i < pushed->len; i++) {
        if (g_str_has_prefix(pushed->pdata[i], quilt->folder)) {
            quilt->own_pushed++;
            continue;
        }
        quilt->user_patch_on_top = quilt->own_pushed > 0;
        g_ptr_array_add(quilt->user_pushed, g_strdup(pushed->pdata[i]));
    }
    if (!quilt->patches || !quilt->series)
        return REFUSE(err,
                      "%s: quilt's series lies outside the checkout; use --export and quilt import",
                      series);
    return true;
}

void quilt_clear(struct quilt *quilt)
{
    g_free(quilt->folder);
    g_free(quilt->patches);
    g_free(quilt->series);
    g_clear_pointer(&quilt->user_pushed, g_ptr_array_unref);
}

/* An empty backup stands for a file that the patch creates. */
void quilt_back_up(const struct quilt *quilt, const char *patch, const char *path, const char *text)
{
    g_autofree char *backup = g_build_filename(BACKUPS, quilt->folder, patch, path, NULL);
    tree_set(quilt->tree, backup, g_strdup(text_or_empty(text)));
}

const char *quilt_original_of(const char *path)
{
    if (!text_matches("^\\.pc/" QUILT_PREFIX "[^/]*/[^/]+/", path))
        return path;
    const char *folder = path + strlen(BACKUPS);
    const char *patch = strchr(folder, '/') + 1;
    return strchr(patch, '/') + 1;
}

void quilt_forget(const struct quilt *quilt)
{
    g_autofree char *folder = g_build_filename(quilt->tree->source, BACKUPS, quilt->folder, NULL);
    g_autoptr(GPtrArray) names = file_walk_all(folder);
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *path = g_strconcat(BACKUPS, quilt->folder, names->pdata[i], NULL);
        tree_set(quilt->tree, path, NULL);
    }
}

const char *quilt_top_user_patch(const struct quilt *quilt)
{
    const GPtrArray *pushed = quilt->user_pushed;
    return pushed->len ? pushed->pdata[pushed->len - 1] : NULL;
}

/* The user's lines stay byte for byte, and so does the lack of a last line ending. */
static bool edit_series(const struct quilt *quilt, const char *ours, GError **err)
{
    const char *top = quilt_top_user_patch(quilt);
    const char *before = tree_get(quilt->tree, quilt->series);
    if (!before && !*ours)
        return true;
    g_autoptr(GPtrArray) lines = text_lines(text_or_empty(before));
    g_autoptr(GString) out = g_string_new(top ? "" : ours);
    for (guint i = 0; i < lines->len; i++) {
        if (g_str_has_prefix(lines->pdata[i], quilt->folder))
            continue;
        g_string_append_printf(out, "%s\n", (char *)lines->pdata[i]);
        g_auto(GStrv) words = text_words(lines->pdata[i]);
        if (top && !g_strcmp0(words[0], top)) {
            g_string_append(out, ours);
            top = NULL;
        }
    }
    if (top)
        return REFUSE(err, "%s does not list the pushed patch %s", quilt->series, top);
    bool unterminated = lines->len && !g_str_has_suffix(before, "\n");
    if (unterminated && out->len)
        g_string_truncate(out, out->len - 1);
    tree_set(quilt->tree, quilt->series, g_strdup(out->str));
    return true;
}

/* A .pc folder that is there already keeps its settings, and gains only a version. */
static void add_settings(const struct quilt *quilt)
{
    const char *const values[SETTING_COUNT] = {
        [SETTING_VERSION] = "2", [SETTING_PATCHES] = quilt->patches, [SETTING_SERIES] = "series"};
    bool is_new = !file_exists_in(quilt->tree->source, ".pc");
    for (int i = 0; i < SETTING_COUNT; i++) {
        bool wanted = is_new || i == SETTING_VERSION;
        if (wanted && !tree_get(quilt->tree, settings[i]))
            tree_set(quilt->tree, settings[i], g_strconcat(values[i], "\n", NULL));
    }
}

bool quilt_record(const struct quilt *quilt, const GPtrArray *names, GError **err)
{
    g_autoptr(GString) ours = g_string_new("");
    for (guint i = 0; names && i < names->len; i++)
        g_string_append_printf(ours, "%s%s\n", quilt->folder, (char *)names->pdata[i]);
    g_autofree char *theirs = text_join(quilt->user_pushed, "\n");
    g_autofree char *applied = g_strconcat(theirs, *theirs ? "\n" : "", ours->str, NULL);
    tree_set(quilt->tree, APPLIED, *applied ? g_strdup(applied) : NULL);
    if (ours->len)
        add_settings(quilt);
    return edit_series(quilt, ours->str, err);
}

void quilt_uninstall(const struct quilt *quilt)
{
    for (int i = 0; i < SETTING_COUNT; i++)
        tree_set(quilt->tree, settings[i], NULL);
}
