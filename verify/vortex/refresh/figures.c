#include "vortex/refresh/figures.h"

#include "base/text.h"
#include "vortex/log/table.h"

static bool same_timing(const struct section *a, const struct section *b)
{
    return a->cycles == b->cycles && a->instrs == b->instrs && a->scrb == b->scrb;
}

char *figures_timing_change(const GPtrArray *unpatched, const GPtrArray *patched)
{
    for (guint i = 0; i < patched->len; i++) {
        const struct run *run = patched->pdata[i];
        const struct run *twin = runs_find(unpatched, run, run->driver);
        const struct report *with = run_report(run);
        const struct report *without = twin ? run_report(twin) : NULL;
        for (guint s = 0; with && without && s <= MIN(with->cores->len, without->cores->len); s++) {
            const struct section *a = s ? report_core(with, s - 1) : &with->total;
            const struct section *b = s ? report_core(without, s - 1) : &without->total;
            if (same_timing(a, b))
                continue;
            g_autofree char *label = run_label(run);
            return g_strdup_printf(
                "%s: cycles=%" PRIu64 " instrs=%" PRIu64 " scrb=%" PRIu64
                "%% with the series, and %" PRIu64 ", %" PRIu64 " and %" PRIu64 "%% without",
                label, a->cycles, a->instrs, a->scrb, b->cycles, b->instrs, b->scrb);
        }
    }
    return NULL;
}

guint figures_add_changes(struct document *document, const GPtrArray *runs,
                          const GPtrArray *expected)
{
    guint changes = 0;
    for (guint i = 0; i < runs->len; i++) {
        const struct run *run = runs->pdata[i];
        const struct run *row = runs_find(expected, run, run->driver);
        g_autofree char *label = run_label(run);
        for (enum cell cell = 0; cell < (row ? CELL_COUNT : 1); cell++) {
            uint64_t now;
            uint64_t was = 0;
            table_cell(run_figures(run), cell, &now);
            if (row && table_cell(run_figures(row), cell, &was) && was == now)
                continue;
            if (!changes++)
                document_table(document, "run|figure|>was|>now");
            document_row(document);
            document_cell(document, "%s", label);
            document_cell(document, "%s", table_column(cell));
            if (row)
                document_cell(document, "%" PRIu64, was);
            else
                document_cell(document, "no row");
            document_cell(document, "%" PRIu64, now);
        }
    }
    return changes;
}

bool figures_cover(const GPtrArray *runs, const GPtrArray *expected)
{
    for (guint i = 0; i < expected->len; i++)
        if (!runs_find(runs, expected->pdata[i], ((struct run *)expected->pdata[i])->driver))
            return false;
    return true;
}

static void add_count(struct document *document, const struct section *figures, enum cell cell)
{
    uint64_t value = 0;
    g_autoptr(GString) digits = g_string_new("-");
    if (figures && table_cell(figures, cell, &value))
        g_string_printf(digits, "%" PRIu64, value);
    for (gssize at = (gssize)digits->len - 3; at > 0; at -= 3)
        g_string_insert_c(digits, at, ',');
    document_cell(document, "%s", digits->str);
}

static void add_row(struct document *document, const struct run *run,
                    const struct section *models[2], GString *prose)
{
    document_row(document);
    document_cell(document, "%s", run->app);
    document_cell(document, "%" PRIu64, run->cores);
    g_string_append_printf(prose, "%s%s on %" PRIu64 ":", prose->len ? "; " : "", run->app,
                           run->cores);
    for (int m = 0; m < 2; m++) {
        add_count(document, models[m], CELL_STALLS);
        if (!models[m]) {
            document_cell(document, "-");
            continue;
        }
        const uint64_t *share = models[m]->share;
        document_cell(document, "%" PRIu64 " / %" PRIu64 " / %" PRIu64 " / %" PRIu64, share[0],
                      share[1], share[2], share[3]);
        g_string_append_printf(prose, " %" PRIu64 "%% (%s)", models[m]->scrb,
                               m ? "rtlsim" : "SimX");
    }
    add_count(document, models[0], CELL_CYCLES);
    add_count(document, models[1], CELL_CYCLES);
    add_count(document, run_figures(run), CELL_INSTRS);
}

char *figures_markdown(const GPtrArray *runs)
{
    g_autoptr(document_t) document = document_new(MARKUP_MARKDOWN, NULL);
    g_autoptr(GString) prose = g_string_new("");
    document_table(document, "app|>cores|>SimX stalls|alu / fpu / lsu / sfu|>rtlsim stalls|alu / "
                             "fpu / lsu / sfu|>SimX cycles|>rtlsim cycles|>instrs");
    for (guint i = 0; i < runs->len; i++) {
        const struct run *run = runs->pdata[i];
        const struct run *simx = runs_find(runs, run, model_names[MODEL_SIMX]);
        const struct run *rtl = runs_find(runs, run, model_names[MODEL_RTL]);
        if (run == (simx ? simx : rtl))
            add_row(document, run,
                    (const struct section *[]){simx ? run_figures(simx) : NULL,
                                               rtl ? run_figures(rtl) : NULL},
                    prose);
    }
    document_paragraph(document, "scrb= by app and cores is %s.", prose->str);
    return document_finish(document);
}
