#include "vortex/source/series.h"

#include "base/data.h"
#include "base/file.h"
#include "base/input.h"
#include "base/text.h"
#include "patch/anchor.h"
#include "patch/quilt.h"
#include "vortex/source/names.h"
#include "vortex/source/types.h"

#define HEADING "^\\s*\\[(\\w+)\\]"

static bool check_version(struct tree *tree, GError **err)
{
    if (!tree_get(tree, VORTEX_TYPES)) {
        if (tree_get(tree, "hw/rtl/VX_types.vh") || tree_get(tree, "hw/rtl/Vortex.sv"))
            return REFUSE(err, VORTEX_TYPES " is missing: this is "
                                            "Vortex 2.x or older, and the series needs v3.0");
        return REFUSE(err, VORTEX_TYPES " is missing: not a Vortex source tree (name the top of "
                                        "the checkout, not its build folder)");
    }
    if (!tree_get(tree, VORTEX_PRINTER))
        return REFUSE(err, VORTEX_PRINTER
                      " is missing: this looks like a stale v3.0 tag. Upstream moved the tag and a "
                      "plain fetch keeps the old one; run 'git fetch --tags --force', 'git "
                      "checkout v3.0' and 'git submodule update --init --recursive'");
    return true;
}

/* Whether the patch deletes the line that sets a name, which frees its slot. */
static bool deletes(const struct patch *patch, const GPtrArray *lines, const char *name)
{
    for (guint h = 0; h < patch->hunks->len; h++) {
        const struct hunk *hunk = patch->hunks->pdata[h];
        guint line;
        if (hunk->action == HUNK_DELETE && anchor_locate(hunk, lines, &line, NULL) &&
            anchor_follow(hunk, lines, &line, NULL) && g_str_has_prefix(lines->pdata[line], name))
            return true;
    }
    return false;
}

static bool check_slots(const struct patch *patch, const struct hunk *hunk, const char *types,
                        GError **err)
{
    g_autoptr(GPtrArray) lines = text_lines(types);
    g_autofree char *section = NULL;
    guint place;
    if (!anchor_locate(hunk, lines, &place, NULL) || !anchor_follow(hunk, lines, &place, NULL))
        return true;
    for (guint i = place + (hunk->action == HUNK_AFTER); i-- > 0 && !section;)
        section = text_capture(HEADING, lines->pdata[i]);
    for (guint i = 0; i < hunk->lines->len; i++) {
        char *heading = text_capture(HEADING, hunk->lines->pdata[i]);
        if (heading)
            text_replace(&section, heading);
        g_autofree char *value = text_capture("^\\w+\\s*=\\s*(0x\\w+)", hunk->lines->pdata[i]);
        const char *class = section;
        g_autofree char *owner =
            value && section && text_skip(&class, "csr_mpm_")
                ? vortex_slot_owner(types, section, g_ascii_strtoll(value, NULL, 16))
                : NULL;
        g_autofree char *label = owner ? g_ascii_strup(class, -1) : NULL;
        if (owner && !deletes(patch, lines, owner))
            return REFUSE(err, VORTEX_TYPES ": %s slot %s is already taken by %s", label, value,
                          owner);
    }
    return true;
}

static bool prepare(const struct patch *patch, struct tree *tree, GPtrArray *values, GError **err)
{
    const char *types = tree_get(tree, VORTEX_TYPES);
    for (guint h = 0; types && h < patch->hunks->len; h++) {
        const struct hunk *hunk = patch->hunks->pdata[h];
        if (!g_str_equal(hunk->path, VORTEX_TYPES) || hunk->action == HUNK_CREATE)
            continue;
        if (!check_slots(patch, hunk, types, err))
            return false;
        if (!values->len) {
            g_ptr_array_add(values, g_strdup("@class@"));
            g_ptr_array_add(values, g_strdup_printf("%d", vortex_free_class(types)));
        }
    }
    return true;
}

static bool admit(const GPtrArray *patches, struct tree *tree, GError **err)
{
    if (!check_version(tree, err))
        return false;
    return names_check_unused(patches, tree, err);
}

static char *read_own(const char *folder, const char *name, GError **err)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    if (folder)
        return input_read_all(path, err);
    return data_read(name, err);
}

struct series *series_load_folder(const char *folder, GError **err)
{
    static const struct patch_hooks hooks = {.prepare = prepare};
    return series_open(folder, &hooks, err);
}

struct series *series_load(const struct assignment *assignment, const char *folder, GError **err)
{
    static const struct patch_hooks own = {.admit = admit, .prepare = prepare};
    if (folder)
        return series_load_folder(folder, err);
    /* A folder that only changes the handout's criteria needs no series of its own. */
    folder = assignment->folder;
    bool shipped = !folder || (!*assignment->id && !file_exists_in(folder, SERIES_LIST));
    struct series *series = series_read(QUILT_PREFIX, read_own, shipped ? NULL : folder, &own, err);
    for (guint i = 0; series && i < series->patches->len; i++) {
        struct patch *patch = series->patches->pdata[i];
        const char *const *tags = (const char *const *)patch->tags;
        patch->later_part = !g_strv_contains(tags, "a");
        patch->depth = series_selection(false, g_strv_contains(tags, "extended"),
                                        g_strv_contains(tags, "profile"))
                           .depth;
    }
    return series;
}

bool series_has_depth(const struct series *series, int depth, GError **err)
{
    for (guint i = 0; i < series->patches->len; i++)
        if (((const struct patch *)series->patches->pdata[i])->depth == depth)
            return true;
    return FAIL(err, "only the handout's own series has the breakdown and the profile");
}
