/* Do the figures of one report agree with each other? These hold on every revision. */
#include "base/text.h"
#include "vortex/verify/rounding.h"
#include "vortex/verify/rule.h"

#define MAX_ISSUE_WIDTH 32

/* The sections of a report: the cores, and then the total. */
static const struct section *section_at(const struct report *report, guint index)
{
    return index < report->cores->len ? report_core(report, index) : &report->total;
}

static bool has_core_lines(const struct report *report)
{
    for (guint i = 0; i < report->cores->len; i++)
        if (!report_core(report, i)->line)
            return false;
    return report->cores->len > 0;
}

static enum ruling present(struct trial *trial)
{
    const struct section *total = &trial->report->total;
    if (total->line)
        return RULING_PASSED;
    if (has_core_lines(trial->report))
        return trial_fail(trial, total->stalls_line ? total->stalls_line : trial->run->last_line,
                          "the printer is called for each core, but not for the total",
                          "there is no attribution line for the total");
    trial->check.suspect = SUSPECT_UNPATCHED;
    if (!total->stalls_line && trial->run->origin == ORIGIN_LOG)
        return trial_fail(trial, trial->report->first_line, "run the launcher with --perf=1",
                          "there is no stalls: line and no attribution line");
    return trial_fail(trial, total->stalls_line ? total->stalls_line : trial->report->first_line,
                      "the series is not applied, or the runtime was not rebuilt",
                      "there is no attribution line");
}

/* The cycles that the section's scrb= is a share of, before the issue width. */
static struct range cycles_of(const struct trial *trial, const struct section *section)
{
    const struct report *report = trial->report;
    if (section != &report->total)
        return (struct range){.low = section->cycles, .high = section->cycles};
    uint64_t cores = trial->run->cores ? trial->run->cores : RUN_MAX_CORES;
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

static enum ruling bounded(struct trial *trial)
{
    const struct report *report = trial->report;
    uint64_t width = trial->run->issue_width;
    enum ruling ruling = RULING_PASSED;
    for (guint i = 0; i <= report->cores->len; i++) {
        const struct section *section = section_at(report, i);
        if (!section->line || !section->summary_line)
            continue;
        uint64_t cycles = cycles_of(trial, section).high;
        uint64_t most = capped_multiply(cycles, width ? width : MAX_ISSUE_WIDTH);
        trial->check.suspect = SUSPECT_UNINITIALISED;
        if (section->stalls > most)
            return trial_fail(trial, section->line, "the counter was never initialised",
                              "more stalls than cycles: %" PRIu64 " stalls in %" PRIu64 " cycles",
                              section->stalls, cycles);
        if (!width && section->stalls > cycles)
            ruling = trial_skip(trial, "the stalls need an issue width above 1, and none is given");
    }
    return report->total.summary_line ? ruling
                                      : trial_skip(trial, "the extract has no cycles= line");
}

static enum suspect partition_suspect(const struct section *section, uint64_t sum)
{
    if (sum > 102)
        return SUSPECT_COUNTED_TWICE;
    if (section->stalls_line && sum + 2 >= section->scrb && sum <= section->scrb + 2)
        return SUSPECT_SHARES_OF_CYCLES;
    return sum >= 96 ? SUSPECT_TRUNCATED : SUSPECT_NONE;
}

static const char *const partition_hints[] = {
    [SUSPECT_NONE] = "{REST} is not the remainder, or the shares are not of the stall total",
    [SUSPECT_COUNTED_TWICE] =
        "a stall is counted once for each blocked warp or busy register, not once a cycle",
    [SUSPECT_SHARES_OF_CYCLES] = "the shares are of the cycles, not of the stall total",
    [SUSPECT_TRUNCATED] = "the shares are truncated, not rounded by calc_percent()",
};

static enum ruling partition(struct trial *trial)
{
    for (guint i = 0; i <= trial->report->cores->len; i++) {
        const struct section *section = section_at(trial->report, i);
        if (!section->line || rounding_partitions(section))
            continue;
        const uint64_t *share = section->share;
        uint64_t sum = capped_add(capped_add(share[0], share[1]), capped_add(share[2], share[3]));
        trial->check.suspect = partition_suspect(section, sum);
        return trial_fail(trial, section->line, partition_hints[trial->check.suspect],
                          "no counts that add up to %" PRIu64 " round to %" PRIu64 "/%" PRIu64
                          "/%" PRIu64 "/%" PRIu64 "%% (their sum is %" PRIu64 "%%)",
                          section->stalls, share[0], share[1], share[2], share[3], sum);
    }
    return RULING_PASSED;
}

static bool scrb_fits(const struct section *section, struct range cycles, uint64_t width)
{
    uint64_t low = rounding_range(section->scrb, capped_multiply(cycles.low, width)).low;
    uint64_t high = rounding_range(section->scrb, capped_multiply(cycles.high, width)).high;
    return low <= section->stalls && section->stalls <= high;
}

static enum ruling agrees_with_scrb(struct trial *trial)
{
    const struct report *report = trial->report;
    uint64_t width = trial->run->issue_width;
    enum ruling ruling = RULING_PASSED;
    for (guint i = 0; i <= report->cores->len; i++) {
        const struct section *section = section_at(report, i);
        if (!section->line || !section->stalls_line || !section->summary_line)
            continue;
        struct range cycles = cycles_of(trial, section);
        if (scrb_fits(section, cycles, MAX(width, 1)))
            continue;
        bool wider = false;
        for (uint64_t other = 2; other <= MAX_ISSUE_WIDTH; other *= 2)
            wider = wider || scrb_fits(section, cycles, other);
        if (wider && !width) {
            ruling = trial_skip(trial, "scrb= fits an issue width above 1, and none is given");
            continue;
        }
        return trial_fail(trial, section->line,
                          wider ? "the issue width was set outside CONFIGS, or the total is not "
                                  "VX_CSR_MPM_STALL_SCRB"
                                : "the total is not VX_CSR_MPM_STALL_SCRB",
                          "%" PRIu64 " stalls are not scrb=%" PRIu64 "%% of %" PRIu64
                          " cycles at issue width %" PRIu64,
                          section->stalls, section->scrb, cycles.high, MAX(width, 1));
    }
    if (!report->total.stalls_line || !report->total.summary_line)
        return trial_skip(trial, "the extract lacks scrb= or cycles=");
    return ruling;
}

static enum ruling per_core_lines(struct trial *trial)
{
    const struct report *report = trial->report;
    uint64_t cores = trial->run->cores;
    guint found = 0;
    for (guint i = 0; i < report->cores->len; i++)
        found += report_core(report, i)->line != 0;
    if (cores == 1 && found)
        return trial_fail(trial, report->first_line, "print them only when there are several cores",
                          "one core, but per-core attribution lines");
    if (cores == 1)
        return RULING_PASSED;
    if (!report->cores->len && trial->run->origin != ORIGIN_LOG)
        return trial_skip(trial, "the input holds totals only");
    cores = cores ? cores : report->cores->len;
    if (found == cores && found == report->cores->len)
        return RULING_PASSED;
    return trial_fail(trial, report->total.line,
                      "print the line after each core's stalls: line too",
                      "%" PRIu64 " cores, but %u per-core attribution lines", cores, found);
}

/* Whether the rules on per-core figures have all that they need; otherwise *ruling is theirs. */
static bool has_every_core(struct trial *trial, enum ruling *ruling)
{
    const struct report *report = trial->report;
    uint64_t cores = trial->run->cores;
    if (cores != 1 && has_core_lines(report) && (!cores || cores == report->cores->len))
        return true;
    *ruling = cores == 1 ? RULING_IRRELEVANT : trial_skip(trial, "per-core lines are missing");
    return false;
}

static uint64_t sum_of_stalls(const struct report *report)
{
    uint64_t sum = 0;
    for (guint i = 0; i < report->cores->len; i++)
        sum = capped_add(sum, report_core(report, i)->stalls);
    return sum;
}

static enum ruling core_sums(struct trial *trial)
{
    const struct report *report = trial->report;
    const struct section *total = &report->total;
    enum ruling ruling = RULING_PASSED;
    if (!has_every_core(trial, &ruling))
        return ruling;
    uint64_t stalls = sum_of_stalls(report);
    if (stalls != total->stalls || stalls == UINT64_MAX)
        return trial_fail(trial, total->line, "the total is not accumulated over the cores",
                          "the cores' stalls add up to %" PRIu64 ", and the total is %" PRIu64,
                          stalls, total->stalls);
    uint64_t instrs = 0;
    uint64_t cycles = 0;
    for (guint i = 0; i < report->cores->len; i++) {
        const struct section *core = report_core(report, i);
        if (!core->summary_line || !total->summary_line)
            return RULING_PASSED;
        instrs = capped_add(instrs, core->instrs);
        cycles = MAX(cycles, core->cycles);
    }
    if (instrs != total->instrs || cycles != total->cycles)
        return trial_fail(trial, total->summary_line, "the log was edited, or mixes two runs",
                          "the cores give instrs=%" PRIu64 " and cycles=%" PRIu64
                          ", and the summary %" PRIu64 " and %" PRIu64,
                          instrs, cycles, total->instrs, total->cycles);
    return RULING_PASSED;
}

static enum ruling core_shares(struct trial *trial)
{
    const struct report *report = trial->report;
    enum ruling ruling = RULING_PASSED;
    if (!has_every_core(trial, &ruling))
        return ruling;
    if (sum_of_stalls(report) != report->total.stalls)
        return trial_skip(trial, "the cores' stalls do not add up to the total");
    if (rounding_combines(report))
        return RULING_PASSED;
    double mean[UNIT_COUNT] = {0};
    for (guint i = 0; i < report->cores->len; i++) {
        const struct section *core = report_core(report, i);
        for (enum unit unit = 0; unit < UNIT_COUNT; unit++)
            mean[unit] +=
                (double)core->share[unit] * (double)core->stalls / (double)report->total.stalls;
    }
    const uint64_t *share = report->total.share;
    return trial_fail(
        trial, report->total.line,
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
