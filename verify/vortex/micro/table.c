#include "vortex/micro/table.h"

#include "base/memory.h"
#include "base/text.h"
#include "doc/chart.h"

#include <math.h>

static void row_clear(void *data)
{
    for (enum model model = 0; model < MODEL_COUNT; model++)
        judgement_clear(&((struct micro_row *)data)->models[model]);
}

static const struct test *find(const struct micro_table *table, enum model model, const char *name)
{
    return table->results[model] ? tests_find(table->results[model]->tests, name) : NULL;
}

static void add_row(struct micro_table *table, const struct test *test)
{
    struct micro_row row = {.name = test->name, .test = test};
    const struct test *tests[MODEL_COUNT];
    for (enum model model = 0; model < MODEL_COUNT; model++) {
        tests[model] = find(table, model, row.name);
        row.models[model] =
            judge_test(tests[model], tests[model] ? table->results[model]->margin : 0);
        if (table->results[model])
            table->counts[row.models[model].status]++;
    }
    row.contradiction = judge_models(tests[MODEL_SIMX], tests[MODEL_RTL]);
    if (row.contradiction)
        table->counts[STATUS_FAILED]++;
    g_array_append_val(table->rows, row);
}

struct micro_table *micro_table_load(const struct assignment *assignment, const char *folder,
                                     GError **err)
{
    g_autoptr(micro_table_t) table = new_zeroed(1, sizeof *table);
    table->rows = g_array_new(false, false, sizeof(struct micro_row));
    g_array_set_clear_func(table->rows, row_clear);
    for (enum model model = 0; model < MODEL_COUNT; model++) {
        g_autofree char *path = results_path(folder, model_names[model]);
        if (!g_file_test(path, G_FILE_TEST_EXISTS))
            continue;
        table->results[model] = results_load(assignment, path, err);
        if (!table->results[model])
            return NULL;
    }
    for (enum model model = 0; model < MODEL_COUNT; model++) {
        const struct results *results = table->results[model];
        if (!results)
            continue;
        for (guint i = 0; i < results->tests->len; i++) {
            const struct test *test = results->tests->pdata[i];
            bool has_row = model != MODEL_SIMX && find(table, MODEL_SIMX, test->name);
            if (!has_row)
                add_row(table, test);
        }
    }
    if (!table->rows->len) {
        error_set(err, ERROR_OTHER, "%s holds no microtest results", folder);
        return NULL;
    }
    return g_steal_pointer(&table);
}

void micro_table_free(struct micro_table *table)
{
    for (enum model model = 0; model < MODEL_COUNT; model++)
        if (table->results[model])
            results_free(table->results[model]);
    g_array_unref(table->rows);
    g_free(table);
}

const struct micro_row *micro_table_row(const struct micro_table *table, guint index)
{
    return &g_array_index(table->rows, struct micro_row, index);
}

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

struct findings {
    struct document *document;
    guint count;
    guint most; /* that are shown */
};

static void write_finding(struct findings *findings, const char *test, const char *model,
                          const char *message)
{
    struct document *document = findings->document;
    if (findings->count == 0) {
        document_heading(document, "Findings");
        document_table(document, "test|model|finding");
    }
    findings->count++;
    if (findings->count > findings->most)
        return;
    document_row(document);
    document_cell(document, "%s", test);
    document_cell(document, "%s", model);
    document_cell(document, "%s", message);
}

static void write_findings(struct document *document, const struct micro_table *table, guint most)
{
    struct findings findings = {.document = document, .most = most};
    for (guint i = 0; i < table->rows->len; i++) {
        const struct micro_row *row = micro_table_row(table, i);
        for (enum model model = 0; model < MODEL_COUNT; model++)
            if (row->models[model].status == STATUS_FAILED)
                write_finding(&findings, row->name, model_names[model], row->models[model].message);
        if (row->contradiction)
            write_finding(&findings, row->name, "both", row->contradiction);
    }
    if (findings.count > most)
        document_paragraph(document, "%u more findings are in 'vxstall micro report'.",
                           findings.count - most);
}

static bool has_failed(const struct micro_row *row)
{
    return row->contradiction || row->models[MODEL_SIMX].status == STATUS_FAILED ||
           row->models[MODEL_RTL].status == STATUS_FAILED;
}

static void write_rows(struct document *document, const struct micro_table *table,
                       const char *family)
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
static void write_chart(struct document *document, const struct micro_table *table,
                        const char *title, const char *pattern)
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

static void write_charts(struct document *document, const struct micro_table *table)
{
    write_chart(document, table, "Cycles per chained load, by level and stride",
                "^memory/(?:default|l2)/chained-load/([^/]+)/(\\w+),coalesced$");
    write_chart(document, table, "Cycles per scattered load that misses, by buffer size and stride",
                "^memory/(default|mshr4|lsuq2)/load/miss/(\\w+),scattered$");
    write_chart(document, table, "Bytes copied per cycle, by memory clock",
                "^copy/(\\w+)/other-bank,(.+)$");
}

static void write_family(struct document *document, const struct micro_table *table,
                         const struct family *family)
{
    guint tests = 0;
    guint failed = 0;
    for (guint i = 0; i < table->rows->len; i++) {
        const struct micro_row *row = micro_table_row(table, i);
        if (!test_in_family(row->test, family->name))
            continue;
        tests++;
        if (has_failed(row))
            failed++;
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
    write_rows(document, table, family->name);
    document_html(document, g_strdup("</details>\n"));
}

static void write_verdict(struct document *document, const struct micro_table *table)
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
            write_rows(document, table, families[f].name);
        return document_finish(document);
    }
    /* A page is read from its top, and a terminal from its bottom. */
    if (markup != MARKUP_TEXT)
        write_verdict(document, table);
    for (enum model model = 0; model < MODEL_COUNT; model++) {
        const struct results *results = table->results[model];
        if (results)
            document_paragraph(document, "%s: revision %.9s, series %s, seed %u, margin %d",
                               model_names[model], text_or_empty(results->provenance.revision),
                               text_or_empty(results->provenance.series), results->seed,
                               results->margin);
    }
    write_findings(document, table, brief ? MAX_BRIEF_FINDINGS : G_MAXUINT);
    if (!brief) {
        for (size_t f = 0; f < G_N_ELEMENTS(families); f++)
            write_family(document, table, &families[f]);
        write_charts(document, table);
    }
    if (markup != MARKUP_HTML)
        write_verdict(document, table);
    return document_finish(document);
}
