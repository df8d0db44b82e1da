#include "grade/intake/intake.h"

#include "base/file.h"
#include "base/text.h"
#include "grade/intake/lines.h"
#include "vortex/source/types.h"

static void version_clear(void *data)
{
    struct version *version = data;
    g_free(version->path);
    g_free(version->text);
}

static void leftover_clear(void *data)
{
    struct leftover *leftover = data;
    g_free(leftover->name);
    g_free(leftover->lines);
    g_free(leftover->path);
}

struct intake intake_new(struct base *base, struct ledger *ledger, struct tree *tree)
{
    struct intake intake = {.base = base,
                            .ledger = ledger,
                            .tree = tree,
                            .checkouts = g_ptr_array_new_with_free_func(g_free),
                            .versions = g_array_new(false, false, sizeof(struct version)),
                            .leftovers = g_array_new(false, false, sizeof(struct leftover)),
                            .created =
                                g_ptr_array_new_with_free_func((GDestroyNotify)handed_file_free),
                            .unmatched = g_ptr_array_new(),
                            .set_aside = g_ptr_array_new(),
                            .only_named = g_ptr_array_new_with_free_func(g_free)};
    g_array_set_clear_func(intake.versions, version_clear);
    g_array_set_clear_func(intake.leftovers, leftover_clear);
    return intake;
}

void intake_clear(struct intake *intake)
{
    g_ptr_array_unref(intake->checkouts);
    g_array_unref(intake->versions);
    g_array_unref(intake->leftovers);
    g_ptr_array_unref(intake->created);
    g_ptr_array_unref(intake->unmatched);
    g_ptr_array_unref(intake->set_aside);
    g_ptr_array_unref(intake->only_named);
    g_clear_error(&intake->fault);
}

/* A whole checkout has a configure script beside its types file. */
void intake_find_checkouts(struct intake *intake, const GPtrArray *files)
{
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < files->len; i++)
        g_hash_table_add(names, ((struct handed_file *)files->pdata[i])->name);
    for (guint i = 0; i < files->len; i++) {
        const char *name = ((struct handed_file *)files->pdata[i])->name;
        g_autofree char *top = g_strndup(name, (size_t)(file_base_name(name) - name));
        g_autofree char *types = g_strconcat(top, VORTEX_TYPES, NULL);
        if (g_str_equal(file_base_name(name), "configure") && g_hash_table_contains(names, types))
            text_add_once(intake->checkouts, "%s", top);
    }
}

const char *intake_checkout_path(const struct intake *intake, const char *name)
{
    const char *shortest = NULL;
    for (guint i = 0; i < intake->checkouts->len; i++) {
        const char *rest = name;
        if (!text_skip(&rest, intake->checkouts->pdata[i]))
            continue;
        if (!shortest || rest > shortest)
            shortest = rest;
    }
    return shortest;
}

void intake_add_version(struct intake *intake, struct version version)
{
    g_array_append_val(intake->versions, version);
}

void intake_add_leftover(struct intake *intake, const char *name, char *lines, const char *path,
                         const char *problem)
{
    struct leftover leftover = {
        .name = g_strdup(name), .lines = lines, .path = g_strdup(path), .problem = problem};
    g_array_append_val(intake->leftovers, leftover);
}

/* Sorts by path, and within a path puts the version that counts first. */
static int by_rank(const void *a, const void *b)
{
    const struct version *first = a;
    const struct version *second = b;
    int order = strcmp(first->path, second->path);
    if (order)
        return order;
    if (first->secondary != second->secondary)
        return first->secondary ? 1 : -1;
    return handed_file_latest_first(&first->file, &second->file);
}

/* Enters a version that was not chosen in the ledger. Returns whether a later upload replaces it.
 */
static bool account_for_other(struct intake *intake, const struct version *chosen,
                              const struct version *other)
{
    struct ledger *ledger = intake->ledger;
    const char *name = other->file->name;
    if (lines_same(chosen->text, other->text)) {
        if (other->whole)
            ledger_set_aside(ledger, name, "a copy of what is graded");
    } else if (other->secondary && !chosen->secondary) {
        ledger_set_aside(ledger, name, "another version of %s", chosen->path);
        ledger_note(ledger, "%s is graded, and %s, which differs, is not", chosen->file->name,
                    name);
    } else if (chosen->file->upload > other->file->upload && (!chosen->renamed || other->renamed)) {
        ledger_set_aside(ledger, name, "an earlier upload of %s", chosen->path);
        ledger_note(ledger, "%s was uploaded twice, and the later one is graded", chosen->path);
        return true;
    } else {
        ledger_hold(ledger, REFUSAL_AMBIGUOUS, chosen->path,
                    "%s and %s are different versions of it; hand in only one", chosen->file->name,
                    name);
    }
    return false;
}

/*
 * A later upload may mend single files. If it has the types file too, it starts the work anew, and
 * then no file may be left from the upload that it replaces. chosen is sorted by path, which puts
 * the types file first.
 */
static void check_mixed_uploads(struct intake *intake, const GPtrArray *chosen, uint64_t replaced)
{
    const struct version *first = chosen->pdata[0];
    bool starts_anew = g_str_equal(first->path, VORTEX_TYPES) && first->file->upload > replaced;
    if (!starts_anew)
        return;
    for (guint i = 0; i < chosen->len; i++) {
        const struct version *version = chosen->pdata[i];
        if (version->file->upload == replaced)
            ledger_hold(
                intake->ledger, REFUSAL_AMBIGUOUS, version->file->name,
                "a later upload replaces this one except for %s; hand the work in once, whole",
                version->path);
    }
}

void intake_choose_versions(struct intake *intake)
{
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    g_autoptr(GArray) replaced = g_array_new(false, false, sizeof(uint64_t));
    const struct version *chosen = NULL;
    g_array_sort(intake->versions, by_rank);
    for (guint i = 0; i < intake->versions->len; i++) {
        struct version *version = &g_array_index(intake->versions, struct version, i);
        if (chosen && g_str_equal(chosen->path, version->path)) {
            if (account_for_other(intake, chosen, version))
                g_array_append_val(replaced, version->file->upload);
            continue;
        }
        chosen = version;
        g_ptr_array_add(all, version);
        tree_set(intake->tree, version->path, g_strdup(version->text));
        if (version->whole)
            ledger_use(intake->ledger, version->file->name, "as %s", version->path);
        if (version->renamed)
            ledger_note(intake->ledger, "%s is taken for %s", version->file->name, version->path);
    }
    for (guint i = 0; i < replaced->len; i++)
        check_mixed_uploads(intake, all, g_array_index(replaced, uint64_t, i));
}

char *intake_added(const struct intake *intake, const char *path)
{
    GString *all = g_string_new("");
    for (guint i = 0; i < intake->tree->changed->len; i++) {
        const char *changed = intake->tree->changed->pdata[i];
        if (path && !g_str_equal(path, changed))
            continue;
        g_autofree char *original = base_read(intake->base, changed);
        g_autofree char *added =
            lines_added(tree_get(intake->tree, changed), text_or_empty(original));
        g_string_append(all, added);
    }
    return g_string_free(all, false);
}
