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
#define GATE_WAITS 2              /* see emit_gate() */
#define COUNTERS (UNIT_COUNT - 1) /* the remainder has none */

/* An amount for each of the three counters. */
struct vector {
    double of[COUNTERS];
};

/* Where one cycle of a wait for each unit goes. */
struct mapping {
    bool known[UNIT_COUNT];
    struct vector cycle[UNIT_COUNT];
    int late;   /* cycles of each wait that may be missing */
    int margin; /* as for judge_test() */
};

static const struct mapping right_mapping = {.known = {true, true, true, true},
                                             .cycle = {[PLACE_REMAINDER] = {.of = {0, 0, 0}},
                                                       [UNIT_FPU] = {.of = {1, 0, 0}},
                                                       [UNIT_LSU] = {.of = {0, 1, 0}},
                                                       [UNIT_SFU] = {.of = {0, 0, 1}}}};

/* a + times * b */
static struct vector plus(struct vector a, double times, struct vector b)
{
    for (int i = 0; i < COUNTERS; i++)
        a.of[i] += times * b.of[i];
    return a;
}

static double sum(struct vector a)
{
    return a.of[0] + a.of[1] + a.of[2];
}

static bool equal(struct vector a, struct vector b)
{
    for (int i = 0; i < COUNTERS; i++)
        if (a.of[i] != b.of[i])
            return false;
    return true;
}

static const struct vector zero;

bool sample_agrees(const struct sample *sample, enum counter counter)
{
    if (!(sample->test->counters & sample->unpatched->counters & counter_bit(counter)))
        return false;
    for (int p = 0; p < (int)sample->test->programs->len; p++) {
        const struct program *own = test_program(sample->test, p);
        const struct program *other = test_program(sample->unpatched, p);
        if (own->outcome != OUTCOME_PASSED || other->outcome != OUTCOME_PASSED)
            return false;
        for (enum length length = 0; length < LENGTH_COUNT; length++)
            for (int core = 0; core < MICRO_MAX_CORES; core++)
                if (own->counts[length][core][counter] != other->counts[length][core][counter])
                    return false;
    }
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
    if (step > steps(sample))
        return 0;
    const struct test *test = trusted_run(sample);
    return test_growth(test, step, core, COUNTER_STALLS) -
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

/* What a step waits for. A unit is given by its place. */
static enum cause cause_of(const struct sample *sample, int step)
{
    enum cause cause = test_program(sample->test, step)->cause;
    if (cause > CAUSE_SFU)
        return cause;
    return (enum cause)place_of(sample->test->assignment, (enum unit)cause);
}

/* Where one cycle of a step's wait goes. */
static struct vector cycle_of(const struct mapping *mapping, const struct sample *sample, int step)
{
    if (step > steps(sample) || cause_of(sample, step) > CAUSE_SFU)
        return zero;
    return mapping->cycle[cause_of(sample, step)];
}

/* The cycles that may be missing in the whole test. */
static double slack_of(const struct mapping *mapping, const struct sample *sample)
{
    return (double)mapping->late * steps(sample) * test_program(sample->test, 0)->iterations;
}

/* Cycles may only be missing, except that the gate's waits may lose more in the first program. */
static bool fits(const struct mapping *mapping, const struct sample *sample, struct vector got,
                 struct vector wanted)
{
    double gate = 0;
    if (cause_of(sample, 0) == CAUSE_FPU)
        gate = (double)mapping->margin * GATE_WAITS * test_program(sample->test, 0)->iterations;
    for (int i = 0; i < COUNTERS; i++) {
        double noise = gate * mapping->cycle[UNIT_FPU].of[i];
        double least = wanted.of[i] > 0 ? wanted.of[i] - slack_of(mapping, sample) : wanted.of[i];
        bool within = got.of[i] >= least - noise && got.of[i] <= wanted.of[i] + noise;
        if (!within)
            return false;
    }
    return true;
}

/*
 * Whether each core's counters gain a for each cycle of the first wait and b for each of the
 * second, and the first core's gain extra besides.
 */
static bool gains(const struct mapping *mapping, const struct sample *sample, struct vector a,
                  struct vector b, struct vector extra)
{
    for (int core = 0; core < MICRO_MAX_CORES; core++) {
        struct vector wanted = core == 0 ? extra : zero;
        wanted = plus(wanted, added(sample, 1, core), a);
        wanted = plus(wanted, added(sample, 2, core), b);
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

/* Whether some cycles of the first wait, while it is alone, go to the second one's counter. */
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
    enum unit consumer = strstr(sample->test->name, "/fp/") ? UNIT_FPU : UNIT_ALU;
    struct vector to_consumer = right_mapping.cycle[place_of(sample->test->assignment, consumer)];
    unsigned behaviours = gains(mapping, sample, a, b, zero) ? BEHAVES_RIGHT : BEHAVES_WRONG;
    if (gains(mapping, sample, zero, zero, zero))
        behaviours |= BEHAVES_NOTHING;
    if (gains(mapping, sample, a, zero, zero))
        behaviours |= BEHAVES_FIRST_ONLY;
    if (gains(&right_mapping, sample, to_consumer, zero, zero))
        behaviours |= BEHAVES_CONSUMER;
    if (steps(sample) != 2)
        return behaviours;
    if (overlaps(mapping, sample, plus(b, -1, a)))
        behaviours |= BEHAVES_SECOND_WINS;
    if (overlaps(mapping, sample, b))
        behaviours |= BEHAVES_BOTH;
    if (is_misled(mapping, sample))
        behaviours |= BEHAVES_MISLED;
    return behaviours;
}

static const struct sample *find_sample(const struct assignment *assignment, const GArray *samples,
                                        const char *situation, enum unit unit)
{
    g_autofree char *name =
        g_strdup_printf("attribution/%s=%s", situation, unit_names[unit_in(assignment, unit)]);
    for (guint i = 0; i < samples->len; i++)
        if (g_str_equal(g_array_index(samples, struct sample, i).test->name, name))
            return &g_array_index(samples, struct sample, i);
    return NULL;
}

/* Where each cycle of a lone wait seems to go. The right place is tried first. */
static struct vector estimate_cycle(const struct mapping *lenient, const struct sample *sample,
                                    enum unit unit)
{
    struct vector cycle = right_mapping.cycle[unit];
    if (gains(lenient, sample, cycle, zero, zero))
        return cycle;
    struct vector gain = response(sample, 1, 0);
    for (int i = 0; i < COUNTERS; i++)
        cycle.of[i] = round((gain.of[i] + slack_of(lenient, sample) / 2) / added(sample, 1, 0));
    return cycle;
}

/*
 * Enters a unit in the mapping, and returns the sample that it went by. A solution that overlooks
 * one operand or warp may still show its mapping on another.
 */
static const struct sample *learn_unit(const struct assignment *assignment, struct mapping *mapping,
                                       const GArray *samples, enum unit unit)
{
    static const char *const situations[] = {"one/int/rs1", "one/int/rs2", "one/int/rd",
                                             "warps/only-warp2", "warps/only-warp4"};
    struct mapping lenient = right_mapping;
    lenient.margin = mapping->margin;
    lenient.late = MAX(mapping->margin, 1);
    const struct sample *used = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(situations); i++) {
        const struct sample *sample = find_sample(assignment, samples, situations[i], unit);
        if (!used)
            used = sample;
        if (!sample || test_outcome(sample->test) != OUTCOME_PASSED || added(sample, 1, 0) <= 0)
            continue;
        struct vector cycle = estimate_cycle(&lenient, sample, unit);
        if (mapping->known[unit] && equal(cycle, zero))
            continue;
        used = sample;
        mapping->cycle[unit] = cycle;
        mapping->known[unit] = gains(&lenient, sample, cycle, zero, zero);
        bool overlooked = mapping->known[unit] && unit != PLACE_REMAINDER && equal(cycle, zero);
        if (!overlooked)
            break;
    }
    return used;
}

static char *describe_charges(const struct sample *sample)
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

/* outcome counts only if the test ran to its end. */
static void add(struct evidence *evidence, const struct sample *sample, enum property property,
                enum outcome outcome, bool proves)
{
    if (test_outcome(sample->test) != OUTCOME_PASSED)
        outcome = test_outcome(sample->test);
    g_autofree char *detail = outcome == OUTCOME_PASSED ? NULL : describe_charges(sample);
    evidence_add(evidence, sample->test->name, property, outcome, proves, detail);
}

/* The unit that alone gets the cycle, or UNIT_COUNT if several do, or if a counter goes down. */
static enum unit target_of(struct vector cycle)
{
    enum unit target = PLACE_REMAINDER;
    for (enum unit unit = UNIT_FPU; unit < UNIT_COUNT; unit++) {
        double amount = cycle.of[unit - UNIT_FPU];
        if (amount == 0)
            continue;
        bool alone = target == PLACE_REMAINDER && amount > 0;
        if (!alone)
            return UNIT_COUNT;
        target = unit;
    }
    return target;
}

static unsigned symptoms_of(const struct mapping *mapping)
{
    bool reached[UNIT_COUNT] = {false};
    int targets = 0;
    bool dropped = false;
    bool misdirected = false;
    for (enum unit unit = 0; unit < UNIT_COUNT; unit++) {
        enum unit target = target_of(mapping->cycle[unit]);
        if (!mapping->known[unit] || target == UNIT_COUNT || sum(mapping->cycle[unit]) > 1)
            return 0;
        if (!reached[target])
            targets++;
        reached[target] = true;
        if (target == unit)
            continue;
        if (target == PLACE_REMAINDER)
            dropped = true;
        else
            misdirected = true;
    }
    if (targets == 1)
        return reached[PLACE_REMAINDER] ? 0 : SYMPTOM_ONE_UNIT;
    if (targets == UNIT_COUNT)
        return misdirected ? SYMPTOM_UNITS_SWAPPED : 0;
    if (misdirected)
        return SYMPTOM_UNIT_MISDIRECTED;
    return dropped ? SYMPTOM_UNIT_DROPPED : 0;
}

/* Looks whether lone waits lack one cycle each. used has the sample that each unit was learnt from.
 */
static void learn_lateness(struct evidence *evidence, struct mapping *mapping,
                           const struct sample *const used[UNIT_COUNT])
{
    int late = 0;
    int in_time = 0;
    for (enum unit unit = 0; unit < UNIT_COUNT; unit++) {
        if (!mapping->known[unit] || equal(mapping->cycle[unit], zero))
            continue;
        double iterations = test_program(used[unit]->test, 0)->iterations;
        struct vector if_late =
            plus(zero, added(used[unit], 1, 0) - iterations, mapping->cycle[unit]);
        if (equal(response(used[unit], 1, 0), if_late))
            late++;
        else
            in_time++;
    }
    mapping->late = MAX(mapping->margin, late ? 1 : 0);
    if (late && !in_time && !mapping->margin)
        evidence->symptoms |= SYMPTOM_LATE_CYCLE;
}

/* Whether the test of a unit's lone wait shows that the solution tells that unit from others. */
static bool unit_is_told_apart(const struct mapping *mapping, enum unit unit)
{
    /* A counter that gets the remainder's waits too has not told its unit apart. */
    if (unit != PLACE_REMAINDER)
        return !equal(mapping->cycle[unit], mapping->cycle[PLACE_REMAINDER]);
    for (enum unit other = UNIT_FPU; other < UNIT_COUNT; other++)
        if (mapping->known[other] && sum(mapping->cycle[other]) > 0)
            return true;
    return false;
}

static void examine_unit(struct evidence *evidence, const struct mapping *mapping,
                         const struct sample *sample, enum unit unit)
{
    bool proves = unit_is_told_apart(mapping, unit);
    enum outcome outcome = OUTCOME_WRONG_COUNT;
    if (mapping->known[unit] && target_of(mapping->cycle[unit]) == unit)
        outcome = proves ? OUTCOME_PASSED : OUTCOME_HIDDEN;
    add(evidence, sample, PROPERTY_UNIT, outcome, proves);
}

static struct mapping learn(struct evidence *evidence, const GArray *samples, int margin)
{
    struct mapping mapping = {.margin = margin};
    const struct sample *used[UNIT_COUNT];
    for (enum unit unit = 0; unit < UNIT_COUNT; unit++)
        used[unit] = learn_unit(evidence->assignment, &mapping, samples, unit);
    learn_lateness(evidence, &mapping, used);
    evidence->symptoms |= symptoms_of(&mapping);
    for (enum unit unit = 0; unit < UNIT_COUNT; unit++)
        if (used[unit])
            examine_unit(evidence, &mapping, used[unit], unit);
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
    if (competes(sample))
        return added(sample, 1, ALL_CORES) > 0 && !equal(a, b);
    struct vector last = cycle_of(mapping, sample, steps(sample));
    return added(sample, steps(sample), ALL_CORES) > 0 &&
           !equal(last, mapping->cycle[PLACE_REMAINDER]);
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
    bool both_counted = cause_of(sample, 1) != (enum cause)PLACE_REMAINDER &&
                        cause_of(sample, 2) != (enum cause)PLACE_REMAINDER;
    bool over = !whole && counted > waits;
    add(evidence, sample, PROPERTY_ONCE, over ? OUTCOME_WRONG_COUNT : OUTCOME_PASSED,
        both_counted && whole && waits > 0);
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

/* competing_ran: some test in which two warps compete ran to its end. */
static void examine_choice(struct evidence *evidence, const struct mapping *mapping,
                           const struct sample *sample, bool counts_twice, bool competing_ran)
{
    bool ran = test_outcome(sample->test) == OUTCOME_PASSED;
    bool known = is_known(mapping, sample);
    struct observation seen = {.test = g_intern_string(sample->test->name),
                               .behaviours =
                                   ran ? behaviours_of(mapping, sample) : BEHAVES_CRASHED};
    /* Where no lone wait at all is charged, this one's is not overlooked for its place. */
    if (!charges_any(mapping))
        seen.behaviours &= ~(unsigned)BEHAVES_NOTHING;
    bool right = known && (seen.behaviours & BEHAVES_RIGHT);
    /* Counting a cycle twice has its own criterion. */
    bool excused = counts_twice && (seen.behaviours & BEHAVES_BOTH);
    bool proves = right && tells_apart(mapping, sample);
    enum outcome outcome = OUTCOME_PASSED;
    if (known && !right && !excused)
        outcome = OUTCOME_WRONG_COUNT;
    else if (!right || (!proves && tells_apart(&right_mapping, sample)))
        outcome = OUTCOME_HIDDEN;
    /* A lone warp does not show which of two would win. */
    bool inconclusive = !competing_ran && strstr(sample->test->name, "/warps/");
    add(evidence, sample, PROPERTY_CHOICE, outcome, proves && !inconclusive);
    g_array_append_val(evidence->observations, seen);
}

static bool is_exact(const struct sample *sample, int margin)
{
    for (int core = 0; core < MICRO_MAX_CORES; core++) {
        struct charges got = steps_charges(sample->test, -1, core);
        struct charges wanted = steps_answer(trusted_run(sample), core);
        if (!charges_fit(got, wanted, margin * steps_waits(sample->test, core)))
            return false;
    }
    return true;
}

static void examine_exactly(struct evidence *evidence, const struct sample *sample, int margin)
{
    bool proves = sample->test->must_stall && cause_of(sample, 1) != (enum cause)PLACE_REMAINDER;
    add(evidence, sample, PROPERTY_EXACT,
        is_exact(sample, margin) ? OUTCOME_PASSED : OUTCOME_WRONG_COUNT, proves);
}

/* What the stepped tests show when they are taken together. */
struct overview {
    bool live;    /* some counter moves */
    bool wrapped; /* some counter has run below zero */
    bool all_ran;
    bool competing_ran; /* some test in which two warps compete ran to its end */
};

static struct overview overview_of(const GArray *samples)
{
    struct overview overview = {.all_ran = true};
    for (guint i = 0; i < samples->len; i++) {
        const struct test *test = g_array_index(samples, struct sample, i).test;
        struct charges charges = steps_charges(test, -1, ALL_CORES);
        for (enum unit unit = UNIT_FPU; unit < UNIT_COUNT; unit++)
            if (fabs(charges.of[unit]) > 0)
                overview.live = true;
        for (enum counter counter = COUNTER_FPU; counter <= COUNTER_SFU; counter++)
            if (test_total(test, -1, ALL_CORES, counter) > MAX_EXACT ||
                test_growth(test, -1, ALL_CORES, counter) < 0)
                overview.wrapped = true;
        if (test_outcome(test) != OUTCOME_PASSED)
            overview.all_ran = false;
        else if (test->shares_slice)
            overview.competing_ran = true;
    }
    return overview;
}

bool rule_examine(struct evidence *evidence, const GArray *samples, int margin)
{
    struct mapping mapping = learn(evidence, samples, margin);
    struct overview overview = overview_of(samples);
    bool twice_among_warps = false;
    bool twice_among_operands = false;
    for (guint i = 0; i < samples->len; i++) {
        const struct sample *sample = &g_array_index(samples, struct sample, i);
        if (competes(sample)) {
            bool twice = examine_once(evidence, &mapping, sample);
            if (twice && sample->test->shares_slice)
                twice_among_warps = true;
            else if (twice)
                twice_among_operands = true;
        }
        if (sample->test->no_stall)
            examine_start(evidence, sample);
    }
    for (guint i = 0; i < samples->len; i++) {
        const struct sample *sample = &g_array_index(samples, struct sample, i);
        bool twice = sample->test->shares_slice ? twice_among_warps : twice_among_operands;
        if (steps(sample) == 1 || steps(sample) == 2)
            examine_choice(evidence, &mapping, sample, twice, overview.competing_ran);
        examine_exactly(evidence, sample, margin);
    }
    if (!overview.live && overview.all_ran)
        evidence->symptoms |= SYMPTOM_NEVER_COUNTED;
    /* A counter that has run below zero only seems to stand still. */
    if (overview.wrapped)
        evidence->symptoms &=
            ~(unsigned)(SYMPTOM_UNIT_DROPPED | SYMPTOM_UNINITIALISED | SYMPTOM_NEVER_COUNTED);
    return overview.live;
}
