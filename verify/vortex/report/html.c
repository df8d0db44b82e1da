#include "base/text.h"
#include "doc/chart.h"
#include "vortex/report/report.h"

/* Puts each app's SimX run beside its rtlsim run. */
static int by_app(const void *a, const void *b)
{
    const struct run *first = *(const struct run *const *)a;
    const struct run *second = *(const struct run *const *)b;
    int order = (first->cores > second->cores) - (first->cores < second->cores);
    order = order ? order : g_strcmp0(first->app, second->app);
    order = order ? order : strcmp(first->variant, second->variant);
    return order ? order : g_strcmp0(second->driver, first->driver);
}

char *report_chart(const GPtrArray *runs)
{
    g_autoptr(GPtrArray) sorted = g_ptr_array_new();
    g_ptr_array_extend(sorted, (GPtrArray *)runs, NULL, NULL);
    g_ptr_array_sort(sorted, by_app);
    g_autoptr(chart_t) chart =
        chart_new("Scoreboard stalls by awaited unit", unit_labels, UNIT_COUNT);
    for (guint i = 0; i < sorted->len; i++) {
        const struct run *run = sorted->pdata[i];
        const struct section *figures = run_figures(run);
        if (!figures)
            continue;
        double shares[UNIT_COUNT];
        for (enum unit unit = 0; unit < UNIT_COUNT; unit++)
            shares[unit] = (double)figures->share[unit];
        g_autofree char *group =
            g_strdup_printf("%s, %" PRIu64 " core%s%s", run->app ? run->app : "?", run->cores,
                            text_plural((double)run->cores), *run->variant ? " *" : "");
        chart_add(chart, group, run->driver ? run->driver : "?", shares);
    }
    return chart_stacked(chart);
}

void report_add_findings(struct document *document, const struct verdict *verdict)
{
    if (!verdict->counts[STATUS_FAILED])
        return;
    document_heading(document, "Findings");
    document_table(document, "rule|finding|likely mistake");
    for (guint i = 0; i < verdict->checks->len; i++) {
        const struct check *check = verdict_check(verdict, i);
        if (check->status != STATUS_FAILED)
            continue;
        g_autofree char *description = check_describe(check);
        document_row(document);
        document_cell(document, "%s", check->rule);
        document_cell(document, "%s", description);
        document_cell(document, "%s", check->hint ? check->hint : "");
    }
}

static char *write_document(const struct verdict *verdict, enum markup markup)
{
    g_autoptr(document_t) document = document_new(markup, "Scoreboard stall attribution");
    g_autofree char *summary = report_summary(verdict);
    document_paragraph(document, "%s", summary);
    document_html(document, report_chart(verdict->runs));
    report_add_findings(document, verdict);
    report_add_runs(document, verdict);
    g_autoptr(GPtrArray) notes = report_notes(verdict);
    for (guint i = 0; i < notes->len; i++)
        document_paragraph(document, "%s.", (char *)notes->pdata[i]);
    report_add_breakdown(document, verdict->runs);
    g_autoptr(GPtrArray) skipped = report_skipped(verdict);
    for (guint i = 0; i < skipped->len; i++) {
        if (!i)
            document_heading(document, "Skipped");
        document_paragraph(document, "%s", (char *)skipped->pdata[i]);
    }
    return document_finish(document);
}

char *report_html(const struct verdict *verdict)
{
    return write_document(verdict, MARKUP_HTML);
}

char *report_markdown(const struct verdict *verdict)
{
    return write_document(verdict, MARKUP_MARKDOWN);
}
