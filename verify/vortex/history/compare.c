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

const char *entry_obstacle(const struct entry *a, const struct entry *b)
{
    if (differ(a->toolchain, b->toolchain))
        return "another toolchain";
    return differ(a->digest, b->digest) ? "the test changed" : NULL;
}

double entry_loss(const struct entry *entry, const struct entry *base)
{
    double change =
        entry->value == base->value ? 0 : 100 * (entry->value - base->value) / fabs(base->value);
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
    bool fits = !entry_obstacle(entry, candidate);
    if (!base || fits != !entry_obstacle(entry, base))
        return !base || fits;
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
    for (const char *const *cell =
             (const char *const[]){entry->driver, entry->config, entry->test, entry->metric, NULL};
         *cell; cell++)
        document_cell(document, "%s", *cell);
    document_cell(document, "%.10g", entry->value);
    document_revision(document, *base->revision ? base->revision : "target", comparison->link);
    document_cell(document, "%.10g", base->value);
    double change = 100 * (entry->value - base->value) / fabs(base->value);
    document_number(document, entry_obstacle(entry, base) || !isfinite(change) ? NAN : change, 1);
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

static void add_moves(const struct comparison *comparison, struct document *document, GArray *moves)
{
    g_array_sort(moves, worst_first);
    for (guint i = 0; i < moves->len; i++) {
        const struct move *move = &g_array_index(moves, struct move, i);
        const char *obstacle = entry_obstacle(move->entry, move->base);
        g_autofree char *verdict =
            obstacle ? g_strconcat("not comparable: ", obstacle, NULL)
                     : g_strdup(fabs(move->loss) <= comparison->threshold ? "within the threshold"
                                : move->loss > 0                          ? "WORSE"
                                                                          : "better");
        add_row(comparison, document, move->entry, move->base, verdict);
    }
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
        g_autofree char *key = entry_key(entry);
        const GPtrArray *candidates = g_hash_table_lookup(index, key);
        const struct entry *base = NULL;
        for (guint c = 0; candidates && c < candidates->len; c++)
            base = is_better_base(comparison, entry, candidates->pdata[c], base)
                       ? candidates->pdata[c]
                       : base;
        if (!base)
            continue;
        bool comparable = !entry_obstacle(entry, base);
        struct move move = {
            .entry = entry, .base = base, .loss = comparable ? entry_loss(entry, base) : -INFINITY};
        changes.incomparable += !comparable;
        changes.compared += comparable;
        changes.worse += move.loss > comparison->threshold;
        changes.better += comparable && move.loss < -comparison->threshold;
        g_array_append_vals(moves, &move, move.loss != 0);
    }
    add_moves(comparison, document, moves);
    document_paragraph(
        document,
        "%u figures compared at a threshold of %g%%: %u worse, %u better; %u not comparable",
        changes.compared, comparison->threshold, changes.worse, changes.better,
        changes.incomparable);
    return changes;
}
