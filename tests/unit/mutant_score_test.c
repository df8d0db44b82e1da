/* Scores again what was measured of the mutants on real Vortex, and compares with results.csv. */
#include "grading.h"

#include "base/csv.h"
#include "grade/evidence/assess.h"
#include "grade/score/score.h"

static struct expected_results expected;
static GHashTable *records; /* a key or a mutant's name -> its line */
static guint stored_mutants;

static enum testbench_id testbench_of(const char *key)
{
    for (enum testbench_id testbench = 0; testbench < TESTBENCH_COUNT; testbench++) {
        g_autofree char *start = g_strconcat(part_names[testbenches[testbench].part], "-",
                                             testbenches[testbench].name, "-", NULL);
        if (g_str_has_prefix(key, start))
            return testbench;
    }
    fail_msg("%s is of no testbench", key);
    return 0;
}

static json_t *record_of(const char *name)
{
    const char *line = g_hash_table_lookup(records, name);
    return line ? json_loads(line, 0, NULL) : NULL;
}

static void load(void)
{
    char *all =
        process_output(NULL, ARGV("xz", "-dc", "tests/mutation/measurements.jsonl.xz"), NULL);
    assert_non_null(all);
    records = g_hash_table_new(g_str_hash, g_str_equal);
    while (all) {
        char *line = strsep(&all, "\n");
        g_autofree char *start = g_strndup(line, 100);
        g_autofree char *role = text_capture("\"role\":\"(\\w+)", start);
        char *key = text_capture("^{\"\\w+\":\"([^\"]+)", start);
        g_hash_table_insert(records, key, line);
        if (!role)
            stored_mutants++;
        if (!role || g_str_equal(role, "mutant"))
            continue;
        g_autoptr(json_t) record = record_of(key);
        struct measurement *measurement = measurement_from_json(assignment, record);
        if (g_str_equal(role, "reference"))
            expected.reference[testbench_of(key)] = measurement;
        else
            expected.unpatched[testbench_of(key)] = measurement;
    }
}

static struct assessment *assess(const json_t *mutant, int parts)
{
    struct measurement *found[TESTBENCH_COUNT] = {0};
    g_autoptr(GPtrArray) keys = g_ptr_array_new_with_free_func(g_free);
    json_get_texts(mutant, "measurements", keys);
    for (guint i = 0; i < keys->len; i++) {
        g_autoptr(json_t) record = record_of(keys->pdata[i]);
        enum testbench_id testbench = testbench_of(keys->pdata[i]);
        if (record)
            found[testbench] = measurement_from_json(assignment, record);
    }
    struct assessment *assessment = assessment_new(assignment, parts);
    g_autoptr(GPtrArray) no_runs = g_ptr_array_new();
    struct change_summary summary = {.types = (char *)json_get_text(mutant, "types"),
                                     .runs = no_runs};
    assessment->basis = BASIS_SOURCE;
    for (enum part part = 0; (int)part < parts; part++) {
        assessment->parts[part].pending = true;
        assess_source(assessment, part, &summary, &expected, found, NULL);
    }
    for (enum testbench_id testbench = 0; testbench < TESTBENCH_COUNT; testbench++)
        g_clear_pointer(&found[testbench], measurement_free);
    return assessment;
}

TEST(each_mutant_gets_the_recorded_score_and_names)
{
    g_autofree char *text = file_read_in("tests/mutation", "results.csv");
    g_autoptr(csv_t) results = csv_parse("results.csv", text, ARGV("mutant", "score"), NULL);
    g_autofree char *rubric = file_read_in("grading", "rubric.ini");
    struct rules rules = {.assignment = assignment, .basis = BASIS_SOURCE};
    assert_true(rubric_parse(assignment, &rules.rubric, "rubric.ini", rubric, NULL));
    int wrong = 0;
    load();
    for (guint row = 0; row < results->rows->len; row++) {
        const char *name = csv_cell(results, row, "mutant");
        g_autoptr(json_t) mutant = record_of(name);
        assert_non_null(mutant);
        enum part part = *name == 'a' ? PART_A : PART_B;
        g_autoptr(assessment_t) assessment = assess(mutant, (int)part + 1);
        struct score score = score_compute(&rules, assessment, &(struct marks){.stale = false},
                                           false, (struct timing){0});
        g_autofree char *points = score_points(score.total);
        g_autofree char *names = names_of(assessment->parts[part].evidence);
        /* A mutant keeps full marks only if the table says why. */
        bool excused = *csv_cell(results, row, "reason");
        bool full_marks = score.total >= score.maximum;
        bool as_recorded = g_str_equal(points, csv_cell(results, row, "score")) &&
                           g_str_equal(names, csv_cell(results, row, "named"));
        if (as_recorded && full_marks == excused)
            continue;
        print_message("# %s gets %s, and is called '%s'\n", name, points, names);
        wrong++;
    }
    assert_int_equal(wrong, 0);
    assert_int_equal(results->rows->len, stored_mutants);
}

RUN_TESTS(cmocka_unit_test(each_mutant_gets_the_recorded_score_and_names))
