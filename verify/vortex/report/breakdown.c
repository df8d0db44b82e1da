#include "base/text.h"
#include "doc/chart.h"
#include "vortex/report/report.h"

static void open_table(struct document *document, const struct line_form *form)
{
    g_autoptr(GString) columns = g_string_new("run|total");
    for (int i = 0; i < form->field_count && !form->headings; i++)
        g_string_append_printf(columns, "|%s", form->fields[i]);
    if (form->headings)
        g_string_append_printf(columns, "|%s", form->headings);
    g_string_replace(columns, "|", "|>", 0);
    document_heading(document, form->title);
    document_table(document, columns->str);
}

static void add_line(struct document *document, const GPtrArray *runs, int index)
{
    const struct line_form *form = &line_forms[index];
    g_autoptr(chart_t) chart = chart_new(form->title, form->fields, form->field_count);
    for (guint r = 0; r < runs->len; r++) {
        const struct section *figures = run_figures(runs->pdata[r]);
        const struct count_line *tally = figures ? section_line(figures, index) : NULL;
        if (!tally)
            continue;
        if (!chart->rows->len)
            open_table(document, form);
        g_autofree char *label = run_label(runs->pdata[r]);
        double shares[MAX_FIELDS] = {0};
        document_row(document);
        document_cell(document, "%s", label);
        document_cell(document, "%" PRIu64, tally->total);
        for (int i = 0; i < form->field_count; i++) {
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
    if (form->sum != SUM_NONE)
        document_html(document, chart_stacked(chart));
}

void report_add_breakdown(struct document *document, const GPtrArray *runs)
{
    for (int index = 0; index < MAX_FORMS && line_forms[index].name; index++)
        add_line(document, runs, index);
}
