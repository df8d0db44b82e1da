#include "grade/variant/reference.h"

#include "base/text.h"
#include "grade/variant/choose.h"
#include "patch/resolve.h"
#include "vortex/source/series.h"

#define EDITS "variant.patch"

/* The words in braces that only the edits have, for the operands and the line as code. */
static char *fill_code(const struct assignment *variant, const char *text)
{
    GString *out = g_string_new(text);
    for (int rank = 0; rank < OPERAND_COUNT; rank++) {
        enum operand operand = variant->operands[rank];
        g_autofree char *index_word = g_strdup_printf("{index%d}", rank + 1);
        g_autofree char *index = g_strdup_printf("%d", operand);
        g_autofree char *unit_word = g_strdup_printf("{count%d}", rank + 1);
        enum unit unit = variant->line.units[rank];
        g_autofree char *count =
            g_strconcat(unit == variant->remainder ? "" : "c.scrb_", unit_names[unit], NULL);
        g_string_replace(out, index_word, index, 0);
        g_string_replace(out, unit_word, count, 0);
    }
    g_autofree char *doubled = text_substitute("%", "%%", variant->line.text);
    g_autofree char *total = text_substitute("{stalls}", "%\" PRIu64 \"", doubled);
    g_autofree char *format = text_substitute("{[a-z]+}", "%d", total);
    g_string_replace(out, "{format}", format, 0);
    g_string_replace(out, "{reverse}", variant->highest_warp ? "1" : "0", 0);
    g_string_replace(out, "{first}", variant->highest_warp ? "last" : "first", 0);
    g_string_replace(out, "{settled}", variant->highest_warp ? "false" : "true", 0);
    g_autofree char *filled = g_string_free(out, false);
    return assignment_fill(variant, filled);
}

/* All that is a matter of words: the units' names, the addresses, and the rule in comments. */
static char *reword(const struct assignment *handout, const struct assignment *variant,
                    const char *text)
{
    g_autofree char *exchanged = variant_exchange(text, variant->remainder);
    GString *out = g_string_new(exchanged);
    for (enum unit place = UNIT_FPU; place < UNIT_COUNT; place++) {
        for (int high = 0; high < 2; high++) {
            g_autofree char *old = g_strdup_printf(
                "= 0x%X", (unsigned)(handout->counters[place].address + high * CSR_HIGH_HALF));
            g_autofree char *word = g_strdup_printf("= {%s%d}", high ? "high" : "address", place);
            g_string_replace(out, old, word, 0);
        }
    }
    g_string_replace(out, "rd, rs1, rs2 and rs3", "{op1}, {op2}, {op3} and {op4}", 0);
    g_string_replace(out, "lowest", "{warp}", 0);
    g_autofree char *marked = g_string_free(out, false);
    return assignment_fill(variant, marked);
}

/* The edits are an anchored patch whose files are the lines that the series adds to each file. */
static bool edit_hunks(const GPtrArray *patches, const struct patch *edits, GError **err)
{
    g_autoptr(tree_t) added = tree_new(NULL, NULL);
    g_autoptr(GHashTable) owners = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint p = 0; p < patches->len; p++) {
        const GPtrArray *hunks = ((const struct patch *)patches->pdata[p])->hunks;
        for (guint h = 0; h < hunks->len; h++) {
            struct hunk *hunk = hunks->pdata[h];
            g_autofree char *lines = text_join(hunk->lines, "\n");
            if (g_hash_table_contains(owners, hunk->path))
                continue;
            g_hash_table_insert(owners, hunk->path, hunk);
            g_hash_table_insert(added->files, g_strdup(hunk->path), g_strconcat(lines, "\n", NULL));
        }
    }
    g_autofree char *diff = resolve_patch(edits, added, err);
    for (guint i = 0; diff && i < added->changed->len; i++) {
        struct hunk *hunk = g_hash_table_lookup(owners, added->changed->pdata[i]);
        g_ptr_array_unref(hunk->lines);
        hunk->lines = text_lines(tree_get(added, hunk->path));
    }
    return diff != NULL;
}

bool variant_write_reference(const struct assignment *handout, const struct assignment *variant,
                             struct tree *files, GError **err)
{
    g_autoptr(series_t) series = series_load(handout, NULL, err);
    g_autofree char *text = series ? assignment_read(handout, EDITS, NULL, err) : NULL;
    g_autoptr(patch_t) edits = text ? patch_parse(EDITS, text, err) : NULL;
    if (!edits)
        return false;
    g_autoptr(GPtrArray) patches = series_select(series->patches, (struct selection){0});
    if (!edit_hunks(patches, edits, err))
        return false;
    GString *list = g_string_new("");
    for (guint p = 0; p < patches->len; p++) {
        const struct patch *patch = patches->pdata[p];
        g_autofree char *edited = patch_text(patch);
        g_autofree char *reworded = reword(handout, variant, edited);
        g_autofree char *path = g_build_filename(SERIES_PATCHES, patch->name, NULL);
        tree_set(files, path, fill_code(variant, reworded));
        g_string_append_printf(list, "%s # %s\n", patch->name, patch->later_part ? "b" : "a");
    }
    tree_set(files, SERIES_LIST, g_string_free(list, false));
    return true;
}
