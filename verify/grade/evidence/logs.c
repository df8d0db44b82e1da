#include "grade/evidence/logs.h"

#include "base/text.h"
#include "grade/evidence/naming.h"
#include "grade/evidence/printer.h"
#include "vortex/verify/rounding.h"
#include "vortex/verify/verdict.h"

#include <math.h>

#define NEAR_POINTS 2       /* shares this close show that the units are right */
#define MOST_POINTS 1600    /* all operands of all warps; more is not a count of stalls */
#define FOREIGN_CYCLES 0.01 /* a smaller difference is taken for the change's own */

static void add_if_lacking(GPtrArray *lacking, const GPtrArray *reference, const char *driver,
                           const char *app, uint64_t cores)
{
    struct run like = {.app = (char *)app, .cores = cores, .variant = ""};
    if (!runs_find(reference, &like, driver))
        g_ptr_array_add(lacking, g_strdup_printf("%s_%s_c%" PRIu64, driver, app, cores));
}

char *logs_lacking(const GPtrArray *reference, int parts)
{
    g_autoptr(GPtrArray) lacking = g_ptr_array_new_with_free_func(g_free);
    for (int part = 0; part < parts; part++) {
        for (int app = 0; app < APP_COUNT; app++)
            add_if_lacking(lacking, reference, model_names[part], handout_apps[app], 1);
        add_if_lacking(lacking, reference, model_names[part], MULTICORE_APP, MULTICORE_CORES);
    }
    return lacking->len ? text_join(lacking, ", ") : NULL;
}

/* The number of cores, if each of them has an attribution line; otherwise 0. */
static guint core_lines(const struct report *report)
{
    for (guint core = 0; core < report->cores->len; core++)
        if (!report_core(report, core)->line)
            return 0;
    return report->cores->len;
}

/* The most that a share differs, or infinity if a line is missing. */
static double distance(const struct section *got, const struct section *wanted)
{
    double most = got->line && wanted->line ? 0 : INFINITY;
    for (enum unit unit = 0; unit < UNIT_COUNT; unit++)
        most = fmax(most, fabs((double)got->share[unit] - (double)wanted->share[unit]));
    return most;
}

static double cores_distance(const struct report *got, const struct report *wanted)
{
    guint cores = core_lines(got);
    if (!cores || cores != core_lines(wanted))
        return INFINITY;
    double most = 0;
    for (guint core = 0; core < cores; core++)
        most = fmax(most, distance(report_core(got, core), report_core(wanted, core)));
    return most;
}

bool logs_agree(const struct run *run, const struct run *other)
{
    const struct report *a = run_report(run);
    const struct report *b = run_report(other);
    if (!a || !b)
        return false;
    bool no_total_lines = !a->total.line && !b->total.line;
    bool totals_agree = no_total_lines || distance(&a->total, &b->total) == 0;
    bool cores_agree = !core_lines(a) || !core_lines(b) || cores_distance(a, b) == 0;
    return a->total.stalls == b->total.stalls && totals_agree && cores_agree;
}

/* Whatever their settings, so that a log of another size can be said to be that. */
static bool is_same_run(const struct run *a, const struct run *b)
{
    struct run plain = *a;
    plain.variant = b->variant;
    return run_same(&plain, b);
}

const struct run *logs_find(const GPtrArray *runs, const struct run *like)
{
    return *like->variant ? NULL : runs_find(runs, like, like->driver);
}

char *logs_foreign(const GPtrArray *runs, const GPtrArray *reference)
{
    const struct run *far = NULL;
    for (guint i = 0; i < reference->len; i++) {
        const struct run *wanted = reference->pdata[i];
        const struct run *run = logs_find(runs, wanted);
        if (run && (run->faults[FAULT_V1].text || run->faults[FAULT_V2].text))
            return g_strdup_printf("%s is from Vortex %s", run->path,
                                   run->faults[FAULT_V1].text ? "1.x" : "2.x");
        if (!run || outcome_of_run(run) != OUTCOME_PASSED)
            continue;
        const struct section *got = &run_report(run)->total;
        const struct section *right = &run_report(wanted)->total;
        if (got->cycles == right->cycles && got->instrs == right->instrs)
            return NULL;
        if (got->instrs != right->instrs ||
            fabs((double)got->cycles / (double)right->cycles - 1) > FOREIGN_CYCLES)
            far = run;
    }
    if (!far)
        return NULL;
    return g_strdup_printf("no log has the cycles and instructions of the course's revision "
                           "and toolchain; see %s",
                           far->path);
}

/* How close a line's shares are to the right ones, from the worst up. */
enum accuracy {
    ACCURACY_NOT_COUNTED,
    ACCURACY_FAR,
    ACCURACY_NEAR,
    ACCURACY_PERMUTED,
    ACCURACY_EXACT
};

/* One run beside the reference's. */
struct comparison {
    const char *test;
    const struct run *run;
    const struct report *got;
    const struct report *wanted;
    const struct section *shown; /* the line that best shows the counters, and the reference's */
    const struct section *right;
    enum accuracy accuracy;
    char *detail;
};

static enum outcome passed_if(bool right)
{
    return right ? OUTCOME_PASSED : OUTCOME_WRONG_COUNT;
}

static uint64_t sum_of(const uint64_t shares[UNIT_COUNT])
{
    uint64_t sum = 0;
    for (enum unit unit = 0; unit < UNIT_COUNT; unit++)
        sum = capped_add(sum, shares[unit]);
    return sum;
}

/* Whether verify suspects a mistake in the run, the wording of its lines aside. */
static bool is_suspected(const struct run *run, enum suspect suspect)
{
    struct run copy = *run;
    copy.faults[FAULT_FORM].text = NULL;
    g_autoptr(GPtrArray) one = g_ptr_array_new();
    g_ptr_array_add(one, &copy);
    g_autoptr(verdict_t) verdict = verdict_new(one, NULL, NULL);
    for (guint i = 0; i < verdict->checks->len; i++) {
        const struct check *check = verdict_check(verdict, i);
        if (check->status == STATUS_FAILED && check->suspect == suspect)
            return true;
    }
    return false;
}

static int count_share(const struct section *section, uint64_t share)
{
    int count = 0;
    for (enum unit unit = 0; unit < UNIT_COUNT; unit++)
        if (section->share[unit] == share)
            count++;
    return count;
}

static bool is_permutation(const struct section *got, const struct section *wanted)
{
    for (enum unit unit = 0; unit < UNIT_COUNT; unit++)
        if (count_share(got, got->share[unit]) != count_share(wanted, got->share[unit]))
            return false;
    return true;
}

static enum accuracy accuracy_of(const struct assignment *assignment, const struct section *got,
                                 const struct section *wanted)
{
    if (!got->line || section_is_uncounted(assignment, got) || sum_of(got->share) > MOST_POINTS)
        return ACCURACY_NOT_COUNTED;
    if (distance(got, wanted) <= NEAR_POINTS)
        return distance(got, wanted) == 0 ? ACCURACY_EXACT : ACCURACY_NEAR;
    return is_permutation(got, wanted) ? ACCURACY_PERMUTED : ACCURACY_FAR;
}

/* The symptoms that wrong figures have. */
static unsigned symptoms_of(const struct comparison *c)
{
    static const struct {
        enum suspect suspect;
        enum symptom symptom;
    } suspects[] = {{SUSPECT_COUNTED_TWICE, SYMPTOM_COUNTED_TWICE},
                    {SUSPECT_SHARES_OF_CYCLES, SYMPTOM_SHARES_OF_CYCLES},
                    {SUSPECT_TRUNCATED, SYMPTOM_TRUNCATED},
                    {SUSPECT_NEVER_COUNTED, SYMPTOM_NEVER_COUNTED},
                    {SUSPECT_UNINITIALISED, SYMPTOM_UNINITIALISED}};
    unsigned symptoms = c->accuracy == ACCURACY_PERMUTED ? SYMPTOM_UNITS_SWAPPED : 0;
    for (size_t i = 0; i < G_N_ELEMENTS(suspects); i++)
        if (is_suspected(c->run, suspects[i].suspect))
            symptoms |= suspects[i].symptom;
    if (!c->shown->line && !c->run->faults[FAULT_FORM].text)
        symptoms |= SYMPTOM_NO_LINE;
    return symptoms;
}

/* Shares above 100% in all are the counters' mistake, which the printer has shown truly. */
static bool is_printable(const struct assignment *assignment, const struct section *section)
{
    bool overcounted = !section->share[assignment->remainder] && sum_of(section->share) > 100;
    return section->line && (rounding_partitions(section) || overcounted);
}

/* Whether the total's shares are the mean of the cores', to within their rounding. */
static bool is_mean(const struct assignment *assignment, const struct report *report,
                    bool of_cycles)
{
    double weights = 0;
    double mean[UNIT_COUNT] = {0};
    for (guint core = 0; core < report->cores->len; core++) {
        const struct section *own = report_core(report, core);
        double weight = (double)(of_cycles ? own->cycles : own->stalls);
        weights += weight;
        for (enum unit unit = 0; unit < UNIT_COUNT; unit++)
            mean[unit] += (double)own->share[unit] * weight;
    }
    for (enum unit unit = 0; unit < UNIT_COUNT; unit++) {
        bool close = fabs(mean[unit] / weights - (double)report->total.share[unit]) <= 1;
        if (!close && unit != assignment->remainder)
            return false;
    }
    return true;
}

/* Shares of the cycles are a mistake of their own, and may still be summed rightly. */
static bool cores_add_up(const struct assignment *assignment, const struct report *report)
{
    uint64_t stalls = 0;
    for (guint core = 0; core < report->cores->len; core++)
        stalls = capped_add(stalls, report_core(report, core)->stalls);
    if (!report->total.line || stalls != report->total.stalls)
        return false;
    if (is_mean(assignment, report, false))
        return true;
    return !rounding_partitions(&report->total) && is_mean(assignment, report, true);
}

static enum outcome shares_outcome(const struct comparison *c)
{
    if (!is_printable(c->run->assignment, c->shown))
        return OUTCOME_WRONG_COUNT;
    /* Shares that are far from the right ones may be the printer's doing, or the counters'. */
    return c->accuracy <= ACCURACY_FAR ? OUTCOME_HIDDEN : OUTCOME_PASSED;
}

static void examine_several_cores(struct evidence *evidence, const struct comparison *c)
{
    const struct assignment *assignment = evidence->assignment;
    const struct section *total = &c->got->total;
    bool lines = core_lines(c->got) == c->run->cores;
    bool right = distance(total, &c->wanted->total) == 0;
    bool adds_up = lines && cores_add_up(assignment, c->got);
    evidence_add(evidence, c->test, PROPERTY_CORE_LINES, passed_if(right ? adds_up : lines), true,
                 lines ? "the cores' lines do not add up to the total, which is right"
                       : "not every core has a line");
    g_autofree char *printed = printer_figures(total);
    g_autofree char *expected = printer_figures(&c->wanted->total);
    g_autofree char *detail = g_strdup_printf("the total is %s; expected %s", printed, expected);
    /* Zeros add up whether or not they were added. */
    bool empty = !right && adds_up &&
                 accuracy_of(assignment, total, &c->wanted->total) == ACCURACY_NOT_COUNTED;
    /* Without the cores' lines, a total that is not the reference's cannot be checked. */
    bool unchecked = !right && !lines && c->accuracy != ACCURACY_NOT_COUNTED;
    enum outcome outcome = passed_if(right || adds_up);
    if (empty || unchecked)
        outcome = OUTCOME_HIDDEN;
    evidence_add(evidence, c->test, PROPERTY_TOTAL_LINE, outcome, !empty, detail);
}

/* excused: another run shows that the counters are right, and that only the total line is not. */
static void examine_printing(struct evidence *evidence, const struct comparison *c, bool excused)
{
    printer_examine_form(evidence, c->test, c->run);
    evidence_add(evidence, c->test, PROPERTY_SHARES, shares_outcome(c),
                 c->accuracy > ACCURACY_FAR || excused, c->detail);
    if (c->run->cores != 1) {
        examine_several_cores(evidence, c);
        return;
    }
    bool has_total = c->got->total.line;
    evidence_add(evidence, c->test, PROPERTY_NO_CORE_LINES,
                 passed_if(has_total && !core_lines(c->got)), true,
                 has_total ? "a single core has a line of its own" : "there is no total line");
}

static void examine_counting(struct evidence *evidence, const struct comparison *c, bool excused)
{
    const enum outcome yes = OUTCOME_PASSED;
    const enum outcome no = OUTCOME_WRONG_COUNT;
    /* What each accuracy shows about counting once, the units, the choice and exactness. */
    const enum outcome shows[][PROPERTY_EXACT - PROPERTY_ONCE + 1] = {
        [ACCURACY_NOT_COUNTED] = {no, no, no, no},
        [ACCURACY_FAR] = {OUTCOME_HIDDEN, no, OUTCOME_HIDDEN, no},
        [ACCURACY_NEAR] = {yes, yes, OUTCOME_HIDDEN, no},
        [ACCURACY_PERMUTED] = {yes, no, yes, no},
        [ACCURACY_EXACT] = {yes, yes, yes, yes},
    };
    for (enum property property = PROPERTY_ONCE; property <= PROPERTY_EXACT; property++) {
        enum outcome outcome =
            excused ? OUTCOME_HIDDEN : shows[c->accuracy][property - PROPERTY_ONCE];
        bool proves = excused || property != PROPERTY_ONCE || c->accuracy > ACCURACY_FAR;
        evidence_add(evidence, c->test, property, outcome, proves, c->detail);
    }
}

static void examine_timing(struct evidence *evidence, const struct comparison *c, bool excused)
{
    const struct section *got = &c->got->total;
    const struct section *wanted = &c->wanted->total;
    /* A change that does nothing leaves the timing alone too. */
    bool counts = c->accuracy != ACCURACY_NOT_COUNTED || excused;
    enum outcome if_unchanged = counts ? OUTCOME_PASSED : OUTCOME_HIDDEN;
    if (got->cycles == wanted->cycles && got->instrs == wanted->instrs) {
        evidence_add(evidence, c->test, PROPERTY_CYCLES, if_unchanged, counts,
                     "the counters are not seen to count");
    } else {
        g_autofree char *detail = g_strdup_printf(
            "cycles=%" PRIu64 " instrs=%" PRIu64 "; expected %" PRIu64 " and %" PRIu64, got->cycles,
            got->instrs, wanted->cycles, wanted->instrs);
        evidence_add(evidence, c->test, PROPERTY_CYCLES, OUTCOME_WRONG_COUNT, counts, detail);
    }
    bool other_total = c->shown->line && c->shown->stalls != c->right->stalls;
    evidence_add(evidence, c->test, PROPERTY_STALL_TOTAL,
                 other_total ? OUTCOME_WRONG_COUNT : if_unchanged, counts, c->detail);
}

static char *why_unusable(const GPtrArray *runs, const struct run *wanted, const struct run *run)
{
    g_autoptr(GPtrArray) one = g_ptr_array_new();
    if (run)
        g_ptr_array_add(one, (void *)run);
    g_autoptr(verdict_t) verdict = verdict_new(one, NULL, NULL);
    if (verdict_first_finding(verdict))
        return check_describe(verdict_first_finding(verdict));
    for (guint i = 0; i < runs->len; i++) {
        const struct run *other = runs->pdata[i];
        if (is_same_run(other, wanted) && *other->variant)
            return g_strdup_printf("%s is a run of %s with other settings than the handout's: %s",
                                   other->path, other->app, other->variant);
    }
    return g_strdup_printf("no whole log of %s on %" PRIu64 " core(s)", wanted->app, wanted->cores);
}

static bool applies_to_cores(enum property property, uint64_t cores)
{
    if (property == PROPERTY_CORE_LINES || property == PROPERTY_TOTAL_LINE)
        return cores != 1;
    return property != PROPERTY_NO_CORE_LINES || cores == 1;
}

static void add_unusable(struct evidence *evidence, enum part part, const char *test,
                         const GPtrArray *runs, const struct run *wanted)
{
    const struct run *run = logs_find(runs, wanted);
    g_autofree char *detail = why_unusable(runs, wanted, run);
    enum outcome outcome = run ? outcome_of_run(run) : OUTCOME_NOT_RUN;
    enum property first = part == PART_A ? PROPERTY_WORDING : PROPERTY_ONCE;
    for (enum property property = first; property <= PROPERTY_STALL_TOTAL; property++)
        if (applies_to_cores(property, wanted->cores))
            evidence_add(evidence, test, property, outcome, false, detail);
    evidence_name(evidence,
                  outcome_is_breakdown(outcome) ? naming_breakdown(outcome) : "logs-missing", "%s",
                  detail);
}

/* Lines that grep picked out lack PASSED!, and may lack the cycles; they show what they show. */
static bool is_usable(const struct run *run)
{
    if (!run)
        return false;
    enum outcome outcome = outcome_of_run(run);
    return outcome == OUTCOME_PASSED ||
           (outcome == OUTCOME_NOT_RUN && run_report(run) && run->origin != ORIGIN_LOG);
}

/* The total may be unsummed, so the worst core's line stands for the run if it is better. */
static struct comparison compare(const char *test, const struct run *run, const struct run *wanted)
{
    const struct assignment *assignment = run->assignment;
    const struct report *got = run_report(run);
    const struct report *right = run_report(wanted);
    struct comparison c = {.test = test,
                           .run = run,
                           .got = got,
                           .wanted = right,
                           .shown = &got->total,
                           .right = &right->total,
                           .accuracy = accuracy_of(assignment, &got->total, &right->total)};
    struct comparison worst = c;
    for (guint core = 0; core < MIN(core_lines(got), core_lines(right)); core++) {
        enum accuracy accuracy =
            accuracy_of(assignment, report_core(got, core), report_core(right, core));
        if (!core || accuracy < worst.accuracy) {
            worst.shown = report_core(got, core);
            worst.right = report_core(right, core);
            worst.accuracy = accuracy;
        }
    }
    if (worst.accuracy > c.accuracy || !got->total.line)
        c = worst;
    g_autofree char *printed = printer_figures(c.shown);
    g_autofree char *expected = printer_figures(c.right);
    c.detail = g_strdup_printf("%s has %s%s; expected %s", run->path, printed,
                               c.shown == &got->total ? "" : " for a core", expected);
    return c;
}

/* Whether a run on several cores has every core right, and the total wrong. */
static bool only_total_is_wrong(const GPtrArray *runs, const GPtrArray *reference, enum part part)
{
    for (guint i = 0; i < reference->len; i++) {
        const struct run *wanted = reference->pdata[i];
        const struct run *run = logs_find(runs, wanted);
        if (!run_is_asked_for(wanted, part) || !is_usable(run))
            continue;
        const struct report *got = run_report(run);
        const struct report *right = run_report(wanted);
        if (cores_distance(got, right) == 0 && distance(&got->total, &right->total) > NEAR_POINTS)
            return true;
    }
    return false;
}

void logs_examine(struct evidence *evidence, enum part part, const GPtrArray *runs,
                  const GPtrArray *reference)
{
    bool unsummed = only_total_is_wrong(runs, reference, part);
    unsigned in_all = ~0U;
    unsigned in_some = 0;
    evidence->by_run = true;
    for (guint i = 0; i < reference->len; i++) {
        const struct run *wanted = reference->pdata[i];
        if (!run_is_asked_for(wanted, part))
            continue;
        g_autofree char *test =
            g_strdup_printf("log/%s_%s_c%" PRIu64, wanted->driver, wanted->app, wanted->cores);
        const struct run *run = logs_find(runs, wanted);
        if (!is_usable(run)) {
            add_unusable(evidence, part, test, runs, wanted);
            continue;
        }
        struct comparison c = compare(test, run, wanted);
        bool excused = unsummed && c.accuracy == ACCURACY_NOT_COUNTED && run->cores == 1;
        if (part == PART_A)
            examine_printing(evidence, &c, excused);
        examine_counting(evidence, &c, excused);
        examine_timing(evidence, &c, excused);
        if (c.accuracy != ACCURACY_EXACT && !excused) {
            unsigned symptoms = symptoms_of(&c);
            in_all &= symptoms;
            in_some |= symptoms;
        }
        g_free(c.detail);
    }
    /* One run can look swapped or uncounted by chance; the other symptoms are never accidents. */
    unsigned by_chance = SYMPTOM_UNITS_SWAPPED | SYMPTOM_NEVER_COUNTED | SYMPTOM_NO_LINE;
    evidence->symptoms |= in_some & (in_all | ~by_chance);
}
