/* Scoring from source, on the toy model and on results that were recorded on real Vortex. */
#include "grading.h"

#include "grade/evidence/source.h"
#include "micro/judge.h"
#include "micro/suite.h"

#define TYPES \
    "[csr_mpm_core]\nA = 0xB18\nB = 0xB19\nC = 0xB1F\nA_H = 0xB98\nB_H = 0xB99\nC_H = 0xB9F\n"
#define UNPATCHED (FLAW(DEAD) | FLAW(NO_LINE))

static struct suite *suites[STAGE_COUNT];
static GHashTable *kernels;
static struct standard standard;

static void simulate(struct measurement *measurement, struct test *test, const struct suite *suite,
                     uint64_t flaws)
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

static void print_scenario(struct measurement *measurement, const struct scenario *scenario,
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

static struct measurement *measure(enum stage_id stage, uint64_t flaws)
{
    g_autoptr(json_t) nothing = json_object();
    struct measurement *measurement = measurement_new(results_from_json(nothing));
    measurement->outcome = OUTCOME_PASSED;
    for (guint i = 0; i < suites[stage]->tests->len && !stages[stage].only_compiled; i++) {
        g_ptr_array_add(measurement->results->tests, test_copy(suites[stage]->tests->pdata[i]));
        simulate(measurement, measurement->results->tests->pdata[i], suites[stage], flaws);
    }
    for (const struct scenario *s = scenarios; s->name && stages[stage].printer; s++)
        print_scenario(measurement, s, flaws);
    return measurement;
}

static struct evidence *grade(enum part part, uint64_t flaws)
{
    for (enum stage_id stage = 0; stage < STAGE_COUNT && !standard.reference[stage]; stage++) {
        kernels = kernels ? kernels : g_hash_table_new(NULL, NULL);
        suites[stage] =
            suite_new((struct suite_options){1, stages[stage].first ? NULL : ARGV("oracle"),
                                             config_find(stages[stage].config), true});
        standard.unpatched[stage] = measure(stage, UNPATCHED);
        standard.reference[stage] = measure(stage, 0);
    }
    struct measurement *own[STAGE_COUNT] = {0};
    own[stage_first(part)] = measure(stage_first(part), flaws);
    for (;;) {
        g_autoptr(evidence_t) evidence = evidence_new();
        if (part == PART_A)
            source_examine_addresses(evidence, TYPES);
        enum stage_id needed = source_examine(evidence, part, &standard, own, NULL);
        for (enum stage_id stage = 0; stage < STAGE_COUNT; stage++) {
            if (needed == STAGE_COUNT)
                g_clear_pointer(&own[stage], measurement_free);
            else if (stage == needed)
                own[stage] = measure(stage, flaws);
        }
        if (needed == STAGE_COUNT)
            return g_steal_pointer(&evidence);
    }
}

/* The printer's faults are Part A's alone, so Part B is only scored where they are absent. */
static struct points score(uint64_t flaws)
{
    static GHashTable *rtl;
    rtl = rtl ? rtl : g_hash_table_new(NULL, NULL);
    void *key = GSIZE_TO_POINTER(flaws % FLAW(WRONG_FORM));
    g_autoptr(evidence_t) a = grade(PART_A, flaws);
    if (!g_hash_table_contains(rtl, key)) {
        g_autoptr(evidence_t) b = grade(PART_B, flaws);
        g_hash_table_insert(rtl, key, g_memdup2(&(double){points_of(b, PART_B)}, sizeof(double)));
    }
    return (struct points){{points_of(a, PART_A), *(double *)g_hash_table_lookup(rtl, key)}};
}

TEST(a_right_solution_earns_everything)
{
    assert_float_equal(score(0).of[PART_A], 50, 1e-6);
    assert_float_equal(score(0).of[PART_B], 36, 1e-6);
}

TEST(each_fault_loses_marks_and_is_named_alone)
{
    for (enum flaw flaw = 0; flaw < FLAW_COUNT; flaw++) {
        g_autoptr(evidence_t) evidence = grade(PART_A, (uint64_t)1 << flaw);
        naming_add_findings(evidence);
        g_autofree char *names = names_of(evidence);
        assert_string_equal(names, flaw_rows[flaw].mistake);
        assert_true(points_of(evidence, PART_A) < 49.9);
    }
}

TEST(work_that_shows_nothing_earns_only_the_addresses_and_the_printer)
{
    const uint64_t idle[] = {FLAW(ABORTS_ON_STALL), FLAW(DEAD), FLAW(DEAD) | FLAW(TOTAL_DOUBLED)};
    for (size_t i = 0; i < G_N_ELEMENTS(idle); i++) {
        assert_float_equal(score(idle[i]).of[PART_A], 18, 1e-6);
        assert_float_equal(score(idle[i]).of[PART_B], 0, 1e-6);
    }
}

TEST(two_independent_faults_are_both_named)
{
    g_autoptr(evidence_t) evidence =
        grade(PART_A, FLAW(SWAPPED) | FLAW(HIGHEST_WARP) | FLAW(RS3_IGNORED) | FLAW(WRONG_FORM));
    naming_add_findings(evidence);
    g_autofree char *names = names_of(evidence);
    assert_string_equal(names, "rs3-ignored highest-warp wrong-form differs");
}

TEST(adding_a_fault_never_raises_a_score)
{
    assert_no_fault_raises(score);
}

TEST(a_crash_on_two_warps_does_not_excuse_the_wrong_choice_of_warp)
{
    uint64_t flaws = FLAW(HIGHEST_WARP) | FLAW(SLOWER);
    for (enum part part = 0; part < PART_COUNT; part++)
        assert_true(score(flaws | FLAW(ABORTS_ON_PAIR)).of[part] <= score(flaws).of[part]);
}

static char *names_for(struct measurement *measurement)
{
    struct measurement *own[STAGE_COUNT] = {0};
    memcpy(own, standard.reference, sizeof own);
    own[STAGE_A_WIDE] = measurement;
    g_autoptr(evidence_t) evidence = evidence_new();
    source_examine_addresses(evidence, TYPES);
    source_examine(evidence, PART_A, &standard, own, NULL);
    naming_add_findings(evidence);
    measurement_free(measurement);
    return names_of(evidence);
}

TEST(a_line_that_is_missing_or_unreadable_is_not_also_called_misplaced)
{
    const char *const cases[][3] = {{"^PERF: scoreboard.*", "", "totals-not-summed"},
                                    {"core\\d: (?=scoreboard)", "", "wrong-form"},
                                    {"^PERF: (?=scoreboard)", "PERF: core-1: ", "wrong-form"},
                                    {"lsu=", "sfu=", "wrong-form"}};
    evidence_free(grade(PART_A, 0));
    for (size_t c = 0; c < G_N_ELEMENTS(cases); c++) {
        struct measurement *measurement = measure(STAGE_A_WIDE, 0);
        g_autoptr(GRegex) regex = g_regex_new(cases[c][0], 0, 0, NULL);
        for (guint p = 0; p < measurement->printouts->len; p++) {
            GPtrArray *lines = ((struct printout *)measurement->printouts->pdata[p])->lines;
            for (char **line = (char **)lines->pdata; line < (char **)lines->pdata + lines->len;
                 line++)
                text_replace(line, g_regex_replace(regex, *line, -1, 0, cases[c][1], 0, NULL));
        }
        g_autofree char *names = names_for(measurement);
        assert_string_equal(names, cases[c][2]);
    }
}

static void assert_counting_down_gets_no_name(double modulus)
{
    evidence_free(grade(PART_A, 0));
    struct measurement *measurement = measure(STAGE_A_WIDE, 0);
    for (guint t = 0; t < measurement->results->tests->len; t++) {
        GArray *programs = ((struct test *)measurement->results->tests->pdata[t])->programs;
        for (guint i = 0; i < programs->len * LENGTH_COUNT; i++) {
            struct program *program = &g_array_index(programs, struct program, i / LENGTH_COUNT);
            double *count = &program->counts[i % LENGTH_COUNT][0][COUNTER_SFU];
            *count = modulus - *count;
        }
    }
    g_autofree char *names = names_for(measurement);
    assert_string_equal(names, "differs");
}

/* SimX's counters have 64 bits, and the RTL's 44. */
TEST(a_counter_that_counts_down_gets_no_name)
{
    assert_counting_down_gets_no_name(0x1p64);
    assert_counting_down_gets_no_name(0x1p44);
}

/* NULL if that version was not recorded on the part's model. */
static struct evidence *grade_recorded(const char *version, enum part part, int margin)
{
    struct measurement *own[STAGE_COUNT] = {0};
    struct standard right = {0};
    g_autoptr(GPtrArray) loaded = g_ptr_array_new_with_free_func((GDestroyNotify)measurement_free);
    for (const char *const *name = ARGV("right", version); *name; name++) {
        g_autofree char *folder = g_build_filename("tests/wrong/results", *name, NULL);
        g_autofree char *path = results_path(folder, model_names[part]);
        struct results *results = results_load(path, NULL);
        if (!results)
            return NULL;
        results->margin = margin;
        g_ptr_array_add(loaded, measurement_new(results));
    }
    right.unpatched[stage_first(part)] = loaded->pdata[0];
    own[stage_first(part)] = loaded->pdata[1];
    own[stage_first(part)]->outcome = OUTCOME_PASSED;
    for (const struct scenario *s = scenarios; s->name; s++)
        print_scenario(own[stage_first(part)], s, 0);
    struct evidence *evidence = evidence_new();
    source_examine_addresses(evidence, TYPES);
    source_examine(evidence, part, &right, own, NULL);
    naming_add_findings(evidence);
    return evidence;
}

TEST(each_recorded_wrong_version_is_named_alone)
{
    g_autoptr(GPtrArray) versions = file_list("tests/wrong/results", NULL);
    int graded = 0;
    for (guint i = 0; i < versions->len * PART_COUNT; i++) {
        const char *version = versions->pdata[i / PART_COUNT];
        g_autoptr(evidence_t) evidence = grade_recorded(version, i % PART_COUNT, 0);
        g_autofree char *file = g_strconcat(version, ".edit", NULL);
        g_autofree char *edit = file_read_in("tests/wrong", file);
        const char *wanted = edit ? g_strdelimit(strstr(edit, "\nnames ") + 7, "\n", '\0') : "";
        g_autofree char *names = evidence ? names_of(evidence) : g_strdup(wanted);
        assert_string_equal(names, wanted);
        assert_true(!evidence || evidence_is_clean(evidence) == !edit);
        graded += evidence != NULL;
    }
    assert_true(graded >= 30);
}

TEST(a_margin_hides_no_mistake_of_choice)
{
    for (int margin = 1; margin <= 3; margin += 2) {
        for (const char *const *version = ARGV("highest-warp", "last-operand"); *version;
             version++) {
            g_autoptr(evidence_t) evidence = grade_recorded(*version, PART_A, margin);
            g_autofree char *names = names_of(evidence);
            assert_string_equal(names, *version);
        }
    }
}

TEST(a_margin_forgives_one_cycle_a_wait_and_only_towards_the_alu)
{
    for (int margin = 0; margin <= 1; margin++) {
        g_autoptr(evidence_t) late = grade_recorded("wb-inuse-regs", PART_B, margin);
        assert_int_equal(evidence_is_clean(late), margin);
    }
    g_autoptr(results_t) results = results_load("tests/wrong/results/right/micro-simx.json", NULL);
    struct test *test = tests_find(results->tests, "attribution/one/int/rs1=lsu");
    double *lsu =
        &g_array_index(test->programs, struct program, 1).counts[LENGTH_LONG][0][COUNTER_LSU];
    const double right = *lsu;
    for (int change = -1; change <= 1; change++) {
        *lsu = right + change;
        g_auto(judgement_t) judgement = judge_test(test, 1);
        assert_int_equal(judgement.status, change > 0 ? STATUS_FAILED : STATUS_PASSED);
    }
}

RUN_TESTS(cmocka_unit_test(a_right_solution_earns_everything),
          cmocka_unit_test(each_fault_loses_marks_and_is_named_alone),
          cmocka_unit_test(work_that_shows_nothing_earns_only_the_addresses_and_the_printer),
          cmocka_unit_test(two_independent_faults_are_both_named),
          cmocka_unit_test(adding_a_fault_never_raises_a_score),
          cmocka_unit_test(a_crash_on_two_warps_does_not_excuse_the_wrong_choice_of_warp),
          cmocka_unit_test(a_line_that_is_missing_or_unreadable_is_not_also_called_misplaced),
          cmocka_unit_test(a_counter_that_counts_down_gets_no_name),
          cmocka_unit_test(each_recorded_wrong_version_is_named_alone),
          cmocka_unit_test(a_margin_hides_no_mistake_of_choice),
          cmocka_unit_test(a_margin_forgives_one_cycle_a_wait_and_only_towards_the_alu))
