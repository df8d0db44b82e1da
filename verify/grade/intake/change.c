#include "grade/intake/change.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"
#include "grade/intake/bundle.h"
#include "grade/intake/gaps.h"
#include "grade/intake/kind.h"
#include "grade/intake/lines.h"
#include "grade/intake/patches.h"
#include "grade/intake/runs.h"
#include "grade/intake/sources.h"
#include "grade/intake/unapplied.h"
#include "vortex/job/provenance.h"
#include "vortex/source/types.h"

/* The files of a hand-in, by what is done with them. */
typedef struct sorted_files {
    GArray *patches; /* of struct patch_file */
    GPtrArray *texts;
    GPtrArray *logs;
    GPtrArray *problems;
} sorted_files_t;

static void patch_file_clear(void *patch)
{
    diff_text_free(((struct patch_file *)patch)->diff);
}

static struct sorted_files sorted_files_new(void)
{
    struct sorted_files sorted = {.patches = g_array_new(false, false, sizeof(struct patch_file)),
                                  .texts = g_ptr_array_new(),
                                  .logs = g_ptr_array_new(),
                                  .problems = g_ptr_array_new()};
    g_array_set_clear_func(sorted.patches, patch_file_clear);
    return sorted;
}

static void sorted_files_clear(struct sorted_files *sorted)
{
    g_array_unref(sorted->patches);
    g_ptr_array_unref(sorted->texts);
    g_ptr_array_unref(sorted->logs);
    g_ptr_array_unref(sorted->problems);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(sorted_files_t, sorted_files_clear)

static void open_bundle(struct intake *intake, struct handed_file *file)
{
    g_autoptr(GError) error = NULL;
    file->text = bundle_to_diff(intake->base, file->bundle, &error);
    if (file->text)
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
    return (diff->parts->len || diff->non_hunks->len) && !name_is_code(name);
}

static void sort_file(struct intake *intake, struct handed_file *file, struct sorted_files *sorted)
{
    if (file->set_aside) {
        g_ptr_array_add(intake->set_aside, file);
        return;
    }
    bool opened_bundle = file->bundle && intake->base;
    if (opened_bundle)
        open_bundle(intake, file);
    if (file->text && intake->base) {
        if (sources_set_aside_unchanged(intake, file))
            return;
    }
    g_autoptr(diff_text_t) diff = diff_read(text_or_empty(file->text));
    if (file->problem) {
        g_ptr_array_add(sorted->problems, file);
    } else if (is_diff(diff, file->name)) {
        struct patch_file patch = {.file = file, .diff = g_steal_pointer(&diff)};
        g_array_append_val(sorted->patches, patch);
        /* A report may quote both a diff and its runs. */
        if (runs_are_in(file))
            g_ptr_array_add(sorted->logs, file);
    } else if (!opened_bundle) {
        bool is_log = runs_are_in(file) || (!file->text && file->runs);
        g_ptr_array_add(is_log ? sorted->logs : sorted->texts, file);
    }
}

static bool all_parts_are_quoted(const GArray *patches)
{
    for (guint p = 0; p < patches->len; p++) {
        const GPtrArray *parts = g_array_index(patches, struct patch_file, p).diff->parts;
        for (guint i = 0; i < parts->len; i++)
            if (!((struct diff_part *)parts->pdata[i])->quoted)
                return false;
    }
    return true;
}

static void read_source(struct intake *intake, struct sorted_files *sorted)
{
    for (guint i = 0; i < sorted->texts->len; i++)
        sources_take_named(intake, sorted->texts->pdata[i]);
    /* A diff in a code fence is the work itself if there is no other. */
    bool only_quoted = !intake->versions->len && all_parts_are_quoted(sorted->patches);
    patches_apply(intake, sorted->patches, only_quoted);
    for (guint i = 0; i < intake->created->len; i++)
        if (!sources_set_aside_unchanged(intake, intake->created->pdata[i]))
            sources_take_named(intake, intake->created->pdata[i]);
    sources_take_renamed(intake);
    intake_choose_versions(intake);
    sources_place_new(intake);
    for (guint i = 0; i < sorted->patches->len; i++)
        unapplied_account(intake, &g_array_index(sorted->patches, struct patch_file, i),
                          only_quoted);
}

/* Of a checkout with changes, only the sources matter. Its tests have data of all kinds. */
static bool is_checkout_data(const struct intake *intake, const struct handed_file *file)
{
    const char *path = intake_checkout_path(intake, file->name);
    if (!path || source_is_code(path))
        return false;
    if (!intake->base || intake->tree->changed->len)
        return true;
    return file_exists_in(intake->base->folder, path);
}

static void account_for_problem(const struct intake *intake, const struct handed_file *file)
{
    if (is_checkout_data(intake, file))
        ledger_set_aside(intake->ledger, file->name, INTAKE_OUTSIDE_SOURCES);
    else
        ledger_hold(intake->ledger, file->refusal, file->name, "%s", file->problem);
}

/* Without a base, source can only be noticed. Returns whether there is any. */
static bool pass_over_source(const struct sorted_files *sorted, struct ledger *ledger)
{
    static const char reason[] = "source, which a course without a checkout does not grade";
    bool found = sorted->patches->len;
    for (guint i = 0; i < sorted->patches->len; i++)
        ledger_set_aside(ledger, g_array_index(sorted->patches, struct patch_file, i).file->name,
                         reason);
    for (guint i = 0; i < sorted->texts->len; i++) {
        const struct handed_file *file = sorted->texts->pdata[i];
        if (file->bundle || name_is_work(file->name)) {
            ledger_set_aside(ledger, file->name, reason);
            found = true;
        } else if (!file->runs) {
            ledger_set_aside(ledger, file->name, "prose, or output without a run");
        }
    }
    return found;
}

static void read_logs(struct change *change, struct sorted_files *sorted, int parts)
{
    int graded_parts = 0;
    if (change->basis != BASIS_SOURCE) {
        graded_parts = parts;
        if (sorted->logs->len)
            change->basis = BASIS_LOGS;
        for (guint i = 0; i < sorted->texts->len; i++) {
            struct handed_file *file = sorted->texts->pdata[i];
            if (file->runs)
                g_ptr_array_add(sorted->logs, file);
        }
    }
    g_ptr_array_sort(sorted->logs, handed_file_latest_first);
    change->runs = runs_choose(sorted->logs, graded_parts, change->ledger);
}

static void read_files(struct change *change, struct intake *intake, const GPtrArray *files,
                       int parts)
{
    g_auto(sorted_files_t) sorted = sorted_files_new();
    intake_find_checkouts(intake, files);
    for (guint i = 0; i < files->len; i++)
        sort_file(intake, files->pdata[i], &sorted);
    if (change->tree) {
        read_source(intake, &sorted);
        gaps_check(intake);
        text_sort(change->tree->changed);
        change->basis = change->tree->changed->len ? BASIS_SOURCE : BASIS_NONE;
        change->foreign = intake->foreign;
    } else {
        change->has_source = pass_over_source(&sorted, change->ledger);
    }
    for (guint i = 0; i < sorted.problems->len; i++)
        account_for_problem(intake, sorted.problems->pdata[i]);
    read_logs(change, &sorted, parts);
}

struct change *change_read(const struct assignment *assignment, const struct handin *handin,
                           struct base *base, int parts, GError **err)
{
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func((GDestroyNotify)handed_file_free);
    g_autoptr(change_t) change = new_zeroed(1, sizeof *change);
    change->assignment = assignment;
    change->ledger = ledger_new();
    change->unordered = handin->unordered;
    if (base)
        change->tree = tree_new(file_read_in, base->folder);
    change->digest = unpack_handin(assignment, handin, files, change->ledger, err);
    if (!change->digest)
        return NULL;
    g_auto(intake_t) intake = intake_new(base, change->ledger, change->tree);
    read_files(change, &intake, files, parts);
    if (intake.fault) {
        g_propagate_error(err, g_steal_pointer(&intake.fault));
        return NULL;
    }
    return g_steal_pointer(&change);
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
static bool belongs_to_part(const char *path, enum part part)
{
    if (g_str_equal(path, VORTEX_TYPES))
        return true;
    return part == (g_str_has_prefix(path, "hw/") ? PART_B : PART_A);
}

char *change_normal_digest(struct tree *tree, enum part part)
{
    g_autoptr(GPtrArray) pieces = g_ptr_array_new_with_free_func(g_free);
    bool has_code = false;
    for (guint i = 0; i < tree->changed->len; i++) {
        const char *path = tree->changed->pdata[i];
        if (!belongs_to_part(path, part))
            continue;
        bool toml = g_str_equal(path, VORTEX_TYPES);
        const char *comments = toml ? "#[^\\n]*" : "(?s)//[^\\n]*|/\\*.*?\\*/";
        g_autofree char *before = tree->read(tree->source, path);
        g_autofree char *old = text_substitute(comments, "", text_or_empty(before));
        g_autofree char *new = text_substitute(comments, "", tree_get(tree, path));
        const char *changed = new ? new : tree_get(tree, path);
        g_autoptr(GPtrArray) own = lines_only_in(changed, text_or_empty(old));
        if (own->len)
            g_ptr_array_add(pieces, text_join(own, ""));
        /* Removed lines count too, and so do added ones that the file already has elsewhere. */
        guint gained = lines_sum(changed) - lines_sum(text_or_empty(old));
        if (gained)
            g_ptr_array_add(pieces, g_strdup_printf("%x", gained));
        if (own->len && !toml)
            has_code = true;
    }
    text_sort(pieces);
    g_autofree char *all = text_join(pieces, "");
    return has_code ? text_digest(all) : NULL;
}
