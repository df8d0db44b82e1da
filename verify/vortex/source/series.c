#include "vortex/source/series.h"

#include "base/data.h"
#include "base/file.h"
#include "base/input.h"
#include "base/text.h"
#include "patch/anchor.h"
#include "patch/quilt.h"
#include "vortex/source/types.h"

#define COUNTER_SECTION "csr_mpm_" /* the class's name follows */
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

static bool find_own_line(const struct hunk *hunk, const GPtrArray *lines, guint *line)
{
    if (!anchor_locate(hunk, lines, line, NULL))
        return false;
    return anchor_follow(hunk, lines, line, NULL);
}

/* Whether the patch deletes the line that sets a name, which frees its slot. */
static bool deletes(const struct patch *patch, const GPtrArray *lines, const char *name)
{
    for (guint h = 0; h < patch->hunks->len; h++) {
        const struct hunk *hunk = patch->hunks->pdata[h];
        guint line;
        if (hunk->action != HUNK_DELETE)
            continue;
        if (!find_own_line(hunk, lines, &line))
            continue;
        if (g_str_has_prefix(lines->pdata[line], name))
            return true;
    }
    return false;
}

/* The section that a new line before lines[index] would be in, or NULL. */
static char *section_before(const GPtrArray *lines, guint index)
{
    for (int i = (int)index - 1; i >= 0; i--) {
        char *section = text_capture(HEADING, lines->pdata[i]);
        if (section)
            return section;
    }
    return NULL;
}

/* Refuses a hunk that gives a counter the address of another. */
static bool check_slots(const struct patch *patch, const struct hunk *hunk, const char *types,
                        GError **err)
{
    g_autoptr(GPtrArray) lines = text_lines(types);
    guint line;
    if (!find_own_line(hunk, lines, &line))
        return true;
    g_autofree char *section = section_before(lines, hunk->action == HUNK_AFTER ? line + 1 : line);
    for (guint i = 0; i < hunk->lines->len; i++) {
        char *heading = text_capture(HEADING, hunk->lines->pdata[i]);
        if (heading)
            text_replace(&section, heading);
        if (!section || !g_str_has_prefix(section, COUNTER_SECTION))
            continue;
        g_autofree char *address = text_capture("^\\w+\\s*=\\s*(0x\\w+)", hunk->lines->pdata[i]);
        if (!address)
            continue;
        g_autofree char *owner =
            vortex_slot_owner(types, section, g_ascii_strtoll(address, NULL, 16));
        if (!owner || deletes(patch, lines, owner))
            continue;
        g_autofree char *class = g_ascii_strup(section + strlen(COUNTER_SECTION), -1);
        return REFUSE(err, VORTEX_TYPES ": %s slot %s is already taken by %s", class, address,
                      owner);
    }
    return true;
}

static bool prepare(const struct patch *patch, struct tree *tree, GArray *placeholders,
                    GError **err)
{
    const char *types = tree_get(tree, VORTEX_TYPES);
    if (!types)
        return true;
    for (guint h = 0; h < patch->hunks->len; h++) {
        const struct hunk *hunk = patch->hunks->pdata[h];
        if (!g_str_equal(hunk->path, VORTEX_TYPES) || hunk->action == HUNK_CREATE)
            continue;
        if (!check_slots(patch, hunk, types, err))
            return false;
        if (!placeholders->len) {
            struct placeholder class = {.name = g_strdup("@class@"),
                                        .value = g_strdup_printf("%d", vortex_free_class(types))};
            g_array_append_val(placeholders, class);
        }
    }
    return true;
}

/*
 * A name that a line declares in C++ or Verilog, or sets in TOML. One without an underscore is too
 * common to tell anything by.
 */
#define DECLARED                                                                                \
    "^\\s*(?!(?:assign|return|else)\\b)(?:(?:[\\w:]+[*&]?\\s+)+(?:\\[[^\\]]*\\]\\s*)*[*&]?|(?=" \
    "VX_))([A-Za-z]\\w*_\\w+)\\s*[=;,(\\[]"

/* What is declared between the hunk's own braces stays there. */
static void add_declared(GPtrArray *names, const struct hunk *hunk)
{
    int depth = 0;
    for (guint i = 0; i < hunk->lines->len; i++) {
        const char *line = hunk->lines->pdata[i];
        if (depth <= 0) {
            g_autofree char *name = text_capture(DECLARED, line);
            if (name)
                text_add_once(names, "%s", name);
        }
        for (const char *at = line; *at; at++) {
            if (*at == '{')
                depth++;
            else if (*at == '}')
                depth--;
        }
    }
}

static GPtrArray *list_declared(const GPtrArray *patches)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    for (guint p = 0; p < patches->len; p++) {
        const GPtrArray *hunks = ((const struct patch *)patches->pdata[p])->hunks;
        for (guint h = 0; h < hunks->len; h++) {
            const struct hunk *hunk = hunks->pdata[h];
            const char *file = file_base_name(hunk->path);
            if (hunk->action == HUNK_CREATE)
                text_add_once(names, "%.*s", (int)strcspn(file, "."), file);
            else if (!hunk->otherwise) /* which may supply a name that other trees have */
                add_declared(names, hunk);
        }
    }
    return names;
}

static const char *find_taken(const struct hunk *hunk, const GPtrArray *names, const char *text)
{
    g_autofree char *added = text_join(hunk->lines, "\n");
    for (guint i = 0; text && i < names->len; i++)
        if (anchor_find_token(added, names->pdata[i]) && anchor_find_token(text, names->pdata[i]))
            return names->pdata[i];
    return NULL;
}

/* Refuses a tree in which a file already has a name that the patches would bring into it. */
static bool check_names_unused(const GPtrArray *patches, struct tree *tree, GError **err)
{
    g_autoptr(GPtrArray) names = list_declared(patches);
    for (guint p = 0; p < patches->len; p++) {
        const GPtrArray *hunks = ((const struct patch *)patches->pdata[p])->hunks;
        for (guint h = 0; h < hunks->len; h++) {
            const struct hunk *hunk = hunks->pdata[h];
            const char *name = find_taken(hunk, names, tree_get(tree, hunk->path));
            if (name)
                return REFUSE(err,
                              "%s: holds %s, so the change was already made by hand, wholly or in "
                              "part; revert it or use a clean checkout",
                              hunk->path, name);
        }
    }
    return true;
}

static bool admit(const GPtrArray *patches, struct tree *tree, GError **err)
{
    if (!check_version(tree, err))
        return false;
    return check_names_unused(patches, tree, err);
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

/* The words after a patch's name in the series file give its part and its depth. */
static void read_tags(struct patch *patch)
{
    const char *const *tags = (const char *const *)patch->tags;
    patch->later_part = !g_strv_contains(tags, "a");
    patch->depth = DEPTH_HANDOUT;
    if (g_strv_contains(tags, "profile"))
        patch->depth = DEPTH_PROFILE;
    else if (g_strv_contains(tags, "extended"))
        patch->depth = DEPTH_EXTENDED;
}

/* The folder that holds an assignment's series; NULL for the one that ships. */
static const char *series_folder(const struct assignment *assignment)
{
    if (!assignment->folder)
        return NULL;
    /* A folder that only changes the handout's criteria needs no series of its own. */
    bool has_handout_rule = !*assignment->id;
    if (has_handout_rule && !file_exists_in(assignment->folder, SERIES_LIST))
        return NULL;
    return assignment->folder;
}

struct series *series_load(const struct assignment *assignment, const char *folder, GError **err)
{
    static const struct patch_hooks hooks = {.admit = admit, .prepare = prepare};
    if (folder)
        return series_load_folder(folder, err);
    struct series *series =
        series_read(QUILT_PREFIX, read_own, series_folder(assignment), &hooks, err);
    if (!series)
        return NULL;
    for (guint i = 0; i < series->patches->len; i++)
        read_tags(series->patches->pdata[i]);
    return series;
}

bool series_has_depth(const struct series *series, int depth, GError **err)
{
    for (guint i = 0; i < series->patches->len; i++)
        if (((const struct patch *)series->patches->pdata[i])->depth == depth)
            return true;
    return FAIL(err, "only the handout's own series has the breakdown and the profile");
}
