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

static void add_apps(const struct history *history, const GPtrArray *predecessors, const char *link,
                     struct document *document)
{
    document_heading(document, "Apps");
    document_table(document, "revision|date|driver|config|app|>stalls|>alu %|>fpu %|>lsu %|>sfu "
                             "%|>scrb %|>cycles|>instrs|note");
    for (guint i = 0; i < history->entries->len; i++) {
        const struct entry *entry = history_entry(history, i);
        if (!is_app(entry) || (i && same_result(entry, history_entry(history, i - 1))))
            continue;
        g_autoptr(GDateTime) time = g_date_time_new_from_unix_utc(entry->date);
        g_autofree char *date =
            time && entry->date ? g_date_time_format(time, "%F") : g_strdup("-");
        document_row(document);
        document_revision(document, entry->revision, link);
        for (const char *const *cell =
                 (const char *const[]){date, entry->driver, entry->config, entry->test, NULL};
             *cell; cell++)
            document_cell(document, "%s", *cell);
        for (enum cell cell = 0; cell < CELL_COUNT; cell++) {
            double value = NAN;
            for (guint j = i;
                 j < history->entries->len && same_result(entry, history_entry(history, j)); j++)
                value = g_str_equal(history_entry(history, j)->metric, table_column(cell))
                            ? history_entry(history, j)->value
                            : value;
            document_number(document, value, 0);
        }
        const char *obstacle =
            predecessors->pdata[i] ? entry_obstacle(entry, predecessors->pdata[i]) : NULL;
        document_cell(document, "%s%s", obstacle ? "not comparable: " : "",
                      obstacle ? obstacle : "");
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

static void add_blocks(const struct history *history, const GPtrArray *predecessors,
                       const char *link, struct document *document)
{
    g_autoptr(GPtrArray) blocks = g_ptr_array_new_with_free_func(g_free);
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
            g_ptr_array_add(blocks, block = g_new0(struct block, 1));
            g_hash_table_insert(index, g_steal_pointer(&key), block);
            block->first = entry;
        }
        double loss = entry_obstacle(entry, before) ? 0 : entry_loss(entry, before);
        block->tests++;
        block->incomparable += entry_obstacle(entry, before) != NULL;
        block->moved += loss != 0;
        if (fabs(loss) > fabs(block->loss)) {
            block->loss = loss;
            block->largest = entry;
        }
    }
    for (guint b = 0; b < blocks->len; b++) {
        const struct block *block = blocks->pdata[b];
        if (!b) {
            document_heading(document, "Blocks, against the revision before");
            document_table(
                document,
                "revision|driver|block|>tests|>moved|>not comparable|largest move|>worse by %");
        }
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
    bool broken = false;
    for (guint i = 0; i < history->entries->len; i++) {
        const struct entry *entry = history_entry(history, i);
        if (g_str_equal(entry->test, subject->test) &&
            g_str_equal(entry->config, subject->config) &&
            g_str_equal(entry->metric, subject->metric)) {
            values[model_find(entry->driver) == MODEL_SIMX ? MODEL_SIMX : MODEL_RTL] = entry->value;
            broken =
                broken || (predecessors->pdata[i] && entry_obstacle(entry, predecessors->pdata[i]));
        }
        if (i + 1 < history->entries->len &&
            g_str_equal(entry->revision, history_entry(history, i + 1)->revision))
            continue;
        g_autofree char *label =
            g_strdup_printf("%.9s%s", entry->revision, broken ? " (not comparable)" : "");
        chart_add(chart, "", label, values)->apart = broken;
        values[MODEL_SIMX] = values[MODEL_RTL] = NAN;
        broken = false;
    }
    document_html(document, chart_lines(chart));
}

void history_show(const struct history *history, const char *link, struct document *document)
{
    g_autoptr(GPtrArray) predecessors = find_predecessors(history);
    g_autoptr(GHashTable) drawn = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < history->entries->len && document->markup == MARKUP_HTML; i++) {
        const struct entry *entry = history_entry(history, i);
        if (g_str_equal(entry->metric, table_column(CELL_STALLS)) &&
            g_hash_table_add(drawn, g_strconcat(entry->test, "\n", entry->config, NULL)))
            add_trend(history, predecessors, entry, document);
    }
    add_apps(history, predecessors, link, document);
    if (document->markup != MARKUP_CSV)
        add_blocks(history, predecessors, link, document);
}
