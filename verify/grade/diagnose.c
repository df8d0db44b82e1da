/*
 * The tests are examined from the simplest up. A mistake that is found explains some tests, which
 * are set aside, or bends all of them in a known way, which later tests allow for. So one mistake
 * is named once, and a second one is still seen.
 */
#include "grade/diagnose.h"

#include "base/text.h"
#include "micro/judge.h"
#include "micro/runner.h"

#include <math.h>

#define PREFIX "attribution/"

struct sample {
    const char *name; /* without PREFIX */
    const json_t *test;
    struct judgement judgement;
    bool explained;
};

struct inquiry {
    enum part part;
    GArray *findings;
    GArray *samples;
    int margin;
    enum unit goes_to[UNIT_COUNT]; /* where the student's version puts each unit's waits */
};

static struct sample *sample_at(const struct inquiry *inquiry, guint index)
{
    return &g_array_index(inquiry->samples, struct sample, index);
}

static void sample_clear(void *sample)
{
    judgement_clear(&((struct sample *)sample)->judgement);
}

/* The first sample from *index on that matches a glob and is not explained. */
static struct sample *next(const struct inquiry *inquiry, const char *glob, guint *index)
{
    while (*index < inquiry->samples->len) {
        struct sample *sample = sample_at(inquiry, (*index)++);
        if (!sample->explained && g_pattern_match_simple(glob, sample->name))
            return sample;
    }
    return NULL;
}

static struct sample *find(const struct inquiry *inquiry, const char *glob)
{
    return next(inquiry, glob, &(guint){0});
}

static double slack_of(const struct inquiry *inquiry, const struct sample *sample)
{
    return inquiry->margin * judge_waits(sample->test, -1);
}

/* How far the charge to a unit is above the answer, given the mistakes found so far. */
static double excess(const struct inquiry *inquiry, const struct sample *sample, enum unit unit)
{
    double wanted = 0;
    for (enum unit source = 0; source < UNIT_COUNT; source++)
        wanted += inquiry->goes_to[source] == unit ? sample->judgement.wanted[source] : 0;
    double difference = sample->judgement.got[unit] - wanted;
    return fabs(difference) <= slack_of(inquiry, sample) ? 0 : difference;
}

static bool fails(const struct inquiry *inquiry, const struct sample *sample)
{
    for (enum unit unit = 0; unit < UNIT_COUNT; unit++)
        if (excess(inquiry, sample, unit) != 0)
            return true;
    /* Counts on the wrong core, or from before the kernel, leave the sums right. */
    return !inquiry->findings->len && sample->judgement.status == STATUS_FAILED;
}

static struct sample *first_failure(const struct inquiry *inquiry, const char *glob)
{
    struct sample *sample;
    for (guint i = 0; (sample = next(inquiry, glob, &i)) && !fails(inquiry, sample);)
        ;
    return sample;
}

static void set_aside(const struct inquiry *inquiry, const char *glob)
{
    struct sample *sample;
    for (guint i = 0; (sample = next(inquiry, glob, &i));)
        sample->explained = true;
}

static void name(struct inquiry *inquiry, const char *mistake, const struct sample *sample)
{
    const char *message = sample->judgement.message;
    findings_add(inquiry->findings, inquiry->part, mistake, PREFIX "%s: %s", sample->name,
                 message ? message : "see this test");
}

/* Names the mistake if a test of the glob fails, and sets aside those of explains. */
static bool blame(struct inquiry *inquiry, const char *glob, const char *mistake,
                  const char *explains)
{
    const struct sample *sample = first_failure(inquiry, glob);
    if (sample) {
        name(inquiry, mistake, sample);
        set_aside(inquiry, explains);
    }
    return sample != NULL;
}

/* Whether the tests of a glob only ever charge too much. */
static bool only_overcounts(const struct inquiry *inquiry, const char *glob)
{
    const struct sample *sample;
    bool over = false;
    for (guint i = 0; (sample = next(inquiry, glob, &i));) {
        for (enum unit unit = UNIT_FPU; unit < UNIT_COUNT; unit++)
            if (excess(inquiry, sample, unit) < 0)
                return false;
        over = over || sample->judgement.got[UNIT_ALU] < 0;
    }
    return over;
}

static bool examine_runs(struct inquiry *inquiry)
{
    struct sample *sample;
    for (guint i = 0; (sample = next(inquiry, "*", &i));) {
        if (test_is_measured(sample->test))
            continue;
        /* The C++ library aborts on an empty list, and a test with no wait has none. */
        const struct sample *control = find(inquiry, "no-stall");
        bool only_fcsr = inquiry->part == PART_A && control && test_is_measured(control->test) &&
                         strstr(sample->judgement.message, "Aborted");
        bool late = strstr(sample->judgement.message, "in time");
        name(inquiry, only_fcsr ? "empty-uses" : late ? "hangs" : "crashes", sample);
        sample->explained = true;
        if (!only_fcsr)
            return false;
    }
    return true;
}

static bool examine_timing(struct inquiry *inquiry, const json_t *unpatched)
{
    static const char *const watched[] = {"instrs", "cycles", "stalls"};
    for (size_t c = 0; c < G_N_ELEMENTS(watched); c++) {
        struct sample *sample;
        for (guint i = 0; (sample = next(inquiry, "*", &i));) {
            const json_t *before = results_find(unpatched, json_get_text(sample->test, "name"));
            double wanted = program_total(before, test_program(before, -1), -1, watched[c]);
            double got =
                program_total(sample->test, test_program(sample->test, -1), -1, watched[c]);
            if (got == wanted)
                continue;
            bool total = g_str_equal(watched[c], "stalls");
            findings_add(inquiry->findings, inquiry->part,
                         total ? "total-changed" : "timing-changed",
                         PREFIX "%s: %.0f %s, and %.0f without the change", sample->name, got,
                         watched[c], wanted);
            if (!total)
                return false;
            sample->explained = true;
        }
    }
    return true;
}

/* The unit that got the wait which a step added; *stray is what went elsewhere. */
static enum unit response(const struct sample *sample, int step, double *stray)
{
    double before[UNIT_COUNT];
    double after[UNIT_COUNT];
    program_charges(sample->test, test_program(sample->test, step - 1), -1, before);
    program_charges(sample->test, test_program(sample->test, step), -1, after);
    enum unit most = UNIT_ALU;
    *stray = 0;
    for (enum unit unit = 0; unit < UNIT_COUNT; unit++) {
        after[unit] -= before[unit];
        *stray += fabs(after[unit]);
        most = after[unit] > after[most] ? unit : most;
    }
    *stray -= after[most];
    return most;
}

static bool examine_counting(struct inquiry *inquiry)
{
    const struct sample *sample;
    double counted = 0;
    for (guint i = 0; (sample = next(inquiry, "*", &i));)
        for (enum unit unit = UNIT_FPU; unit < UNIT_COUNT; unit++)
            counted += fabs(sample->judgement.got[unit]);
    if (counted == 0 && blame(inquiry, "one/*", "never-counted", "*"))
        return false;
    sample = find(inquiry, "no-stall");
    if (sample && sample->judgement.status == STATUS_FAILED && sample->judgement.got[UNIT_ALU] == 0)
        name(inquiry, "uninitialised", sample);
    return true;
}

/* Sees where a wait for one register goes, for each producer. */
static bool examine_units(struct inquiry *inquiry)
{
    const struct sample *proof = first_failure(inquiry, "one/int/rs1=*");
    if (!proof || !first_failure(inquiry, "one/int/rd=*"))
        return true;
    enum unit goes_to[UNIT_COUNT];
    unsigned reached = 0;
    double most_stray = 0;
    for (enum unit unit = 0; unit < UNIT_COUNT; unit++) {
        g_autofree char *glob = g_strconcat("one/int/rs1=", unit_names[unit], NULL);
        const struct sample *sample = find(inquiry, glob);
        double stray = 0;
        goes_to[unit] = sample ? response(sample, 1, &stray) : unit;
        reached |= 1U << goes_to[unit];
        most_stray = fmax(
            most_stray,
            sample ? stray / (double)json_get_int(test_program(sample->test, 0), "iterations") : 0);
    }
    bool straight = memcmp(goes_to, inquiry->goes_to, sizeof goes_to) == 0;
    if (most_stray > inquiry->margin + 1) {
        name(inquiry, "wrong-unit", proof);
        return false;
    }
    if (!(reached & (reached - 1))) {
        name(inquiry, goes_to[UNIT_ALU] == UNIT_ALU ? "consumer-unit" : "one-unit", proof);
        return false;
    }
    if (most_stray > inquiry->margin) {
        name(inquiry, "late-cycle", proof);
        inquiry->margin++;
    }
    for (enum unit unit = 0; unit < UNIT_COUNT && !straight; unit++)
        if (goes_to[unit] != unit)
            name(inquiry,
                 goes_to[unit] == UNIT_ALU && reached != 15 ? "unit-dropped" : "units-swapped",
                 proof);
    memcpy(inquiry->goes_to, goes_to, sizeof goes_to);
    /* One busy register may be two operands of an instruction, and so be counted twice. */
    bool twice = only_overcounts(inquiry, "one/int/rs1=*") && only_overcounts(inquiry, "two/*");
    return !blame(inquiry, "one/int/rs1=*", twice ? "per-operand" : "wrong-unit", "*");
}

/* Whether some unit is right whenever it is first: it wins by its name, not by its place. */
static bool has_favourite(const struct inquiry *inquiry)
{
    for (enum unit unit = 0; unit < UNIT_COUNT; unit++) {
        g_autofree char *first = g_strdup_printf("two/*=%s,*", unit_names[unit]);
        if (find(inquiry, first) && !first_failure(inquiry, first))
            return true;
    }
    return false;
}

static void examine_operands(struct inquiry *inquiry)
{
    blame(inquiry, "one/*/rd=*", "rd-ignored", "*rd=*");
    blame(inquiry, "one/*/rs3=*", "rs3-ignored", "*rs3=*");
    blame(inquiry, "one/*/rs2=*", "source-ignored", "*rs2=*");
    /* Every later test waits on rs1. */
    blame(inquiry, "one/*/rs1=*", "source-ignored", "*");
    const char *mistake = only_overcounts(inquiry, "two/*")      ? "per-operand"
                          : !first_failure(inquiry, "two/*/rs*") ? "rd-last"
                          : has_favourite(inquiry)               ? "unit-priority"
                                                                 : "last-operand";
    blame(inquiry, "two/*", mistake, "two/*");
    blame(inquiry, "files/*", "shared-files", "files/*");
}

/* Whether a warp that waits alone is misled by what another warp only writes. */
static bool warps_interfere(const struct inquiry *inquiry)
{
    const struct sample *sample;
    for (guint i = 0; (sample = next(inquiry, "warps/first=*", &i));) {
        double stray;
        const char *cause = json_get_text(test_program(sample->test, 1), "cause");
        enum unit got = response(sample, 1, &stray);
        for (enum unit unit = 0; unit < UNIT_COUNT; unit++)
            if (g_str_equal(cause, unit_names[unit]) && got != inquiry->goes_to[unit] &&
                !inquiry->margin)
                return true;
    }
    return false;
}

static void examine_warps(struct inquiry *inquiry)
{
    blame(inquiry, "warps/only-*", "first-warp-only", "warps/*");
    bool shared = warps_interfere(inquiry);
    blame(inquiry, "warps/*",
          shared                                ? "shared-warps"
          : only_overcounts(inquiry, "warps/*") ? "per-warp"
                                                : "highest-warp",
          "warps/*");
    blame(inquiry, "slices/*", "one-slice", "slices/*");
    blame(inquiry, "cores/*", "one-core", "cores/*");
}

void diagnose_rule(const struct evidence_set *set, enum part part, GArray *findings)
{
    g_autoptr(GArray) samples = g_array_new(false, false, sizeof(struct sample));
    g_array_set_clear_func(samples, sample_clear);
    g_autoptr(GArray) own = findings_new();
    struct inquiry inquiry = {part,
                              own,
                              samples,
                              results_margin(set->unpatched),
                              {UNIT_ALU, UNIT_FPU, UNIT_LSU, UNIT_SFU}};
    const json_t *tests = json_object_get(set->student, "tests");
    for (size_t i = 0; i < json_array_size(tests); i++) {
        struct sample sample = {.test = json_array_get(tests, i)};
        sample.name = json_get_text(sample.test, "name");
        if (g_hash_table_contains(set->excluded, sample.name) || !text_skip(&sample.name, PREFIX))
            continue;
        sample.judgement = judge_test(sample.test, inquiry.margin);
        g_array_append_val(samples, sample);
    }
    if (examine_runs(&inquiry) && examine_timing(&inquiry, set->unpatched) &&
        examine_counting(&inquiry) && examine_units(&inquiry)) {
        examine_operands(&inquiry);
        examine_warps(&inquiry);
        (void)(blame(&inquiry, "fcsr/*", "no-register", "fcsr/*") ||
               blame(&inquiry, "full-queue/*", "no-register", "full-queue/*"));
        if (!own->len)
            blame(&inquiry, "*", "differs", "*");
    }
    for (guint i = 0; i < own->len; i++) {
        const struct finding *finding = &g_array_index(own, struct finding, i);
        findings_add(findings, part, finding->mistake->id, "%s", finding->evidence);
    }
}
