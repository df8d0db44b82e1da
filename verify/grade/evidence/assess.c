#include "grade/evidence/assess.h"

#include "base/text.h"
#include "grade/evidence/copies.h"
#include "grade/evidence/logs.h"
#include "grade/evidence/printer.h"
#include "grade/intake/lines.h"
#include "vortex/source/types.h"

#define MAX_SHOWN_DIFF 100000 /* bytes for one file */
#define MAX_SHOWN_DIFFS 1000000

struct change_summary change_summarise(const struct change *change)
{
    struct change_summary summary = {.runs = g_ptr_array_ref(change->runs),
                                     .foreign = change->foreign};
    if (change->basis == BASIS_SOURCE)
        summary.types = g_strdup(tree_get(change->tree, VORTEX_TYPES));
    return summary;
}

void change_summary_clear(struct change_summary *summary)
{
    g_clear_pointer(&summary->types, g_free);
    g_clear_pointer(&summary->runs, g_ptr_array_unref);
}

static struct evidence *start_evidence(const struct assignment *assignment, enum part part,
                                       const char *types)
{
    struct evidence *evidence = evidence_new(assignment);
    if (part == PART_A)
        source_examine_addresses(evidence, types);
    return evidence;
}

static bool add_diff_and_fingerprints(struct assessment *assessment, struct tree *tree,
                                      const struct base *base, GError **err)
{
    g_autoptr(GString) all = g_string_new("");
    for (guint i = 0; i < tree->changed->len && all->len < MAX_SHOWN_DIFFS; i++) {
        const char *path = tree->changed->pdata[i];
        g_autofree char *original = base_read(base, path);
        g_autofree char *diff =
            lines_diff(path, text_or_empty(original), tree_get(tree, path), base->scratch, err);
        if (!diff)
            return false;
        g_string_append_printf(all, "%.*s\n", MAX_SHOWN_DIFF, diff);
        if (!g_str_equal(path, VORTEX_TYPES) && strlen(diff) <= MAX_SHOWN_DIFF)
            copies_add_fingerprints(assessment->assignment, assessment->fingerprints,
                                    text_or_empty(original), diff);
    }
    assessment->diff = g_strdup(all->str);
    return true;
}

static enum refusal refusal_of(const struct change *change, struct assess_policy policy)
{
    enum refusal held = ledger_refusal(change->ledger, policy.as_is);
    if (change->unordered && (held == REFUSAL_SEVERAL || held == REFUSAL_AMBIGUOUS))
        return REFUSAL_UNORDERED;
    if (held && held != REFUSAL_SEVERAL)
        return held;
    if (change->basis == BASIS_NONE)
        return change->has_source ? REFUSAL_NEEDS_CHECKOUT : REFUSAL_EMPTY;
    if (change->basis == BASIS_LOGS && !policy.logs_count)
        return REFUSAL_ONLY_LOGS;
    return held;
}

/* A part is left pending, unless the source has no change for it. */
static void start_part(struct assessment *assessment, const struct change *change, enum part part)
{
    struct part_assessment *own = &assessment->parts[part];
    own->pending = true;
    if (change->basis == BASIS_LOGS)
        return;
    own->normal_digest = change_normal_digest(change->tree, part);
    if (own->normal_digest)
        return;
    const char *types = tree_get(change->tree, VORTEX_TYPES);
    assessment_finish_part(assessment, part, start_evidence(change->assignment, part, types));
    evidence_name(own->evidence, "absent", "no source file of this part is changed");
}

struct assessment *assess_change(const struct change *change, const struct base *base,
                                 struct assess_policy policy, GError **err)
{
    g_autoptr(assessment_t) assessment = assessment_new(change->assignment, policy.parts);
    ledger_free(assessment->ledger);
    assessment->ledger = ledger_copy(change->ledger);
    assessment->basis = change->basis;
    assessment->refusal = refusal_of(change, policy);
    if (policy.as_is && ledger_refusal(assessment->ledger, false))
        ledger_note(assessment->ledger, "the instructor chose to grade what was understood");
    if (change->basis == BASIS_SOURCE) {
        if (!add_diff_and_fingerprints(assessment, change->tree, base, err))
            return NULL;
    }
    if (!assessment->refusal)
        for (enum part part = 0; (int)part < policy.parts; part++)
            start_part(assessment, change, part);
    return g_steal_pointer(&assessment);
}

static double credit_of(const struct evidence *evidence)
{
    double credit = 0;
    for (int item = 0; item < evidence->assignment->item_count; item++)
        credit += evidence_item_credit(evidence, item, 0);
    return credit;
}

void assess_logs(struct assessment *assessment, const struct change_summary *summary,
                 const struct reference *reference)
{
    const struct assignment *assignment = assessment->assignment;
    g_autofree char *foreign = logs_foreign(summary->runs, reference->runs);
    if (foreign)
        assessment_refuse(assessment, REFUSAL_REVISION, foreign);
    for (enum part part = 0; part < PART_COUNT && assessment->parts[part].graded; part++) {
        g_autoptr(evidence_t) evidence = evidence_new(assignment);
        g_autoptr(evidence_t) second = evidence_new(assignment);
        logs_examine(evidence, part, summary->runs, reference->runs);
        /* Either reference is right, so the one that the logs are closer to counts. */
        if (part == PART_A)
            logs_examine(second, part, summary->runs, reference->handout);
        struct evidence *better = credit_of(second) > credit_of(evidence) ? second : evidence;
        assessment_finish_part(assessment, part, evidence_ref(better));
    }
}

bool change_summary_has_logs(const struct change_summary *summary, enum part part)
{
    const GPtrArray *runs = summary->runs;
    for (guint i = 0; i < runs->len; i++)
        if (run_model(runs->pdata[i]) == (enum model)part)
            return true;
    return false;
}

static void flag_difference(struct assessment *assessment, const GPtrArray *runs,
                            const struct run *printed, const char *whose)
{
    const struct run *log = logs_find(runs, printed);
    if (!log || !run_report(log) || logs_agree(log, printed))
        return;
    g_autofree char *given = printer_figures(&run_report(log)->total);
    g_autofree char *measured = printer_figures(&run_report(printed)->total);
    text_add_once(assessment->flags, "%s has %s, and %s %s", log->path, given, whose, measured);
}

/* A source without a mistake prints the reference's logs, so it need not be run to show that. */
static void compare_with_reference(struct assessment *assessment, enum part part,
                                   const GPtrArray *runs, const struct reference *reference)
{
    for (guint i = 0; i < reference->runs->len; i++) {
        const struct run *run = reference->runs->pdata[i];
        const struct run *second = logs_find(reference->handout, run);
        const struct run *log = logs_find(runs, run);
        bool agrees_with_second = second && log && logs_agree(log, second);
        if (run_model(run) == (enum model)part && !agrees_with_second)
            flag_difference(assessment, runs, run, "a right source such as its own prints");
    }
}

static void compare_with_source(struct assessment *assessment, enum part part,
                                const GPtrArray *runs, const struct measurement *apps)
{
    if (apps->outcome != OUTCOME_PASSED)
        text_add_once(assessment->flags, "has logs of %s, on which its source %s",
                      model_names[part], outcome_names[apps->outcome]);
    for (guint i = 0; i < apps->printouts->len; i++) {
        struct run *printed = printout_read(assessment->assignment, apps->printouts->pdata[i]);
        printed->driver = g_strdup(model_names[part]);
        printed->app = g_strdup(printed->path);
        printed->cores = 1;
        if (!app_arguments(part, printed->app))
            flag_difference(assessment, runs, printed, "its source prints");
        run_free(printed);
    }
}

/* Output that was cut off says nothing about the counts, for or against. */
static void refuse_if_flooded(struct assessment *assessment,
                              struct measurement *const found[TESTBENCH_COUNT])
{
    for (enum testbench_id testbench = 0; testbench < TESTBENCH_COUNT; testbench++)
        if (found[testbench] && measurement_has(found[testbench], OUTCOME_FLOODED))
            assessment_refuse(assessment, REFUSAL_FLOODED,
                              "remove the debugging output, and hand the work in again");
}

void assess_source(struct assessment *assessment, enum part part,
                   const struct change_summary *summary, const struct expected_results *expected,
                   struct measurement *const found[TESTBENCH_COUNT],
                   const struct reference *reference)
{
    refuse_if_flooded(assessment, found);
    g_autoptr(evidence_t) evidence = start_evidence(assessment->assignment, part, summary->types);
    const struct evidence *printer = part == PART_A ? NULL : assessment->parts[PART_A].evidence;
    bool whole = source_examine(evidence, part, expected, found, printer) == TESTBENCH_COUNT;
    bool clean = evidence_is_clean(evidence) && !(printer && printer->findings->len);
    /* Logs beside the source earn nothing, but they should be that source's. */
    enum testbench_id apps = testbench_of_apps(part);
    bool has_logs = change_summary_has_logs(summary, part) && expected->reference[apps];
    if (!whole || (has_logs && !clean && !found[apps])) {
        evidence_unref(assessment->parts[part].evidence);
        assessment->parts[part].evidence = g_steal_pointer(&evidence);
        return;
    }
    /* Another revision's files, taken for the student's own edits, fail in just these ways. */
    if (summary->foreign && evidence_least_credit(evidence, PROPERTY_CYCLES, 1) == 0)
        assessment_refuse(assessment, REFUSAL_FOREIGN,
                          "the files lack many lines of the course's, and do not behave as those "
                          "do. They may be of another revision; if so, hand in a diff");
    assessment_finish_part(assessment, part, g_steal_pointer(&evidence));
    if (has_logs && clean)
        compare_with_reference(assessment, part, summary->runs, reference);
    else if (has_logs)
        compare_with_source(assessment, part, summary->runs, found[apps]);
}
