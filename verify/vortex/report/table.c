/* A verdict's runs with absolute counts, for a spreadsheet, a wiki or a slide. */
#include "vortex/report/figures.h"
#include "vortex/report/report.h"

#include <math.h>

static GArray *figures_of(const struct verdict *verdict)
{
    GArray *rows = g_array_new(false, false, sizeof(struct figures));
    for (guint i = 0; i < verdict->runs->len; i++) {
        struct figures none = {.run = verdict->runs->pdata[i], .exact = AMOUNT_STALLS};
        guint before = rows->len;
        figures_add_run(rows, none.run);
        for (enum amount amount = 0; amount < AMOUNT_COUNT; amount++)
            none.amounts[amount] = NAN;
        g_array_append_vals(rows, &none, rows->len == before);
    }
    return rows;
}

void report_add_runs(struct document *document, const struct verdict *verdict)
{
    g_autoptr(GArray) rows = figures_of(verdict);
    bool csv = document->markup == MARKUP_CSV;
    document_heading(document, "Runs");
    document_table(document, csv ? "run|" FIGURES_COLUMNS "|verdict|precision"
                                 : "run|" FIGURES_COLUMNS "|verdict");
    for (guint i = 0; i < rows->len; i++) {
        const struct figures *figures = &g_array_index(rows, struct figures, i);
        g_autofree char *label = figures_label(figures);
        document_row(document);
        document_cell(document, "%s", label);
        figures_add_cells(document, figures);
        document_cell(document, "%s", verdict_run_failed(verdict, figures->run) ? "FAILED" : "ok");
        if (csv)
            document_cell(document, "%s", figures_precision(figures));
    }
}

char *report_csv(const struct verdict *verdict)
{
    g_autoptr(document_t) document = document_new(MARKUP_CSV, NULL);
    report_add_runs(document, verdict);
    return document_finish(document);
}

char *report_svg(const struct verdict *verdict)
{
    g_autoptr(GArray) rows = figures_of(verdict);
    return rows->len ? figures_chart(rows, NULL) : g_strdup("");
}
