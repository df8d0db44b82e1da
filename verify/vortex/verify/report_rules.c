/* Do the figures of one report agree with each other? These hold on every revision. */
#include "base/text.h"
#include "vortex/verify/rounding.h"
#include "vortex/verify/rule.h"

#define MAX_ISSUE_WIDTH 32

/* How many points the sum of four shares can be off. */
#define ROUNDING_ERROR 2
#define TRUNCATION_ERROR 4

static bool has_core_lines(const struct report *report)
{
    for (guint i = 0; i < report->cores->len; i++)
        if (!report_core(report, i)->line)
            return false;
    return report->cores->len > 0;
}

static enum rule_result present(struct rule_context *context)
{
    const struct section *total = &context->report->total;
    if (total->line)
        return RULE_PASSED;
    if (has_core_lines(context->report))
        return rule_fail(context, total->stalls_line ? total->stalls_line : context->run->last_line,
                         "the printer is called for each core, but not for the total",
                         "there is no attribution line for the total");
    context->check.suspect = SUSPECT_UNPATCHED;
    if (!total->stalls_line && context->run->origin == ORIGIN_LOG)
        return rule_fail(context, context->report->first_line, "run the launcher with --perf=1",
                         "there is no stalls: line and no attribution line");
    return rule_fail(context, total->stalls_line ? total->stalls_line : context->report->first_line,
                     "the series is not applied, or the runtime was not rebuilt",
                     "there is no attribution line");
}

/* The cycles that the section's scrb= is a share of, before the issue width. */
static struct range cycles_of(const struct rule_context *context, const struct section *section)
{
    const struct report *report = context->report;
    if (section != &report->total)
        return (struct range){.low = section->cycles, .high = section->cycles};
    uint64_t cores = context->run->cores ? context->run->cores : RUN_MAX_CORES;
    uint64_t sum = 0;
    for (guint i = 0; i < report->cores->len; i++) {
        sum = capped_add(sum, report_core(report, i)->cycles);
        if (!report_core(report, i)->summary_line)
            break;
        if (i + 1 == cores)
            return (struct range){.low = sum, .high = sum};
    }
    /* The summary gives the slowest core's cycles. */
    return (struct range){.low = section->cycles, .high = capped_multiply(section->cycles, cores)};
}

static enum rule_result bounded(struct rule_context *context)
{
    const struct report *report = context->report;
    uint64_t width = context->run->issue_width;
    enum rule_result result = RULE_PASSED;
    for (guint i = 0; i < report_section_count(report); i++) {
        const struct section *section = report_section(report, i);
        if (!section->line || !section->summary_line)
            continue;
        uint64_t cycles = cycles_of(context, section).high;
        uint64_t most = capped_multiply(cycles, width ? width : MAX_ISSUE_WIDTH);
        context->check.suspect = SUSPECT_UNINITIALISED;
        if (section->stalls > most)
            return rule_fail(context, section->line, "the counter was never initialised",
                             "more stalls than cycles: %" PRIu64 " stalls in %" PRIu64 " cycles",
                             section->stalls, cycles);
        if (!width && section->stalls > cycles)
            result =
                rule_skip(context, "the stalls need an issue width above 1, and none is given");
    }
    if (!report->total.summary_line)
        return rule_skip(context, "the extract has no cycles= line");
    return result;
}

static enum suspect partition_suspect(const struct section *section, uint64_t sum)
{
    if (sum > 100 + ROUNDING_ERROR)
        return SUSPECT_COUNTED_TWICE;
    bool near_scrb = sum + ROUNDING_ERROR >= section->scrb && sum <= section->scrb + ROUNDING_ERROR;
    if (section->stalls_line && near_scrb)
        return SUSPECT_SHARES_OF_CYCLES;
    return sum >= 100 - TRUNCATION_ERROR ? SUSPECT_TRUNCATED : SUSPECT_NONE;
}

static const char *const partition_hints[] = {
    [SUSPECT_NONE] = "{REST} is not the remainder, or the shares are not of the stall total",
    [SUSPECT_COUNTED_TWICE] =
        "a stall is counted once for each blocked warp or busy register, not once a cycle",
    [SUSPECT_SHARES_OF_CYCLES] = "the shares are of the cycles, not of the stall total",
    [SUSPECT_TRUNCATED] = "the shares are truncated, not rounded by calc_percent()",
};

static enum rule_result partition(struct rule_context *context)
{
    for (guint i = 0; i < report_section_count(context->report); i++) {
        const struct section *section = report_section(context->report, i);
        if (!section->line || rounding_partitions(section))
            continue;
        const uint64_t *share = section->share;
        uint64_t sum = capped_add(capped_add(share[0], share[1]), capped_add(share[2], share[3]));
        context->check.suspect = partition_suspect(section, sum);
        return rule_fail(context, section->line, partition_hints[context->check.suspect],
                         "no counts that add up to %" PRIu64 " round to %" PRIu64 "/%" PRIu64
                         "/%" PRIu64 "/%" PRIu64 "%% (their sum is %" PRIu64 "%%)",
                         section->stalls, share[0], share[1], share[2], share[3], sum);
    }
    return RULE_PASSED;
}

static bool scrb_fits(const struct section *section, struct range cycles, uint64_t width)
{
    uint64_t low = rounding_range(section->scrb, capped_multiply(cycles.low, width)).low;
    uint64_t high = rounding_range(section->scrb, capped_multiply(cycles.high, width)).high;
    return low <= section->stalls && section->stalls <= high;
}

static bool scrb_fits_wider_issue(const struct section *section, struct range cycles)
{
    for (uint64_t width = 2; width <= MAX_ISSUE_WIDTH; width *= 2)
        if (scrb_fits(section, cycles, width))
            return true;
    return false;
}

static enum rule_result agrees_with_scrb(struct rule_context *context)
{
    const struct report *report = context->report;
    uint64_t width = context->run->issue_width;
    enum rule_result result = RULE_PASSED;
    for (guint i = 0; i < report_section_count(report); i++) {
        const struct section *section = report_section(report, i);
        if (!section->line || !section->stalls_line || !section->summary_line)
            continue;
        struct range cycles = cycles_of(context, section);
        if (scrb_fits(section, cycles, MAX(width, 1)))
            continue;
        bool wider = scrb_fits_wider_issue(section, cycles);
        if (wider && !width) {
            result = rule_skip(context, "scrb= fits an issue width above 1, and none is given");
            continue;
        }
        return rule_fail(context, section->line,
                         wider ? "the issue width was set outside CONFIGS, or the total is not "
                                 "VX_CSR_MPM_STALL_SCRB"
                               : "the total is not VX_CSR_MPM_STALL_SCRB",
                         "%" PRIu64 " stalls are not scrb=%" PRIu64 "%% of %" PRIu64
                         " cycles at issue width %" PRIu64,
                         section->stalls, section->scrb, cycles.high, MAX(width, 1));
    }
    if (!report->total.stalls_line || !report->total.summary_line)
        return rule_skip(context, "the extract lacks scrb= or cycles=");
    return result;
}

static enum rule_result per_core_lines(struct rule_context *context)
{
    const struct report *report = context->report;
    uint64_t cores = context->run->cores;
    guint found = 0;
    for (guint i = 0; i < report->cores->len; i++)
        if (report_core(report, i)->line)
            found++;
    if (cores == 1 && found)
        return rule_fail(context, report->first_line,
                         "print them only when there are several cores",
                         "one core, but per-core attribution lines");
    if (cores == 1)
        return RULE_PASSED;
    if (!report->cores->len && context->run->origin != ORIGIN_LOG)
        return rule_skip(context, "the input holds totals only");
    if (!cores)
        cores = report->cores->len;
    if (found == cores && found == report->cores->len)
        return RULE_PASSED;
    return rule_fail(context, report->total.line,
                     "print the line after each core's stalls: line too",
                     "%" PRIu64 " cores, but %u per-core attribution lines", cores, found);
}

/* RULE_PASSED if the run has several cores, and a line for each. Otherwise the rule's result. */
static enum rule_result require_every_core(struct rule_context *context)
{
    const struct report *report = context->report;
    uint64_t cores = context->run->cores;
    if (cores == 1)
        return RULE_IRRELEVANT;
    bool other_count = cores && cores != report->cores->len;
    if (other_count || !has_core_lines(report))
        return rule_skip(context, "per-core lines are missing");
    return RULE_PASSED;
}

static uint64_t sum_of_stalls(const struct report *report)
{
    uint64_t sum = 0;
    for (guint i = 0; i < report->cores->len; i++)
        sum = capped_add(sum, report_core(report, i)->stalls);
    return sum;
}

static enum rule_result core_sums(struct rule_context *context)
{
    const struct report *report = context->report;
    const struct section *total = &report->total;
    enum rule_result result = require_every_core(context);
    if (result != RULE_PASSED)
        return result;
    uint64_t stalls = sum_of_stalls(report);
    if (stalls != total->stalls || stalls == UINT64_MAX)
        return rule_fail(context, total->line, "the total is not accumulated over the cores",
                         "the cores' stalls add up to %" PRIu64 ", and the total is %" PRIu64,
                         stalls, total->stalls);
    uint64_t instrs = 0;
    uint64_t cycles = 0;
    for (guint i = 0; i < report->cores->len; i++) {
        const struct section *core = report_core(report, i);
        if (!core->summary_line || !total->summary_line)
            return RULE_PASSED;
        instrs = capped_add(instrs, core->instrs);
        cycles = MAX(cycles, core->cycles);
    }
    if (instrs != total->instrs || cycles != total->cycles)
        return rule_fail(context, total->summary_line, "the log was edited, or mixes two runs",
                         "the cores give instrs=%" PRIu64 " and cycles=%" PRIu64
                         ", and the summary %" PRIu64 " and %" PRIu64,
                         instrs, cycles, total->instrs, total->cycles);
    return RULE_PASSED;
}

static enum rule_result core_shares(struct rule_context *context)
{
    const struct report *report = context->report;
    enum rule_result result = require_every_core(context);
    if (result != RULE_PASSED)
        return result;
    if (sum_of_stalls(report) != report->total.stalls)
        return rule_skip(context, "the cores' stalls do not add up to the total");
    if (rounding_combines(report))
        return RULE_PASSED;
    double mean[UNIT_COUNT] = {0};
    for (guint i = 0; i < report->cores->len; i++) {
        const struct section *core = report_core(report, i);
        for (enum unit unit = 0; unit < UNIT_COUNT; unit++)
            mean[unit] +=
                (double)core->share[unit] * (double)core->stalls / (double)report->total.stalls;
    }
    const uint64_t *share = report->total.share;
    return rule_fail(
        context, report->total.line,
        "scrb_{unit1}, scrb_{unit2} and scrb_{unit3} are not all accumulated into the total",
        "the total's shares %" PRIu64 "/%" PRIu64 "/%" PRIu64 "/%" PRIu64
        "%% contradict the per-core lines, which give about %.0f/%.0f/%.0f/%.0f%%",
        share[0], share[1], share[2], share[3], mean[0], mean[1], mean[2], mean[3]);
}

const struct rule report_rules[] = {
    {.id = "present",
     .sentence = "the report has an attribution line",
     .apply = present,
     .kind = RULE_FATAL},
    {.id = "bounded",
     .sentence = "there are no more stalls than issue cycles",
     .apply = bounded,
     .kind = RULE_FATAL},
    {.id = "partition",
     .sentence = "whole counts that add up to the total round to the shares",
     .apply = partition,
     .kind = RULE_FATAL},
    {.id = "scrb",
     .sentence = "the total agrees with scrb= and the cycles",
     .apply = agrees_with_scrb,
     .kind = RULE_LAW},
    {.id = "per-core",
     .sentence = "per-core lines exist exactly when there are several cores",
     .apply = per_core_lines,
     .kind = RULE_LAW},
    {.id = "core-sums",
     .sentence = "the cores add up to the total",
     .apply = core_sums,
     .kind = RULE_LAW},
    {.id = "core-shares",
     .sentence = "the cores' shares can yield the total's",
     .apply = core_shares,
     .kind = RULE_FATAL},
    {0},
};
