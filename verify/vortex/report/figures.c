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

struct figures figures_of_report(const struct run *run, const struct report *report)
{
    const struct section *total = &report->total;
    const struct count_line *first = section_line(total, LINE_FIRST);
    struct figures figures = {.run = run,
                              .exact = first         ? AMOUNT_COUNT
                                       : total->line ? AMOUNT_UNITS
                                                     : AMOUNT_STALLS};
    double *amounts = figures.amounts;
    amounts[AMOUNT_CYCLES] = total->summary_line ? (double)total->cycles : NAN;
    amounts[AMOUNT_INSTRS] = total->summary_line ? (double)total->instrs : NAN;
    amounts[AMOUNT_IPC] = total->cycles ? amounts[AMOUNT_INSTRS] / amounts[AMOUNT_CYCLES] : NAN;
    amounts[AMOUNT_STALLS] = total->line ? (double)total->stalls
                             : total->stalls_line
                                 ? round(issue_slots(run, report) * (double)total->scrb / 100)
                                 : NAN;
    for (enum unit unit = 0; unit < UNIT_COUNT && !first; unit++)
        amounts[AMOUNT_UNITS + unit] =
            total->line ? round((double)total->stalls * (double)total->share[unit] / 100) : NAN;
    for (enum cause cause = 0; cause < CAUSE_COUNT && first; cause++)
        if (first->figures[cause].standing == STANDING_PART)
            amounts[AMOUNT_UNITS + unit_of_cause(run->assignment, cause)] +=
                (double)first->figures[cause].count;
    if (run->reports->len > 1)
        g_snprintf(figures.part, sizeof figures.part, "report %td",
                   report - &g_array_index(run->reports, struct report, 0) + 1);
    return figures;
}

static struct figures figures_of_launch(const struct run *run, uint64_t launch)
{
    struct figures figures = {.run = run, .part = "", .amounts = {0}, .exact = AMOUNT_COUNT};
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

void figures_add_run(GArray *rows, const struct run *run)
{
    uint64_t launches = profiles_launches(run->profiles, G_MAXLONG);
    for (uint64_t launch = ALL_LAUNCHES; launch <= launches && launches > 1; launch++) {
        struct figures figures = figures_of_launch(run, launch);
        g_array_append_val(rows, figures);
    }
    for (guint i = 0; i < run->reports->len && launches <= 1; i++) {
        struct figures figures =
            figures_of_report(run, &g_array_index(run->reports, struct report, i));
        g_array_append_val(rows, figures);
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
        if (amount >= figures->exact && !isnan(value) && document->markup != MARKUP_CSV)
            document_cell(document, "~%.0f", value);
        else
            document_number(document, value, amount == AMOUNT_IPC ? 3 : 0);
    }
}

const char *figures_precision(const struct figures *figures)
{
    if (figures->exact == AMOUNT_COUNT)
        return "exact";
    return figures->exact == AMOUNT_UNITS ? "units rounded" : "stalls rounded";
}

char *figures_chart(const GArray *rows, const GPtrArray *groups)
{
    const char *series[UNIT_COUNT + 1] = {[UNIT_COUNT] = "unknown"};
    memcpy(series, unit_labels, sizeof unit_labels);
    g_autoptr(chart_t) chart =
        chart_new("Scoreboard stall cycles by awaited unit", series, UNIT_COUNT);
    for (guint i = 0; i < rows->len; i++) {
        const struct figures *figures = &g_array_index(rows, struct figures, i);
        chart->series_count += chart->series_count == UNIT_COUNT && figures->exact == AMOUNT_STALLS;
        double values[UNIT_COUNT + 1] = {
            [UNIT_COUNT] = figures->exact == AMOUNT_STALLS ? figures->amounts[AMOUNT_STALLS] : 0};
        memcpy(values, figures->amounts + AMOUNT_UNITS, UNIT_COUNT * sizeof *values);
        g_autofree char *label = figures_label(figures);
        chart_add(chart, groups ? groups->pdata[i] : "", label, values);
    }
    return chart_piled(chart);
}
