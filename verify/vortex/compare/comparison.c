#include "vortex/compare/comparison.h"

#include "doc/chart.h"

#include <math.h>

#define SPEEDUP_DECIMALS 3

static void add_differences(struct document *document, const struct pairing *pairing, guint index)
{
    const struct figures *row = pairing_row(pairing, index);
    const struct figures *base = pairing_base(pairing, index);
    enum obstacle obstacle = pairing_obstacle(pairing, index);
    bool csv = document->markup == MARKUP_CSV;
    bool has_differences = row != base && obstacle != OBSTACLE_OTHER_LAUNCHES;
    for (enum amount amount = 0; amount < AMOUNT_COUNT; amount++) {
        double change = has_differences ? row->amounts[amount] - base->amounts[amount] : NAN;
        bool rounded = amount >= MIN(row->first_rounded, base->first_rounded);
        if (csv || isnan(change))
            document_number(document, change, amount_decimals(amount));
        else
            document_cell(document, "%s%+.*f", rounded ? "~" : "", amount_decimals(amount), change);
    }
    double speedup = base->amounts[AMOUNT_CYCLES] / row->amounts[AMOUNT_CYCLES];
    bool has_speedup = row != base && obstacle == OBSTACLE_NONE && isfinite(speedup);
    document_number(document, has_speedup ? speedup : NAN, SPEEDUP_DECIMALS);
}

enum { SHOW_AMOUNTS = 1 << 0, SHOW_DIFFERENCES = 1 << 1, SHOW_OBSTACLES = 1 << 2 };

static void add_rows(struct document *document, const struct pairing *pairing, unsigned shown)
{
    for (guint i = 0; i < pairing->rows->len; i++) {
        const struct figures *row = pairing_row(pairing, i);
        bool is_base = row == pairing_base(pairing, i);
        if (!(shown & SHOW_AMOUNTS) && is_base)
            continue;
        g_autofree char *label = figures_label(row);
        document_row(document);
        document_cell(document, "%s", (char *)pairing->origins->pdata[i]);
        document_cell(document, "%s", label);
        if (shown & SHOW_AMOUNTS)
            figures_add_cells(document, row);
        if (shown & SHOW_DIFFERENCES)
            add_differences(document, pairing, i);
        if (document->markup == MARKUP_CSV)
            document_cell(document, "%s", figures_precision(row));
        if (shown & SHOW_OBSTACLES)
            document_cell(document, "%s",
                          is_base ? "" : obstacle_texts[pairing_obstacle(pairing, i)]);
    }
}

static char *cycles_chart(const struct pairing *pairing)
{
    static const char *const series[] = {"cycles"};
    g_autoptr(chart_t) chart = chart_new("Cycles", series, 1);
    for (guint i = 0; i < pairing->rows->len; i++) {
        g_autofree char *label = figures_label(pairing_row(pairing, i));
        chart_add(chart, pairing->origins->pdata[i], label, pairing_row(pairing, i)->amounts);
    }
    return chart_stacked_values(chart);
}

static void add_table_of_differences(struct document *document, const struct pairing *pairing)
{
    unsigned shown = 0;
    for (guint i = 0; i < pairing->rows->len; i++) {
        if (pairing_row(pairing, i) == pairing_base(pairing, i))
            continue;
        shown |= SHOW_DIFFERENCES;
        if (pairing_obstacle(pairing, i) != OBSTACLE_NONE)
            shown |= SHOW_OBSTACLES;
    }
    if (!shown)
        return;
    document_heading(document, "Differences");
    if (shown & SHOW_OBSTACLES)
        document_table(document, "from|run|" FIGURES_COLUMNS "|>speedup|why there is none");
    else
        document_table(document, "from|run|" FIGURES_COLUMNS "|>speedup");
    add_rows(document, pairing, shown);
}

char *comparison_document(const struct compared_runs *compared, enum markup markup)
{
    g_auto(pairing_t) pairing = pairing_of(compared);
    g_autoptr(document_t) document =
        document_new(markup, markup == MARKUP_TEXT ? NULL : "Comparison");
    if (markup == MARKUP_CSV) {
        document_table(document, "from|run|" FIGURES_COLUMNS "|cycles_change|instrs_change|"
                                 "IPC_change|stalls_change|alu_change|fpu_change|lsu_change|"
                                 "sfu_change|speedup|precision|no_speedup");
        add_rows(document, &pairing, SHOW_AMOUNTS | SHOW_DIFFERENCES | SHOW_OBSTACLES);
        return document_finish(document);
    }
    document_table(document, "from|run|" FIGURES_COLUMNS);
    add_rows(document, &pairing, SHOW_AMOUNTS);
    add_table_of_differences(document, &pairing);
    document_html(document, cycles_chart(&pairing));
    document_html(document, figures_chart(pairing.rows, pairing.origins));
    return document_finish(document);
}

char *comparison_chart(const struct compared_runs *compared)
{
    g_auto(pairing_t) pairing = pairing_of(compared);
    return figures_chart(pairing.rows, pairing.origins);
}
