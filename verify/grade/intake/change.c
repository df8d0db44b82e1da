#include "grade/intake/change.h"

#include "base/file.h"
#include "base/text.h"
#include "grade/intake/bundle.h"
#include "grade/intake/gaps.h"
#include "grade/intake/kind.h"
#include "grade/intake/lines.h"
#include "grade/intake/patches.h"
#include "grade/intake/runs.h"
#include "grade/intake/sources.h"
#include "vortex/job/provenance.h"
#include "vortex/source/types.h"

/* The files of a hand-in, by what is done with them. */
typedef struct piles {
    GArray *patches; /* of struct patch_file */
    GPtrArray *texts;
    GPtrArray *logs;
    GPtrArray *problems;
} piles_t;

static void patch_file_clear(void *patch)
{
    diff_text_free(((struct patch_file *)patch)->diff);
}

static struct piles piles_new(void)
{
    struct piles piles = {.patches = g_array_new(false, false, sizeof(struct patch_file)),
                          .texts = g_ptr_array_new(),
                          .logs = g_ptr_array_new(),
                          .problems = g_ptr_array_new()};
    g_array_set_clear_func(piles.patches, patch_file_clear);
    return piles;
}

static void piles_clear(struct piles *piles)
{
    g_array_unref(piles->patches);
    g_ptr_array_unref(piles->texts);
    g_ptr_array_unref(piles->logs);
    g_ptr_array_unref(piles->problems);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(piles_t, piles_clear)

static void open_bundle(struct intake *intake, struct handed_file *file)
{
    g_autoptr(GError) error = NULL;
    if ((file->text = bundle_to_diff(intake->base, file->bundle, &error)))
        return;
    file->problem = g_strdup(error->message);
    file->refusal = REFUSAL_NOT_UNDERSTOOD;
    if (!error_is_refusal(error) && !intake->fault)
        intake->fault = g_steal_pointer(&error);
}

/* A source file may have lines that look like a diff's, so there only a hunk with its header
 * counts. */
static bool is_diff(const struct diff_text *diff, const char *name)
{
    for (guint i = 0; i < diff->parts->len; i++)
        if (*((struct diff_part *)diff->parts->pdata[i])->section.path)
            return true;
    return (diff->parts->len || diff->oddities->len) && !name_is_code(name);
}

static void sort_file(struct intake *intake, struct handed_file *file, struct piles *piles)
{
    if (file->bundle && intake->base)
        open_bundle(intake, file);
    if (file->text && intake->base && sources_is_unchanged(intake, file))
        return;
    g_autoptr(diff_text_t) diff = diff_read(file->text ? file->text : "");
    bool patch = is_diff(diff, file->name);
    if (file->problem)
        g_ptr_array_add(piles->problems, file);
    else if (patch)
        g_array_append_vals(piles->patches,
                            &(struct patch_file){.file = file, .diff = g_steal_pointer(&diff)}, 1);
    else if (!file->bundle || !intake->base)
        g_ptr_array_add(
            runs_are_in(file) || (!file->text && file->runs) ? piles->logs : piles->texts, file);
    /* A report may quote both a diff and its runs. */
    if (patch && runs_are_in(file))
        g_ptr_array_add(piles->logs, file);
}

static void read_source(struct intake *intake, struct piles *piles)
{
    for (guint i = 0; i < piles->texts->len; i++)
        sources_take_named(intake, piles->texts->pdata[i]);
    /* A diff in a code fence is the work itself if there is no other. */
    bool only_quoted = !intake->versions->len;
    for (guint p = 0; p < piles->patches->len; p++) {
        const GPtrArray *parts = g_array_index(piles->patches, struct patch_file, p).diff->parts;
        for (guint i = 0; i < parts->len; i++)
            only_quoted = only_quoted && ((struct diff_part *)parts->pdata[i])->quoted;
    }
    patches_apply(intake, piles->patches, only_quoted);
    for (guint i = 0; i < intake->made->len; i++)
        if (!sources_is_unchanged(intake, intake->made->pdata[i]))
            sources_take_named(intake, intake->made->pdata[i]);
    sources_take_renamed(intake);
    intake_choose_versions(intake);
    sources_place_new(intake);
    for (guint i = 0; i < piles->patches->len; i++)
        patches_account(intake, &g_array_index(piles->patches, struct patch_file, i), only_quoted);
}

/* Of a checkout with changes, only the sources matter. Its tests have data of all kinds. */
static void account_for_problem(const struct intake *intake, const struct handed_file *file)
{
    const char *path = intake_checkout_path(intake, file->name);
    bool changed = intake->tree && intake->tree->changed->len;
    if (path && !source_is_code(path) &&
        (changed || !intake->base || file_exists_in(intake->base->folder, path)))
        ledger_set_aside(intake->ledger, file->name,
                         "outside the sources of the models and the runtime");
    else
        ledger_hold(intake->ledger, file->refusal, file->name, "%s", file->problem);
}

/* Without a base, source can only be noticed. Returns whether there is any. */
static bool pass_over_source(const struct piles *piles, struct ledger *ledger)
{
    static const char reason[] = "source, which a course without a checkout does not grade";
    bool found = piles->patches->len;
    for (guint i = 0; i < piles->patches->len; i++)
        ledger_set_aside(ledger, g_array_index(piles->patches, struct patch_file, i).file->name,
                         reason);
    for (guint i = 0; i < piles->texts->len; i++) {
        const struct handed_file *file = piles->texts->pdata[i];
        bool source = file->bundle || name_is_work(file->name);
        if (source || !file->runs)
            ledger_set_aside(ledger, file->name, "%s",
                             source ? reason : "prose, or output without a run");
        found = found || source;
    }
    return found;
}

static void read_files(struct change *change, struct intake *intake, const GPtrArray *files,
                       int parts)
{
    g_auto(piles_t) piles = piles_new();
    intake_find_checkouts(intake, files);
    for (guint i = 0; i < files->len; i++)
        sort_file(intake, files->pdata[i], &piles);
    if (change->tree) {
        read_source(intake, &piles);
        gaps_check(intake);
        change->basis = change->tree->changed->len ? BASIS_SOURCE : BASIS_NONE;
        change->foreign = intake->foreign;
    } else {
        change->has_source = pass_over_source(&piles, change->ledger);
    }
    for (guint i = 0; i < piles.problems->len; i++)
        account_for_problem(intake, piles.problems->pdata[i]);
    if (!change->basis && piles.logs->len)
        change->basis = BASIS_LOGS;
    for (guint i = 0; i < piles.texts->len && change->basis != BASIS_SOURCE; i++)
        if (((struct handed_file *)piles.texts->pdata[i])->runs)
            g_ptr_array_add(piles.logs, piles.texts->pdata[i]);
    g_ptr_array_sort(piles.logs, handed_file_latest_first);
    change->runs =
        runs_choose(piles.logs, change->basis == BASIS_SOURCE ? 0 : parts, change->ledger);
}

struct change *change_read(const struct assignment *assignment, const struct handin *handin,
                           struct base *base, int parts, GError **err)
{
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func((GDestroyNotify)handed_file_free);
    struct change empty = {.assignment = assignment,
                           .ledger = ledger_new(),
                           .unordered = handin->unordered,
                           .tree = base ? tree_new(file_read_in, base->folder) : NULL};
    g_autoptr(change_t) change = g_memdup2(&empty, sizeof empty);
    if (!(change->digest = unpack_handin(assignment, handin, files, change->ledger, err)))
        return NULL;
    g_auto(intake_t) intake;
    intake_init(&intake, base, change->ledger, change->tree);
    read_files(change, &intake, files, parts);
    if (!intake.fault)
        return g_steal_pointer(&change);
    g_propagate_error(err, g_steal_pointer(&intake.fault));
    return NULL;
}

void change_free(struct change *change)
{
    g_free(change->digest);
    g_clear_pointer(&change->ledger, ledger_free);
    g_clear_pointer(&change->tree, tree_free);
    g_clear_pointer(&change->runs, g_ptr_array_unref);
    g_free(change);
}

/* The types file is for both parts. */
static bool belongs(const char *path, enum part part)
{
    return g_str_equal(path, VORTEX_TYPES) || g_str_has_prefix(path, "hw/") == (part == PART_B);
}

char *change_normal_digest(struct tree *tree, enum part part)
{
    g_autoptr(GPtrArray) pieces = g_ptr_array_new_with_free_func(g_free);
    bool has_code = false;
    for (guint i = 0; i < tree->changed->len; i++) {
        const char *path = tree->changed->pdata[i];
        if (!belongs(path, part))
            continue;
        bool toml = g_str_equal(path, VORTEX_TYPES);
        const char *comments = toml ? "#[^\\n]*" : "(?s)//[^\\n]*|/\\*.*?\\*/";
        g_autofree char *before = tree->read(tree->source, path);
        g_autofree char *old = text_substitute(comments, "", before ? before : "");
        g_autofree char *new = text_substitute(comments, "", tree_get(tree, path));
        const char *changed = new ? new : tree_get(tree, path);
        g_autoptr(GPtrArray) own = lines_only_in(changed, old ? old : "");
        if (own->len)
            g_ptr_array_add(pieces, text_join(own, ""));
        /* Removed lines count too, and so do added ones that the file already has elsewhere. */
        guint gained = lines_sum(changed) - lines_sum(old ? old : "");
        if (gained)
            g_ptr_array_add(pieces, g_strdup_printf("%x", gained));
        has_code = has_code || (own->len && !toml);
    }
    text_sort(pieces);
    g_autofree char *all = text_join(pieces, "");
    return has_code ? text_digest(all) : NULL;
}
