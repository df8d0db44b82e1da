#include "patch/apply.h"

#include "base/file.h"
#include "base/text.h"
#include "patch/journal.h"
#include "patch/resolve.h"
#include "patch/reverse.h"
#include "patch/state.h"
#include "process/lock.h"

#include <fcntl.h>
#include <unistd.h>

#define LOCK_SECONDS 60

/* One apply, check, export or undo on a checkout. */
typedef struct operation {
    int lock;
    struct tree *tree;
    struct quilt quilt;
    struct state state;
    const GPtrArray *series; /* all of its patches */
} operation_t;

static void operation_clear(struct operation *operation)
{
    state_clear(&operation->state);
    quilt_clear(&operation->quilt);
    g_clear_pointer(&operation->tree, tree_free);
    if (operation->lock >= 0)
        lock_release(operation->lock);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(operation_t, operation_clear)

static bool read_records(struct operation *operation, const char *series_name, GError **err)
{
    if (!quilt_read(&operation->quilt, operation->tree, series_name, err))
        return false;
    return state_read(&operation->state, &operation->quilt, err);
}

static bool begin(struct operation *operation, const char *checkout, const struct series *series,
                  bool writing, GError **err)
{
    operation->series = series->patches;
    operation->tree = tree_new(file_read_in, checkout);
    operation->lock = -1;
    if (!file_is_folder(checkout))
        return FAIL(err, "%s: no such folder", checkout);
    const struct lock_request request = {.seconds = LOCK_SECONDS, .read_only = !writing};
    operation->lock = lock_take(checkout, request, err);
    if (operation->lock < 0)
        return false;
    if (writing) {
        if (!journal_recover(checkout, err))
            return false;
    } else if (journal_is_open(checkout)) {
        return REFUSE(err, "an earlier call was killed; apply or undo again to recover");
    }
    return read_records(operation, series->name, err);
}

static char *digest_of(const struct operation *operation, struct selection selection)
{
    g_autoptr(GPtrArray) patches = series_select(operation->series, selection);
    return series_digest(patches);
}

static bool is_applied(const struct operation *operation, struct selection selection)
{
    g_autofree char *digest = digest_of(operation, selection);
    if (!text_in(operation->state.digests, digest))
        return false;
    guint pushed = operation->quilt.own_pushed;
    /* A clone has no .pc, so there its sources alone decide. */
    if (pushed && pushed != operation->state.names->len)
        return false;
    for (guint i = 0; i < operation->state.names->len; i++) {
        g_autofree char *path =
            g_strconcat(operation->state.folder, operation->state.names->pdata[i], NULL);
        const char *text = tree_get(operation->tree, path);
        if (text && !reverse_finds(operation->tree, text))
            return false;
    }
    return true;
}

/* What is in the sources decides, and not what quilt believes: git may have changed them since. */
static bool reverse_series(const struct operation *operation, GError **err)
{
    const struct state *state = &operation->state;
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < state->names->len; i++) {
        g_autofree char *path = g_strconcat(state->folder, state->names->pdata[i], NULL);
        const char *text = tree_get(operation->tree, path);
        g_autofree char *sum =
            g_compute_checksum_for_string(G_CHECKSUM_SHA256, text_or_empty(text), -1);
        if (!text || !g_str_equal(sum, state->sums->pdata[i]))
            return REFUSE(err, "%s was changed or removed, and may hold your edits", path);
        g_ptr_array_add(texts, g_strdup(text));
        tree_set(operation->tree, path, NULL);
    }
    return reverse_patches(operation->tree, texts, err);
}

/* Whether the sources have a file that the series makes, and lines that it adds to another. */
static bool holds_series(const struct operation *operation)
{
    bool made = false;
    bool added = false;
    for (guint p = 0; p < operation->series->len; p++) {
        const GPtrArray *hunks = ((const struct patch *)operation->series->pdata[p])->hunks;
        for (guint h = 0; h < hunks->len; h++) {
            const struct hunk *hunk = hunks->pdata[h];
            if (hunk->action == HUNK_CREATE && tree_get(operation->tree, hunk->path))
                made = true;
            if (!added && hunk_only_adds(hunk))
                added = resolve_finds_lines(hunk, operation->tree);
        }
    }
    return made && added;
}

/*
 * A user's series is named after its folder, so two can have one name. They are told apart by
 * having no patch in common. Our own may change freely between releases.
 */
static bool check_same_series(const struct operation *operation, GError **err)
{
    const struct state *state = &operation->state;
    if (!state->names->len || g_str_equal(operation->quilt.folder, QUILT_PREFIX "/"))
        return true;
    for (guint i = 0; i < operation->series->len; i++) {
        const struct patch *patch = operation->series->pdata[i];
        if (text_in(state->names, patch->name))
            return true;
    }
    return REFUSE(err,
                  "%s holds another series from a folder of the same name, which begins with %s; "
                  "give this one's folder another name",
                  state->folder, (char *)state->names->pdata[0]);
}

/* Takes the series and its backups out of the tree in memory. */
static bool remove_series(const struct operation *operation, GError **err)
{
    const struct quilt *quilt = &operation->quilt;
    if (quilt->user_patch_on_top) {
        const char *top = quilt_top_user_patch(quilt);
        const char *remedy =
            g_str_has_prefix(top, QUILT_PREFIX) ? "--undo that series" : "'quilt pop' it";
        return REFUSE(err, "your patch %s is pushed on top of the series; %s first", top, remedy);
    }
    if (!check_same_series(operation, err))
        return false;
    if (!operation->state.exists && holds_series(operation))
        return REFUSE(err,
                      "the sources hold the series, but %s, which says how to take it out, is "
                      "missing; restore that folder, or revert the sources with git",
                      operation->state.folder);
    quilt_forget(quilt);
    tree_set(operation->tree, operation->state.path, NULL);
    return reverse_series(operation, err);
}

/* The selected patches and those applied already. A part that is added gets their depth too. */
static GPtrArray *select_with_applied(const struct operation *operation, struct selection selection)
{
    const GPtrArray *series = operation->series;
    for (guint i = 0; i < series->len; i++) {
        const struct patch *patch = series->pdata[i];
        if (text_in(operation->state.names, patch->name))
            selection.depth = MAX(selection.depth, patch->depth);
    }
    GPtrArray *patches = g_ptr_array_new();
    for (guint i = 0; i < series->len; i++) {
        struct patch *patch = series->pdata[i];
        if (series_selects(selection, patch) || text_in(operation->state.names, patch->name))
            g_ptr_array_add(patches, patch);
    }
    return patches;
}

/* Lists each selection that the patches include, since asking for it later changes nothing. */
static void list_digests(struct operation *operation, const GPtrArray *patches)
{
    g_ptr_array_set_size(operation->state.digests, 0);
    int deepest = 0;
    for (guint i = 0; i < patches->len; i++)
        deepest = MAX(deepest, ((const struct patch *)patches->pdata[i])->depth);
    for (int depth = 0; depth <= deepest; depth++) {
        for (int first_only = 0; first_only <= 1; first_only++) {
            struct selection selection = {.first_part_only = first_only, .depth = depth};
            g_autoptr(GPtrArray) wanted = series_select(operation->series, selection);
            g_autoptr(GPtrArray) there = series_select(patches, selection);
            if (there->len == wanted->len)
                g_ptr_array_add(operation->state.digests, series_digest(wanted));
        }
    }
}

static bool push_patch(struct operation *operation, const struct patch *patch, GError **err)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    g_autoptr(GPtrArray) before = g_ptr_array_new_with_free_func(g_free);
    patch_add_paths(patch, paths);
    for (guint i = 0; i < paths->len; i++)
        g_ptr_array_add(before, g_strdup(tree_get(operation->tree, paths->pdata[i])));
    char *text = resolve_patch(patch, operation->tree, err);
    if (!text)
        return false;
    for (guint i = 0; i < paths->len; i++)
        if (g_strcmp0(before->pdata[i], tree_get(operation->tree, paths->pdata[i])) != 0)
            quilt_back_up(&operation->quilt, patch->name, paths->pdata[i], before->pdata[i]);
    g_autofree char *path = g_strconcat(operation->state.folder, patch->name, NULL);
    g_ptr_array_add(operation->state.names, g_strdup(patch->name));
    g_ptr_array_add(operation->state.sums,
                    g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1));
    tree_set(operation->tree, path, text);
    return true;
}

static bool push_series(struct operation *operation, const GPtrArray *patches, GError **err)
{
    struct state *state = &operation->state;
    const char *const ours[] = {operation->quilt.patches, operation->quilt.series, ".pc"};
    for (size_t i = 0; i < G_N_ELEMENTS(ours); i++)
        if (!file_exists_in(operation->tree->source, ours[i]))
            text_add_once(state->made, "%s", ours[i]);
    g_ptr_array_set_size(state->names, 0);
    g_ptr_array_set_size(state->sums, 0);
    if (!resolve_admit(patches, operation->tree, err))
        return false;
    list_digests(operation, patches);
    for (guint i = 0; i < patches->len; i++)
        if (!push_patch(operation, patches->pdata[i], err))
            return false;
    tree_set(operation->tree, state->path, state_text(state));
    return quilt_record(&operation->quilt, state->names, err);
}

static int apply(const char *checkout, const struct series *series, struct selection selection,
                 bool writing, GError **err)
{
    g_auto(operation_t) operation = {0};
    if (!begin(&operation, checkout, series, writing, err))
        return -1;
    if (is_applied(&operation, selection))
        return 0;
    g_autoptr(GPtrArray) patches = select_with_applied(&operation, selection);
    if (!remove_series(&operation, err))
        return -1;
    if (!push_series(&operation, patches, err))
        return -1;
    if (!journal_check(operation.tree, err))
        return -1;
    if (writing) {
        if (!journal_commit(operation.tree, err))
            return -1;
    }
    return (int)patches->len;
}

int apply_series(const char *checkout, const struct series *series, struct selection selection,
                 GError **err)
{
    return apply(checkout, series, selection, true, err);
}

int apply_check(const char *checkout, const struct series *series, struct selection selection,
                GError **err)
{
    return apply(checkout, series, selection, false, err);
}

int apply_undo(const char *checkout, const struct series *series, GError **err)
{
    g_auto(operation_t) operation = {0};
    if (!begin(&operation, checkout, series, true, err))
        return -1;
    if (!remove_series(&operation, err))
        return -1;
    const GPtrArray *made = operation.state.made;
    if (!operation.state.exists)
        return 0;
    if (!quilt_record(&operation.quilt, NULL, err))
        return -1;
    /* What we made goes, unless the user's own patches have come to use it. */
    const char *list = tree_get(operation.tree, operation.quilt.series);
    bool unused = !list || !*list;
    if (unused && text_in(made, operation.quilt.series))
        tree_set(operation.tree, operation.quilt.series, NULL);
    if (unused && text_in(made, ".pc"))
        quilt_uninstall(&operation.quilt);
    if (!journal_check(operation.tree, err))
        return -1;
    if (!journal_commit(operation.tree, err))
        return -1;
    for (guint i = 0; i < made->len; i++)
        unlinkat(operation.lock, made->pdata[i], AT_REMOVEDIR);
    return 1;
}

struct tree *apply_export(const char *checkout, const struct series *series,
                          struct selection selection, GError **err)
{
    g_auto(operation_t) operation = {0};
    if (!begin(&operation, checkout, series, false, err))
        return NULL;
    if (!remove_series(&operation, err))
        return NULL;
    g_autoptr(GPtrArray) patches = series_select(series->patches, selection);
    g_autoptr(GPtrArray) texts = resolve_series(patches, operation.tree, err);
    if (!texts)
        return NULL;
    return resolve_as_files(patches, texts);
}

struct tree *apply_unpatched(tree_reader *read, const char *checkout)
{
    g_auto(operation_t) operation = {.lock = -1, .tree = tree_new(read, checkout)};
    if (read_records(&operation, QUILT_PREFIX, NULL))
        reverse_series(&operation, NULL);
    return g_steal_pointer(&operation.tree);
}

char *apply_digest(const char *checkout)
{
    g_auto(operation_t) operation = {.lock = -1, .tree = tree_new(file_read_in, checkout)};
    if (!read_records(&operation, QUILT_PREFIX, NULL))
        return NULL;
    const GPtrArray *digests = operation.state.digests;
    return digests->len ? g_strdup(digests->pdata[0]) : NULL;
}
