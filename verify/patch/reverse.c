#include "patch/reverse.h"

#include "base/text.h"
#include "patch/unified.h"

#define TELLING_LENGTH 20 /* a shorter line, such as "end", could be anyone's */

static const struct diff_section *section_at(const GArray *sections, guint index)
{
    return &g_array_index(sections, struct diff_section, index);
}

static const char *path_of(const struct diff_section *section)
{
    const char *path = section->path;
    return text_skip(&path, "b/") && !strstr(path, "..") ? path : "";
}

/* How many more of the section's added lines the text holds than it lacks. */
static int balance_of(const struct diff_section *section, const char *text)
{
    g_autoptr(GPtrArray) rows = text_lines(section->hunks->str);
    int balance = 0;
    for (guint i = 0; i < rows->len; i++) {
        char *row = rows->pdata[i];
        if (*row == '+' && strlen(g_strstrip(row + 1)) >= TELLING_LENGTH)
            balance += strstr(text, row + 1) ? 1 : -1;
    }
    return balance;
}

bool reverse_finds(struct tree *tree, const char *patch)
{
    g_autoptr(GArray) sections = diff_split(patch);
    for (guint i = 0; i < sections->len; i++) {
        const struct diff_section *section = section_at(sections, i);
        const char *now = tree_get(tree, path_of(section));
        /* Where the unpatched lines still stand together, nothing has come between them. */
        g_autofree char *patched = now && !section->creates ? diff_apply(now, section, 0) : NULL;
        g_autofree char *before = patched ? diff_apply(now, section, DIFF_REVERSE) : NULL;
        if (!now || (patched && !before && balance_of(section, now) <= 0))
            return false;
    }
    return true;
}

static bool refuse_edit(const char *path, GError **err)
{
    return REFUSE(err,
                  "%s was edited in or beside the series' lines, and taking them out would lose "
                  "that",
                  path);
}

/*
 * Sections that did not come out must be absent, as they are after quilt pop, and then the series
 * goes in again. If it does not, the user has edited them, unless git has replaced all the files.
 */
static bool check_absent(struct tree *tree, const GPtrArray *all, GPtrArray *left, bool replaced,
                         GError **err)
{
    g_autoptr(tree_t) trial = tree_new(NULL, NULL);
    for (guint p = 0; p < all->len && left->len; p++) {
        for (guint i = 0; i < ((const GArray *)all->pdata[p])->len; i++) {
            const struct diff_section *section = section_at(all->pdata[p], i);
            const char *path = path_of(section);
            const char *now = tree_get(tree, path);
            const char *text = tree_get(trial, path) ? tree_get(trial, path) : now;
            char *patched = diff_apply(text ? text : "", section, 0);
            tree_set(trial, path, patched);
            if (now && g_ptr_array_find(left, section, NULL) &&
                (section->creates || balance_of(section, now) > 0 || (!patched && !replaced)))
                return refuse_edit(path, err);
        }
    }
    return true;
}

bool reverse_patches(struct tree *tree, const GPtrArray *patches, GError **err)
{
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_autoptr(GPtrArray) left = g_ptr_array_new();
    g_autoptr(GPtrArray) created = g_ptr_array_new_with_free_func(g_free);
    bool replaced = true;
    for (guint p = 0; p < patches->len; p++) {
        GArray *sections = diff_split(patches->pdata[p]);
        g_ptr_array_add(all, sections);
        for (guint i = 0; i < sections->len; i++)
            if (section_at(sections, i)->creates)
                text_add_once(created, "%s", path_of(section_at(sections, i)));
    }
    for (guint p = all->len; p-- > 0;) {
        const GArray *sections = all->pdata[p];
        for (guint i = 0; i < sections->len; i++) {
            const struct diff_section *section = section_at(sections, i);
            const char *path = path_of(section);
            const char *now = tree_get(tree, path);
            g_autofree char *before = now ? diff_apply(now, section, DIFF_REVERSE) : NULL;
            if (before && (!section->creates || !*before)) {
                replaced = replaced && text_in(created, path);
                tree_set(tree, path, section->creates ? NULL : g_steal_pointer(&before));
            } else {
                g_ptr_array_add(left, (void *)section);
            }
        }
    }
    return check_absent(tree, all, left, replaced, err);
}
