/* The profile is a partition of the stalls and of the issue slots, so these checks are exact. */
#include "base/text.h"
#include "check/rounding.h"
#include "check/rule.h"

static const char damaged[] = "lines are missing from the log, or it was edited";

static enum ruling form(struct trial *trial)
{
    const struct fault_line *later = &trial->run->faults[FAULT_PROFILE_VERSION];
    const struct fault_line *broken = &trial->run->faults[FAULT_PROFILE_FORM];
    if (later->text)
        return trial_fail(trial, later->line, "use the vxstall that patched this Vortex",
                          "the profile is of a later version than %d", PROFILE_VERSION);
    if (broken->text)
        return trial_fail(trial, broken->line, damaged, "a line is not in its exact form: %s",
                          broken->text);
    return trial->run->profiles->len ? RULING_PASSED : RULING_IRRELEVANT;
}

static enum ruling slots(struct trial *trial)
{
    const GPtrArray *profiles = trial->run->profiles;
    for (guint i = 0; i < profiles->len; i++) {
        const struct core_profile *profile = profiles->pdata[i];
        uint64_t executed = 0;
        uint64_t shares = profile->issued * (profile->warps / profile->width);
        for (guint e = 0; e < profile->executions->len; e++)
            executed =
                capped_add(executed, g_array_index(profile->executions, struct execution, e).count);
        for (int loss = 0; loss < LOSS_COUNT; loss++)
            shares = capped_add(shares, profile->lost[loss]);
        if (executed != profile->issued)
            return trial_fail(trial, profile->line, damaged,
                              "%" PRIu64 " instructions are listed, and %" PRIu64 " were issued",
                              executed, profile->issued);
        if (shares != profile->cycles * profile->warps)
            return trial_fail(trial, profile->line, damaged,
                              "the issued and the lost slots are not all the slots of %" PRIu64
                              " cycles",
                              profile->cycles);
    }
    return profiles->len ? RULING_PASSED : RULING_IRRELEVANT;
}

static enum ruling sums_of_core(struct trial *trial, const struct section *section, uint64_t core,
                                struct coverage coverage)
{
    uint64_t sums[COUNTING_COUNT][CAUSE_COUNT] = {0};
    uint64_t issued = 0;
    for (guint i = 0; i < trial->run->profiles->len; i++) {
        const struct core_profile *profile = trial->run->profiles->pdata[i];
        if (profile->core != core || profile->launch < coverage.first ||
            profile->launch > coverage.last)
            continue;
        issued += profile->issued;
        for (guint w = 0; w < profile->waits->len; w++) {
            const struct profiled_wait *wait =
                &g_array_index(profile->waits, struct profiled_wait, w);
            for (enum counting counting = 0; counting < COUNTING_COUNT; counting++)
                sums[counting][wait->cause] =
                    capped_add(sums[counting][wait->cause], wait->cycles[counting]);
        }
    }
    if (issued != section->instrs)
        return trial_fail(trial, section->summary_line, damaged,
                          "core %" PRIu64 " has instrs=%" PRIu64 ", and its profile %" PRIu64, core,
                          section->instrs, issued);
    for (enum counting counting = COUNTING_FIRST; counting <= COUNTING_WARPS; counting++) {
        const struct count_line *line =
            section_line(section, counting == COUNTING_FIRST ? LINE_FIRST : LINE_WARPS);
        if (!line)
            return trial_skip(trial, "the breakdown lines are missing");
        for (enum cause cause = 0; cause < CAUSE_COUNT; cause++) {
            const struct figure *figure = &line->figures[cause];
            uint64_t counted = figure->standing == STANDING_PART ? figure->count : 0;
            if (sums[counting][cause] != counted)
                return trial_fail(trial, line->line, damaged,
                                  "core %" PRIu64 " counts %s=%" PRIu64
                                  ", and its profile %" PRIu64,
                                  core, cause_names[cause], counted, sums[counting][cause]);
        }
    }
    return RULING_PASSED;
}

static enum ruling sums(struct trial *trial)
{
    const struct report *report = trial->report;
    struct coverage coverage = run_coverage(trial->run, report);
    enum ruling ruling = coverage.last ? RULING_PASSED : RULING_IRRELEVANT;
    for (guint core = 0; core < MAX(report->cores->len, 1) && ruling == RULING_PASSED; core++)
        ruling = sums_of_core(
            trial, report->cores->len ? report_core(report, core) : &report->total, core, coverage);
    return ruling;
}

const struct rule profile_rules[] = {
    {"profile-form", "each line of the profile has its exact form", form, RULE_FATAL},
    {"profile-slots", "each issue slot is used or lost to one thing", slots, RULE_LAW},
    {"profile-sums", "each core's profile adds up to its counters", sums, RULE_LAW},
    {0},
};
