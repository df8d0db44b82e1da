#include "base/text.h"
#include "doc/chart.h"
#include "report/report.h"

static const struct tally_line *tally_of(const struct run *run, enum view view)
{
    const struct section *figures = run_figures(run);
    return figures ? section_line(figures, view) : NULL;
}

static void add_view(struct document *document, const GPtrArray *runs, enum view view)
{
    static const char *const titles[VIEW_COUNT] = {
        "Stall cycles by cause, for the lowest blocked warp",
        "Warp-cycles by cause, over all blocked warps", "Issue slots in which nothing issued"};
    g_autoptr(chart_t) chart = chart_new(titles[view], cause_names, CAUSE_COUNT);
    for (guint r = 0; r < runs->len; r++) {
        const struct tally_line *tally = tally_of(runs->pdata[r], view);
        if (!tally)
            continue;
        if (!chart->rows->len) {
            document_heading(document, titles[view]);
            document_table(document, view == VIEW_ISSUE
                                         ? "run|>total|>no issue|>exposed stalls"
                                         : "run|>total|>alu|>fpu|>lsu|>sfu|>tcu|>fcsr|>structural");
        }
        g_autofree char *label = run_label(runs->pdata[r]);
        double shares[CAUSE_COUNT] = {0};
        document_row(document);
        document_cell(document, "%s", label);
        document_cell(document, "%" PRIu64, tally->total);
        for (int i = 0; i < view_size(view); i++) {
            const struct figure *figure = &tally->figures[i];
            shares[i] = (double)figure->share;
            if (figure->standing == STANDING_PART)
                document_cell(document, "%" PRIu64 " (%" PRIu64 "%%)", figure->count,
                              figure->share);
            else if (figure->standing == STANDING_APART)
                document_cell(document, "%" PRIu64 " (apart)", figure->count);
            else
                document_cell(document, "not counted");
        }
        chart_add(chart, "", label, shares);
    }
    if (view != VIEW_ISSUE)
        document_html(document, chart_stacked(chart));
}

void report_add_breakdown(struct document *document, const GPtrArray *runs)
{
    for (enum view view = 0; view < VIEW_COUNT; view++)
        add_view(document, runs, view);
}
