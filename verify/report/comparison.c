#include "report/comparison.h"

#include "doc/chart.h"
#include "report/figures.h"

#include <math.h>

typedef struct table {
    GArray *rows;     /* of struct figures; those that are alike follow each other */
    GPtrArray *sides; /* for each row */
    GArray *bases;    /* for each row, the index of the row that it is held against */
} table_t;

static void table_clear(struct table *table)
{
    g_array_unref(table->rows);
    g_ptr_array_unref(table->sides);
    g_array_unref(table->bases);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(table_t, table_clear)

static const struct figures *row_of(const GArray *rows, guint index)
{
    return &g_array_index(rows, struct figures, index);
}

static bool alike(const struct figures *a, const struct figures *b, bool any_run)
{
    return g_str_equal(a->part, b->part) &&
           (any_run || (!g_strcmp0(a->run->driver, b->run->driver) &&
                        !g_strcmp0(a->run->app, b->run->app) && a->run->cores == b->run->cores));
}

static struct table table_of(const GPtrArray *runs, const GPtrArray *sides)
{
    g_autoptr(GArray) all = g_array_new(false, false, sizeof(struct figures));
    g_autoptr(GPtrArray) origins = g_ptr_array_new();
    for (guint i = 0; i < runs->len; i++)
        for (figures_add_run(all, runs->pdata[i]); origins->len < all->len;)
            g_ptr_array_add(origins, sides->pdata[i]);
    bool any_run = true;
    for (guint i = 0; i < all->len; i++)
        for (guint k = 0; k < i && any_run; k++)
            any_run = !alike(row_of(all, i), row_of(all, k), false);
    struct table table = {g_array_new(false, false, sizeof(struct figures)), g_ptr_array_new(),
                          g_array_new(false, false, sizeof(guint))};
    for (guint i = 0; i < all->len; i++) {
        guint base = table.rows->len;
        for (guint k = i; k < all->len && (k > i || origins->pdata[i]); k++) {
            if (!origins->pdata[k] || !alike(row_of(all, i), row_of(all, k), any_run))
                continue;
            g_array_append_vals(table.rows, row_of(all, k), 1);
            g_ptr_array_add(table.sides, g_steal_pointer(&origins->pdata[k]));
            g_array_append_val(table.bases, base);
        }
    }
    return table;
}

static void add_differences(struct document *document, const struct figures *row,
                            const struct figures *base)
{
    bool csv = document->markup == MARKUP_CSV;
    for (enum amount amount = 0; amount < AMOUNT_COUNT; amount++) {
        double change = row == base ? NAN : row->amounts[amount] - base->amounts[amount];
        int decimals = amount == AMOUNT_IPC ? 3 : 0;
        if (csv || isnan(change))
            document_number(document, change, decimals);
        else
            document_cell(document, "%s%+.*f", amount >= MIN(row->exact, base->exact) ? "~" : "",
                          decimals, change);
    }
    double speedup = base->amounts[AMOUNT_CYCLES] / row->amounts[AMOUNT_CYCLES];
    document_number(document, row != base && isfinite(speedup) ? speedup : NAN, 3);
}

static void add_rows(struct document *document, const struct table *table, bool amounts,
                     bool differences)
{
    for (guint i = 0; i < table->rows->len; i++) {
        const struct figures *row = row_of(table->rows, i);
        const struct figures *base = row_of(table->rows, g_array_index(table->bases, guint, i));
        if (!amounts && row == base)
            continue;
        g_autofree char *label = figures_label(row);
        document_row(document);
        document_cell(document, "%s", (char *)table->sides->pdata[i]);
        document_cell(document, "%s", label);
        if (amounts)
            figures_add_cells(document, row);
        if (differences)
            add_differences(document, row, base);
        if (amounts && differences)
            document_cell(document, "%s", figures_precision(row));
    }
}

static char *cycles_chart(const struct table *table)
{
    static const char *const series[] = {"cycles"};
    g_autoptr(chart_t) chart = chart_new("Cycles", series, 1);
    for (guint i = 0; i < table->rows->len; i++) {
        g_autofree char *label = figures_label(row_of(table->rows, i));
        chart_add(chart, table->sides->pdata[i], label, row_of(table->rows, i)->amounts);
    }
    return chart_piled(chart);
}

char *comparison_document(const GPtrArray *runs, const GPtrArray *sides, enum markup markup)
{
    g_auto(table_t) table = table_of(runs, sides);
    g_autoptr(document_t) document =
        document_new(markup, markup == MARKUP_TEXT ? NULL : "Comparison");
    if (markup == MARKUP_CSV) {
        document_table(document, "from|run|" FIGURES_COLUMNS "|cycles_change|instrs_change|"
                                 "IPC_change|stalls_change|alu_change|fpu_change|lsu_change|"
                                 "sfu_change|speedup|precision");
        add_rows(document, &table, true, true);
        return document_finish(document);
    }
    document_table(document, "from|run|" FIGURES_COLUMNS);
    add_rows(document, &table, true, false);
    for (guint i = 0; i < table.rows->len; i++) {
        if (g_array_index(table.bases, guint, i) == i)
            continue;
        document_heading(document, "Differences");
        document_table(document, "from|run|" FIGURES_COLUMNS "|>speedup");
        add_rows(document, &table, false, true);
        break;
    }
    document_html(document, cycles_chart(&table));
    document_html(document, figures_chart(table.rows, table.sides));
    return document_finish(document);
}

char *comparison_chart(const GPtrArray *runs, const GPtrArray *sides)
{
    g_auto(table_t) table = table_of(runs, sides);
    return figures_chart(table.rows, table.sides);
}
