/* The extended series' lines. They hold raw counts, so these checks are exact. */
#include "base/text.h"
#include "check/rounding.h"
#include "check/rule.h"

static const char miscounted[] = "a cause is missed or counted twice";

/* Applies a test to each section, once the report is known to have a breakdown at all. */
static enum ruling each_section(struct trial *trial,
                                enum ruling (*test)(struct trial *, const struct section *))
{
    const struct report *report = trial->report;
    bool any = report->total.breakdown != NULL;
    for (guint i = 0; i < report->cores->len; i++)
        any = any || report_core(report, i)->breakdown;
    enum ruling ruling = any ? RULING_PASSED : RULING_IRRELEVANT;
    for (guint i = 0; i <= report->cores->len && ruling == RULING_PASSED; i++) {
        const struct section *section =
            i < report->cores->len ? report_core(report, i) : &report->total;
        for (enum view view = 0; view < VIEW_COUNT; view++) {
            if (section->line && section_line(section, view))
                continue;
            return trial->run->origin == ORIGIN_LOG
                       ? trial_fail(trial, section->line, NULL,
                                    "the line 'breakdown %s' is missing", view_names[view])
                       : trial_skip(trial, "the extract lacks some breakdown lines");
        }
        ruling = test(trial, section);
    }
    return ruling;
}

static enum ruling test_sums(struct trial *trial, const struct section *section)
{
    for (enum view view = 0; view < VIEW_COUNT; view++) {
        const struct tally_line *tally = &section->breakdown->views[view];
        uint64_t sum = 0;
        for (int i = 0; i < view_size(view); i++) {
            const struct figure *figure = &tally->figures[i];
            if (figure->standing != STANDING_PART)
                continue;
            sum = capped_add(sum, figure->count);
            if (!rounding_allows(figure->share, figure->count, tally->total))
                return trial_fail(
                    trial, tally->line, NULL, "%s=%" PRIu64 " is not %" PRIu64 "%% of %" PRIu64,
                    view_figure_name(view, i), figure->count, figure->share, tally->total);
        }
        uint64_t wanted = view == VIEW_FIRST ? section->stalls : tally->total;
        if (view != VIEW_ISSUE && (sum != wanted || tally->total != wanted))
            return trial_fail(trial, tally->line, miscounted,
                              "the causes add up to %" PRIu64 " and total= is %" PRIu64
                              "; both should be %" PRIu64,
                              sum, tally->total, wanted);
    }
    return RULING_PASSED;
}

static enum ruling test_fold(struct trial *trial, const struct section *section)
{
    uint64_t counts[UNIT_COUNT] = {0};
    for (enum cause cause = 0; cause < CAUSE_COUNT; cause++) {
        const struct figure *figure = &section->breakdown->views[VIEW_FIRST].figures[cause];
        if (figure->standing == STANDING_PART)
            counts[unit_of_cause(cause)] += figure->count;
    }
    for (enum unit unit = 0; unit < UNIT_COUNT; unit++)
        if (!rounding_allows(section->share[unit], counts[unit], section->stalls))
            return trial_fail(
                trial, section->line, "the two sets of counters follow different rules",
                "the breakdown gives the %s %" PRIu64 " of %" PRIu64
                " stalls, which is not %" PRIu64 "%%",
                unit_labels[unit], counts[unit], section->stalls, section->share[unit]);
    return RULING_PASSED;
}

static enum ruling test_bounds(struct trial *trial, const struct section *section)
{
    const struct tally_line *views = section->breakdown->views;
    for (int cause = 0; cause < CAUSE_COUNT; cause++)
        if (views[VIEW_FIRST].figures[cause].count > views[VIEW_WARPS].figures[cause].count)
            return trial_fail(trial, views[VIEW_WARPS].line, miscounted,
                              "%s is lower over all warps than for the first alone",
                              cause_names[cause]);
    const struct figure *issue = views[VIEW_ISSUE].figures;
    if (issue[ISSUE_EXPOSED].count > MIN(section->stalls, issue[ISSUE_NONE].count))
        return trial_fail(trial, views[VIEW_ISSUE].line, NULL,
                          "more exposed stalls than stalls, or than cycles with no issue");
    return RULING_PASSED;
}

static enum ruling test_cores(struct trial *trial, const struct section *section)
{
    const struct report *report = trial->report;
    for (enum view view = 0; section == &report->total && report->cores->len && view < VIEW_COUNT;
         view++) {
        const struct tally_line *tally = &section->breakdown->views[view];
        for (int i = 0; i < view_size(view); i++) {
            uint64_t sum = 0;
            for (guint core = 0; core < report->cores->len; core++)
                sum = capped_add(
                    sum, report_core(report, core)->breakdown->views[view].figures[i].count);
            if (sum != tally->figures[i].count)
                return trial_fail(trial, tally->line, "the total is not accumulated over the cores",
                                  "the cores give %s=%" PRIu64 ", and the total %" PRIu64,
                                  view_figure_name(view, i), sum, tally->figures[i].count);
        }
    }
    return RULING_PASSED;
}

static enum ruling sums(struct trial *trial)
{
    return each_section(trial, test_sums);
}

static enum ruling fold(struct trial *trial)
{
    return each_section(trial, test_fold);
}

static enum ruling bounds(struct trial *trial)
{
    return each_section(trial, test_bounds);
}

static enum ruling cores(struct trial *trial)
{
    return each_section(trial, test_cores);
}

const struct rule breakdown_rules[] = {
    {"breakdown-sums", "the causes add up to their totals exactly", sums, RULE_FATAL},
    {"breakdown-fold", "the causes fold back into the attribution line", fold, RULE_LAW},
    {"breakdown-bounds", "the first warp's counts lie within those of all warps", bounds, RULE_LAW},
    {"breakdown-cores", "the cores' breakdowns add up to the total's", cores, RULE_LAW},
    {0},
};
