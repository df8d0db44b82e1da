/* The profile is a partition of the stalls and of the issue slots, so these checks are exact. */
#include "base/text.h"
#include "vortex/verify/rounding.h"
#include "vortex/verify/rule.h"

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

static enum ruling slots_of_core(struct trial *trial, const struct core_profile *profile)
{
    uint64_t executed = 0;
    uint64_t shares = capped_multiply(profile->flush, profile->warps);
    for (guint e = 0; e < profile->executions->len; e++) {
        const struct execution *execution =
            &g_array_index(profile->executions, struct execution, e);
        executed = capped_add(executed, execution->count);
        for (enum charge charge = CHARGE_FETCH; charge < CHARGE_COUNT && execution->charged;
             charge++)
            shares = capped_add(shares, execution->charged->shares[charge]);
    }
    for (int loss = 0; loss < LOSS_COUNT; loss++)
        shares = capped_add(shares, profile->lost[loss]);
    shares = capped_add(shares, capped_multiply(executed, profile->warps / profile->width));
    if (executed != profile->totals.issued)
        return trial_fail(trial, profile->line, damaged,
                          "%" PRIu64 " instructions are listed, and %" PRIu64 " were issued",
                          executed, profile->totals.issued);
    if (shares != capped_multiply(profile->totals.cycles, profile->warps) || shares == UINT64_MAX)
        return trial_fail(trial, profile->line, damaged,
                          "the issued and the lost slots are not all the slots of %" PRIu64
                          " cycles",
                          profile->totals.cycles);
    return RULING_PASSED;
}

/* This is about the whole run, so it is tried with the last report alone. */
static enum ruling slots(struct trial *trial)
{
    const GPtrArray *profiles = trial->run->profiles;
    enum ruling ruling = profiles->len && trial->report == run_report(trial->run)
                             ? RULING_PASSED
                             : RULING_IRRELEVANT;
    for (guint i = 0; i < profiles->len && ruling == RULING_PASSED; i++)
        ruling = slots_of_core(trial, profiles->pdata[i]);
    return ruling;
}

typedef enum ruling core_rule(struct trial *trial, const struct section *section, guint core,
                              const struct profile_totals *totals);

/* Tries a rule on each core, with the totals of the launches that the report covers. */
static enum ruling each_core(struct trial *trial, core_rule *rule)
{
    const struct report *report = trial->report;
    const GPtrArray *profiles = trial->run->profiles;
    struct coverage coverage = run_coverage(trial->run, report);
    g_autoptr(GArray) totals = g_array_new(false, true, sizeof(struct profile_totals));
    g_array_set_size(totals, coverage.last ? MAX(report->cores->len, 1) : 0);
    guint end = profiles_first_of(profiles, coverage.last + 1);
    for (guint i = profiles_first_of(profiles, coverage.last); i < end; i++) {
        const struct core_profile *profile = profiles->pdata[i];
        if (profile->core >= totals->len)
            return trial_fail(trial, profile->line, damaged, "the report has no core %" PRIu64,
                              profile->core);
        struct profile_totals *sum = &g_array_index(totals, struct profile_totals, profile->core);
        totals_add(sum, &profile->totals);
        if (coverage.first < coverage.last)
            totals_add(sum, &profile->earlier);
    }
    enum ruling ruling = totals->len ? RULING_PASSED : RULING_IRRELEVANT;
    for (guint core = 0; core < totals->len && ruling == RULING_PASSED; core++)
        ruling = rule(trial, report->cores->len ? report_core(report, core) : &report->total, core,
                      &g_array_index(totals, struct profile_totals, core));
    return ruling;
}

/* The first core gets a launch's first block, so it has no cycles only if the launch ended early.
 */
static const char *why_short(const GPtrArray *profiles)
{
    for (guint i = 0; i < profiles->len; i++) {
        const struct core_profile *profile = profiles->pdata[i];
        if (profile->core == 0 && profile->totals.cycles == 0)
            return "the simulator ended a launch before its kernel began, as rtlsim can with one "
                   "block on several clusters; launch more blocks";
    }
    return damaged;
}

static enum ruling sums_of_core(struct trial *trial, const struct section *section, guint core,
                                const struct profile_totals *totals)
{
    if (totals->issued != section->instrs)
        return trial_fail(trial, section->summary_line, why_short(trial->run->profiles),
                          "core %u has instrs=%" PRIu64 ", and its profile %" PRIu64, core,
                          section->instrs, totals->issued);
    for (enum counting counting = COUNTING_FIRST; counting <= COUNTING_WARPS; counting++) {
        const struct count_line *line =
            section_line(section, counting == COUNTING_FIRST ? LINE_FIRST : LINE_WARPS);
        if (!line)
            return trial_skip(trial, "the breakdown lines are missing");
        for (enum cause cause = 0; cause < CAUSE_COUNT; cause++) {
            const struct figure *figure = &line->figures[cause];
            uint64_t counted = figure->standing == STANDING_PART ? figure->count : 0;
            if (totals->waits[counting][cause] != counted)
                return trial_fail(trial, line->line, damaged,
                                  "core %u counts %s=%" PRIu64 ", and its profile %" PRIu64, core,
                                  cause_names[cause], counted, totals->waits[counting][cause]);
        }
    }
    return RULING_PASSED;
}

static enum ruling sums(struct trial *trial)
{
    return each_core(trial, sums_of_core);
}

static enum ruling cycles_of_core(struct trial *trial, const struct section *section, guint core,
                                  const struct profile_totals *totals)
{
    return totals->cycles == section->cycles
               ? RULING_PASSED
               : trial_fail(trial, section->summary_line, damaged,
                            "core %u has cycles=%" PRIu64 ", and its profile charges %" PRIu64,
                            core, section->cycles, totals->cycles);
}

static enum ruling cycles(struct trial *trial)
{
    const GPtrArray *profiles = trial->run->profiles;
    return profiles->len && ((const struct core_profile *)profiles->pdata[0])->version > 1
               ? each_core(trial, cycles_of_core)
               : RULING_IRRELEVANT;
}

const struct rule profile_rules[] = {
    {.id = "profile-form",
     .sentence = "each line of the profile has its exact form",
     .apply = form,
     .kind = RULE_FATAL},
    {.id = "profile-slots",
     .sentence = "each issue slot is used or lost to one thing",
     .apply = slots,
     .kind = RULE_LAW},
    {.id = "profile-sums",
     .sentence = "each core's profile adds up to its counters",
     .apply = sums,
     .kind = RULE_LAW},
    {.id = "profile-cycles",
     .sentence = "each core's charges add up to its cycles",
     .apply = cycles,
     .kind = RULE_LAW},
    {0},
};
