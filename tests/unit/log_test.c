#include "unit.h"

#include "base/text.h"
#include "memory_file.h"
#include "vortex/log/log.h"
#include "vortex/log/scan.h"
#include "vortex/verify/verdict.h"

#include <math.h>

struct truth {
    uint64_t counts[UNIT_COUNT];
    uint64_t cycles;
};

#define TOTAL (-1)              /* in place of a core's number */
#define OVER_A_POINT UINT64_MAX /* stalls that move scrb= by more than 1 */

/* An error put into one section's attribution line. */
struct error {
    int section; /* a core, or TOTAL */
    uint64_t stalls;
    long share[UNIT_COUNT];
};

static long percent(uint64_t part, uint64_t total)
{
    return total ? lround((double)part / (double)total * 100.0) : 0;
}

static void print_section(GString *log, int core, const struct truth *truth, uint64_t slots,
                          const struct error *error)
{
    g_autofree char *prefix =
        core == TOTAL ? g_strdup("PERF:") : g_strdup_printf("PERF: core%d:", core);
    const uint64_t *counts = truth->counts;
    uint64_t total = counts[0] + counts[1] + counts[2] + counts[3];
    struct error added = error->section == core ? *error : (struct error){0};
    g_string_append_printf(log, "%s stalls: fetch=0%%, scrb=%ld%%\n%s scoreboard stalls=%" PRIu64,
                           prefix, percent(total, slots), prefix, total + added.stalls);
    for (int unit = 0; unit < UNIT_COUNT; unit++)
        g_string_append_printf(log, "%s%s=%ld%%", unit ? ", " : " (", unit_names[unit],
                               percent(counts[unit], total) + added.share[unit]);
    g_string_append_printf(log, ")\n%s instrs=0, cycles=%" PRIu64 ", IPC=0\n", prefix,
                           truth->cycles);
}

/* Prints a run from random true counts, and returns how many checks fail. */
static guint failures(GRand *random, int cores, struct error error)
{
    uint64_t width = 1U << below(random, 3);
    uint64_t scale = 1ULL << below(random, 40);
    g_autoptr(GString) log = g_string_new("");
    g_string_printf(log, "CONFIGS=-DVX_CFG_NUM_CORES=%d -DVX_CFG_ISSUE_WIDTH=%" PRIu64 "\n", cores,
                    width);
    struct truth all = {0};
    uint64_t slots = 0;
    for (int core = 0; core < cores; core++) {
        struct truth truth = {.cycles = 1 + below(random, scale)};
        for (int unit = 0; unit < UNIT_COUNT; unit++) {
            truth.counts[unit] = below(random, 4) ? below(random, scale) : 0;
            truth.cycles += (truth.counts[unit] + width - 1) / width;
            all.counts[unit] += truth.counts[unit];
        }
        all.cycles = MAX(all.cycles, truth.cycles);
        slots += truth.cycles * width;
        if (cores > 1)
            print_section(log, core, &truth, truth.cycles * width, &error);
    }
    if (error.stalls == OVER_A_POINT)
        error.stalls = slots / 99 + 1;
    print_section(log, TOTAL, &all, slots, &error);
    g_string_append(log, "PASSED!\n");
    g_autoptr(GPtrArray) runs = run_array_new();
    assert_true(log_read(assignment, memory_file(log->str, log->len), runs, NULL));
    assert_int_equal(runs->len, 1);
    g_autoptr(verdict_t) verdict = verdict_new(runs, NULL, NULL);
    return verdict->counts[STATUS_FAILED];
}

TEST(true_counts_always_pass)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (int round = 0; round < 4000; round++)
        assert_int_equal(failures(random, 1 + round % 8, (struct error){0}), 0);
}

TEST(figures_moved_beyond_rounding_always_fail)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    for (int round = 0; round < 1500; round++) {
        int cores = 2 + round % 7;
        struct error error = {.section = (int)below(random, (uint64_t)cores + 1) - 1, .stalls = 1};
        assert_int_not_equal(failures(random, cores, error), 0);
        /* One core has only scrb= to bound its total: a move of over a point. */
        struct error large = {.section = TOTAL, .stalls = OVER_A_POINT};
        assert_int_not_equal(failures(random, 1, large), 0);
        /* Right shares add up to between 98 and 102. */
        error.stalls = 0;
        error.share[round % UNIT_COUNT] = round % 3 ? 5 : -5;
        assert_int_not_equal(failures(random, cores, error), 0);
        /* A move between two units keeps the sum, and only the cores can contradict it. */
        error = (struct error){.section = TOTAL};
        error.share[round % UNIT_COUNT] = 3;
        error.share[(round + 1) % UNIT_COUNT] = -3;
        assert_int_not_equal(failures(random, cores, error), 0);
    }
}

TEST(a_line_is_found_at_every_offset_around_a_chunk_boundary)
{
    const size_t chunk = 128 << 10;
    for (size_t filler = chunk - 140; filler < chunk + 10; filler++) {
        g_autoptr(GString) log = g_string_new("trace\n");
        while (log->len + 50 < filler)
            g_string_append(log, "12: core0-commit: wid=1, PC=0x80000000\n");
        while (log->len < filler)
            g_string_append_c(log, '\n');
        long line = 1;
        for (size_t i = 0; i < log->len; i++)
            line += log->str[i] == '\n';
        g_string_append(log, "PERF: instrs=12, cycles=34, IPC=0\ntrace\nPASSED");
        g_autoptr(GPtrArray) runs = run_array_new();
        assert_true(log_read(assignment, memory_file(log->str, log->len), runs, NULL));
        assert_int_equal(runs->len, 1);
        const struct run *run = runs->pdata[0];
        assert_int_equal(run_report(run)->total.summary_line, line);
        assert_int_equal(run_report(run)->total.cycles, 34);
        assert_int_equal(run->passed_line, line + 2);
    }
}

TEST(the_line_limit_is_where_it_is_stated)
{
    g_autofree char *longest = g_strnfill(SCAN_MAX_LINE + 1, 'x');
    g_autoptr(GPtrArray) runs = run_array_new();
    assert_true(log_read(assignment, memory_file(longest, SCAN_MAX_LINE), runs, NULL));
    assert_false(log_read(assignment, memory_file(longest, SCAN_MAX_LINE + 1), runs, NULL));
}

TEST(a_label_that_grep_found_in_another_file_is_dropped)
{
    const char *log = "a.log:PERF: instrs=1, cycles=2, IPC=1\nb.log:" LOG_LABEL "mine\n";
    g_autoptr(GPtrArray) runs = run_array_new();
    assert_true(log_read(assignment, memory_file(log, strlen(log)), runs, NULL));
    assert_int_equal(runs->len, 1);
    const struct run *run = runs->pdata[0];
    assert_string_equal(run->variant, "");
}

RUN_TESTS(cmocka_unit_test(true_counts_always_pass),
          cmocka_unit_test(a_label_that_grep_found_in_another_file_is_dropped),
          cmocka_unit_test(figures_moved_beyond_rounding_always_fail),
          cmocka_unit_test(a_line_is_found_at_every_offset_around_a_chunk_boundary),
          cmocka_unit_test(the_line_limit_is_where_it_is_stated))
