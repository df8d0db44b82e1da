#include "patch/reverse.h"

#include "base/text.h"
#include "patch/unified.h"

#define MIN_DISTINCTIVE_LENGTH 20 /* a shorter line, such as "end", could be anyone's */

static const struct diff_section *section_at(const GArray *sections, guint index)
{
    return &g_array_index(sections, struct diff_section, index);
}

static const char *path_of(const struct diff_section *section)
{
    const char *path = section->path;
    if (!text_skip(&path, "b/"))
        return "";
    return strstr(path, "..") ? "" : path;
}

/* Whether the text holds more of the section's added lines than it lacks. */
static bool holds_most(const struct diff_section *section, const char *text)
{
    g_autoptr(GPtrArray) rows = text_lines(section->hunks->str);
    guint held = 0;
    guint lacking = 0;
    for (guint i = 0; i < rows->len; i++) {
        char *row = rows->pdata[i];
        if (*row != '+')
            continue;
        const char *line = g_strstrip(row + 1);
        if (strlen(line) < MIN_DISTINCTIVE_LENGTH)
            continue;
        if (strstr(text, line))
            held++;
        else
            lacking++;
    }
    return held > lacking;
}

static bool applies(const char *text, const struct diff_section *section, unsigned flags)
{
    g_autofree char *result = diff_apply(text, section, flags);
    return result != NULL;
}

static bool is_present(const struct diff_section *section, const char *text)
{
    if (section->creates)
        return true;
    /* A section can only be absent where the unpatched lines still stand together. */
    if (!applies(text, section, 0))
        return true;
    return applies(text, section, DIFF_REVERSE) || holds_most(section, text);
}

bool reverse_finds(struct tree *tree, const char *patch)
{
    g_autoptr(GArray) sections = diff_split(patch);
    for (guint i = 0; i < sections->len; i++) {
        const struct diff_section *section = section_at(sections, i);
        const char *now = tree_get(tree, path_of(section));
        if (!now || !is_present(section, now))
            return false;
    }
    return true;
}

/*
 * The sections in stuck did not come out. They must be absent, as they are after quilt pop, and
 * then the series goes in again. If it does not, the user has edited them, unless git has replaced
 * all the files.
 */
static bool check_absent(struct tree *tree, const GPtrArray *diffs, GPtrArray *stuck,
                         bool all_replaced, GError **err)
{
    g_autoptr(tree_t) trial = tree_new(NULL, NULL);
    for (guint p = 0; p < diffs->len; p++) {
        const GArray *sections = diffs->pdata[p];
        for (guint i = 0; i < sections->len; i++) {
            const struct diff_section *section = section_at(sections, i);
            const char *path = path_of(section);
            const char *now = tree_get(tree, path);
            const char *tried = tree_get(trial, path);
            char *patched = diff_apply(tried ? tried : text_or_empty(now), section, 0);
            tree_set(trial, path, patched);
            if (!now || !g_ptr_array_find(stuck, section, NULL))
                continue;
            bool still_there = section->creates || holds_most(section, now);
            bool context_edited = !patched && !all_replaced;
            if (still_there || context_edited)
                return REFUSE(err,
                              "%s was edited in or beside the series' lines, and taking them out "
                              "would lose that",
                              path);
        }
    }
    return true;
}

static GPtrArray *list_created(const GPtrArray *diffs)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    for (guint p = 0; p < diffs->len; p++) {
        const GArray *sections = diffs->pdata[p];
        for (guint i = 0; i < sections->len; i++)
            if (section_at(sections, i)->creates)
                text_add_once(paths, "%s", path_of(section_at(sections, i)));
    }
    return paths;
}

/* False, with the tree unchanged, if the section does not come out cleanly. */
static bool take_out(struct tree *tree, const struct diff_section *section)
{
    const char *path = path_of(section);
    const char *now = tree_get(tree, path);
    if (!now)
        return false;
    g_autofree char *before = diff_apply(now, section, DIFF_REVERSE);
    if (!before)
        return false;
    if (!section->creates) {
        tree_set(tree, path, g_steal_pointer(&before));
        return true;
    }
    if (*before)
        return false;
    tree_set(tree, path, NULL);
    return true;
}

bool reverse_patches(struct tree *tree, const GPtrArray *patches, GError **err)
{
    g_autoptr(GPtrArray) diffs = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (guint p = 0; p < patches->len; p++)
        g_ptr_array_add(diffs, diff_split(patches->pdata[p]));
    g_autoptr(GPtrArray) created = list_created(diffs);
    g_autoptr(GPtrArray) stuck = g_ptr_array_new();
    bool all_replaced = true; /* nothing came out of a file that git tracks */
    for (int p = (int)diffs->len - 1; p >= 0; p--) {
        const GArray *sections = diffs->pdata[p];
        for (guint i = 0; i < sections->len; i++) {
            const struct diff_section *section = section_at(sections, i);
            if (!take_out(tree, section))
                g_ptr_array_add(stuck, (void *)section);
            else if (!text_in(created, path_of(section)))
                all_replaced = false;
        }
    }
    if (!stuck->len)
        return true;
    return check_absent(tree, diffs, stuck, all_replaced, err);
}
