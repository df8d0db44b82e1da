/* The profile is a partition of the stalls and of the issue slots, so these checks are exact. */
#include "base/text.h"
#include "vortex/verify/rounding.h"
#include "vortex/verify/rule.h"

static const char damaged[] = "lines are missing from the log, or it was edited";

static enum rule_result form(struct rule_context *context)
{
    const struct fault_line *later = &context->run->faults[FAULT_PROFILE_VERSION];
    const struct fault_line *broken = &context->run->faults[FAULT_PROFILE_FORM];
    if (later->text)
        return rule_fail(context, later->line, "use the vxstall that patched this Vortex",
                         "the profile is of a later version than %d", PROFILE_VERSION);
    if (broken->text)
        return rule_fail(context, broken->line, damaged, "a line is not in its exact form: %s",
                         broken->text);
    return context->run->profiles->len ? RULE_PASSED : RULE_IRRELEVANT;
}

static enum rule_result slots_of_core(struct rule_context *context,
                                      const struct core_profile *profile)
{
    uint64_t executed = 0;
    uint64_t shares = capped_multiply(profile->flush, profile->warps);
    for (guint e = 0; e < profile->executions->len; e++) {
        const struct execution *execution =
            &g_array_index(profile->executions, struct execution, e);
        executed = capped_add(executed, execution->count);
        if (!execution->charges)
            continue;
        for (enum charge charge = CHARGE_FETCH; charge < CHARGE_COUNT; charge++)
            shares = capped_add(shares, execution->charges->shares[charge]);
    }
    for (int loss = 0; loss < LOSS_COUNT; loss++)
        shares = capped_add(shares, profile->lost[loss]);
    shares = capped_add(shares, capped_multiply(executed, profile->warps / profile->width));
    if (executed != profile->totals.issued)
        return rule_fail(context, profile->line, damaged,
                         "%" PRIu64 " instructions are listed, and %" PRIu64 " were issued",
                         executed, profile->totals.issued);
    if (shares != capped_multiply(profile->totals.cycles, profile->warps) || shares == UINT64_MAX)
        return rule_fail(context, profile->line, damaged,
                         "the issued and the lost slots are not all the slots of %" PRIu64
                         " cycles",
                         profile->totals.cycles);
    return RULE_PASSED;
}

/* This is about the whole run, so it is applied with the last report alone. */
static enum rule_result slots(struct rule_context *context)
{
    const GPtrArray *profiles = context->run->profiles;
    if (!profiles->len || context->report != run_report(context->run))
        return RULE_IRRELEVANT;
    for (guint i = 0; i < profiles->len; i++) {
        enum rule_result result = slots_of_core(context, profiles->pdata[i]);
        if (result != RULE_PASSED)
            return result;
    }
    return RULE_PASSED;
}

typedef enum rule_result core_rule(struct rule_context *context, const struct section *section,
                                   guint core, const struct profile_totals *totals);

/* Applies a rule to each core, with the totals of the launches that the report covers. */
static enum rule_result each_core(struct rule_context *context, core_rule *rule)
{
    const struct report *report = context->report;
    const GPtrArray *profiles = context->run->profiles;
    struct coverage coverage = run_coverage(context->run, report);
    if (!coverage.last)
        return RULE_IRRELEVANT;
    g_autoptr(GArray) totals = g_array_new(false, true, sizeof(struct profile_totals));
    g_array_set_size(totals, MAX(report->cores->len, 1));
    guint end = profiles_first_of(profiles, coverage.last + 1);
    for (guint i = profiles_first_of(profiles, coverage.last); i < end; i++) {
        const struct core_profile *profile = profiles->pdata[i];
        if (profile->core >= totals->len)
            return rule_fail(context, profile->line, damaged, "the report has no core %" PRIu64,
                             profile->core);
        struct profile_totals *sum = &g_array_index(totals, struct profile_totals, profile->core);
        totals_add(sum, &profile->totals);
        if (coverage.first < coverage.last)
            totals_add(sum, &profile->earlier);
    }
    for (guint core = 0; core < totals->len; core++) {
        /* A run on one core has only the total's section. */
        const struct section *section = report_section(report, core);
        enum rule_result result =
            rule(context, section, core, &g_array_index(totals, struct profile_totals, core));
        if (result != RULE_PASSED)
            return result;
    }
    return RULE_PASSED;
}

/* Core 0 gets a launch's first block, so it has no cycles only if the launch ended early. */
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

static enum rule_result sums_of_core(struct rule_context *context, const struct section *section,
                                     guint core, const struct profile_totals *totals)
{
    if (totals->issued != section->instrs)
        return rule_fail(context, section->summary_line, why_short(context->run->profiles),
                         "core %u has instrs=%" PRIu64 ", and its profile %" PRIu64, core,
                         section->instrs, totals->issued);
    for (enum counting counting = COUNTING_FIRST; counting <= COUNTING_WARPS; counting++) {
        const struct count_line *line =
            section_line(section, counting == COUNTING_FIRST ? LINE_FIRST : LINE_WARPS);
        if (!line)
            return rule_skip(context, "the breakdown lines are missing");
        for (enum cause cause = 0; cause < CAUSE_COUNT; cause++) {
            const struct figure *figure = &line->figures[cause];
            uint64_t counted = figure->kind == FIGURE_IN_TOTAL ? figure->count : 0;
            if (totals->waits[counting][cause] != counted)
                return rule_fail(context, line->line, damaged,
                                 "core %u counts %s=%" PRIu64 ", and its profile %" PRIu64, core,
                                 cause_names[cause], counted, totals->waits[counting][cause]);
        }
    }
    return RULE_PASSED;
}

static enum rule_result sums(struct rule_context *context)
{
    return each_core(context, sums_of_core);
}

static enum rule_result cycles_of_core(struct rule_context *context, const struct section *section,
                                       guint core, const struct profile_totals *totals)
{
    if (totals->cycles == section->cycles)
        return RULE_PASSED;
    return rule_fail(context, section->summary_line, damaged,
                     "core %u has cycles=%" PRIu64 ", and its profile charges %" PRIu64, core,
                     section->cycles, totals->cycles);
}

static enum rule_result cycles(struct rule_context *context)
{
    const GPtrArray *profiles = context->run->profiles;
    if (!profiles->len || profiles_at(profiles, 0)->version == 1)
        return RULE_IRRELEVANT;
    return each_core(context, cycles_of_core);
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
