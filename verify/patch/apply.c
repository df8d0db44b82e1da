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

typedef struct session {
    int lock;
    struct tree *tree;
    struct quilt quilt;
    struct state state;
    const GPtrArray *series; /* all of its patches */
} session_t;

static void session_clear(struct session *session)
{
    state_clear(&session->state);
    quilt_clear(&session->quilt);
    g_clear_pointer(&session->tree, tree_free);
    if (session->lock >= 0)
        lock_release(session->lock);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(session_t, session_clear)

static bool begin(struct session *session, const char *checkout, const struct series *series,
                  bool writing, GError **err)
{
    session->series = series->patches;
    session->tree = tree_new(file_read_in, checkout);
    session->lock = -1;
    if (!file_is_folder(checkout))
        return FAIL(err, "%s: no such folder", checkout);
    if ((session->lock = lock_take(
             checkout, (struct lock_request){.seconds = LOCK_SECONDS, .read_only = !writing},
             err)) < 0)
        return false;
    if (!writing && journal_is_open(checkout))
        return REFUSE(err, "an earlier call was killed; apply or undo again to recover");
    if (writing && !journal_recover(checkout, err))
        return false;
    if (!quilt_read(&session->quilt, session->tree, series->name, err))
        return false;
    return state_read(&session->state, &session->quilt, err);
}

static char *digest_of(const struct session *session, struct selection selection)
{
    g_autoptr(GPtrArray) patches = series_select(session->series, selection);
    return series_digest(patches);
}

static bool is_applied(const struct session *session, struct selection selection)
{
    g_autofree char *digest = digest_of(session, selection);
    guint pushed = session->quilt.ours;
    /* A clone has no .pc, so there its sources alone decide. */
    if (!text_in(session->state.covers, digest) || (pushed && pushed != session->state.names->len))
        return false;
    for (guint i = 0; i < session->state.names->len; i++) {
        g_autofree char *path =
            g_strconcat(session->state.folder, session->state.names->pdata[i], NULL);
        const char *text = tree_get(session->tree, path);
        if (text && !reverse_finds(session->tree, text))
            return false;
    }
    return true;
}

/* What is in the sources decides, and not what quilt believes: git may have changed them since. */
static bool reverse_series(const struct session *session, GError **err)
{
    const struct state *state = &session->state;
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < state->names->len; i++) {
        g_autofree char *path = g_strconcat(state->folder, state->names->pdata[i], NULL);
        const char *text = tree_get(session->tree, path);
        g_autofree char *sum =
            g_compute_checksum_for_string(G_CHECKSUM_SHA256, text ? text : "", -1);
        if (!text || !g_str_equal(sum, state->sums->pdata[i]))
            return REFUSE(err, "%s was changed or removed, and may hold your edits", path);
        g_ptr_array_add(texts, g_strdup(text));
        tree_set(session->tree, path, NULL);
    }
    return reverse_patches(session->tree, texts, err);
}

/* Whether the sources have a file that the series makes, and lines that it adds to another. */
static bool holds_series(const struct session *session)
{
    bool made = false;
    bool added = false;
    for (guint p = 0; p < session->series->len; p++) {
        const GPtrArray *hunks = ((const struct patch *)session->series->pdata[p])->hunks;
        for (guint h = 0; h < hunks->len; h++) {
            const struct hunk *hunk = hunks->pdata[h];
            made = made || (hunk->action == HUNK_CREATE && tree_get(session->tree, hunk->path));
            added =
                added || (hunk->action < HUNK_DELETE && resolve_finds_lines(hunk, session->tree));
        }
    }
    return made && added;
}

/* Two users' series have one name if their folders do. Ours may change freely between releases. */
static bool check_same_series(const struct session *session, GError **err)
{
    const struct state *state = &session->state;
    bool same = !state->names->len || g_str_equal(session->quilt.folder, QUILT_PREFIX "/");
    for (guint i = 0; i < session->series->len; i++)
        same |= text_in(state->names, ((const struct patch *)session->series->pdata[i])->name);
    if (!same)
        return REFUSE(
            err,
            "%s holds another series from a folder of the same name, which begins with %s; "
            "give this one's folder another name",
            state->folder, (char *)state->names->pdata[0]);
    return true;
}

/* Takes the series and its backups out of the tree in memory. */
static bool remove_series(const struct session *session, GError **err)
{
    const struct quilt *quilt = &session->quilt;
    const char *top = quilt->covered ? quilt->theirs->pdata[quilt->theirs->len - 1] : NULL;
    if (top)
        return REFUSE(err, "your patch %s is pushed on top of the series; %s first", top,
                      g_str_has_prefix(top, QUILT_PREFIX) ? "--undo that series"
                                                          : "'quilt pop' it");
    if (!check_same_series(session, err))
        return false;
    if (!session->state.exists && holds_series(session))
        return REFUSE(err,
                      "the sources hold the series, but %s, which says how to take it out, is "
                      "missing; restore that folder, or revert the sources with git",
                      session->state.folder);
    quilt_forget(quilt);
    tree_set(session->tree, session->state.path, NULL);
    return reverse_series(session, err);
}

/* Applying takes no patch out, and a part that is added is as deep as the other. */
static GPtrArray *widen(const struct session *session, struct selection selection)
{
    const GPtrArray *series = session->series;
    for (guint i = 0; i < series->len; i++) {
        const struct patch *patch = series->pdata[i];
        if (text_in(session->state.names, patch->name))
            selection.depth = MAX(selection.depth, patch->depth);
    }
    GPtrArray *patches = g_ptr_array_new();
    for (guint i = 0; i < series->len; i++) {
        struct patch *patch = series->pdata[i];
        if (series_selects(selection, patch) || text_in(session->state.names, patch->name))
            g_ptr_array_add(patches, patch);
    }
    return patches;
}

/* A smaller selection than the one applied asks for nothing new, so each is named. */
static void list_covered(struct session *session, const GPtrArray *patches)
{
    g_ptr_array_set_size(session->state.covers, 0);
    int deepest = 0;
    for (guint i = 0; i < patches->len; i++)
        deepest = MAX(deepest, ((const struct patch *)patches->pdata[i])->depth);
    for (int depth = 0; depth <= deepest; depth++) {
        for (int first_only = 0; first_only <= 1; first_only++) {
            struct selection selection = {.first_part_only = first_only, .depth = depth};
            g_autoptr(GPtrArray) wanted = series_select(session->series, selection);
            g_autoptr(GPtrArray) there = series_select(patches, selection);
            if (there->len == wanted->len)
                g_ptr_array_add(session->state.covers, series_digest(wanted));
        }
    }
}

static bool push_patch(struct session *session, const struct patch *patch, GError **err)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    g_autoptr(GPtrArray) before = g_ptr_array_new_with_free_func(g_free);
    patch_add_paths(patch, paths);
    for (guint i = 0; i < paths->len; i++)
        g_ptr_array_add(before, g_strdup(tree_get(session->tree, paths->pdata[i])));
    char *text = resolve_patch(patch, session->tree, err);
    if (!text)
        return false;
    for (guint i = 0; i < paths->len; i++)
        if (g_strcmp0(before->pdata[i], tree_get(session->tree, paths->pdata[i])) != 0)
            quilt_back_up(&session->quilt, patch->name, paths->pdata[i], before->pdata[i]);
    g_autofree char *path = g_strconcat(session->state.folder, patch->name, NULL);
    g_ptr_array_add(session->state.names, g_strdup(patch->name));
    g_ptr_array_add(session->state.sums,
                    g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1));
    tree_set(session->tree, path, text);
    return true;
}

static bool push_series(struct session *session, const GPtrArray *patches, GError **err)
{
    struct state *state = &session->state;
    const char *const ours[] = {session->quilt.patches, session->quilt.series, ".pc"};
    for (size_t i = 0; i < G_N_ELEMENTS(ours); i++)
        if (!file_exists_in(session->tree->source, ours[i]) && !text_in(state->made, ours[i]))
            g_ptr_array_add(state->made, g_strdup(ours[i]));
    g_ptr_array_set_size(state->names, 0);
    g_ptr_array_set_size(state->sums, 0);
    if (!resolve_admit(patches, session->tree, err))
        return false;
    list_covered(session, patches);
    for (guint i = 0; i < patches->len; i++)
        if (!push_patch(session, patches->pdata[i], err))
            return false;
    tree_set(session->tree, state->path, state_text(state));
    return quilt_record(&session->quilt, state->names, err);
}

static int apply(const char *checkout, const struct series *series, struct selection selection,
                 bool writing, GError **err)
{
    g_auto(session_t) session = {0};
    if (!begin(&session, checkout, series, writing, err))
        return -1;
    if (is_applied(&session, selection))
        return 0;
    g_autoptr(GPtrArray) patches = widen(&session, selection);
    if (!remove_series(&session, err))
        return -1;
    if (!push_series(&session, patches, err))
        return -1;
    if (!journal_check(session.tree, err))
        return -1;
    if (writing && !journal_commit(session.tree, err))
        return -1;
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
    g_auto(session_t) session = {0};
    if (!begin(&session, checkout, series, true, err))
        return -1;
    if (!remove_series(&session, err))
        return -1;
    const GPtrArray *made = session.state.made;
    if (!session.state.exists)
        return 0;
    if (!quilt_record(&session.quilt, NULL, err))
        return -1;
    /* What we made goes, unless the user's own patches have come to use it. */
    const char *list = tree_get(session.tree, session.quilt.series);
    bool unused = !list || !*list;
    if (unused && text_in(made, session.quilt.series))
        tree_set(session.tree, session.quilt.series, NULL);
    if (unused && text_in(made, ".pc"))
        quilt_uninstall(&session.quilt);
    if (!journal_check(session.tree, err))
        return -1;
    if (!journal_commit(session.tree, err))
        return -1;
    for (guint i = 0; i < made->len; i++)
        unlinkat(session.lock, made->pdata[i], AT_REMOVEDIR);
    return 1;
}

struct tree *apply_export(const char *checkout, const struct series *series,
                          struct selection selection, GError **err)
{
    g_autoptr(GPtrArray) patches = series_select(series->patches, selection);
    g_auto(session_t) session = {0};
    g_autoptr(GPtrArray) texts =
        begin(&session, checkout, series, false, err) && remove_series(&session, err)
            ? resolve_series(patches, session.tree, err)
            : NULL;
    return texts ? resolve_as_files(patches, texts) : NULL;
}

struct tree *apply_unpatched(tree_reader *read, const char *checkout)
{
    g_auto(session_t) session = {.lock = -1, .tree = tree_new(read, checkout)};
    if (quilt_read(&session.quilt, session.tree, QUILT_PREFIX, NULL) &&
        state_read(&session.state, &session.quilt, NULL))
        reverse_series(&session, NULL);
    return g_steal_pointer(&session.tree);
}

char *apply_digest(const char *checkout)
{
    g_auto(session_t) session = {.lock = -1, .tree = tree_new(file_read_in, checkout)};
    return quilt_read(&session.quilt, session.tree, QUILT_PREFIX, NULL) &&
                   state_read(&session.state, &session.quilt, NULL) && session.state.covers->len
               ? g_strdup(session.state.covers->pdata[0])
               : NULL;
}
