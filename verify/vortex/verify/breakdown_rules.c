/* The lines of line_forms. They hold raw counts, so these checks are exact. */
#include "base/text.h"
#include "vortex/verify/rounding.h"
#include "vortex/verify/rule.h"

#define EXTENDED_FORMS (1U << LINE_FIRST | 1U << LINE_WARPS | 1U << LINE_ISSUE)
#define ALL_FORMS (~0U)

static const char miscounted[] = "a cause is missed or counted twice";

/* A bit for each line that the report must have everywhere. The extended series' go together. */
static unsigned forms_in(const struct report *report)
{
    unsigned forms = 0;
    for (guint i = 0; i < report_section_count(report); i++)
        for (int form = 0; form < MAX_FORMS; form++)
            if (section_line(report_section(report, i), form))
                forms |= form <= LINE_ISSUE ? EXTENDED_FORMS : 1U << form;
    return forms;
}

/* The first of those forms that a section lacks, or -1. None counts without the attribution line.
 */
static int first_missing_form(const struct section *section, unsigned forms)
{
    for (int form = 0; form < MAX_FORMS; form++) {
        bool is_wanted = forms & (1U << form);
        bool is_present = section->line && section_line(section, form);
        if (is_wanted && !is_present)
            return form;
    }
    return -1;
}

typedef enum rule_result section_test(struct rule_context *context, const struct section *section);

/* Applies a test to each section, if the report has any of the lines that the test is about. */
static enum rule_result each_section(struct rule_context *context, unsigned about,
                                     section_test *test)
{
    unsigned forms = forms_in(context->report) & about;
    if (!forms)
        return RULE_IRRELEVANT;
    for (guint i = 0; i < report_section_count(context->report); i++) {
        const struct section *section = report_section(context->report, i);
        int missing = first_missing_form(section, forms);
        if (missing >= 0 && context->run->origin != ORIGIN_LOG)
            return rule_skip(context, "the extract lacks some breakdown lines");
        if (missing >= 0)
            return rule_fail(context, section->line, NULL, "the line '%s' is missing",
                             line_forms[missing].name);
        enum rule_result result = test(context, section);
        if (result != RULE_PASSED)
            return result;
    }
    return RULE_PASSED;
}

static enum rule_result test_sums(struct rule_context *context, const struct section *section)
{
    for (int form = 0; form < MAX_FORMS; form++) {
        const struct count_line *counts = section_line(section, form);
        if (!counts)
            continue;
        uint64_t sum = 0;
        for (int i = 0; i < line_forms[form].field_count; i++) {
            const struct figure *figure = &counts->figures[i];
            if (figure->kind != FIGURE_IN_TOTAL)
                continue;
            sum = capped_add(sum, figure->count);
            if (!rounding_allows(figure->share, figure->count, counts->total))
                return rule_fail(
                    context, counts->line, NULL, "%s=%" PRIu64 " is not %" PRIu64 "%% of %" PRIu64,
                    line_forms[form].fields[i], figure->count, figure->share, counts->total);
        }
        uint64_t wanted = line_forms[form].sum == SUM_STALLS ? section->stalls : counts->total;
        if (line_forms[form].sum != SUM_NONE && (sum != wanted || counts->total != wanted))
            return rule_fail(context, counts->line, miscounted,
                             "the causes add up to %" PRIu64 " and total= is %" PRIu64
                             "; both should be %" PRIu64,
                             sum, counts->total, wanted);
    }
    return RULE_PASSED;
}

static enum rule_result test_fold(struct rule_context *context, const struct section *section)
{
    uint64_t counts[UNIT_COUNT] = {0};
    for (enum cause cause = 0; cause < CAUSE_COUNT; cause++) {
        const struct figure *figure = &section->lines[LINE_FIRST].figures[cause];
        if (figure->kind == FIGURE_IN_TOTAL)
            counts[unit_of_cause(context->run->assignment, cause)] += figure->count;
    }
    for (enum unit unit = 0; unit < UNIT_COUNT; unit++)
        if (!rounding_allows(section->share[unit], counts[unit], section->stalls))
            return rule_fail(
                context, section->line, "the two sets of counters follow different rules",
                "the breakdown gives the %s %" PRIu64 " of %" PRIu64
                " stalls, which is not %" PRIu64 "%%",
                unit_labels[unit], counts[unit], section->stalls, section->share[unit]);
    return RULE_PASSED;
}

static enum rule_result test_bounds(struct rule_context *context, const struct section *section)
{
    const struct count_line *lines = section->lines;
    for (int cause = 0; cause < CAUSE_COUNT; cause++)
        if (lines[LINE_FIRST].figures[cause].count > lines[LINE_WARPS].figures[cause].count)
            return rule_fail(context, lines[LINE_WARPS].line, miscounted,
                             "%s is lower over all warps than for the first alone",
                             cause_names[cause]);
    const struct figure *issue = lines[LINE_ISSUE].figures;
    if (issue[ISSUE_EXPOSED].count > MIN(section->stalls, issue[ISSUE_NONE].count))
        return rule_fail(context, lines[LINE_ISSUE].line, NULL,
                         "more exposed stalls than stalls, or than cycles with no issue");
    return RULE_PASSED;
}

static enum rule_result test_cores(struct rule_context *context, const struct section *section)
{
    const struct report *report = context->report;
    if (section != &report->total || !report->cores->len)
        return RULE_PASSED;
    for (int form = 0; form < MAX_FORMS; form++) {
        const struct count_line *counts = section_line(section, form);
        if (!counts)
            continue;
        for (int i = 0; i < line_forms[form].field_count; i++) {
            uint64_t sum = 0;
            for (guint core = 0; core < report->cores->len; core++)
                sum = capped_add(sum, report_core(report, core)->lines[form].figures[i].count);
            if (sum != counts->figures[i].count)
                return rule_fail(context, counts->line,
                                 "the total is not accumulated over the cores",
                                 "the cores give %s=%" PRIu64 ", and the total %" PRIu64,
                                 line_forms[form].fields[i], sum, counts->figures[i].count);
        }
    }
    return RULE_PASSED;
}

static enum rule_result sums(struct rule_context *context)
{
    return each_section(context, ALL_FORMS, test_sums);
}

static enum rule_result fold(struct rule_context *context)
{
    return each_section(context, EXTENDED_FORMS, test_fold);
}

static enum rule_result bounds(struct rule_context *context)
{
    return each_section(context, EXTENDED_FORMS, test_bounds);
}

static enum rule_result cores(struct rule_context *context)
{
    return each_section(context, ALL_FORMS, test_cores);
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
