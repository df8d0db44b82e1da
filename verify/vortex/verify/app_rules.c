/* What the handout says of its three apps, on each model and between the two. */
#include "base/text.h"
#include "vortex/log/table.h"
#include "vortex/verify/rule.h"

#include <math.h>
#include <stdlib.h>

static const char no_limit[] =
    "its limit belongs to one revision; give that one's table to --expect";

static const char other_rule[] = "the top units are not known under this assignment's rule";

/* Whether the run is of an app that a rule speaks of; otherwise *ruling is the rule's. */
static bool is_handout_run(struct trial *trial, const char *const *apps, enum ruling *ruling)
{
    const struct run *run = trial->run;
    if (!run->app)
        *ruling = trial_skip(trial, "neither the log nor its name gives the app");
    else if (!g_strv_contains(apps, run->app))
        *ruling = RULING_IRRELEVANT;
    else if (*run->variant || (run->cores > 1 && run->cores != 4))
        *ruling = trial_skip(trial, "the settings are not the handout's");
    else
        return true;
    return false;
}

static enum ruling counted(struct trial *trial)
{
    const struct section *total = &trial->report->total;
    enum ruling ruling = RULING_PASSED;
    trial->check.suspect = SUSPECT_NEVER_COUNTED;
    if (is_handout_run(trial, handout_apps, &ruling) &&
        section_is_uncounted(trial->run->assignment, total))
        return trial_fail(trial, total->line,
                          "the counters are never incremented or never read, which leaves "
                          "everything to the {REST}",
                          "none of %" PRIu64 " stalls is charged to the FPU or the %s",
                          total->stalls, unit_labels[unit_in(trial->run->assignment, UNIT_LSU)]);
    return ruling;
}

static enum ruling demo_has_no_fpu(struct trial *trial)
{
    const struct section *total = &trial->report->total;
    enum ruling ruling = RULING_PASSED;
    if (is_handout_run(trial, (const char *const[]){"demo", NULL}, &ruling) &&
        total->share[UNIT_FPU])
        return trial_fail(trial, total->line, "two units or two CSR addresses are swapped",
                          "fpu=%" PRIu64 "%% in an integer program", total->share[UNIT_FPU]);
    return ruling;
}

/*
 * Until upstream unrolled its loop (e5b6c22e5), sgemm branched after each of a warp's
 * multiply-adds. That branch outlasts the FPU, so the older kernel waits for its loads instead.
 */
static bool is_unrolled_sgemm(const struct trial *trial)
{
    const uint64_t multiply_adds = 64 * 64 * 64 / 4;
    return g_str_equal(trial->run->app, "sgemm") && trial->report->total.branches < multiply_adds;
}

/* Compiled by clang 20, sgemm on four cores waits mostly for the memory that they share. */
static bool may_be_memory_bound(const struct run *run)
{
    return g_str_equal(run->app, "sgemm") && run->cores > 1;
}

static enum ruling top_unit(struct trial *trial)
{
    const struct section *total = &trial->report->total;
    enum ruling ruling = RULING_PASSED;
    if (!is_handout_run(trial, (const char *const[]){"demo", "sgemm", NULL}, &ruling))
        return ruling;
    if (!trial->run->assignment->top_units)
        return trial_skip(trial, other_rule);
    enum unit wanted = is_unrolled_sgemm(trial) ? UNIT_FPU : UNIT_LSU;
    enum unit top = section_top_unit(total);
    if (total->share[top] == total->share[wanted] ||
        (top == UNIT_LSU && may_be_memory_bound(trial->run)))
        return RULING_PASSED;
    return trial_fail(
        trial, total->line,
        "the stall goes to the waiting instruction's unit, or is not counted, or two "
        "units are swapped",
        "the top unit is %s with %" PRIu64 "%%, and should be %s, which has %" PRIu64 "%%",
        unit_labels[top], total->share[top], unit_labels[wanted], total->share[wanted]);
}

/* Whether the revision's limit is at hand; otherwise *ruling is the rule's. */
static bool has_limit(struct trial *trial, enum limit limit, double *value, enum ruling *ruling)
{
    if (!is_handout_run(trial, handout_apps, ruling))
        return false;
    if (!trial->expectation || !expectation_limit(trial->expectation, trial->run, limit, value))
        *ruling = trial_skip(trial, no_limit);
    else if (isnan(*value))
        *ruling = RULING_IRRELEVANT;
    else
        return true;
    return false;
}

static enum ruling core_spread(struct trial *trial)
{
    const struct report *report = trial->report;
    enum ruling ruling = RULING_PASSED;
    double limit;
    if (trial->run->cores == 1)
        return RULING_IRRELEVANT;
    if (!has_limit(trial, LIMIT_CORE_SPREAD, &limit, &ruling))
        return ruling;
    for (guint i = 0; i < MAX(report->cores->len, 1); i++) {
        const struct section *core = report->cores->len ? report_core(report, i) : NULL;
        if (!core || !core->line)
            return trial_skip(trial, "per-core lines are missing");
        for (enum unit unit = 0; unit < UNIT_COUNT; unit++)
            if (fabs((double)core->share[unit] - (double)report->total.share[unit]) > limit)
                return trial_fail(
                    trial, core->line,
                    "the table is of another revision, or cores' counters are mixed up",
                    "core%u has %s=%" PRIu64 "%% and the total %" PRIu64
                    "%%; the limit is %g points",
                    i, unit_names[unit], core->share[unit], report->total.share[unit], limit);
    }
    return RULING_PASSED;
}

static enum ruling matches_row(struct trial *trial)
{
    if (!trial->expectation)
        return RULING_IRRELEVANT;
    const struct run *row = expectation_row(trial->expectation, trial->run);
    if (!row)
        return trial_skip(trial, "the table has no row for this run");
    const struct section *total = &trial->report->total;
    g_autoptr(GString) differences = g_string_new("");
    const char *hint = "cycles and instrs agree, so the attribution is wrong: the choice of warp, "
                       "operand or unit";
    bool whole = true;
    for (enum cell cell = 0; cell < CELL_COUNT; cell++) {
        uint64_t got;
        uint64_t wanted;
        table_cell(run_figures(row), cell, &wanted);
        if (!table_cell(total, cell, &got)) {
            whole = false;
        } else if (got != wanted) {
            g_string_append_printf(differences, "%s%s is %" PRIu64 ", expected %" PRIu64,
                                   differences->len ? "; " : "", table_column(cell), got, wanted);
            if (cell >= CELL_CYCLES)
                hint = "the Vortex revision or the toolchain differs from the table's";
        }
    }
    if (!total->summary_line)
        hint = "without cycles and instrs, another revision cannot be told from a mistake";
    if (differences->len)
        return trial_fail(trial, total->line, hint, "%s", differences->str);
    return whole ? RULING_PASSED
                 : trial_skip(trial, "the extract lacks some columns; those that it has agree");
}

const struct rule app_rules[] = {
    {.id = "counted",
     .sentence = "the handout's apps wait for the FPU or the LSU",
     .apply = counted,
     .kind = RULE_EXPECTATION},
    {.id = "demo-no-fpu",
     .sentence = "demo has no FPU share",
     .apply = demo_has_no_fpu,
     .kind = RULE_EXPECTATION},
    {.id = "top-unit",
     .sentence = "the top unit is LSU for demo and FPU for sgemm",
     .apply = top_unit,
     .kind = RULE_EXPECTATION},
    {.id = "core-spread",
     .sentence = "each core's shares are near the total's",
     .apply = core_spread,
     .kind = RULE_EXPECTATION},
    {.id = "expected",
     .sentence = "every figure equals the table's",
     .apply = matches_row,
     .kind = RULE_EXPECTATION},
    {0},
};

static enum ruling same_instrs(struct trial *trial)
{
    const struct section *simx = run_figures(trial->run);
    const struct section *rtl = run_figures(trial->peer);
    if (!simx->summary_line || !rtl->summary_line)
        return trial_skip(trial, "the extract has no instrs= line");
    struct coverage coverage = run_coverage(trial->run, run_report(trial->run));
    uint64_t instrs = simx->instrs;
    for (guint i = 0; i < trial->run->profiles->len; i++) {
        const struct core_profile *profile = trial->run->profiles->pdata[i];
        instrs += profile->launch < coverage.first ? profile->totals.issued : 0;
    }
    if (instrs == rtl->instrs)
        return RULING_PASSED;
    return trial_fail(
        trial, simx->summary_line,
        "the two models ran different kernels or sizes, or SimX reports only the last "
        "of several launches",
        "instrs=%" PRIu64 " on SimX and %" PRIu64 " on rtlsim (%s)", instrs, rtl->instrs,
        trial->peer->path);
}

static enum ruling same_top_unit(struct trial *trial)
{
    const struct section *simx = run_figures(trial->run);
    const struct section *rtl = run_figures(trial->peer);
    enum ruling ruling = RULING_PASSED;
    if (!is_handout_run(trial, handout_apps, &ruling))
        return ruling;
    if (!trial->run->assignment->top_units)
        return trial_skip(trial, other_rule);
    enum unit a = section_top_unit(simx);
    enum unit b = section_top_unit(rtl);
    enum unit rival = g_str_equal(trial->run->app, "vecadd") ? UNIT_ALU
                      : may_be_memory_bound(trial->run)      ? UNIT_FPU
                                                             : UNIT_LSU;
    bool may_swap = (a == rival || a == UNIT_LSU) && (b == rival || b == UNIT_LSU);
    if (may_swap)
        return RULING_PASSED;
    if (simx->share[a] == simx->share[b])
        return RULING_PASSED;
    if (rtl->share[a] == rtl->share[b])
        return RULING_PASSED;
    return trial_fail(trial, simx->line, "the two models do not follow the same rule",
                      "the top unit is %s on SimX and %s on rtlsim (%s)", unit_labels[a],
                      unit_labels[b], trial->peer->path);
}

static enum ruling totals_gap(struct trial *trial)
{
    const struct section *simx = run_figures(trial->run);
    const struct section *rtl = run_figures(trial->peer);
    enum ruling ruling = RULING_PASSED;
    double limit;
    if (trial->run->cores != 1)
        return RULING_IRRELEVANT;
    if (!has_limit(trial, LIMIT_TOTALS_GAP, &limit, &ruling))
        return ruling;
    double gap =
        fabs((double)rtl->stalls - (double)simx->stalls) * 100 / (double)MAX(simx->stalls, 1);
    if (round(gap) <= limit)
        return RULING_PASSED;
    return trial_fail(
        trial, simx->line, "the table is of another revision, or a model's timing changed",
        "%" PRIu64 " stalls on SimX and %" PRIu64 " on rtlsim differ by %.1f%%; the limit is %g%%",
        simx->stalls, rtl->stalls, gap, limit);
}

static enum ruling alu_gap(struct trial *trial)
{
    const struct section *simx = run_figures(trial->run);
    const struct section *rtl = run_figures(trial->peer);
    enum ruling ruling = RULING_PASSED;
    double least;
    double most;
    if (!has_limit(trial, LIMIT_ALU_GAP_MIN, &least, &ruling) ||
        !has_limit(trial, LIMIT_ALU_GAP_MAX, &most, &ruling))
        return ruling;
    double gap = (double)rtl->share[UNIT_ALU] - (double)simx->share[UNIT_ALU];
    if (least <= gap && gap <= most)
        return RULING_PASSED;
    return trial_fail(trial, simx->line,
                      "the table is of another revision, or the RTL reads wb_inuse_regs",
                      "rtlsim's ALU share is %+.0f points from SimX's; the limits are %+g to %+g",
                      gap, least, most);
}

const struct rule pair_rules[] = {
    {.id = "same-instrs",
     .sentence = "instrs= is equal on both models",
     .apply = same_instrs,
     .kind = RULE_LAW},
    {.id = "same-top-unit",
     .sentence = "the top unit is the same on both models",
     .apply = same_top_unit,
     .kind = RULE_EXPECTATION},
    {.id = "totals-gap",
     .sentence = "the models' 1-core stall totals are close",
     .apply = totals_gap,
     .kind = RULE_EXPECTATION},
    {.id = "alu-gap",
     .sentence = "the models' ALU shares differ as on the table's revision",
     .apply = alu_gap,
     .kind = RULE_EXPECTATION},
    {0},
};
