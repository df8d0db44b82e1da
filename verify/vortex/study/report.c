#include "vortex/study/report.h"

#include "base/file.h"
#include "base/text.h"
#include "doc/figure.h"
#include "vortex/profile/costs.h"

#include <math.h>

#define SPEEDUP_DECIMALS 3

static const struct study_app *app_at(const struct study_results *results, guint app)
{
    return results->study->apps->pdata[app];
}

static const char *design_name(const struct study_results *results, guint design)
{
    return ((const struct design *)results->study->designs->pdata[design])->name;
}

static char *name_mean(const struct study_results *results)
{
    if (study_is_whole(results))
        return g_strdup("geomean");
    return g_strdup_printf("geomean of %u/%u", study_counted_apps(results),
                           results->study->apps->len);
}

static void write_speedups(struct document *document, const struct study_results *results)
{
    const struct study *study = results->study;
    g_autoptr(GString) columns = g_string_new("");
    g_string_printf(columns, "app|>%s (cycles)", design_name(results, 0));
    for (guint design = 1; design < study->designs->len; design++)
        g_string_append_printf(columns, "|>%s", design_name(results, design));
    document_table(document, columns->str);
    for (guint app = 0; app < study->apps->len; app++) {
        document_row(document);
        document_cell(document, "%s", app_at(results, app)->name);
        for (guint design = 0; design < study->designs->len; design++) {
            const struct study_result *result = study_result(results, app, design);
            if (result->status != STUDY_MEASURED)
                document_cell(document, "%s", study_status_names[result->status]);
            else if (design == 0)
                document_number(document, result->cycles, 0);
            else
                document_number(document, result->speedup, SPEEDUP_DECIMALS);
        }
    }
    g_autofree char *mean = name_mean(results);
    document_row(document);
    document_cell(document, "%s", mean);
    document_cell(document, "%s", "");
    for (guint design = 1; design < study->designs->len; design++)
        document_number(document, study_mean(results, design), SPEEDUP_DECIMALS);
}

static void write_remarks(struct document *document, const struct study_results *results)
{
    g_autoptr(GPtrArray) left_out = g_ptr_array_new();
    for (guint app = 0; app < results->study->apps->len; app++) {
        if (!study_app_counts(results, app))
            g_ptr_array_add(left_out, app_at(results, app)->name);
        for (guint design = 0; design < results->study->designs->len; design++) {
            const char *remark = study_result(results, app, design)->remark;
            if (remark)
                document_paragraph(document, "%s on %s: %s", app_at(results, app)->name,
                                   design_name(results, design), remark);
        }
    }
    g_autofree char *names = text_join(left_out, ", ");
    if (left_out->len)
        document_paragraph(document, "Every design's mean leaves out %s.", names);
}

static void write_causes(struct document *document, const struct study_results *results)
{
    document_heading(document, "Where the cycles changed, in percent of the baseline's");
    document_table(document, "app|design|>change|causes");
    for (guint app = 0; app < results->study->apps->len; app++) {
        const struct study_result *base = study_result(results, app, 0);
        for (guint design = 1; design < results->study->designs->len; design++) {
            const struct study_result *result = study_result(results, app, design);
            if (result->status != STUDY_MEASURED)
                continue;
            double by[CHARGE_COUNT];
            for (enum charge charge = 0; charge < CHARGE_COUNT; charge++)
                by[charge] = percent(result->by[charge] - base->by[charge], base->cycles);
            g_autofree char *causes = charges_describe_change(by, "%");
            document_row(document);
            document_cell(document, "%s", app_at(results, app)->name);
            document_cell(document, "%s", design_name(results, design));
            document_cell(document, "%+.1f%%",
                          percent(result->cycles - base->cycles, base->cycles));
            document_cell(document, "%s", causes);
        }
    }
}

static void write_run(struct document *document, const struct study_results *results, guint app,
                      guint design)
{
    const struct study_result *result = study_result(results, app, design);
    document_row(document);
    document_cell(document, "%s", app_at(results, app)->name);
    document_cell(document, "%s", design_name(results, design));
    document_cell(document, "%s", study_status_names[result->status]);
    document_number(document, result->cycles, 0);
    document_number(document, result->instrs, 0);
    document_number(document, result->speedup, 2 * SPEEDUP_DECIMALS);
    document_cell(document, "%s", study_app_counts(results, app) ? "yes" : "no");
    for (enum charge charge = 0; charge < CHARGE_COUNT; charge++)
        document_number(document, isnan(result->cycles) ? NAN : result->by[charge], 2);
    document_cell(document, "%s", text_or_empty(result->remark));
}

static void write_runs(struct document *document, const struct study_results *results)
{
    g_autofree char *charges = charges_columns();
    g_autofree char *columns =
        g_strconcat("app|design|status|cycles|instrs|speedup|in_mean|", charges, "|remark", NULL);
    document_table(document, columns);
    for (guint app = 0; app < results->study->apps->len; app++)
        for (guint design = 0; design < results->study->designs->len; design++)
            write_run(document, results, app, design);
}

char *study_document(const struct study_results *results, enum markup markup)
{
    g_autoptr(document_t) document = document_new(markup, markup == MARKUP_HTML ? "Study" : NULL);
    if (markup == MARKUP_CSV) {
        write_runs(document, results);
    } else if (markup == MARKUP_LATEX) {
        write_speedups(document, results);
    } else {
        g_autofree char *title = g_strdup_printf("Speedup over %s on %s", design_name(results, 0),
                                                 results->study->driver);
        document_heading(document, title);
        write_speedups(document, results);
        write_remarks(document, results);
        write_causes(document, results);
    }
    return document_finish(document);
}

char *study_figure(const struct study_results *results)
{
    const struct study *study = results->study;
    g_autoptr(GPtrArray) series = g_ptr_array_new();
    g_autoptr(GPtrArray) groups = g_ptr_array_new();
    g_autoptr(GArray) bars = g_array_new(false, false, sizeof(struct figure_bar));
    for (guint app = 0; app < study->apps->len; app++) {
        g_ptr_array_add(groups, app_at(results, app)->name);
        for (guint design = 1; design < study->designs->len; design++) {
            const struct study_result *result = study_result(results, app, design);
            struct figure_bar bar = {.value = result->speedup};
            if (result->status != STUDY_MEASURED)
                bar.absent = study_status_names[result->status];
            g_array_append_val(bars, bar);
        }
    }
    g_autofree char *mean = name_mean(results);
    g_ptr_array_add(groups, mean);
    for (guint design = 1; design < study->designs->len; design++) {
        struct figure_bar bar = {.value = study_mean(results, design)};
        if (isnan(bar.value))
            bar.absent = "none";
        g_array_append_val(bars, bar);
        g_ptr_array_add(series, (void *)design_name(results, design));
    }
    g_autofree char *axis = g_strconcat("Speedup over ", design_name(results, 0), NULL);
    return figure_draw(
        &(struct bar_figure){.axis = axis, .series = series, .groups = groups, .bars = bars});
}

bool study_write(const struct study_results *results, const char *folder, GError **err)
{
    static const struct {
        const char *name;
        enum markup markup;
    } files[] = {{"study.txt", MARKUP_TEXT},
                 {"study.md", MARKUP_MARKDOWN},
                 {"study.tex", MARKUP_LATEX},
                 {"study.csv", MARKUP_CSV}};
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        g_autofree char *text = study_document(results, files[i].markup);
        if (!file_write_in(folder, files[i].name, text, err))
            return false;
    }
    g_autofree char *figure = study_figure(results);
    return file_write_in(folder, "study.pdf", figure, err);
}
