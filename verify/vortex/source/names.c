#include "vortex/source/names.h"

#include "base/file.h"
#include "base/text.h"
#include "patch/anchor.h"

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
        g_autofree char *name = depth > 0 ? NULL : text_capture(DECLARED, hunk->lines->pdata[i]);
        if (name)
            text_add_once(names, "%s", name);
        for (const char *at = hunk->lines->pdata[i]; *at; at++)
            depth += (*at == '{') - (*at == '}');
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

bool names_check_unused(const GPtrArray *patches, struct tree *tree, GError **err)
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
