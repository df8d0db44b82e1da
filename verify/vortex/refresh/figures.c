#include "vortex/refresh/figures.h"

#include "base/text.h"
#include "vortex/log/table.h"

static char *section_change(const struct run *run, const struct section *with,
                            const struct section *without)
{
    if (with->cycles == without->cycles && with->instrs == without->instrs &&
        with->scrb == without->scrb)
        return NULL;
    g_autofree char *label = run_label(run);
    return g_strdup_printf("%s: cycles=%" PRIu64 " instrs=%" PRIu64 " scrb=%" PRIu64
                           "%% with the series, and %" PRIu64 ", %" PRIu64 " and %" PRIu64
                           "%% without",
                           label, with->cycles, with->instrs, with->scrb, without->cycles,
                           without->instrs, without->scrb);
}

static char *run_change(const struct run *patched, const struct run *unpatched)
{
    const struct report *with = run_report(patched);
    const struct report *without = run_report(unpatched);
    if (!with || !without)
        return NULL;
    char *change = section_change(patched, &with->total, &without->total);
    guint cores = MIN(with->cores->len, without->cores->len);
    for (guint core = 0; core < cores && !change; core++)
        change = section_change(patched, report_core(with, core), report_core(without, core));
    return change;
}

char *figures_timing_change(const GPtrArray *unpatched, const GPtrArray *patched)
{
    for (guint i = 0; i < patched->len; i++) {
        const struct run *run = patched->pdata[i];
        const struct run *counterpart = runs_find(unpatched, run, run->driver);
        if (!counterpart)
            continue;
        char *change = run_change(run, counterpart);
        if (change)
            return change;
    }
    return NULL;
}

/* *changes counts the rows, the first of which starts the table. */
static void add_change(struct document *document, const struct run *run, enum cell cell,
                       const char *was, guint *changes)
{
    if (*changes == 0)
        document_table(document, "run|figure|>was|>now");
    ++*changes;
    g_autofree char *label = run_label(run);
    uint64_t now;
    table_cell(run_figures(run), cell, &now);
    document_row(document);
    document_cell(document, "%s", label);
    document_cell(document, "%s", table_column(cell));
    document_cell(document, "%s", was);
    document_cell(document, "%" PRIu64, now);
}

guint figures_add_changes(struct document *document, const GPtrArray *runs,
                          const GPtrArray *expected)
{
    guint changes = 0;
    for (guint i = 0; i < runs->len; i++) {
        const struct run *run = runs->pdata[i];
        const struct run *row = runs_find(expected, run, run->driver);
        if (!row) {
            add_change(document, run, CELL_STALLS, "no row", &changes);
            continue;
        }
        for (enum cell cell = 0; cell < CELL_COUNT; cell++) {
            uint64_t now;
            uint64_t was = 0;
            table_cell(run_figures(run), cell, &now);
            bool was_given = table_cell(run_figures(row), cell, &was);
            if (was_given && was == now)
                continue;
            g_autofree char *digits = g_strdup_printf("%" PRIu64, was);
            add_change(document, run, cell, digits, &changes);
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
    if (figures) {
        if (table_cell(figures, cell, &value))
            g_string_printf(digits, "%" PRIu64, value);
    }
    for (gssize at = (gssize)digits->len - 3; at > 0; at -= 3)
        g_string_insert_c(digits, at, ',');
    document_cell(document, "%s", digits->str);
}

static void add_row(struct document *document, const struct run *run,
                    const struct section *models[MODEL_COUNT], GString *prose)
{
    document_row(document);
    document_cell(document, "%s", run->app);
    document_cell(document, "%" PRIu64, run->cores);
    g_string_append_printf(prose, "%s%s on %" PRIu64 ":", prose->len ? "; " : "", run->app,
                           run->cores);
    for (enum model model = 0; model < MODEL_COUNT; model++) {
        add_count(document, models[model], CELL_STALLS);
        if (!models[model]) {
            document_cell(document, "-");
            continue;
        }
        const uint64_t *share = models[model]->share;
        document_cell(document, "%" PRIu64 " / %" PRIu64 " / %" PRIu64 " / %" PRIu64,
                      share[UNIT_ALU], share[UNIT_FPU], share[UNIT_LSU], share[UNIT_SFU]);
        g_string_append_printf(prose, " %" PRIu64 "%% (%s)", models[model]->scrb,
                               model == MODEL_RTL ? "rtlsim" : "SimX");
    }
    add_count(document, models[MODEL_SIMX], CELL_CYCLES);
    add_count(document, models[MODEL_RTL], CELL_CYCLES);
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
        /* The two models' runs share a row. */
        const struct run *first = simx ? simx : rtl;
        if (run != first)
            continue;
        const struct section *models[MODEL_COUNT] = {[MODEL_SIMX] = simx ? run_figures(simx) : NULL,
                                                     [MODEL_RTL] = rtl ? run_figures(rtl) : NULL};
        add_row(document, run, models, prose);
    }
    document_paragraph(document, "scrb= by app and cores is %s.", prose->str);
    return document_finish(document);
}
