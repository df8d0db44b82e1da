/* Scoring from logs, which the toy model writes with random programs for the handout's apps. */
#include "grading.h"

#include "grade/evidence/logs.h"
#include "vortex/log/log.h"
#include "vortex/micro/suite.h"

#define KERNELS (APP_COUNT + MULTICORE_CORES) /* one for each core of each run */
#define ITERATIONS 100
/* Chosen so that no two faults cancel in the rounded shares, which no grader of logs could see. */
#define SEED 2

static GPtrArray *reference;

static int cores_of(int run)
{
    return run < APP_COUNT ? 1 : MULTICORE_CORES;
}

/* Appends nothing if the run aborts. */
static void write_log(GString *out, int run, uint64_t flaws)
{
    static struct toy_kernel *kernels[KERNELS];
    const struct config *config = config_find("default");
    if (!kernels[0]) {
        g_autoptr(suite_t) suite =
            testbench_suite(assignment, TESTBENCH_A_HANDOUT, SEED, false, NULL);
        for (int i = 0; i < KERNELS; i++)
            kernels[i] = model_parse(g_hash_table_lookup(
                suite->sources, test_program(suite->tests->pdata[i], 0)->digest));
    }
    int cores = cores_of(run);
    uint64_t counts[MULTICORE_CORES][MODEL_COUNTERS];
    for (int core = 0; core < cores; core++) {
        uint64_t own = flaws;
        if (core > 0 && (flaws & FLAW(ONE_CORE)))
            own |= FLAW(DEAD);
        if (!model_run(kernels[run + core], config, ITERATIONS, own, counts + core))
            return;
    }
    model_report(out, cores, counts, flaws);
    g_string_append(out, "PASSED!\n");
}

static gssize read_text(void *data, char *buffer, size_t size)
{
    const char **rest = data;
    size = strnlen(*rest, size);
    memcpy(buffer, *rest, size);
    *rest += size;
    return (gssize)size;
}

static void add_run(GPtrArray *runs, enum part part, int run, uint64_t flaws, bool handed_in)
{
    const char *app = run < APP_COUNT ? handout_apps[run] : MULTICORE_APP;
    g_autofree char *name = g_strdup_printf("%s_%s_c%d.log", model_names[part], app, cores_of(run));
    g_autoptr(GString) text = g_string_new("the app starts\n");
    if (handed_in)
        write_log(text, run, flaws);
    const char *rest = text->str;
    size_t room = 1 << 20;
    g_autoptr(input_t) input = input_open_reader(name, read_text, &rest, NULL);
    assert_true(log_read_within(assignment, input, name, runs, &room, NULL));
}

/* absent has a bit for each run that is not handed in. */
static GPtrArray *make_runs(uint64_t flaws, unsigned absent)
{
    GPtrArray *runs = run_array_new();
    for (enum part part = 0; part < PART_COUNT; part++)
        for (int run = 0; run < RUNS_PER_PART; run++)
            add_run(runs, part, run, flaws, !(absent & (1U << run)));
    for (guint i = 0; i < runs->len; i++)
        run_accept_misworded(runs->pdata[i]);
    return runs;
}

static struct points score_without(uint64_t flaws, unsigned absent)
{
    struct points points;
    if (!reference)
        reference = make_runs(0, 0);
    g_autoptr(GPtrArray) runs = make_runs(flaws, absent);
    for (enum part part = 0; part < PART_COUNT; part++) {
        g_autoptr(evidence_t) evidence = evidence_new(assignment);
        logs_examine(evidence, part, runs, reference);
        points.of[part] = points_of(evidence, part);
    }
    return points;
}

static struct points score(uint64_t flaws)
{
    return score_without(flaws, 0);
}

TEST(right_logs_earn_all_that_logs_can)
{
    assert_float_equal(score(0).of[PART_A], 46, 1e-6);
    assert_float_equal(score(0).of[PART_B], 36, 1e-6);
}

TEST(adding_a_fault_never_raises_a_score)
{
    assert_no_fault_raises(score);
}

TEST(counters_that_stay_at_zero_do_not_show_that_the_total_is_summed)
{
    assert_float_equal(score(FLAW(DEAD)).of[PART_A],
                       score(FLAW(DEAD) | FLAW(NOT_SUMMED)).of[PART_A], 1e-6);
    assert_true(score(FLAW(DEAD)).of[PART_A] <
                score(FLAW(SFU_DROPPED) | FLAW(NOT_SUMMED)).of[PART_A]);
}

TEST(shares_of_the_cycles_do_not_also_cost_the_total_line)
{
    uint64_t flaws = FLAW(PER_WARP) | FLAW(OF_CYCLES);
    assert_float_equal(score(flaws).of[PART_A], 22.25, 1e-6);
}

TEST(leaving_out_a_log_never_raises_a_score)
{
    for (enum flaw flaw = 0; flaw < FLAW_COUNT; flaw++) {
        struct points whole = score(flaw_bit(flaw));
        for (int run = 0; run < RUNS_PER_PART; run++)
            for (enum part part = 0; part < PART_COUNT; part++)
                assert_true(score_without(flaw_bit(flaw), 1U << run).of[part] <=
                            whole.of[part] + 1e-9);
    }
}

RUN_TESTS(cmocka_unit_test(right_logs_earn_all_that_logs_can),
          cmocka_unit_test(adding_a_fault_never_raises_a_score),
          cmocka_unit_test(counters_that_stay_at_zero_do_not_show_that_the_total_is_summed),
          cmocka_unit_test(shares_of_the_cycles_do_not_also_cost_the_total_line),
          cmocka_unit_test(leaving_out_a_log_never_raises_a_score))
