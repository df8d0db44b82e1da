#include "micro/judge.h"

#include "base/text.h"
#include "micro/plan.h"

#include <math.h>

#define VERDICT(judgement, outcome, ...) \
    ((judgement)->status = (outcome), (judgement)->message = g_strdup_printf(__VA_ARGS__), false)

static int program_count(const json_t *test)
{
    return (int)json_array_size(json_object_get(test, "programs"));
}

const json_t *test_program(const json_t *test, int index)
{
    return json_array_get(json_object_get(test, "programs"),
                          (size_t)(index < 0 ? program_count(test) - 1 : index));
}

static int core_count(const json_t *program)
{
    return (int)json_array_size(json_object_get(program, "long"));
}

/* NaN if the test did not read that counter. */
static double reading(const json_t *test, const json_t *program, const char *length, int core,
                      const char *counter)
{
    size_t column = 0;
    const char *name = json_get_text(test, "counters");
    while (!text_skip(&name, counter) || (*name && *name != ',')) {
        name = strchr(name, ',');
        if (!name)
            return NAN;
        name++;
        column++;
    }
    const json_t *cores = json_object_get(program, length);
    double sum = 0;
    for (size_t c = 0; c < json_array_size(cores); c++)
        if (core < 0 || (size_t)core == c)
            sum += json_number_value(json_array_get(json_array_get(cores, c), column));
    return sum;
}

double program_total(const json_t *test, const json_t *program, int core, const char *counter)
{
    return reading(test, program, "long", core, counter);
}

double program_growth(const json_t *test, const json_t *program, int core, const char *counter)
{
    return reading(test, program, "long", core, counter) -
           reading(test, program, "short", core, counter);
}

void program_charges(const json_t *test, const json_t *program, int core,
                     double charges[UNIT_COUNT])
{
    charges[UNIT_ALU] = program_growth(test, program, core, "stalls");
    for (enum unit unit = UNIT_FPU; unit < UNIT_COUNT; unit++) {
        charges[unit] = program_growth(test, program, core, unit_names[unit]);
        charges[UNIT_ALU] -= charges[unit];
    }
}

static double iterations_of(const json_t *program)
{
    return (double)json_get_int(program, "iterations");
}

static bool check_program(const json_t *test, const json_t *program, struct judgement *judgement)
{
    const struct config *config = config_find(json_get_text(test, "config"));
    if (config && core_count(program) != config->cores)
        return VERDICT(judgement, STATUS_FAILED, "it ran on %d cores, not %d", core_count(program),
                       config->cores);
    for (int core = 0; core < core_count(program); core++) {
        double wanted =
            iterations_of(program) *
            json_number_value(json_array_get(json_object_get(program, "instrs"), (size_t)core));
        double got = program_growth(test, program, core, "instrs");
        if (got != wanted)
            return VERDICT(judgement, STATUS_FAILED, "core %d ran %.0f instructions, not %.0f",
                           core, got, wanted);
    }
    return true;
}

static bool check_partition(const json_t *test, struct judgement *judgement)
{
    const json_t *program = test_program(test, -1);
    for (int core = 0; core < core_count(program); core++) {
        double total = program_total(test, program, core, "stalls");
        double parts = 0;
        for (enum unit unit = UNIT_FPU; unit < UNIT_COUNT; unit++)
            parts += program_total(test, program, core, unit_names[unit]);
        if (!(parts <= total))
            return VERDICT(judgement, STATUS_FAILED,
                           "FPU, LSU and SFU add up to %.0f, more than the %.0f stalls", parts,
                           total);
    }
    return true;
}

static bool check_claims(const json_t *test, const char *list, struct judgement *judgement)
{
    const json_t *program = test_program(test, -1);
    bool each = g_str_equal(list, "each");
    const char *counter;
    json_t *bounds;
    json_object_foreach (json_object_get(test, list), counter, bounds) {
        double low = json_number_value(json_array_get(bounds, 0));
        double high = json_number_value(json_array_get(bounds, 1));
        double got = each ? program_growth(test, program, 0, counter) / iterations_of(program)
                          : program_total(test, program, 0, counter);
        if (!(got >= low && (high < 0 || got <= high)))
            return VERDICT(judgement, STATUS_FAILED, "%s is %g %s, and the situation needs %s %g",
                           counter, got, each ? "an iteration" : "in all",
                           got < low ? "at least" : "at most", got < low ? low : high);
    }
    return true;
}

enum cause program_cause(const json_t *program)
{
    enum cause cause = CAUSE_COUNT - 1;
    while (cause && !g_str_equal(cause_names[cause], json_get_text(program, "cause")))
        cause--;
    return cause;
}

void judge_ladder(const json_t *test, int core, const char *total, double wanted[CAUSE_COUNT])
{
    double below = 0;
    for (int cause = 0; cause < CAUSE_COUNT; cause++)
        wanted[cause] = 0;
    for (int step = 0; step < program_count(test); step++) {
        const json_t *program = test_program(test, step);
        double stalls = program_growth(test, program, core, total);
        wanted[program_cause(program)] += stalls - below;
        below = stalls;
    }
}

double judge_waits(const json_t *test, int core)
{
    /* Of the ten instructions around a wait under test, two more wait at the gate. */
    return ceil(program_growth(test, test_program(test, -1), core, "instrs") * 0.4);
}

static bool check_attribution(const json_t *test, int margin, struct judgement *judgement)
{
    const json_t *last = test_program(test, -1);
    int wrong_core = -1;
    for (int core = 0; core < core_count(last); core++) {
        double causes[CAUSE_COUNT];
        double got[UNIT_COUNT];
        judge_ladder(test, core, "stalls", causes);
        causes[CAUSE_ALU] += causes[CAUSE_TCU] + causes[CAUSE_FCSR] + causes[CAUSE_STRUCTURAL];
        program_charges(test, last, core, got);
        double slack = margin * judge_waits(test, core);
        for (enum unit unit = 0; unit < UNIT_COUNT; unit++) {
            judgement->wanted[unit] += causes[unit];
            judgement->got[unit] += got[unit];
            if (!(fabs(got[unit] - causes[unit]) <= slack))
                wrong_core = core;
        }
    }
    const double *got = judgement->got;
    const double *wanted = judgement->wanted;
    judgement->value = program_growth(test, last, -1, "stalls") / iterations_of(last);
    if (wrong_core >= 0)
        return VERDICT(judgement, STATUS_FAILED,
                       "charged alu=%.0f fpu=%.0f lsu=%.0f sfu=%.0f; the rule gives alu=%.0f "
                       "fpu=%.0f lsu=%.0f sfu=%.0f%s",
                       got[0], got[1], got[2], got[3], wanted[0], wanted[1], wanted[2], wanted[3],
                       core_count(last) > 1 ? " (sums over the cores)" : "");
    if (json_object_get(test, "no_stall") && judgement->value != 0)
        return VERDICT(judgement, STATUS_FAILED, "independent instructions stalled");
    return true;
}

static bool check_breakdown(const json_t *test, int margin, struct judgement *judgement)
{
    judgement->message = judge_breakdown(test, margin);
    judgement->status = judgement->message ? STATUS_FAILED : STATUS_PASSED;
    return !judgement->message;
}

/* A test in which the wait did not occur has proved nothing. */
static bool check_stalled(const json_t *test, struct judgement *judgement)
{
    for (int step = 1; step <= json_get_int(test, "must_stall") && step < program_count(test);
         step++)
        if (!(program_growth(test, test_program(test, step), -1, "stalls") >
              program_growth(test, test_program(test, step - 1), -1, "stalls")))
            return VERDICT(judgement, STATUS_SKIPPED, "this model never waits for the %s here",
                           json_get_text(test_program(test, step), "cause"));
    return true;
}

static double cycles_per(const json_t *test, const json_t *program, double work)
{
    return program_growth(test, program, 0, "cycles") / iterations_of(program) / work;
}

static double measure(const json_t *test)
{
    const char *metric = json_get_text(test, "metric");
    const json_t *first = test_program(test, 0);
    double work = (double)json_get_int(test, "work");
    double cycles = cycles_per(test, test_program(test, -1), work);
    if (g_str_equal(metric, "relative"))
        return cycles / cycles_per(test, first, work);
    if (g_str_equal(metric, "relative_by_instruction"))
        return cycles * program_growth(test, first, 0, "instrs") /
               program_growth(test, first, 0, "cycles");
    return g_str_equal(metric, "bytes_per_cycle") ? 1 / cycles : cycles;
}

static bool check_ran(const json_t *test, struct judgement *judgement)
{
    for (int p = 0; p < program_count(test); p++) {
        const char *failure = json_get_text(test_program(test, p), "failed");
        if (*failure)
            return VERDICT(judgement, STATUS_FAILED, "a kernel failed: %s", failure);
    }
    if (!test_is_measured(test)) {
        const char *reason = json_get_text(test, "skipped");
        return VERDICT(judgement, STATUS_SKIPPED, "%s", *reason ? reason : "not run yet");
    }
    for (int p = 0; p < program_count(test); p++)
        if (!check_program(test, test_program(test, p), judgement))
            return false;
    return true;
}

struct judgement judge_test(const json_t *test, int margin)
{
    struct judgement judgement = {.value = NAN};
    if (!check_ran(test, &judgement))
        return judgement;
    if (json_object_get(test, "answers")) {
        judgement = judge_answers(test, margin);
    } else if (test_has_ladder(test)) {
        (void)(check_attribution(test, margin, &judgement) && check_partition(test, &judgement) &&
               check_breakdown(test, margin, &judgement) && check_stalled(test, &judgement));
    } else if (check_partition(test, &judgement) && check_claims(test, "each", &judgement) &&
               check_claims(test, "total", &judgement)) {
        judgement.value = measure(test);
    }
    judgement.value = isfinite(judgement.value) ? judgement.value : NAN;
    return judgement;
}

void judgement_clear(struct judgement *judgement)
{
    g_free(judgement->message);
}

const char *judge_models(const json_t *simx, const json_t *rtl)
{
    const json_t *a = test_program(simx, -1);
    const json_t *b = test_program(rtl, -1);
    if (!test_in_family(simx, "random") || !test_is_measured(simx) || !test_is_measured(rtl) ||
        !json_equal(json_object_get(a, "digest"), json_object_get(b, "digest")))
        return NULL;
    if (program_total(simx, a, -1, "instrs") != program_total(rtl, b, -1, "instrs"))
        return "the models ran different numbers of instructions";
    if (!json_equal(json_object_get(a, "memory"), json_object_get(b, "memory")))
        return "the models left different results in memory";
    return NULL;
}
