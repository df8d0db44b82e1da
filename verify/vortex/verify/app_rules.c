/* What the handout says of its three apps, on each model and between the two. */
#include "base/text.h"
#include "vortex/log/table.h"
#include "vortex/verify/rule.h"

#include <math.h>
#include <stdlib.h>

#define HANDOUT_CORES 4 /* it runs each app on one core, and on so many */

static const char no_limit[] =
    "its limit belongs to one revision; give that one's table to --expect";

static const char other_rule[] = "the top units are not known under this assignment's rule";

/* RULE_PASSED if the run is the handout's own of one of those apps. Otherwise the rule's result. */
static enum rule_result require_handout_run(struct rule_context *context, const char *const *apps)
{
    const struct run *run = context->run;
    if (!run->app)
        return rule_skip(context, "neither the log nor its name gives the app");
    if (!g_strv_contains(apps, run->app))
        return RULE_IRRELEVANT;
    bool other_cores = run->cores > 1 && run->cores != HANDOUT_CORES;
    if (*run->variant || other_cores)
        return rule_skip(context, "the settings are not the handout's");
    return RULE_PASSED;
}

static enum rule_result counted(struct rule_context *context)
{
    const struct assignment *assignment = context->run->assignment;
    const struct section *total = &context->report->total;
    context->check.suspect = SUSPECT_NEVER_COUNTED;
    enum rule_result result = require_handout_run(context, handout_apps);
    if (result != RULE_PASSED)
        return result;
    if (!section_is_uncounted(assignment, total))
        return RULE_PASSED;
    return rule_fail(context, total->line,
                     "the counters are never incremented or never read, which leaves "
                     "everything to the {REST}",
                     "none of %" PRIu64 " stalls is charged to the FPU or the %s", total->stalls,
                     unit_labels[unit_in(assignment, UNIT_LSU)]);
}

static enum rule_result demo_has_no_fpu(struct rule_context *context)
{
    const struct section *total = &context->report->total;
    enum rule_result result = require_handout_run(context, ARGV("demo"));
    if (result != RULE_PASSED)
        return result;
    if (!total->share[UNIT_FPU])
        return RULE_PASSED;
    return rule_fail(context, total->line, "two units or two CSR addresses are swapped",
                     "fpu=%" PRIu64 "%% in an integer program", total->share[UNIT_FPU]);
}

/*
 * Until upstream unrolled its loop (e5b6c22e5), sgemm branched after each of a warp's
 * multiply-adds. That branch outlasts the FPU, so the older kernel waits for its loads instead.
 */
static bool is_unrolled_sgemm(const struct rule_context *context)
{
    const uint64_t size = 64;
    const uint64_t multiply_adds = size * size * size / RUN_DEFAULT_SIZE;
    return g_str_equal(context->run->app, "sgemm") &&
           context->report->total.branches < multiply_adds;
}

/* Compiled by clang 20, sgemm on four cores waits mostly for the memory that they share. */
static bool may_be_memory_bound(const struct run *run)
{
    return g_str_equal(run->app, "sgemm") && run->cores > 1;
}

static enum rule_result top_unit(struct rule_context *context)
{
    const struct section *total = &context->report->total;
    enum rule_result result = require_handout_run(context, ARGV("demo", "sgemm"));
    if (result != RULE_PASSED)
        return result;
    if (!context->run->assignment->top_units)
        return rule_skip(context, other_rule);
    enum unit wanted = is_unrolled_sgemm(context) ? UNIT_FPU : UNIT_LSU;
    enum unit top = section_top_unit(total);
    if (total->share[top] == total->share[wanted])
        return RULE_PASSED;
    if (top == UNIT_LSU && may_be_memory_bound(context->run))
        return RULE_PASSED;
    return rule_fail(
        context, total->line,
        "the stall goes to the waiting instruction's unit, or is not counted, or two "
        "units are swapped",
        "the top unit is %s with %" PRIu64 "%%, and should be %s, which has %" PRIu64 "%%",
        unit_labels[top], total->share[top], unit_labels[wanted], total->share[wanted]);
}

/* RULE_PASSED if the revision has this limit for the run. Otherwise the rule's result. */
static enum rule_result require_limit(struct rule_context *context, enum limit limit, double *value)
{
    enum rule_result result = require_handout_run(context, handout_apps);
    if (result != RULE_PASSED)
        return result;
    if (!context->expectation)
        return rule_skip(context, no_limit);
    if (!expectation_limit(context->expectation, context->run, limit, value))
        return rule_skip(context, no_limit);
    return isnan(*value) ? RULE_IRRELEVANT : RULE_PASSED;
}

static enum rule_result core_spread(struct rule_context *context)
{
    const struct report *report = context->report;
    if (context->run->cores == 1)
        return RULE_IRRELEVANT;
    double limit = 0;
    enum rule_result result = require_limit(context, LIMIT_CORE_SPREAD, &limit);
    if (result != RULE_PASSED)
        return result;
    if (!report->cores->len)
        return rule_skip(context, "per-core lines are missing");
    for (guint i = 0; i < report->cores->len; i++) {
        const struct section *core = report_core(report, i);
        if (!core->line)
            return rule_skip(context, "per-core lines are missing");
        for (enum unit unit = 0; unit < UNIT_COUNT; unit++)
            if (fabs((double)core->share[unit] - (double)report->total.share[unit]) > limit)
                return rule_fail(
                    context, core->line,
                    "the table is of another revision, or cores' counters are mixed up",
                    "core%u has %s=%" PRIu64 "%% and the total %" PRIu64
                    "%%; the limit is %g points",
                    i, unit_names[unit], core->share[unit], report->total.share[unit], limit);
    }
    return RULE_PASSED;
}

static enum rule_result matches_row(struct rule_context *context)
{
    if (!context->expectation)
        return RULE_IRRELEVANT;
    const struct run *row = expectation_row(context->expectation, context->run);
    if (!row)
        return rule_skip(context, "the table has no row for this run");
    const struct section *total = &context->report->total;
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
        return rule_fail(context, total->line, hint, "%s", differences->str);
    if (!whole)
        return rule_skip(context, "the extract lacks some columns; those that it has agree");
    return RULE_PASSED;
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

static enum rule_result same_instrs(struct rule_context *context)
{
    const struct section *simx = run_figures(context->run);
    const struct section *rtl = run_figures(context->peer);
    if (!simx->summary_line || !rtl->summary_line)
        return rule_skip(context, "the extract has no instrs= line");
    struct coverage coverage = run_coverage(context->run, run_report(context->run));
    uint64_t instrs = simx->instrs;
    for (guint i = 0; i < context->run->profiles->len; i++) {
        const struct core_profile *profile = context->run->profiles->pdata[i];
        if (profile->launch < coverage.first)
            instrs += profile->totals.issued;
    }
    if (instrs == rtl->instrs)
        return RULE_PASSED;
    return rule_fail(context, simx->summary_line,
                     "the two models ran different kernels or sizes, or SimX reports only the last "
                     "of several launches",
                     "instrs=%" PRIu64 " on SimX and %" PRIu64 " on rtlsim (%s)", instrs,
                     rtl->instrs, context->peer->path);
}

/* Whether a unit may be on top on either model: the LSU, or one that comes close to it. */
static bool may_be_top_unit(const struct run *run, enum unit unit)
{
    if (unit == UNIT_LSU)
        return true;
    if (g_str_equal(run->app, "vecadd"))
        return unit == UNIT_ALU;
    return unit == UNIT_FPU && may_be_memory_bound(run);
}

static enum rule_result same_top_unit(struct rule_context *context)
{
    const struct section *simx = run_figures(context->run);
    const struct section *rtl = run_figures(context->peer);
    enum rule_result result = require_handout_run(context, handout_apps);
    if (result != RULE_PASSED)
        return result;
    if (!context->run->assignment->top_units)
        return rule_skip(context, other_rule);
    enum unit on_simx = section_top_unit(simx);
    enum unit on_rtl = section_top_unit(rtl);
    bool may_swap = may_be_top_unit(context->run, on_simx) && may_be_top_unit(context->run, on_rtl);
    bool same_or_tied =
        simx->share[on_simx] == simx->share[on_rtl] || rtl->share[on_simx] == rtl->share[on_rtl];
    if (may_swap || same_or_tied)
        return RULE_PASSED;
    return rule_fail(context, simx->line, "the two models do not follow the same rule",
                     "the top unit is %s on SimX and %s on rtlsim (%s)", unit_labels[on_simx],
                     unit_labels[on_rtl], context->peer->path);
}

static enum rule_result totals_gap(struct rule_context *context)
{
    const struct section *simx = run_figures(context->run);
    const struct section *rtl = run_figures(context->peer);
    if (context->run->cores != 1)
        return RULE_IRRELEVANT;
    double limit = 0;
    enum rule_result result = require_limit(context, LIMIT_TOTALS_GAP, &limit);
    if (result != RULE_PASSED)
        return result;
    double gap =
        fabs((double)rtl->stalls - (double)simx->stalls) * 100 / (double)MAX(simx->stalls, 1);
    if (round(gap) <= limit)
        return RULE_PASSED;
    return rule_fail(
        context, simx->line, "the table is of another revision, or a model's timing changed",
        "%" PRIu64 " stalls on SimX and %" PRIu64 " on rtlsim differ by %.1f%%; the limit is %g%%",
        simx->stalls, rtl->stalls, gap, limit);
}

static enum rule_result alu_gap(struct rule_context *context)
{
    const struct section *simx = run_figures(context->run);
    const struct section *rtl = run_figures(context->peer);
    double least = 0;
    enum rule_result result = require_limit(context, LIMIT_ALU_GAP_MIN, &least);
    if (result != RULE_PASSED)
        return result;
    double most = 0;
    result = require_limit(context, LIMIT_ALU_GAP_MAX, &most);
    if (result != RULE_PASSED)
        return result;
    double gap = (double)rtl->share[UNIT_ALU] - (double)simx->share[UNIT_ALU];
    if (least <= gap && gap <= most)
        return RULE_PASSED;
    return rule_fail(context, simx->line,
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
