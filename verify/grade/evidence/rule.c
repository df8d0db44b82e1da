/*
 * One mistake should cost one criterion. So we first learn where this solution puts a lone wait
 * for each unit, and then ask of every other stepped test only whether the right wait was charged,
 * to wherever that is. A solution with two units swapped thus still shows that it picks the right
 * warp. Units are known by their places here, so that any of them can be the remainder.
 */
#include "grade/evidence/rule.h"

#include "vortex/micro/steps.h"

#include <math.h>

#define MAX_EXACT 0x1p53 /* of a double */
#define MAX_OVERLAP 4096
#define GATE_WAITS 2 /* see emit_gate() */

/* An amount for each of the three counters. */
struct vector {
    double of[3];
};

/* Where one cycle of a wait for each unit goes. */
struct mapping {
    bool known[UNIT_COUNT];
    struct vector cycle[UNIT_COUNT];
    int late; /* cycles of each wait that may be missing */
    int margin;
};

static const struct mapping right_mapping = {
    .known = {true, true, true, true},
    .cycle = {{{0, 0, 0}}, {{1, 0, 0}}, {{0, 1, 0}}, {{0, 0, 1}}},
    .late = 0,
    .margin = 0};

/* a + times * b */
static struct vector plus(struct vector a, double times, struct vector b)
{
    for (int i = 0; i < 3; i++)
        a.of[i] += times * b.of[i];
    return a;
}

static double sum(struct vector a)
{
    return a.of[0] + a.of[1] + a.of[2];
}

static bool equal(struct vector a, struct vector b)
{
    if (a.of[0] != b.of[0])
        return false;
    if (a.of[1] != b.of[1])
        return false;
    return a.of[2] == b.of[2];
}

static const struct vector zero;

bool sample_agrees(const struct sample *sample, enum counter counter)
{
    for (int p = 0; p < (int)sample->test->programs->len; p++)
        for (int core = 0; core < MICRO_MAX_CORES; core++)
            if (test_total(sample->test, p, core, counter) !=
                    test_total(sample->unpatched, p, core, counter) ||
                test_growth(sample->test, p, core, counter) !=
                    test_growth(sample->unpatched, p, core, counter))
                return false;
    return true;
}

/* The run whose stall totals are to be believed. The student's own may be the mistake. */
static const struct test *trusted_run(const struct sample *sample)
{
    return sample_agrees(sample, COUNTER_CYCLES) ? sample->unpatched : sample->test;
}

static int steps(const struct sample *sample)
{
    return (int)sample->test->programs->len - 1;
}

/* The stall cycles that a step adds. */
static double added(const struct sample *sample, int step, int core)
{
    const struct test *test = trusted_run(sample);
    return step > steps(sample) ? 0
                                : test_growth(test, step, core, COUNTER_STALLS) -
                                      test_growth(test, step - 1, core, COUNTER_STALLS);
}

/* What the counters gain from the first program to that of a step. */
static struct vector response(const struct sample *sample, int step, int core)
{
    struct vector gain;
    for (enum counter counter = COUNTER_FPU; counter <= COUNTER_SFU; counter++)
        gain.of[counter - COUNTER_FPU] = test_growth(sample->test, step, core, counter) -
                                         test_growth(sample->test, 0, core, counter);
    return gain;
}

static enum cause cause_of(const struct sample *sample, int step)
{
    enum cause cause = test_program(sample->test, step)->cause;
    return cause <= CAUSE_SFU ? (enum cause)place_of(sample->test->assignment, (enum unit)cause)
                              : cause;
}

static struct vector cycle_of(const struct mapping *mapping, const struct sample *sample, int step)
{
    return step <= steps(sample) && cause_of(sample, step) <= CAUSE_SFU
               ? mapping->cycle[cause_of(sample, step)]
               : zero;
}

static double slack_of(const struct mapping *mapping, const struct sample *sample)
{
    return (double)mapping->late * steps(sample) * test_program(sample->test, 0)->iterations;
}

/* Cycles may only be missing, except that the gate's waits may lose more in the first program. */
static bool fits(const struct mapping *mapping, const struct sample *sample, struct vector got,
                 struct vector wanted)
{
    double gate = (double)mapping->margin * GATE_WAITS * test_program(sample->test, 0)->iterations *
                  (cause_of(sample, 0) == CAUSE_FPU);
    for (int i = 0; i < 3; i++) {
        double noise = gate * mapping->cycle[UNIT_FPU].of[i];
        double least = wanted.of[i] > 0 ? wanted.of[i] - slack_of(mapping, sample) : wanted.of[i];
        if (!(got.of[i] >= least - noise && got.of[i] <= wanted.of[i] + noise))
            return false;
    }
    return true;
}

/* Whether each core's counters gain a for each cycle of the first wait and b for the second's. */
static bool gains(const struct mapping *mapping, const struct sample *sample, struct vector a,
                  struct vector b, struct vector extra)
{
    for (int core = 0; core < MICRO_MAX_CORES; core++) {
        struct vector wanted =
            plus(plus(core ? zero : extra, added(sample, 1, core), a), added(sample, 2, core), b);
        if (!fits(mapping, sample, response(sample, steps(sample), core), wanted))
            return false;
    }
    return true;
}

/* Whether some cycles in which both wait each add shift to what the rule gives. */
static bool overlaps(const struct mapping *mapping, const struct sample *sample,
                     struct vector shift)
{
    for (int cycles = 1; cycles <= MIN(added(sample, 1, 0), MAX_OVERLAP); cycles++)
        if (gains(mapping, sample, cycle_of(mapping, sample, 1), cycle_of(mapping, sample, 2),
                  plus(zero, cycles, shift)))
            return true;
    return false;
}

static bool is_misled(const struct mapping *mapping, const struct sample *sample)
{
    struct vector a = cycle_of(mapping, sample, 1);
    double wait = added(sample, 1, 0);
    for (int cycles = 1; cycles <= MIN(wait, MAX_OVERLAP); cycles++)
        if (fits(mapping, sample, response(sample, 1, 0),
                 plus(plus(zero, wait - cycles, a), cycles, cycle_of(mapping, sample, 2))))
            return true;
    return false;
}

static unsigned behaviours_of(const struct mapping *mapping, const struct sample *sample)
{
    struct vector a = cycle_of(mapping, sample, 1);
    struct vector b = cycle_of(mapping, sample, 2);
    bool fp = strstr(sample->test->name, "/fp/");
    unsigned behaviours = gains(mapping, sample, a, b, zero) ? BEHAVES_RIGHT : BEHAVES_WRONG;
    behaviours |= gains(mapping, sample, zero, zero, zero) ? BEHAVES_NOTHING : 0;
    behaviours |= gains(mapping, sample, a, zero, zero) ? BEHAVES_FIRST_ONLY : 0;
    if (gains(&right_mapping, sample,
              right_mapping.cycle[place_of(sample->test->assignment, fp ? UNIT_FPU : UNIT_ALU)],
              zero, zero))
        behaviours |= BEHAVES_CONSUMER;
    if (steps(sample) == 2) {
        behaviours |= overlaps(mapping, sample, plus(b, -1, a)) ? BEHAVES_SECOND_WINS : 0;
        behaviours |= overlaps(mapping, sample, b) ? BEHAVES_BOTH : 0;
        behaviours |= is_misled(mapping, sample) ? BEHAVES_MISLED : 0;
    }
    return behaviours;
}

static const struct sample *find(const struct assignment *assignment, const GArray *samples,
                                 const char *scene, enum unit unit)
{
    g_autofree char *name =
        g_strdup_printf("attribution/%s=%s", scene, unit_names[unit_in(assignment, unit)]);
    for (guint i = 0; i < samples->len; i++)
        if (g_str_equal(g_array_index(samples, struct sample, i).test->name, name))
            return &g_array_index(samples, struct sample, i);
    return NULL;
}

/* A solution that overlooks one operand or warp may still show its mapping on another. */
static const struct sample *learn_unit(const struct assignment *assignment, struct mapping *mapping,
                                       const GArray *samples, enum unit unit)
{
    const struct sample *used = NULL;
    for (const char *const *scene = ARGV("one/int/rs1", "one/int/rs2", "one/int/rd",
                                         "warps/only-warp2", "warps/only-warp4");
         *scene; scene++) {
        const struct sample *sample = find(assignment, samples, *scene, unit);
        used = used ? used : sample;
        if (!sample || test_outcome(sample->test) != OUTCOME_PASSED || added(sample, 1, 0) <= 0)
            continue;
        struct mapping lenient = right_mapping;
        lenient.margin = mapping->margin;
        lenient.late = MAX(mapping->margin, 1);
        struct vector cycle = right_mapping.cycle[unit];
        if (!gains(&lenient, sample, cycle, zero, zero))
            for (int i = 0; i < 3; i++)
                cycle.of[i] =
                    round((response(sample, 1, 0).of[i] + slack_of(&lenient, sample) / 2) /
                          added(sample, 1, 0));
        if (mapping->known[unit] && equal(cycle, zero))
            continue;
        used = sample;
        mapping->cycle[unit] = cycle;
        mapping->known[unit] = gains(&lenient, sample, cycle, zero, zero);
        if (!mapping->known[unit] || unit == PLACE_REMAINDER || !equal(cycle, zero))
            break;
    }
    return used;
}

static char *figures(const struct sample *sample)
{
    const struct assignment *assignment = sample->test->assignment;
    if (test_outcome(sample->test) != OUTCOME_PASSED)
        return g_strdup(test_failure(sample->test));
    g_autofree char *got = charges_text(assignment, steps_charges(sample->test, -1, ALL_CORES));
    g_autofree char *wanted =
        charges_text(assignment, steps_answer(trusted_run(sample), ALL_CORES));
    return g_strdup_printf("charged %s; the rule gives %s%s", got, wanted,
                           g_str_equal(got, wanted) ? ", on other cores" : "");
}

static void add(struct evidence *evidence, const struct sample *sample, enum property property,
                enum outcome outcome, bool proves)
{
    enum outcome ran = test_outcome(sample->test);
    g_autofree char *detail = outcome == OUTCOME_PASSED && ran == outcome ? NULL : figures(sample);
    evidence_add(evidence, sample->test->name, property, ran == OUTCOME_PASSED ? outcome : ran,
                 proves, detail);
}

/* The unit that alone gets the cycle, or UNIT_COUNT if several do. */
static enum unit target_of(struct vector cycle)
{
    enum unit target = PLACE_REMAINDER;
    for (enum unit unit = UNIT_FPU; unit < UNIT_COUNT; unit++)
        if (cycle.of[unit - UNIT_FPU] != 0)
            target = target == PLACE_REMAINDER && cycle.of[unit - UNIT_FPU] > 0 ? unit : UNIT_COUNT;
    return target;
}

static unsigned symptoms_of(const struct mapping *mapping)
{
    unsigned reached = 0;
    bool dropped = false;
    bool misdirected = false;
    for (enum unit unit = 0; unit < UNIT_COUNT; unit++) {
        enum unit target = target_of(mapping->cycle[unit]);
        if (!mapping->known[unit] || target == UNIT_COUNT || sum(mapping->cycle[unit]) > 1)
            return 0;
        reached |= 1U << target;
        dropped = dropped || (target != unit && target == PLACE_REMAINDER);
        misdirected = misdirected || (target != unit && target != PLACE_REMAINDER);
    }
    if (!(reached & (reached - 1)))
        return reached == 1U << PLACE_REMAINDER ? 0 : SYMPTOM_ONE_UNIT;
    if (reached == (1U << UNIT_COUNT) - 1)
        return misdirected ? SYMPTOM_UNITS_SWAPPED : 0;
    if (misdirected)
        return SYMPTOM_UNIT_MISDIRECTED;
    return dropped ? SYMPTOM_UNIT_DROPPED : 0;
}

static struct mapping learn(struct evidence *evidence, const GArray *samples, int margin)
{
    struct mapping mapping = {.late = margin, .margin = margin};
    const struct sample *used[UNIT_COUNT];
    bool some_right = false;
    bool all_late = !margin;
    bool some_late = false;
    for (enum unit unit = 0; unit < UNIT_COUNT; unit++) {
        used[unit] = learn_unit(evidence->assignment, &mapping, samples, unit);
        some_right = some_right || (unit && mapping.known[unit] && sum(mapping.cycle[unit]) > 0);
        if (!mapping.known[unit] || equal(mapping.cycle[unit], zero))
            continue;
        double iterations = test_program(used[unit]->test, 0)->iterations;
        bool late = equal(response(used[unit], 1, 0),
                          plus(zero, added(used[unit], 1, 0) - iterations, mapping.cycle[unit]));
        all_late = all_late && late;
        some_late = some_late || late;
    }
    mapping.late = MAX(margin, some_late);
    evidence->symptoms |= symptoms_of(&mapping) | (some_late && all_late ? SYMPTOM_LATE_CYCLE : 0);
    for (enum unit unit = 0; unit < UNIT_COUNT; unit++) {
        bool right = mapping.known[unit] && target_of(mapping.cycle[unit]) == unit;
        /* A counter that gets the remainder's waits too has not told its unit apart. */
        bool proves =
            unit ? !equal(mapping.cycle[unit], mapping.cycle[PLACE_REMAINDER]) : some_right;
        if (used[unit])
            add(evidence, used[unit], PROPERTY_UNIT,
                !right   ? OUTCOME_WRONG_COUNT
                : proves ? OUTCOME_PASSED
                         : OUTCOME_HIDDEN,
                proves);
    }
    return mapping;
}

/* Whether two waits compete for the same cycles. */
static bool competes(const struct sample *sample)
{
    return steps(sample) == 2 && (sample->test->shares_slice || cause_of(sample, 0) == CAUSE_FPU);
}

/* Whether, with this mapping, a wrong choice would change the stepped test's counts. */
static bool tells_apart(const struct mapping *mapping, const struct sample *sample)
{
    struct vector a = cycle_of(mapping, sample, 1);
    struct vector b = cycle_of(mapping, sample, 2);
    if (cause_of(sample, 1) > CAUSE_SFU)
        return equal(mapping->cycle[PLACE_REMAINDER], zero) &&
               sum(mapping->cycle[UNIT_FPU]) + sum(mapping->cycle[UNIT_LSU]) > 0;
    int step = competes(sample) ? 1 : steps(sample);
    struct vector other = competes(sample) ? b : mapping->cycle[PLACE_REMAINDER];
    return added(sample, step, ALL_CORES) > 0 && !equal(step == 1 ? a : b, other);
}

static bool is_known(const struct mapping *mapping, const struct sample *sample)
{
    for (int step = 1; step <= steps(sample); step++)
        if (cause_of(sample, step) <= CAUSE_SFU && !mapping->known[cause_of(sample, step)])
            return false;
    return true;
}

/* Returns whether it counts some cycle twice. */
static bool examine_once(struct evidence *evidence, const struct mapping *mapping,
                         const struct sample *sample)
{
    double waits = added(sample, 1, 0) + added(sample, 2, 0);
    double counted = sum(response(sample, 2, 0));
    struct mapping lenient = *mapping;
    lenient.cycle[UNIT_FPU] = right_mapping.cycle[UNIT_FPU];
    bool whole =
        fits(&lenient, sample, (struct vector){.of = {counted}}, (struct vector){.of = {waits}});
    bool telling = cause_of(sample, 1) != (enum cause)PLACE_REMAINDER &&
                   cause_of(sample, 2) != (enum cause)PLACE_REMAINDER;
    bool over = !whole && counted > waits;
    add(evidence, sample, PROPERTY_ONCE, over ? OUTCOME_WRONG_COUNT : OUTCOME_PASSED,
        telling && whole && waits > 0);
    return over;
}

/* Counts from before the kernel cancel in a stepped test, and so need a test of their own. */
static void examine_start(struct evidence *evidence, const struct sample *sample)
{
    double counted = 0;
    for (enum counter counter = COUNTER_FPU; counter <= COUNTER_SFU; counter++)
        counted += test_total(sample->test, -1, ALL_CORES, counter);
    double stalls = test_total(trusted_run(sample), -1, ALL_CORES, COUNTER_STALLS);
    if (!(counted > stalls)) {
        add(evidence, sample, PROPERTY_ONCE, OUTCOME_PASSED, false);
        return;
    }
    g_autofree char *detail =
        g_strdup_printf("the three counters add up to %.0f, with %.0f stalls", counted, stalls);
    evidence_add(evidence, sample->test->name, PROPERTY_ONCE, OUTCOME_WRONG_COUNT, false, detail);
    /* No mistake of the rule counts the few stalls of a kernel's start several times over. */
    if (counted > UNIT_COUNT * MICRO_WARPS * stalls &&
        charges_fit(steps_charges(sample->test, -1, ALL_CORES), (struct charges){0}, 0))
        evidence->symptoms |= SYMPTOM_UNINITIALISED;
}

static bool charges_any(const struct mapping *mapping)
{
    for (enum unit unit = 0; unit < UNIT_COUNT; unit++)
        if (!equal(mapping->cycle[unit], zero))
            return true;
    return false;
}

/* rivals_ran: some test in which two warps compete ran to its end. */
static void examine_choice(struct evidence *evidence, const struct mapping *mapping,
                           const struct sample *sample, bool counts_twice, bool rivals_ran)
{
    bool ran = test_outcome(sample->test) == OUTCOME_PASSED;
    bool known = is_known(mapping, sample);
    struct observation seen = {.test = g_intern_string(sample->test->name),
                               .behaviours =
                                   !ran ? BEHAVES_CRASHED : behaviours_of(mapping, sample)};
    /* Where no lone wait at all is charged, this one's is not overlooked for its place. */
    if (!charges_any(mapping))
        seen.behaviours &= ~(unsigned)BEHAVES_NOTHING;
    bool right = known && seen.behaviours & BEHAVES_RIGHT;
    bool proves = right && tells_apart(mapping, sample);
    enum outcome outcome = OUTCOME_PASSED;
    if (known && !right && !(counts_twice && seen.behaviours & BEHAVES_BOTH))
        outcome = OUTCOME_WRONG_COUNT;
    else if (!right || (!proves && tells_apart(&right_mapping, sample)))
        outcome = OUTCOME_HIDDEN;
    /* A lone warp does not show which of two would win. */
    bool moot = !rivals_ran && strstr(sample->test->name, "/warps/");
    add(evidence, sample, PROPERTY_CHOICE, outcome, proves && !moot);
    g_array_append_val(evidence->observations, seen);
}

static void examine_exactly(struct evidence *evidence, const struct sample *sample, int margin)
{
    bool right = true;
    for (int core = 0; core < MICRO_MAX_CORES; core++)
        right = right && charges_fit(steps_charges(sample->test, -1, core),
                                     steps_answer(trusted_run(sample), core),
                                     margin * steps_waits(sample->test, core));
    add(evidence, sample, PROPERTY_EXACT, right ? OUTCOME_PASSED : OUTCOME_WRONG_COUNT,
        sample->test->must_stall && cause_of(sample, 1) != (enum cause)PLACE_REMAINDER);
}

bool rule_examine(struct evidence *evidence, const GArray *samples, int margin)
{
    struct mapping mapping = learn(evidence, samples, margin);
    bool counts_twice[2] = {false, false}; /* among operands, and among warps */
    bool live = false;
    bool all_ran = true;
    bool rivals_ran = false;
    bool wrapped = false;
    for (guint i = 0; i < samples->len; i++) {
        const struct sample *sample = &g_array_index(samples, struct sample, i);
        if (competes(sample) && examine_once(evidence, &mapping, sample))
            counts_twice[sample->test->shares_slice] = true;
        if (sample->test->no_stall)
            examine_start(evidence, sample);
        for (enum unit unit = UNIT_FPU; unit < UNIT_COUNT; unit++)
            live = live || fabs(steps_charges(sample->test, -1, ALL_CORES).of[unit]) > 0;
        for (enum counter counter = COUNTER_FPU; counter <= COUNTER_SFU; counter++)
            wrapped = wrapped || test_total(sample->test, -1, ALL_CORES, counter) > MAX_EXACT ||
                      test_growth(sample->test, -1, ALL_CORES, counter) < 0;
        bool ran = test_outcome(sample->test) == OUTCOME_PASSED;
        all_ran = all_ran && ran;
        rivals_ran = rivals_ran || (ran && sample->test->shares_slice);
    }
    for (guint i = 0; i < samples->len; i++) {
        const struct sample *sample = &g_array_index(samples, struct sample, i);
        if (steps(sample) == 1 || steps(sample) == 2)
            examine_choice(evidence, &mapping, sample, counts_twice[sample->test->shares_slice],
                           rivals_ran);
        examine_exactly(evidence, sample, margin);
    }
    evidence->symptoms |= !live && all_ran ? SYMPTOM_NEVER_COUNTED : 0;
    /* A counter that has run below zero only seems to stand still. */
    if (wrapped)
        evidence->symptoms &=
            ~(unsigned)(SYMPTOM_UNIT_DROPPED | SYMPTOM_UNINITIALISED | SYMPTOM_NEVER_COUNTED);
    return live;
}
