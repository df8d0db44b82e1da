#include "base/text.h"
#include "doc/chart.h"
#include "vortex/micro/table.h"

#include <math.h>

#define MAX_BRIEF_FINDINGS 20

static const struct family {
    const char *name;
    const char *meaning;
} families[] = {
    {"attribution", "Stall cycles an iteration. Each is charged as the rule says, unless marked."},
    {"fpu", "Cycles, relative to as many independent FP additions."},
    {"fetch", "Cycles, relative to as many independent integer instructions."},
    {"memory", "Cycles per access."},
    {"copy", "Bytes per cycle."},
    {"random",
     "Cycles per instruction. Results and instruction counts must be equal on both models."},
    {"breakdown",
     "Stall cycles an iteration. The extended counters give the known answers, unless marked."},
    {"profile", "Stall cycles an iteration. The profile gives the known answers, unless marked."},
};

static double ratio_of(const struct micro_row *row)
{
    double simx = row->models[MODEL_SIMX].value;
    double rtl = row->models[MODEL_RTL].value;
    return simx == rtl ? 1 : rtl / simx;
}

static double disagreement(const struct micro_row *row)
{
    double distance = fabs(log(ratio_of(row)));
    return isnan(distance) ? -1 : distance;
}

static int by_disagreement(const void *a, const void *b)
{
    double first = disagreement(*(const struct micro_row *const *)a);
    double second = disagreement(*(const struct micro_row *const *)b);
    return (first < second) - (first > second);
}

static void add_findings(struct document *document, const struct micro_table *table, guint most)
{
    guint shown = 0;
    for (guint i = 0; i < table->rows->len; i++) {
        const struct micro_row *row = micro_table_row(table, i);
        for (enum model model = 0; model <= MODEL_COUNT; model++) {
            bool both = model == MODEL_COUNT;
            if (both ? !row->contradiction : row->models[model].status != STATUS_FAILED)
                continue;
            if (!shown) {
                document_heading(document, "Findings");
                document_table(document, "test|model|finding");
            }
            if (shown++ >= most)
                continue;
            document_row(document);
            document_cell(document, "%s", row->name);
            document_cell(document, "%s", both ? "both" : model_names[model]);
            document_cell(document, "%s", both ? row->contradiction : row->models[model].message);
        }
    }
    if (shown > most)
        document_paragraph(document, "%u more findings are in 'vxstall micro report'.",
                           shown - most);
}

static void add_rows(struct document *document, const struct micro_table *table, const char *family)
{
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    for (guint i = 0; i < table->rows->len; i++)
        if (test_in_family(micro_table_row(table, i)->test, family))
            g_ptr_array_add(rows, (void *)micro_table_row(table, i));
    g_ptr_array_sort(rows, by_disagreement);
    for (guint i = 0; i < rows->len; i++) {
        const struct micro_row *row = rows->pdata[i];
        g_autoptr(GString) note =
            g_string_new(row->contradiction ? "FAILED between the models" : "");
        document_row(document);
        document_cell(document, "%s", row->name);
        for (enum model model = 0; model < MODEL_COUNT; model++) {
            const struct judgement *judgement = &row->models[model];
            document_number(document, judgement->value, 2);
            if (table->results[model] && judgement->status == STATUS_FAILED)
                g_string_append_printf(note, "%sFAILED on %s", note->len ? "; " : "",
                                       model_names[model]);
            else if (table->results[model] && judgement->status == STATUS_SKIPPED)
                g_string_append_printf(note, "%sskipped on %s: %s", note->len ? "; " : "",
                                       model_names[model], judgement->message);
        }
        document_number(document, isfinite(ratio_of(row)) ? ratio_of(row) : NAN, 2);
        document_cell(document, "%s", note->str);
    }
}

/* Bars for the tests whose names match pattern; its first two groups name each. */
static void add_chart(struct document *document, const struct micro_table *table, const char *title,
                      const char *pattern)
{
    g_autoptr(chart_t) chart = chart_new(title, model_names, MODEL_COUNT);
    g_autoptr(GRegex) regex = g_regex_new(pattern, 0, 0, NULL);
    for (guint i = 0; i < table->rows->len; i++) {
        const struct micro_row *row = micro_table_row(table, i);
        g_autoptr(GMatchInfo) match = NULL;
        if (!g_regex_match(regex, row->name, 0, &match))
            continue;
        g_autofree char *group = g_match_info_fetch(match, 1);
        g_autofree char *label = g_match_info_fetch(match, 2);
        chart_add(chart, group, label,
                  (const double[]){row->models[MODEL_SIMX].value, row->models[MODEL_RTL].value});
    }
    document_html(document, chart_bars(chart));
}

static void add_charts(struct document *document, const struct micro_table *table)
{
    add_chart(document, table, "Cycles per chained load, by level and stride",
              "^memory/(?:default|l2)/chained-load/([^/]+)/(\\w+),coalesced$");
    add_chart(document, table, "Cycles per scattered load that misses, by buffer size and stride",
              "^memory/(default|mshr4|lsuq2)/load/miss/(\\w+),scattered$");
    add_chart(document, table, "Bytes copied per cycle, by memory clock",
              "^copy/(\\w+)/other-bank,(.+)$");
}

static void add_family(struct document *document, const struct micro_table *table,
                       const struct family *family)
{
    guint tests = 0;
    guint failed = 0;
    for (guint i = 0; i < table->rows->len; i++) {
        const struct micro_row *row = micro_table_row(table, i);
        bool member = test_in_family(row->test, family->name);
        tests += member;
        failed +=
            member && (row->contradiction || row->models[MODEL_SIMX].status == STATUS_FAILED ||
                       row->models[MODEL_RTL].status == STATUS_FAILED);
    }
    if (!tests)
        return;
    if (document->markup == MARKUP_HTML)
        document_html(document,
                      g_strdup_printf(
                          "<details%s><summary><b>%s</b>: %u test%s, %u failed</summary>\n",
                          failed ? " open" : "", family->name, tests, text_plural(tests), failed));
    else
        document_heading(document, family->name);
    document_paragraph(document, "%s", family->meaning);
    document_table(document, "test|>simx|>rtlsim|>rtlsim/simx|note");
    add_rows(document, table, family->name);
    document_html(document, g_strdup("</details>\n"));
}

static void add_verdict(struct document *document, const struct micro_table *table)
{
    document_paragraph(document, "%u test%s: %u result%s passed, %u failed, %u skipped",
                       table->rows->len, text_plural(table->rows->len),
                       table->counts[STATUS_PASSED], text_plural(table->counts[STATUS_PASSED]),
                       table->counts[STATUS_FAILED], table->counts[STATUS_SKIPPED]);
}

char *micro_report(const struct micro_table *table, enum markup markup, bool brief)
{
    g_autoptr(document_t) document = document_new(markup, "Microtests");
    if (markup == MARKUP_CSV) {
        document_table(document, "test|simx|rtlsim|ratio|note");
        for (size_t f = 0; f < G_N_ELEMENTS(families); f++)
            add_rows(document, table, families[f].name);
        return document_finish(document);
    }
    /* A page is read from its top, and a terminal from its bottom. */
    if (markup != MARKUP_TEXT)
        add_verdict(document, table);
    for (enum model model = 0; model < MODEL_COUNT; model++) {
        const struct results *results = table->results[model];
        if (results)
            document_paragraph(document, "%s: revision %.9s, series %s, seed %u, margin %d",
                               model_names[model], text_or_empty(results->provenance.revision),
                               text_or_empty(results->provenance.series), results->seed,
                               results->margin);
    }
    add_findings(document, table, brief ? MAX_BRIEF_FINDINGS : G_MAXUINT);
    for (size_t f = 0; !brief && f < G_N_ELEMENTS(families); f++)
        add_family(document, table, &families[f]);
    if (!brief)
        add_charts(document, table);
    if (markup != MARKUP_HTML)
        add_verdict(document, table);
    return document_finish(document);
}
