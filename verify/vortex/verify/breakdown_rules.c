/* The lines of line_forms. They hold raw counts, so these checks are exact. */
#include "base/text.h"
#include "vortex/verify/rounding.h"
#include "vortex/verify/rule.h"

#define EXTENDED_FORMS (1U << LINE_FIRST | 1U << LINE_WARPS | 1U << LINE_ISSUE)
#define ALL_FORMS (~0U)

static const char miscounted[] = "a cause is missed or counted twice";

static const struct section *section_at(const struct report *report, guint index)
{
    return index < report->cores->len ? report_core(report, index) : &report->total;
}

/* A bit for each line that the report must have everywhere. The extended series' go together. */
static unsigned forms_in(const struct report *report)
{
    unsigned forms = 0;
    for (guint i = 0; i <= report->cores->len; i++)
        for (int form = 0; form < MAX_FORMS; form++)
            if (section_line(section_at(report, i), form))
                forms |= form <= LINE_ISSUE ? EXTENDED_FORMS : 1U << form;
    return forms;
}

/* Applies a test to each section, if the report has any of the lines that the test is about. */
static enum ruling each_section(struct trial *trial, unsigned about,
                                enum ruling (*test)(struct trial *, const struct section *))
{
    unsigned forms = forms_in(trial->report) & about;
    enum ruling ruling = forms ? RULING_PASSED : RULING_IRRELEVANT;
    for (guint i = 0; i <= trial->report->cores->len && ruling == RULING_PASSED; i++) {
        const struct section *section = section_at(trial->report, i);
        for (int form = 0; form < MAX_FORMS; form++) {
            if (!(forms >> form & 1) || (section->line && section_line(section, form)))
                continue;
            return trial->run->origin == ORIGIN_LOG
                       ? trial_fail(trial, section->line, NULL, "the line '%s' is missing",
                                    line_forms[form].name)
                       : trial_skip(trial, "the extract lacks some breakdown lines");
        }
        ruling = test(trial, section);
    }
    return ruling;
}

static enum ruling test_sums(struct trial *trial, const struct section *section)
{
    for (int form = 0; form < MAX_FORMS; form++) {
        const struct count_line *tally = section_line(section, form);
        if (!tally)
            continue;
        uint64_t sum = 0;
        for (int i = 0; i < line_forms[form].field_count; i++) {
            const struct figure *figure = &tally->figures[i];
            if (figure->standing != STANDING_PART)
                continue;
            sum = capped_add(sum, figure->count);
            if (!rounding_allows(figure->share, figure->count, tally->total))
                return trial_fail(
                    trial, tally->line, NULL, "%s=%" PRIu64 " is not %" PRIu64 "%% of %" PRIu64,
                    line_forms[form].fields[i], figure->count, figure->share, tally->total);
        }
        uint64_t wanted = line_forms[form].sum == SUM_STALLS ? section->stalls : tally->total;
        if (line_forms[form].sum != SUM_NONE && (sum != wanted || tally->total != wanted))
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
        const struct figure *figure = &section->lines[LINE_FIRST].figures[cause];
        if (figure->standing == STANDING_PART)
            counts[unit_of_cause(trial->run->assignment, cause)] += figure->count;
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
    const struct count_line *lines = section->lines;
    for (int cause = 0; cause < CAUSE_COUNT; cause++)
        if (lines[LINE_FIRST].figures[cause].count > lines[LINE_WARPS].figures[cause].count)
            return trial_fail(trial, lines[LINE_WARPS].line, miscounted,
                              "%s is lower over all warps than for the first alone",
                              cause_names[cause]);
    const struct figure *issue = lines[LINE_ISSUE].figures;
    if (issue[ISSUE_EXPOSED].count > MIN(section->stalls, issue[ISSUE_NONE].count))
        return trial_fail(trial, lines[LINE_ISSUE].line, NULL,
                          "more exposed stalls than stalls, or than cycles with no issue");
    return RULING_PASSED;
}

static enum ruling test_cores(struct trial *trial, const struct section *section)
{
    const struct report *report = trial->report;
    for (int form = 0; section == &report->total && report->cores->len && form < MAX_FORMS;
         form++) {
        const struct count_line *tally = section_line(section, form);
        if (!tally)
            continue;
        for (int i = 0; i < line_forms[form].field_count; i++) {
            uint64_t sum = 0;
            for (guint core = 0; core < report->cores->len; core++)
                sum = capped_add(sum, report_core(report, core)->lines[form].figures[i].count);
            if (sum != tally->figures[i].count)
                return trial_fail(trial, tally->line, "the total is not accumulated over the cores",
                                  "the cores give %s=%" PRIu64 ", and the total %" PRIu64,
                                  line_forms[form].fields[i], sum, tally->figures[i].count);
        }
    }
    return RULING_PASSED;
}

static enum ruling sums(struct trial *trial)
{
    return each_section(trial, ALL_FORMS, test_sums);
}

static enum ruling fold(struct trial *trial)
{
    return each_section(trial, EXTENDED_FORMS, test_fold);
}

static enum ruling bounds(struct trial *trial)
{
    return each_section(trial, EXTENDED_FORMS, test_bounds);
}

static enum ruling cores(struct trial *trial)
{
    return each_section(trial, ALL_FORMS, test_cores);
}

const struct rule breakdown_rules[] = {
    {.id = "breakdown-sums",
     .sentence = "the causes add up to their totals exactly",
     .apply = sums,
     .kind = RULE_FATAL},
    {.id = "breakdown-fold",
     .sentence = "the causes fold back into the attribution line",
     .apply = fold,
     .kind = RULE_LAW},
    {.id = "breakdown-bounds",
     .sentence = "the first warp's counts lie within those of all warps",
     .apply = bounds,
     .kind = RULE_LAW},
    {.id = "breakdown-cores",
     .sentence = "the cores' breakdowns add up to the total's",
     .apply = cores,
     .kind = RULE_LAW},
    {0},
};
