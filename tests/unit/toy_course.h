/* Grades the toy model from source, as the grader would. */
#ifndef VXSTALL_TESTS_TOY_COURSE_H
#define VXSTALL_TESTS_TOY_COURSE_H

#include "grading.h"

#include "grade/evidence/source.h"
#include "grade/testbench/scenario.h"
#include "vortex/micro/suite.h"

#define TYPES \
    "[csr_mpm_core]\nA = 0xB18\nB = 0xB19\nC = 0xB1F\nA_H = 0xB98\nB_H = 0xB99\nC_H = 0xB9F\n"
#define UNPATCHED (FLAW(DEAD) | FLAW(NO_LINE))

static struct suite *suites[TESTBENCH_COUNT];
static GHashTable *kernels;
static struct expected_results expected;

static inline void simulate_length(struct measurement *measurement, const struct test *test,
                                   struct program *program, enum length length,
                                   const struct suite *suite, uint64_t flaws)
{
    char *source = g_hash_table_lookup(suite->sources, program->digest);
    if (!g_hash_table_contains(kernels, source))
        g_hash_table_insert(kernels, source, model_parse(source));
    uint64_t counts[MICRO_MAX_CORES][MODEL_COUNTERS];
    if (!model_run(g_hash_table_lookup(kernels, source), suite->options.on,
                   program->iterations << length, flaws, counts)) {
        program->outcome = OUTCOME_CRASHED;
        return;
    }
    program->outcome = OUTCOME_PASSED;
    for (int core = 0; core < program->cores; core++)
        for (int i = 0; i < MODEL_COUNTERS; i++)
            program->counts[length][core][i] = (double)counts[core][i];
    if (!test->dump)
        return;
    struct printout *dump = measurement_add_printout(measurement, test->name, OUTCOME_PASSED);
    for (int core = 0; core < program->cores; core++)
        g_ptr_array_add(dump->lines, model_dump(core, counts[core], flaws));
}

static inline void simulate(struct measurement *measurement, struct test *test,
                            const struct suite *suite, uint64_t flaws)
{
    test->counters = (1U << MODEL_COUNTERS) - 1;
    for (guint p = 0; p < test->programs->len; p++) {
        struct program *program = &g_array_index(test->programs, struct program, p);
        program->cores = suite->options.on->cores;
        program->carry = CARRY_UNKNOWN;
        if (test->probe)
            program->carry = flaws & FLAW(WIDTH_32) ? CARRY_LOST : CARRY_KEPT;
        if (!test->oracle)
            simulate_length(measurement, test, program, LENGTH_SHORT, suite, flaws);
        simulate_length(measurement, test, program, LENGTH_LONG, suite, flaws);
    }
}

static inline void print_scenario(struct measurement *measurement, const struct scenario *scenario,
                                  uint64_t flaws)
{
    uint64_t counts[SCENARIO_MAX_CORES][MODEL_COUNTERS] = {{0}};
    for (int core = 0; core < scenario->cores; core++) {
        counts[core][COUNTER_CYCLES] = scenario_cycles(scenario, core);
        for (int unit = 0; unit < UNIT_COUNT; unit++)
            counts[core][COUNTER_STALLS + unit] = scenario_count(scenario, core, unit);
    }
    g_autoptr(GString) text = g_string_new("");
    bool printed =
        model_report(text, scenario->cores, counts, scenario->other_class ? FLAW(NO_LINE) : flaws);
    struct printout *printout = measurement_add_printout(
        measurement, scenario->name, printed ? OUTCOME_PASSED : OUTCOME_CRASHED);
    g_ptr_array_extend_and_steal(printout->lines, text_lines(text->str));
}

static inline struct measurement *measure(enum testbench_id testbench, uint64_t flaws)
{
    g_autoptr(json_t) nothing = json_object();
    struct measurement *measurement = measurement_new(results_from_json(assignment, nothing));
    measurement->outcome = OUTCOME_PASSED;
    if (testbenches[testbench].only_compiled)
        return measurement;
    for (guint i = 0; i < suites[testbench]->tests->len; i++) {
        g_ptr_array_add(measurement->results->tests, test_copy(suites[testbench]->tests->pdata[i]));
        simulate(measurement, measurement->results->tests->pdata[i], suites[testbench], flaws);
    }
    if (testbenches[testbench].printer)
        for (const struct scenario *s = scenarios; s->name; s++)
            print_scenario(measurement, s, flaws);
    return measurement;
}

/* For the assignment in force, which model_rule must follow. */
static inline void measure_baseline(void)
{
    g_clear_pointer(&kernels, g_hash_table_unref);
    kernels = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)model_free);
    for (enum testbench_id testbench = 0; testbench < TESTBENCH_COUNT; testbench++) {
        g_clear_pointer(&suites[testbench], suite_free);
        g_clear_pointer(&expected.unpatched[testbench], measurement_free);
        g_clear_pointer(&expected.reference[testbench], measurement_free);
        suites[testbench] = testbench_suite(assignment, testbench, 1, false, NULL);
        expected.unpatched[testbench] = measure(testbench, UNPATCHED);
        expected.reference[testbench] = measure(testbench, 0);
    }
}

static inline struct evidence *grade(enum part part, uint64_t flaws)
{
    if (!kernels)
        measure_baseline();
    struct measurement *own[TESTBENCH_COUNT] = {0};
    own[testbench_first(part)] = measure(testbench_first(part), flaws);
    for (;;) {
        g_autoptr(evidence_t) evidence = evidence_new(assignment);
        if (part == PART_A)
            source_examine_addresses(evidence, TYPES);
        enum testbench_id needed = source_examine(evidence, part, &expected, own, NULL);
        if (needed != TESTBENCH_COUNT) {
            own[needed] = measure(needed, flaws);
            continue;
        }
        for (enum testbench_id testbench = 0; testbench < TESTBENCH_COUNT; testbench++)
            g_clear_pointer(&own[testbench], measurement_free);
        return g_steal_pointer(&evidence);
    }
}

#endif
