/* Scoring from source, on the toy model and on results that were recorded on real Vortex. */
#include "toy_course.h"

#include "vortex/micro/judge.h"

/* The printer's faults are Part A's alone, so Part B is only scored where they are absent. */
static struct points score(uint64_t flaws)
{
    static GHashTable *rtl;
    if (!rtl)
        rtl = g_hash_table_new(NULL, NULL);
    /* The printer's faults are those from WRONG_FORM on. */
    void *key = GSIZE_TO_POINTER(flaws & (FLAW(WRONG_FORM) - 1));
    g_autoptr(evidence_t) a = grade(PART_A, flaws);
    if (!g_hash_table_contains(rtl, key)) {
        g_autoptr(evidence_t) b = grade(PART_B, flaws);
        g_hash_table_insert(rtl, key, g_memdup2(&(double){points_of(b, PART_B)}, sizeof(double)));
    }
    const double *on_rtl = g_hash_table_lookup(rtl, key);
    return (struct points){.of = {[PART_A] = points_of(a, PART_A), [PART_B] = *on_rtl}};
}

TEST(a_right_solution_earns_everything)
{
    assert_float_equal(score(0).of[PART_A], 50, 1e-6);
    assert_float_equal(score(0).of[PART_B], 36, 1e-6);
}

TEST(each_fault_loses_marks_and_is_named_alone)
{
    for (enum flaw flaw = 0; flaw < FLAW_COUNT; flaw++) {
        g_autoptr(evidence_t) evidence = grade(PART_A, flaw_bit(flaw));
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
    struct measurement *own[TESTBENCH_COUNT] = {0};
    memcpy(own, expected.reference, sizeof own);
    own[TESTBENCH_A_WIDE] = measurement;
    g_autoptr(evidence_t) evidence = evidence_new(assignment);
    source_examine_addresses(evidence, TYPES);
    source_examine(evidence, PART_A, &expected, own, NULL);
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
    evidence_unref(grade(PART_A, 0));
    for (size_t c = 0; c < G_N_ELEMENTS(cases); c++) {
        struct measurement *measurement = measure(TESTBENCH_A_WIDE, 0);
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

/* Names the mistakes of a solution whose report on stdout has one more line than elsewhere. */
static char *names_for_line_on_stdout(const char *line)
{
    evidence_unref(grade(PART_A, 0));
    struct measurement *measurement = measure(TESTBENCH_A_WIDE, 0);
    for (const struct scenario *scenario = scenarios; scenario->name; scenario++)
        if (scenario->how != PRINT_TO_OTHER_STREAM && !scenario->other_class)
            g_ptr_array_add(measurement_printout(measurement, scenario->name)->lines,
                            g_strdup(line));
    return names_for(measurement);
}

TEST(only_debugging_output_may_be_missing_from_another_stream)
{
    g_autofree char *debugging = names_for_line_on_stdout("total 9 alu=1 fpu=2 lsu=3 sfu=3");
    g_autofree char *of_vortex =
        names_for_line_on_stdout("PERF: core0: inst_mix: alu=40%, lsu=30%, sfu=20%, fpu=10%");
    assert_string_equal(debugging, "");
    assert_string_not_equal(of_vortex, "");
}

static void assert_counting_down_gets_no_name(double modulus)
{
    evidence_unref(grade(PART_A, 0));
    struct measurement *measurement = measure(TESTBENCH_A_WIDE, 0);
    for (guint t = 0; t < measurement->results->tests->len; t++) {
        GArray *programs = ((struct test *)measurement->results->tests->pdata[t])->programs;
        for (guint p = 0; p < programs->len; p++) {
            struct program *program = &g_array_index(programs, struct program, p);
            for (enum length length = 0; length < LENGTH_COUNT; length++) {
                double *count = &program->counts[length][0][COUNTER_SFU];
                *count = modulus - *count;
            }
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
    struct measurement *own[TESTBENCH_COUNT] = {0};
    struct expected_results right = {0};
    g_autoptr(GPtrArray) loaded = g_ptr_array_new_with_free_func((GDestroyNotify)measurement_free);
    for (const char *const *name = ARGV("right", version); *name; name++) {
        g_autofree char *folder = g_build_filename("tests/wrong/results", *name, NULL);
        g_autofree char *path = results_path(folder, model_names[part]);
        struct results *results = results_load(assignment, path, NULL);
        if (!results)
            return NULL;
        results->margin = margin;
        g_ptr_array_add(loaded, measurement_new(results));
    }
    right.unpatched[testbench_first(part)] = loaded->pdata[0];
    own[testbench_first(part)] = loaded->pdata[1];
    own[testbench_first(part)]->outcome = OUTCOME_PASSED;
    for (const struct scenario *s = scenarios; s->name; s++)
        print_scenario(own[testbench_first(part)], s, 0);
    struct evidence *evidence = evidence_new(assignment);
    source_examine_addresses(evidence, TYPES);
    source_examine(evidence, part, &right, own, NULL);
    naming_add_findings(evidence);
    return evidence;
}

/* Returns whether the version was recorded on the part's model. */
static bool check_recorded(const char *version, enum part part)
{
    g_autoptr(evidence_t) evidence = grade_recorded(version, part, 0);
    if (!evidence)
        return false;
    g_autofree char *file = g_strconcat(version, ".edit", NULL);
    g_autofree char *edit = file_read_in("tests/wrong", file);
    g_autofree char *wanted = edit ? text_capture("\nnames (.*)", edit) : g_strdup("");
    g_autofree char *names = names_of(evidence);
    assert_string_equal(names, wanted);
    assert_true(evidence_is_clean(evidence) == !edit);
    return true;
}

TEST(each_recorded_wrong_version_is_named_alone)
{
    g_autoptr(GPtrArray) versions = file_list("tests/wrong/results", NULL);
    int graded = 0;
    for (guint i = 0; i < versions->len; i++)
        for (enum part part = 0; part < PART_COUNT; part++)
            if (check_recorded(versions->pdata[i], part))
                graded++;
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
    g_autoptr(results_t) results =
        results_load(assignment, "tests/wrong/results/right/micro-simx.json", NULL);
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

/* A right solution's first build, with a few of one test's cycles moved to the LSU. */
static bool is_clean_with(const char *name, double cycles)
{
    struct measurement *own[TESTBENCH_COUNT];
    for (enum testbench_id testbench = 0; testbench < TESTBENCH_COUNT; testbench++)
        own[testbench] = expected.reference[testbench];
    g_autoptr(measurement_t) first = measure(TESTBENCH_A_WIDE, FLAW(LATE_CYCLE));
    own[TESTBENCH_A_WIDE] = first;
    for (guint i = 0; i < first->results->tests->len; i++) {
        struct test *test = first->results->tests->pdata[i];
        if (!test->oracle)
            simulate(first, test, suites[TESTBENCH_A_WIDE], 0);
        else if (g_str_has_suffix(test->name, name))
            g_array_index(test->programs, struct program, 0).counts[LENGTH_LONG][0][COUNTER_LSU] +=
                cycles;
    }
    g_autoptr(evidence_t) evidence = evidence_new(assignment);
    source_examine(evidence, PART_A, &expected, own, NULL);
    return evidence_least_credit(evidence, PROPERTY_EXACT, 0) == 1;
}

TEST(where_the_heap_decides_the_handouts_way_has_leeway_and_nowhere_else)
{
    score(0);
    assert_false(is_clean_with("/all-warps", 0));
    expected.handout[TESTBENCH_A_WIDE] = measure(TESTBENCH_A_WIDE, FLAW(LATE_CYCLE));
    assert_true(is_clean_with("/all-warps", 0));
    assert_true(is_clean_with("/all-warps", 1));
    assert_false(is_clean_with("/all-warps", 100000));
    assert_false(is_clean_with("/last-warps", 1));
    g_clear_pointer(&expected.handout[TESTBENCH_A_WIDE], measurement_free);
}

static void assert_proof(enum part part, uint64_t flaws, const char *words)
{
    g_autoptr(evidence_t) evidence = grade(part, flaws);
    naming_add_findings(evidence);
    assert_int_equal(evidence->findings->len, 1);
    assert_non_null(strstr(evidence_finding(evidence, 0)->proof, words));
}

TEST(a_mistake_in_one_instruction_or_under_a_mask_is_shown_as_that)
{
    for (enum part part = 0; part < PART_COUNT; part++) {
        assert_proof(part, FLAW(REM_TO_SFU), "a wait for `rem` was charged to the SFU");
        assert_proof(part, FLAW(FULL_MASK_ONLY), "/thread-masks: ");
    }
}

RUN_TESTS(cmocka_unit_test(a_mistake_in_one_instruction_or_under_a_mask_is_shown_as_that),
          cmocka_unit_test(where_the_heap_decides_the_handouts_way_has_leeway_and_nowhere_else),
          cmocka_unit_test(a_right_solution_earns_everything),
          cmocka_unit_test(each_fault_loses_marks_and_is_named_alone),
          cmocka_unit_test(work_that_shows_nothing_earns_only_the_addresses_and_the_printer),
          cmocka_unit_test(two_independent_faults_are_both_named),
          cmocka_unit_test(adding_a_fault_never_raises_a_score),
          cmocka_unit_test(a_crash_on_two_warps_does_not_excuse_the_wrong_choice_of_warp),
          cmocka_unit_test(a_line_that_is_missing_or_unreadable_is_not_also_called_misplaced),
          cmocka_unit_test(only_debugging_output_may_be_missing_from_another_stream),
          cmocka_unit_test(a_counter_that_counts_down_gets_no_name),
          cmocka_unit_test(each_recorded_wrong_version_is_named_alone),
          cmocka_unit_test(a_margin_hides_no_mistake_of_choice),
          cmocka_unit_test(a_margin_forgives_one_cycle_a_wait_and_only_towards_the_alu))
