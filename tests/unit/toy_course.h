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
static struct standard standard;

static inline void simulate(struct measurement *measurement, struct test *test,
                            const struct suite *suite, uint64_t flaws)
{
    test->counters = (1U << MODEL_COUNTERS) - 1;
    for (guint p = 0; p < test->programs->len; p++) {
        struct program *program = &g_array_index(test->programs, struct program, p);
        char *source = g_hash_table_lookup(suite->sources, program->digest);
        if (!g_hash_table_contains(kernels, source))
            g_hash_table_insert(kernels, source, model_parse(source));
        program->cores = suite->options.on->cores;
        program->carry = flaws & FLAW(WIDTH_32) ? CARRY_LOST : CARRY_KEPT;
        program->carry = test->probe ? program->carry : CARRY_UNKNOWN;
        for (enum length length = test->oracle; length < LENGTH_COUNT; length++) {
            uint64_t counts[MICRO_MAX_CORES][MODEL_COUNTERS];
            bool ran = model_run(g_hash_table_lookup(kernels, source), suite->options.on,
                                 program->iterations << length, flaws, counts);
            program->outcome = ran ? OUTCOME_PASSED : OUTCOME_CRASHED;
            struct printout *dump =
                ran && test->dump
                    ? measurement_add_printout(measurement, test->name, OUTCOME_PASSED)
                    : NULL;
            for (int core = 0; dump && core < program->cores; core++)
                g_ptr_array_add(dump->lines, model_dump(core, counts[core], flaws));
            for (int core = 0; ran && core < program->cores; core++)
                for (int i = 0; i < MODEL_COUNTERS; i++)
                    program->counts[length][core][i] = (double)counts[core][i];
        }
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
    g_ptr_array_extend_and_steal(
        measurement_add_printout(measurement, scenario->name,
                                 printed ? OUTCOME_PASSED : OUTCOME_CRASHED)
            ->lines,
        text_lines(text->str));
}

static inline struct measurement *measure(enum testbench_id testbench, uint64_t flaws)
{
    g_autoptr(json_t) nothing = json_object();
    struct measurement *measurement = measurement_new(results_from_json(assignment, nothing));
    measurement->outcome = OUTCOME_PASSED;
    for (guint i = 0; i < suites[testbench]->tests->len && !testbenches[testbench].only_compiled;
         i++) {
        g_ptr_array_add(measurement->results->tests, test_copy(suites[testbench]->tests->pdata[i]));
        simulate(measurement, measurement->results->tests->pdata[i], suites[testbench], flaws);
    }
    for (const struct scenario *s = scenarios; s->name && testbenches[testbench].printer; s++)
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
        g_clear_pointer(&standard.unpatched[testbench], measurement_free);
        g_clear_pointer(&standard.reference[testbench], measurement_free);
        suites[testbench] = suite_new(
            assignment,
            (struct suite_options){1, testbenches[testbench].first ? NULL : ARGV("oracle"),
                                   config_find(testbenches[testbench].config), true});
        standard.unpatched[testbench] = measure(testbench, UNPATCHED);
        standard.reference[testbench] = measure(testbench, 0);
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
        enum testbench_id needed = source_examine(evidence, part, &standard, own, NULL);
        for (enum testbench_id testbench = 0; testbench < TESTBENCH_COUNT; testbench++) {
            if (needed == TESTBENCH_COUNT)
                g_clear_pointer(&own[testbench], measurement_free);
            else if (testbench == needed)
                own[testbench] = measure(testbench, flaws);
        }
        if (needed == TESTBENCH_COUNT)
            return g_steal_pointer(&evidence);
    }
}

#endif
