/* A verdict as a document: HTML or Markdown, or its table of runs alone as CSV or SVG. */
#include "base/text.h"
#include "doc/chart.h"
#include "vortex/report/figures.h"
#include "vortex/report/report.h"

static GArray *figures_of(const struct verdict *verdict)
{
    GArray *rows = g_array_new(false, false, sizeof(struct figures));
    for (guint i = 0; i < verdict->runs->len; i++) {
        const struct run *run = verdict->runs->pdata[i];
        guint before = rows->len;
        figures_add_run(rows, run);
        if (rows->len == before) {
            struct figures unknown = figures_unknown(run);
            g_array_append_val(rows, unknown);
        }
    }
    return rows;
}

static void add_runs(struct document *document, const struct verdict *verdict)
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
    add_runs(document, verdict);
    return document_finish(document);
}

char *report_svg(const struct verdict *verdict)
{
    g_autoptr(GArray) rows = figures_of(verdict);
    return rows->len ? figures_chart(rows, NULL) : g_strdup("");
}

static void open_breakdown_table(struct document *document, const struct line_form *form)
{
    g_autoptr(GString) columns = g_string_new("run|total");
    if (form->headings) {
        g_string_append_printf(columns, "|%s", form->headings);
    } else {
        for (int i = 0; i < form->field_count; i++)
            g_string_append_printf(columns, "|%s", form->fields[i]);
    }
    g_string_replace(columns, "|", "|>", 0);
    document_heading(document, form->title);
    document_table(document, columns->str);
}

static void add_breakdown_table(struct document *document, const GPtrArray *runs, int index)
{
    const struct line_form *form = &line_forms[index];
    g_autoptr(chart_t) chart = chart_new(form->title, form->fields, form->field_count);
    for (guint r = 0; r < runs->len; r++) {
        const struct section *figures = run_figures(runs->pdata[r]);
        const struct count_line *counts = figures ? section_line(figures, index) : NULL;
        if (!counts)
            continue;
        if (!chart->rows->len)
            open_breakdown_table(document, form);
        g_autofree char *label = run_label(runs->pdata[r]);
        double shares[MAX_FIELDS] = {0};
        document_row(document);
        document_cell(document, "%s", label);
        document_cell(document, "%" PRIu64, counts->total);
        for (int i = 0; i < form->field_count; i++) {
            const struct figure *figure = &counts->figures[i];
            shares[i] = (double)figure->share;
            if (figure->kind == FIGURE_IN_TOTAL)
                document_cell(document, "%" PRIu64 " (%" PRIu64 "%%)", figure->count,
                              figure->share);
            else if (figure->kind == FIGURE_APART)
                document_cell(document, "%" PRIu64 " (apart)", figure->count);
            else
                document_cell(document, "not counted");
        }
        chart_add(chart, "", label, shares);
    }
    if (form->sum != SUM_NONE)
        document_html(document, chart_stacked_shares(chart));
}

void report_add_breakdown(struct document *document, const GPtrArray *runs)
{
    for (int index = 0; index < MAX_FORMS && line_forms[index].name; index++)
        add_breakdown_table(document, runs, index);
}

/* Puts each app's SimX run beside its rtlsim run. */
static int by_app(const void *a, const void *b)
{
    const struct run *first = *(const struct run *const *)a;
    const struct run *second = *(const struct run *const *)b;
    if (first->cores != second->cores)
        return first->cores < second->cores ? -1 : 1;
    int order = g_strcmp0(first->app, second->app);
    if (!order)
        order = strcmp(first->variant, second->variant);
    if (!order)
        order = g_strcmp0(second->driver, first->driver);
    return order;
}

/* The stacked shares of those runs that have figures, as SVG; NULL if none has. */
static char *shares_chart(const GPtrArray *runs)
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
    return chart_stacked_shares(chart);
}

static void add_findings(struct document *document, const struct verdict *verdict)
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
        document_cell(document, "%s", text_or_empty(check->hint));
    }
}

static char *write_document(const struct verdict *verdict, enum markup markup)
{
    g_autoptr(document_t) document = document_new(markup, "Scoreboard stall attribution");
    g_autofree char *summary = report_summary(verdict);
    document_paragraph(document, "%s", summary);
    document_html(document, shares_chart(verdict->runs));
    add_findings(document, verdict);
    add_runs(document, verdict);
    g_autoptr(GPtrArray) notes = report_notes(verdict);
    for (guint i = 0; i < notes->len; i++)
        document_paragraph(document, "%s.", (char *)notes->pdata[i]);
    report_add_breakdown(document, verdict->runs);
    g_autoptr(GPtrArray) skipped = report_skipped(verdict);
    if (skipped->len)
        document_heading(document, "Skipped");
    for (guint i = 0; i < skipped->len; i++)
        document_paragraph(document, "%s", (char *)skipped->pdata[i]);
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
