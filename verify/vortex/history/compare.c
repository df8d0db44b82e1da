#include "vortex/history/compare.h"

#include "base/text.h"

#include <math.h>

bool entry_is_ranked(const struct entry *entry)
{
    return !strstr(entry->metric, "_pct") && !g_str_equal(entry->metric, "instrs");
}

char *entry_key(const struct entry *entry)
{
    return g_strjoin("\n", entry->driver, entry->config, entry->test, entry->metric, NULL);
}

static bool differ(const char *a, const char *b)
{
    return *a && *b && !g_str_equal(a, b);
}

const char *entry_mismatch(const struct entry *a, const struct entry *b)
{
    if (differ(a->toolchain, b->toolchain))
        return "another toolchain";
    return differ(a->digest, b->digest) ? "the test changed" : NULL;
}

static double percent_change(const struct entry *entry, const struct entry *base)
{
    return 100 * (entry->value - base->value) / fabs(base->value);
}

double entry_loss(const struct entry *entry, const struct entry *base)
{
    double change = entry->value == base->value ? 0 : percent_change(entry, base);
    return g_str_equal(entry->metric, "bytes_per_cycle") ? -change : change;
}

const char *history_find_revision(const struct history *history, const char *prefix, GError **err)
{
    const char *found = NULL;
    for (guint i = 0; i < history->entries->len; i++) {
        const char *revision = history_entry(history, i)->revision;
        if (prefix && !g_str_has_prefix(revision, prefix))
            continue;
        if (prefix && found && !g_str_equal(found, revision)) {
            error_set(err, ERROR_OTHER, "several recorded revisions start with '%s'", prefix);
            return NULL;
        }
        found = revision;
    }
    if (!found)
        error_set(err, ERROR_OTHER, "no recorded revision starts with '%s'", prefix);
    return found;
}

/* Entries come oldest first. One that can be compared is preferred to one that cannot. */
static bool is_better_base(const struct comparison *comparison, const struct entry *entry,
                           const struct entry *candidate, const struct entry *base)
{
    if (!base)
        return true;
    bool candidate_comparable = !entry_mismatch(entry, candidate);
    bool base_comparable = !entry_mismatch(entry, base);
    if (candidate_comparable != base_comparable)
        return candidate_comparable;
    return comparison->against != AGAINST_BEST || entry_loss(candidate, base) <= 0;
}

/* For each key, the entries that a result of the revision may be held against. */
static GHashTable *index_candidates(const struct comparison *comparison)
{
    const struct history *source = comparison->target ? comparison->target : comparison->history;
    GHashTable *index =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < source->entries->len; i++) {
        const struct entry *entry = history_entry(source, i);
        if (!comparison->target && g_str_equal(entry->revision, comparison->revision))
            break;
        g_autofree char *key = entry_key(entry);
        if (!g_hash_table_contains(index, key))
            g_hash_table_insert(index, g_strdup(key), g_ptr_array_new());
        g_ptr_array_add(g_hash_table_lookup(index, key), (void *)entry);
    }
    return index;
}

static void add_row(const struct comparison *comparison, struct document *document,
                    const struct entry *entry, const struct entry *base, const char *verdict)
{
    document_row(document);
    document_revision(document, entry->revision, comparison->link);
    document_cell(document, "%s", entry->driver);
    document_cell(document, "%s", entry->config);
    document_cell(document, "%s", entry->test);
    document_cell(document, "%s", entry->metric);
    document_cell(document, "%.10g", entry->value);
    document_revision(document, *base->revision ? base->revision : "target", comparison->link);
    document_cell(document, "%.10g", base->value);
    double change = percent_change(entry, base);
    bool meaningful = !entry_mismatch(entry, base) && isfinite(change);
    document_number(document, meaningful ? change : NAN, 1);
    document_cell(document, "%s", verdict);
}

struct move {
    const struct entry *entry;
    const struct entry *base;
    double loss; /* minus infinity if they are not comparable */
};

static int worst_first(const void *a, const void *b)
{
    double first = ((const struct move *)a)->loss;
    double second = ((const struct move *)b)->loss;
    return (first < second) - (first > second);
}

static char *verdict_of(const struct move *move, double threshold)
{
    const char *mismatch = entry_mismatch(move->entry, move->base);
    if (mismatch)
        return g_strconcat("not comparable: ", mismatch, NULL);
    if (fabs(move->loss) <= threshold)
        return g_strdup("within the threshold");
    return g_strdup(move->loss > 0 ? "WORSE" : "better");
}

static void add_moves(const struct comparison *comparison, struct document *document, GArray *moves)
{
    g_array_sort(moves, worst_first);
    for (guint i = 0; i < moves->len; i++) {
        const struct move *move = &g_array_index(moves, struct move, i);
        g_autofree char *verdict = verdict_of(move, comparison->threshold);
        add_row(comparison, document, move->entry, move->base, verdict);
    }
}

/* The entry that this one is held against, or NULL. */
static const struct entry *find_base(const struct comparison *comparison, GHashTable *index,
                                     const struct entry *entry)
{
    g_autofree char *key = entry_key(entry);
    const GPtrArray *candidates = g_hash_table_lookup(index, key);
    if (!candidates)
        return NULL;
    const struct entry *base = NULL;
    for (guint c = 0; c < candidates->len; c++)
        if (is_better_base(comparison, entry, candidates->pdata[c], base))
            base = candidates->pdata[c];
    return base;
}

struct changes history_compare(const struct comparison *comparison, struct document *document)
{
    struct changes changes = {0};
    g_autoptr(GArray) moves = g_array_new(false, false, sizeof(struct move));
    g_autoptr(GHashTable) index = index_candidates(comparison);
    document_table(document,
                   "revision|driver|config|test|figure|>value|against|>was|>change %|verdict");
    for (guint i = 0; i < comparison->history->entries->len; i++) {
        const struct entry *entry = history_entry(comparison->history, i);
        if (!g_str_equal(entry->revision, comparison->revision) || !entry_is_ranked(entry))
            continue;
        const struct entry *base = find_base(comparison, index, entry);
        if (!base)
            continue;
        struct move move = {.entry = entry, .base = base, .loss = -INFINITY};
        if (entry_mismatch(entry, base)) {
            changes.incomparable++;
        } else {
            move.loss = entry_loss(entry, base);
            changes.compared++;
            if (move.loss > comparison->threshold)
                changes.worse++;
            else if (move.loss < -comparison->threshold)
                changes.better++;
        }
        if (move.loss != 0)
            g_array_append_val(moves, move);
    }
    add_moves(comparison, document, moves);
    document_paragraph(
        document,
        "%u figures compared at a threshold of %g%%: %u worse, %u better; %u not comparable",
        changes.compared, comparison->threshold, changes.worse, changes.better,
        changes.incomparable);
    return changes;
}
