#include "grade/download/canvas.h"

#define SPREAD                                                                        \
    4 /* the uploads for one assignment have numbers within this factor of each other \
       */

/* What the names of a download show about its numbers. */
struct clues {
    GHashTable *known;
    GHashTable *settled; /* the users of names that have been settled */
    GHashTable *uses;    /* an attachment -> how many names can be read as it */
    uint64_t least;      /* of the attachments in names that have one reading; so is most */
    uint64_t most;
};

enum clue { CLUE_KNOWN, CLUE_SETTLED, CLUE_PLAUSIBLE, CLUE_COUNT };

static bool supports(const struct clues *clues, enum clue clue, const struct label *label)
{
    /* Each upload has a number of its own. */
    if (*label->attachment &&
        GPOINTER_TO_UINT(g_hash_table_lookup(clues->uses, label->attachment)) > 1)
        return false;
    if (clue != CLUE_PLAUSIBLE)
        return g_hash_table_contains(clue == CLUE_KNOWN ? clues->known : clues->settled,
                                     label->user);
    return !clues->most || !label->order ||
           (label->order >= clues->least / SPREAD && label->order / SPREAD <= clues->most);
}

/* The one reading that the first telling clue supports, or -1. */
static int choose(const struct clues *clues, const GPtrArray *parses)
{
    for (enum clue clue = 0; clue < CLUE_COUNT && parses->len > 1; clue++) {
        int chosen = -1;
        guint supported = 0;
        for (guint r = 0; r < parses->len; r++) {
            if (supports(clues, clue, parses->pdata[r])) {
                chosen = (int)r;
                supported++;
            }
        }
        if (supported == 1)
            return chosen;
    }
    return parses->len == 1 ? 0 : -1;
}

/* Takes over first. */
static GPtrArray *parses_of(struct label *first, struct clues *clues)
{
    GPtrArray *parses = g_ptr_array_new_with_free_func((GDestroyNotify)label_free);
    for (struct label *label = first; label; label = layout_read_next(label)) {
        guint uses = GPOINTER_TO_UINT(g_hash_table_lookup(clues->uses, label->attachment));
        g_hash_table_insert(clues->uses, g_strdup(label->attachment), GUINT_TO_POINTER(uses + 1));
        g_ptr_array_add(parses, label);
    }
    if (first && parses->len == 1 && first->order) {
        clues->least = MIN(clues->least, first->order);
        clues->most = MAX(clues->most, first->order);
    }
    return parses;
}

void canvas_settle(GPtrArray *labels, GHashTable *users)
{
    g_autoptr(GHashTable) settled = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) uses = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    struct clues clues = {
        .known = users, .settled = settled, .uses = uses, .least = UINT64_MAX, .most = 0};
    for (guint i = 0; i < labels->len; i++)
        g_ptr_array_add(all, parses_of(g_steal_pointer(&labels->pdata[i]), &clues));
    /* Plain names come first, and each round may settle the other files of a user. */
    for (int round = 0; round < 3; round++) {
        for (guint i = 0; i < labels->len; i++) {
            GPtrArray *parses = all->pdata[i];
            int chosen =
                labels->pdata[i] || (!round && parses->len > 1) ? -1 : choose(&clues, parses);
            if (chosen < 0)
                continue;
            struct label *label = labels->pdata[i] = g_ptr_array_steal_index(parses, (guint)chosen);
            g_hash_table_add(settled, label->user);
        }
    }
}
