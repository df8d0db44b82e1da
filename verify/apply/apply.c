#include "apply/apply.h"

#include "apply/journal.h"
#include "apply/state.h"
#include "base/file.h"
#include "base/text.h"
#include "place/resolve.h"
#include "place/unified.h"
#include "place/vortex.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#define LOCK_TRIES 600                           /* of a tenth of a second */
#define OUR_HEADER "sim/simx/scrb_attribution.h" /* a file that only the series makes */

typedef struct session {
    int lock;
    struct tree *tree;
    struct quilt quilt;
    struct state state;
} session_t;

static void session_clear(struct session *session)
{
    state_clear(&session->state);
    quilt_clear(&session->quilt);
    tree_free(session->tree);
    if (session->lock >= 0)
        close(session->lock);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(session_t, session_clear)

static bool begin(struct session *session, const char *checkout, bool writing, GError **err)
{
    session->tree = tree_new(file_read_in, checkout);
    if ((session->lock = open(checkout, O_RDONLY | O_DIRECTORY | O_CLOEXEC)) < 0)
        return FAIL_ERRNO(err, checkout);
    for (int tries = 0; flock(session->lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;) {
        if (++tries == LOCK_TRIES)
            return FAIL(err, "another vxstall is at work in %s", checkout);
        g_usleep(G_USEC_PER_SEC / 10);
    }
    if (!writing && journal_is_open(checkout))
        return REFUSE(err, "an earlier call was killed; apply or undo again to recover");
    return (!writing || journal_recover(checkout, err)) &&
           quilt_read(&session->quilt, session->tree, err) &&
           state_read(&session->state, &session->quilt, err);
}

static const char *path_of(const struct diff_section *section)
{
    const char *path = section->path;
    return text_skip(&path, "b/") && !strstr(path, "..") ? path : "";
}

static bool is_applied(const struct session *session, const GPtrArray *patches)
{
    g_autofree char *digest = series_digest(patches);
    guint pushed = session->quilt.ours;
    /* A clone has no .pc, so there its sources alone decide. */
    if (!text_in(session->state.covers, digest) || (pushed && pushed != session->state.names->len))
        return false;
    for (guint i = 0; i < session->state.names->len; i++) {
        g_autofree char *path =
            g_strconcat(session->state.folder, session->state.names->pdata[i], NULL);
        const char *text = tree_get(session->tree, path);
        g_autoptr(GArray) sections = diff_split(text ? text : "");
        for (guint s = 0; s < sections->len; s++) {
            const struct diff_section *section = &g_array_index(sections, struct diff_section, s);
            const char *now = tree_get(session->tree, path_of(section));
            if (section->creates ? !now : !vortex_feature_in(now))
                return false;
        }
    }
    return true;
}

/* A file whose hunks do not come out is added to doubtful: they were edited, or are not there. */
static void reverse_patch(struct tree *tree, const char *text, GPtrArray *doubtful)
{
    g_autoptr(GArray) sections = diff_split(text);
    for (guint i = 0; i < sections->len; i++) {
        const struct diff_section *section = &g_array_index(sections, struct diff_section, i);
        const char *path = path_of(section);
        const char *now = tree_get(tree, path);
        g_autofree char *before = now ? diff_apply(now, section, DIFF_REVERSE) : NULL;
        if (before && (!section->creates || !*before))
            tree_set(tree, path, section->creates ? NULL : g_steal_pointer(&before));
        else if (now)
            g_ptr_array_add(doubtful, g_strconcat(section->creates ? "+" : " ", path, NULL));
    }
}

/* What is in the sources decides, and not what quilt believes: git may have changed them since. */
static bool reverse_series(const struct session *session, GError **err)
{
    const struct state *state = &session->state;
    struct tree *tree = session->tree;
    g_autoptr(GPtrArray) doubtful = g_ptr_array_new_with_free_func(g_free);
    for (guint i = state->names->len; i-- > 0;) {
        g_autofree char *path = g_strconcat(state->folder, state->names->pdata[i], NULL);
        const char *text = tree_get(tree, path);
        g_autofree char *sum =
            g_compute_checksum_for_string(G_CHECKSUM_SHA256, text ? text : "", -1);
        if (!text || !g_str_equal(sum, state->sums->pdata[i]))
            return REFUSE(err, "%s was changed or removed, and may hold your edits", path);
        reverse_patch(tree, text, doubtful);
        tree_set(tree, path, NULL);
    }
    for (guint i = 0; i < doubtful->len; i++) {
        const char *entry = doubtful->pdata[i];
        if (*entry == '+' || vortex_feature_in(tree_get(tree, entry + 1)))
            return REFUSE(err,
                          "%s was edited in or beside the series' lines, and taking them out would "
                          "lose that",
                          entry + 1);
    }
    return true;
}

/* Takes the series and its backups out of the tree in memory. */
static bool remove_series(const struct session *session, GError **err)
{
    const struct quilt *quilt = &session->quilt;
    if (quilt->covered)
        return REFUSE(err, "your patch %s is pushed on top of the series; 'quilt pop' it first",
                      (char *)quilt->theirs->pdata[quilt->theirs->len - 1]);
    if (!session->state.exists && tree_get(session->tree, OUR_HEADER) &&
        vortex_feature_in(tree_get(session->tree, VORTEX_TYPES)))
        return REFUSE(err,
                      "the sources hold the series, but %s, which says how to take it out, is "
                      "missing; restore that folder, or revert the sources with git",
                      session->state.folder);
    quilt_forget(quilt);
    tree_set(session->tree, session->state.path, NULL);
    return reverse_series(session, err);
}

/* A smaller selection than the one applied asks for nothing new, so each is named. */
static bool list_covered(GPtrArray *covers, struct selection selection, GError **err)
{
    g_ptr_array_set_size(covers, 0);
    for (enum depth depth = 0; depth <= selection.depth; depth++) {
        for (int only_a = selection.part_a_only; only_a <= 1; only_a++) {
            g_autoptr(GPtrArray) patches = series_load((struct selection){only_a, depth}, err);
            if (!patches)
                return false;
            g_ptr_array_add(covers, series_digest(patches));
        }
    }
    return true;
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

static bool push_series(struct session *session, const GPtrArray *patches,
                        struct selection selection, GError **err)
{
    struct state *state = &session->state;
    const char *const ours[] = {session->quilt.patches, session->quilt.series, ".pc"};
    for (size_t i = 0; i < G_N_ELEMENTS(ours); i++)
        if (!file_exists_in(session->tree->source, ours[i]) && !text_in(state->made, ours[i]))
            g_ptr_array_add(state->made, g_strdup(ours[i]));
    g_ptr_array_set_size(state->names, 0);
    g_ptr_array_set_size(state->sums, 0);
    if (!vortex_check_tree(session->tree, patches, err) ||
        !list_covered(state->covers, selection, err))
        return false;
    for (guint i = 0; i < patches->len; i++)
        if (!push_patch(session, patches->pdata[i], err))
            return false;
    tree_set(session->tree, state->path, state_text(state));
    return quilt_record(&session->quilt, state->names, err);
}

static int apply(const char *checkout, struct selection selection, bool writing, GError **err)
{
    g_autoptr(GPtrArray) patches = series_load(selection, err);
    if (!patches)
        return -1;
    g_auto(session_t) session = {0};
    if (!begin(&session, checkout, writing, err))
        return -1;
    if (is_applied(&session, patches))
        return 0;
    return remove_series(&session, err) && push_series(&session, patches, selection, err) &&
                   journal_check(session.tree, err) &&
                   (!writing || journal_commit(session.tree, err))
               ? (int)patches->len
               : -1;
}

int apply_series(const char *checkout, struct selection selection, GError **err)
{
    return apply(checkout, selection, true, err);
}

int apply_check(const char *checkout, struct selection selection, GError **err)
{
    return apply(checkout, selection, false, err);
}

int apply_undo(const char *checkout, GError **err)
{
    g_auto(session_t) session = {0};
    if (!begin(&session, checkout, true, err) || !remove_series(&session, err))
        return -1;
    const GPtrArray *made = session.state.made;
    if (!session.state.exists)
        return 0;
    if (!quilt_record(&session.quilt, NULL, err))
        return -1;
    /* What we made goes, unless the user's own patches have come to use it. */
    const char *series = tree_get(session.tree, session.quilt.series);
    bool unused = !series || !*series;
    if (unused && text_in(made, session.quilt.series))
        tree_set(session.tree, session.quilt.series, NULL);
    if (unused && text_in(made, ".pc"))
        quilt_uninstall(&session.quilt);
    if (!journal_check(session.tree, err) || !journal_commit(session.tree, err))
        return -1;
    for (guint i = 0; i < made->len; i++)
        unlinkat(session.lock, made->pdata[i], AT_REMOVEDIR);
    return 1;
}

struct tree *apply_export(const char *checkout, struct selection selection, GError **err)
{
    g_autoptr(GPtrArray) patches = series_load(selection, err);
    if (!patches)
        return NULL;
    g_auto(session_t) session = {0};
    g_autoptr(GPtrArray) texts =
        begin(&session, checkout, false, err) && remove_series(&session, err)
            ? resolve_series(patches, session.tree, err)
            : NULL;
    return texts ? resolve_as_files(patches, texts) : NULL;
}

char *apply_digest(const char *checkout)
{
    g_auto(session_t) session = {-1, .tree = tree_new(file_read_in, checkout)};
    return quilt_read(&session.quilt, session.tree, NULL) &&
                   state_read(&session.state, &session.quilt, NULL) && session.state.covers->len
               ? g_strdup(session.state.covers->pdata[0])
               : NULL;
}
