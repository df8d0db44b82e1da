#include "vortex/report/figures.h"

#include "base/text.h"
#include "doc/chart.h"

#include <math.h>

/* What scrb= is a share of. */
static double issue_slots(const struct run *run, const struct report *report)
{
    double cycles = report->cores->len ? 0 : (double)report->total.cycles;
    for (guint i = 0; i < report->cores->len; i++)
        cycles += (double)report_core(report, i)->cycles;
    return cycles > 0 ? cycles * (double)MAX(run->issue_width, 1) : NAN;
}

struct figures figures_unknown(const struct run *run)
{
    struct figures figures = {.run = run, .first_rounded = AMOUNT_STALLS};
    for (enum amount amount = 0; amount < AMOUNT_COUNT; amount++)
        figures.amounts[amount] = NAN;
    return figures;
}

static void set_units_from_counts(struct figures *figures, const struct count_line *counts)
{
    double *units = figures->amounts + AMOUNT_UNITS;
    for (enum unit unit = 0; unit < UNIT_COUNT; unit++)
        units[unit] = 0;
    for (enum cause cause = 0; cause < CAUSE_COUNT; cause++)
        if (counts->figures[cause].kind == FIGURE_IN_TOTAL)
            units[unit_of_cause(figures->run->assignment, cause)] +=
                (double)counts->figures[cause].count;
    figures->first_rounded = AMOUNT_COUNT;
}

static void set_units_from_shares(struct figures *figures, const struct section *total)
{
    for (enum unit unit = 0; unit < UNIT_COUNT; unit++)
        figures->amounts[AMOUNT_UNITS + unit] =
            round((double)total->stalls * (double)total->share[unit] / 100);
    figures->first_rounded = AMOUNT_UNITS;
}

struct figures figures_of_report(const struct run *run, const struct report *report)
{
    const struct section *total = &report->total;
    struct figures figures = figures_unknown(run);
    double *amounts = figures.amounts;
    if (total->summary_line) {
        amounts[AMOUNT_CYCLES] = (double)total->cycles;
        amounts[AMOUNT_INSTRS] = (double)total->instrs;
    }
    if (total->cycles)
        amounts[AMOUNT_IPC] = amounts[AMOUNT_INSTRS] / amounts[AMOUNT_CYCLES];

    if (total->line)
        amounts[AMOUNT_STALLS] = (double)total->stalls;
    else if (total->stalls_line)
        amounts[AMOUNT_STALLS] = round(issue_slots(run, report) * (double)total->scrb / 100);

    const struct count_line *counts = section_line(total, LINE_FIRST);
    if (counts)
        set_units_from_counts(&figures, counts);
    else if (total->line)
        set_units_from_shares(&figures, total);

    if (report == run_report(run) && profiles_launch_count(run->profiles) == 1)
        figures.launch = 1;
    if (run->reports->len > 1)
        g_snprintf(figures.part, sizeof figures.part, "report %td",
                   report - run_report_at(run, 0) + 1);
    return figures;
}

static struct figures figures_of_launch(const struct run *run, uint64_t launch)
{
    struct figures figures = {
        .run = run, .part = "", .launch = launch, .amounts = {0}, .first_rounded = AMOUNT_COUNT};
    double *amounts = figures.amounts;
    struct profile_totals totals = profiles_totals(run->profiles, launch);
    amounts[AMOUNT_CYCLES] = (double)totals.cycles;
    amounts[AMOUNT_INSTRS] = (double)totals.issued;
    amounts[AMOUNT_IPC] = totals.cycles ? amounts[AMOUNT_INSTRS] / amounts[AMOUNT_CYCLES] : NAN;
    for (enum cause cause = 0; cause < CAUSE_COUNT; cause++) {
        amounts[AMOUNT_STALLS] += (double)totals.waits[COUNTING_FIRST][cause];
        amounts[AMOUNT_UNITS + unit_of_cause(run->assignment, cause)] +=
            (double)totals.waits[COUNTING_FIRST][cause];
    }
    if (launch != ALL_LAUNCHES)
        g_snprintf(figures.part, sizeof figures.part, "launch %" PRIu64, launch);
    return figures;
}

static void add_row(GArray *rows, struct figures figures)
{
    g_array_append_val(rows, figures);
}

void figures_add_run(GArray *rows, const struct run *run)
{
    uint64_t launches = profiles_launch_count(run->profiles);
    if (launches > 1) {
        add_row(rows, figures_of_launch(run, ALL_LAUNCHES));
        for (uint64_t launch = 1; launch <= launches; launch++)
            add_row(rows, figures_of_launch(run, launch));
    } else {
        for (guint i = 0; i < run->reports->len; i++)
            add_row(rows, figures_of_report(run, run_report_at(run, i)));
    }
}

char *figures_label(const struct figures *figures)
{
    g_autofree char *label = run_label(figures->run);
    return g_strjoin(", ", label, *figures->part ? figures->part : NULL, NULL);
}

void figures_add_cells(struct document *document, const struct figures *figures)
{
    for (enum amount amount = 0; amount < AMOUNT_COUNT; amount++) {
        double value = figures->amounts[amount];
        if (amount >= figures->first_rounded && !isnan(value) && document->markup != MARKUP_CSV)
            document_cell(document, "~%.0f", value);
        else
            document_number(document, value, amount_decimals(amount));
    }
}

const char *figures_precision(const struct figures *figures)
{
    if (figures->first_rounded == AMOUNT_COUNT)
        return "exact";
    return figures->first_rounded == AMOUNT_UNITS ? "units rounded" : "stalls rounded";
}

char *figures_chart(const GArray *rows, const GPtrArray *groups)
{
    const char *series[UNIT_COUNT + 1] = {[UNIT_COUNT] = "unknown"};
    memcpy(series, unit_labels, sizeof unit_labels);
    g_autoptr(chart_t) chart =
        chart_new("Scoreboard stall cycles by awaited unit", series, UNIT_COUNT);
    for (guint i = 0; i < rows->len; i++) {
        const struct figures *figures = &g_array_index(rows, struct figures, i);
        double values[UNIT_COUNT + 1] = {0};
        memcpy(values, figures->amounts + AMOUNT_UNITS, UNIT_COUNT * sizeof *values);
        /* Without an attribution line, the stalls go to a further series. */
        if (figures->first_rounded == AMOUNT_STALLS) {
            chart->series_count = UNIT_COUNT + 1;
            values[UNIT_COUNT] = figures->amounts[AMOUNT_STALLS];
        }
        g_autofree char *label = figures_label(figures);
        chart_add(chart, groups ? groups->pdata[i] : "", label, values);
    }
    return chart_stacked_values(chart);
}
