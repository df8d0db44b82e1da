#include "base/text.h"
#include "doc/chart.h"
#include "vortex/history/compare.h"
#include "vortex/log/table.h"
#include "vortex/micro/table.h"

#include <math.h>

static bool is_app(const struct entry *entry)
{
    return !g_str_has_prefix(entry->config, "micro-");
}

/* For each entry, the same figure at the revision before, or NULL. */
static GPtrArray *find_predecessors(const struct history *history)
{
    GPtrArray *predecessors = g_ptr_array_new();
    g_autoptr(GHashTable) last = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < history->entries->len; i++) {
        char *key = entry_key(history_entry(history, i));
        g_ptr_array_add(predecessors, g_hash_table_lookup(last, key));
        g_hash_table_insert(last, key, (void *)history_entry(history, i));
    }
    return predecessors;
}

/* The figures of one result share the very string that names their test. */
static bool same_result(const struct entry *a, const struct entry *b)
{
    return a->test == b->test;
}

/* Why an entry cannot be compared with its predecessor; NULL if it can, or has none. */
static const char *mismatch_at(const struct history *history, const GPtrArray *predecessors,
                               guint index)
{
    const struct entry *before = predecessors->pdata[index];
    return before ? entry_mismatch(history_entry(history, index), before) : NULL;
}

/* A figure of the result whose entries start at first, or NaN. */
static double find_figure(const struct history *history, guint first, const char *metric)
{
    double value = NAN;
    for (guint i = first; i < history->entries->len; i++) {
        const struct entry *entry = history_entry(history, i);
        if (!same_result(entry, history_entry(history, first)))
            break;
        if (g_str_equal(entry->metric, metric))
            value = entry->value;
    }
    return value;
}

static char *date_of(const struct entry *entry)
{
    g_autoptr(GDateTime) time = g_date_time_new_from_unix_utc(entry->date);
    if (!time || !entry->date)
        return g_strdup("-");
    return g_date_time_format(time, "%F");
}

static void add_apps(const struct history *history, const GPtrArray *predecessors, const char *link,
                     struct document *document)
{
    document_heading(document, "Apps");
    document_table(document, "revision|date|driver|config|app|>stalls|>alu %|>fpu %|>lsu %|>sfu "
                             "%|>scrb %|>cycles|>instrs|note");
    for (guint i = 0; i < history->entries->len; i++) {
        const struct entry *entry = history_entry(history, i);
        bool starts_result = i == 0 || !same_result(entry, history_entry(history, i - 1));
        if (!is_app(entry) || !starts_result)
            continue;
        g_autofree char *date = date_of(entry);
        document_row(document);
        document_revision(document, entry->revision, link);
        document_cell(document, "%s", date);
        document_cell(document, "%s", entry->driver);
        document_cell(document, "%s", entry->config);
        document_cell(document, "%s", entry->test);
        for (enum cell cell = 0; cell < CELL_COUNT; cell++)
            document_number(document, find_figure(history, i, table_column(cell)), 0);
        const char *mismatch = mismatch_at(history, predecessors, i);
        document_cell(document, "%s%s", mismatch ? "not comparable: " : "",
                      text_or_empty(mismatch));
    }
}

/* The microtests of one family, driver and revision. */
struct block {
    const struct entry *first;
    guint tests;
    guint moved;
    guint incomparable;
    const struct entry *largest;
    double loss;
};

static void count_test(struct block *block, const struct entry *entry, const struct entry *before)
{
    block->tests++;
    if (entry_mismatch(entry, before)) {
        block->incomparable++;
        return;
    }
    double loss = entry_loss(entry, before);
    if (loss != 0)
        block->moved++;
    if (fabs(loss) > fabs(block->loss)) {
        block->loss = loss;
        block->largest = entry;
    }
}

static GPtrArray *list_blocks(const struct history *history, const GPtrArray *predecessors)
{
    GPtrArray *blocks = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) index = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < history->entries->len; i++) {
        const struct entry *entry = history_entry(history, i);
        const struct entry *before = predecessors->pdata[i];
        if (is_app(entry) || !before)
            continue;
        g_autofree char *key = g_strdup_printf("%s %s %.*s", entry->revision, entry->driver,
                                               (int)strcspn(entry->test, "/"), entry->test);
        struct block *block = g_hash_table_lookup(index, key);
        if (!block) {
            block = g_new0(struct block, 1);
            g_ptr_array_add(blocks, block);
            g_hash_table_insert(index, g_steal_pointer(&key), block);
            block->first = entry;
        }
        count_test(block, entry, before);
    }
    return blocks;
}

static void add_blocks(const struct history *history, const GPtrArray *predecessors,
                       const char *link, struct document *document)
{
    g_autoptr(GPtrArray) blocks = list_blocks(history, predecessors);
    if (!blocks->len)
        return;
    document_heading(document, "Blocks, against the revision before");
    document_table(document,
                   "revision|driver|block|>tests|>moved|>not comparable|largest move|>worse by %");
    for (guint b = 0; b < blocks->len; b++) {
        const struct block *block = blocks->pdata[b];
        document_row(document);
        document_revision(document, block->first->revision, link);
        document_cell(document, "%s", block->first->driver);
        document_cell(document, "%.*s", (int)strcspn(block->first->test, "/"), block->first->test);
        document_cell(document, "%u", block->tests);
        document_cell(document, "%u", block->moved);
        document_cell(document, "%u", block->incomparable);
        document_cell(document, "%s", block->largest ? block->largest->test : "");
        document_number(document, block->largest && isfinite(block->loss) ? block->loss : NAN, 1);
    }
}

/* A point is marked where it cannot be compared with the one before. */
static void add_trend(const struct history *history, const GPtrArray *predecessors,
                      const struct entry *subject, struct document *document)
{
    g_autofree char *title =
        g_strdup_printf("Scoreboard stalls of %s, %s, by revision", subject->test, subject->config);
    g_autoptr(chart_t) chart = chart_new(title, model_names, MODEL_COUNT);
    double values[MODEL_COUNT] = {NAN, NAN};
    bool incomparable = false;
    for (guint i = 0; i < history->entries->len; i++) {
        const struct entry *entry = history_entry(history, i);
        bool same_figure = g_str_equal(entry->test, subject->test) &&
                           g_str_equal(entry->config, subject->config) &&
                           g_str_equal(entry->metric, subject->metric);
        if (same_figure) {
            enum model model = model_find(entry->driver) == MODEL_SIMX ? MODEL_SIMX : MODEL_RTL;
            values[model] = entry->value;
            if (mismatch_at(history, predecessors, i))
                incomparable = true;
        }
        bool revision_goes_on =
            i + 1 < history->entries->len &&
            g_str_equal(entry->revision, history_entry(history, i + 1)->revision);
        if (revision_goes_on)
            continue;
        g_autofree char *label =
            g_strdup_printf("%.9s%s", entry->revision, incomparable ? " (not comparable)" : "");
        chart_add(chart, "", label, values)->apart = incomparable;
        values[MODEL_SIMX] = NAN;
        values[MODEL_RTL] = NAN;
        incomparable = false;
    }
    document_html(document, chart_lines(chart));
}

static void add_trends(const struct history *history, const GPtrArray *predecessors,
                       struct document *document)
{
    g_autoptr(GHashTable) drawn = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < history->entries->len; i++) {
        const struct entry *entry = history_entry(history, i);
        if (!g_str_equal(entry->metric, table_column(CELL_STALLS)))
            continue;
        bool is_new = g_hash_table_add(drawn, g_strconcat(entry->test, "\n", entry->config, NULL));
        if (is_new)
            add_trend(history, predecessors, entry, document);
    }
}

void history_show(const struct history *history, const char *link, struct document *document)
{
    g_autoptr(GPtrArray) predecessors = find_predecessors(history);
    if (document->markup == MARKUP_HTML)
        add_trends(history, predecessors, document);
    add_apps(history, predecessors, link, document);
    if (document->markup != MARKUP_CSV)
        add_blocks(history, predecessors, link, document);
}
