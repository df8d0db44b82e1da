#include "vortex/micro/plan.h"

#include "base/data.h"
#include "base/file.h"
#include "base/text.h"

#define MAX_PRINTED 200 /* lines */
#define MAX_FAILURE_LENGTH 200

static const char *const harness[] = {"Makefile", "host.c",  "carry.c", "carry.h",  "poller.c",
                                      "poller.h", "waits.c", "waits.h", "printer.c"};

/* What the host does besides running a kernel; see microtests/host.c. */
enum extra { EXTRA_NONE, EXTRA_REPORT, EXTRA_PROBE, EXTRA_DUMP, EXTRA_RELAUNCH };

/* The counters from first to before end. */
static uint64_t counter_range(enum counter first, enum counter end)
{
    return counter_bit(end) - counter_bit(first);
}

/* Every test reads the handout's counters, and those other groups that it needs. */
static uint64_t counters_of(const struct plan *plan, const struct test *test)
{
    bool profile = test_in_family(test, "profile");
    bool has_known_answer = test->stepped || test->terms->len;
    uint64_t set = counter_range(COUNTER_CYCLES, COUNTER_ICACHE_MISSES);
    if (test->claims->len || profile)
        set |= counter_range(COUNTER_ICACHE_MISSES, COUNTER_BY_FIRST);
    if (plan->breakdown_class && has_known_answer)
        set |= counter_range(COUNTER_BY_FIRST, COUNTER_PROFILE_FIRST);
    if (profile)
        set |= counter_range(COUNTER_PROFILE_FIRST, COUNTER_COUNT);
    return set;
}

static char *read_harness(size_t index, GError **err)
{
    g_autofree char *name = g_strconcat("microtests/", harness[index], NULL);
    return data_read(name, err);
}

char *plan_harness_digest(void)
{
    g_autoptr(GString) all = g_string_new("");
    for (size_t i = 0; i < G_N_ELEMENTS(harness); i++) {
        g_autofree char *text = read_harness(i, NULL);
        g_string_append(all, text_or_empty(text));
    }
    return text_digest(all->str);
}

static bool copy_harness(const char *folder, GError **err)
{
    for (size_t i = 0; i < G_N_ELEMENTS(harness); i++) {
        g_autofree char *text = read_harness(i, err);
        if (!text)
            return false;
        if (!file_update_in(folder, harness[i], text, err))
            return false;
    }
    return true;
}

int plan_address(const struct plan *plan, enum counter counter)
{
    bool movable = counter >= COUNTER_FPU && counter <= COUNTER_SFU;
    if (movable && plan->moved[counter - COUNTER_FPU])
        return plan->moved[counter - COUNTER_FPU];
    return counter_address(plan->suite->assignment, counter);
}

static int iterations_of(const struct program *program, enum length length)
{
    return length == LENGTH_LONG ? 2 * program->iterations : program->iterations;
}

static enum extra extra_of(const struct test *test, bool is_last_run)
{
    if (test->probe)
        return EXTRA_PROBE;
    if (test->dump)
        return EXTRA_DUMP;
    if (test->relaunch)
        return EXTRA_RELAUNCH;
    if (test->report && is_last_run)
        return EXTRA_REPORT;
    return EXTRA_NONE;
}

static char *plan_line(const struct plan *plan, const struct test *test, guint index,
                       enum length length)
{
    const struct program *program = test_program(test, (int)index);
    bool is_last_run = length == LENGTH_LONG && index + 1 == test->programs->len;
    GString *line = g_string_new("");
    g_string_printf(line, "%s %d %d %d", program->digest, iterations_of(program, length),
                    plan->seconds, (int)extra_of(test, is_last_run));
    uint64_t set = counters_of(plan, test);
    char separator = ' ';
    for (enum counter counter = 0; counter < COUNTER_COUNT; counter++) {
        if (!(set & counter_bit(counter)))
            continue;
        int class = counters[counter].perf_class;
        if (class == CLASS_OF_TREE)
            class = plan->breakdown_class;
        g_string_append_printf(line, "%c%d:0x%X", separator, class,
                               (unsigned)plan_address(plan, counter));
        separator = ',';
    }
    g_string_append_c(line, '\n');
    return g_string_free(line, false);
}

bool plan_write(const struct plan *plan, const char *folder, GError **err)
{
    if (!file_make_folder(folder, err))
        return false;
    if (!copy_harness(folder, err))
        return false;
    g_autoptr(GString) text = g_string_new("");
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint t = 0; t < plan->tests->len; t++) {
        const struct test *test = plan->tests->pdata[t];
        for (guint p = 0; p < test->programs->len; p++) {
            const char *digest = test_program(test, (int)p)->digest;
            const char *source = g_hash_table_lookup(plan->suite->sources, digest);
            g_autofree char *name = g_strconcat(digest, ".S", NULL);
            if (!file_update_in(folder, name, source, err))
                return false;
            for (enum length length = test_first_length(test); length < LENGTH_COUNT; length++) {
                char *line = plan_line(plan, test, p, length);
                if (!g_hash_table_contains(seen, line))
                    g_string_append(text, line);
                g_hash_table_add(seen, line);
            }
        }
    }
    return file_update_in(folder, "plan", text->str, err);
}

/* The words of a host's line, after "MICRO ". */
enum { WORD_DIGEST, WORD_ITERATIONS, WORD_KIND, WORD_REST, WORD_COUNT };

/* Each core has one word in counts, with commas between its counters. */
static int count_counters(const char *counts)
{
    const char *blank = strrchr(counts, ' ');
    int count = 1;
    for (const char *at = blank ? blank : counts; *at; at++)
        if (*at == ',')
            count++;
    return count;
}

/* The rest of each of the host's lines, by what the line is about. */
static GHashTable *index_lines(const GPtrArray *lines, GPtrArray *printed,
                               struct plan_summary *summary)
{
    GHashTable *index = text_table_new();
    for (guint i = 0; i < lines->len; i++) {
        const char *line = lines->pdata[i];
        if (g_str_has_prefix(line, "PERF: ") && printed->len < MAX_PRINTED)
            g_ptr_array_add(printed, (void *)line);
        if (!text_skip(&line, "MICRO "))
            continue;
        if (text_skip(&line, "slowest ")) {
            uint64_t milliseconds;
            if (text_number(&line, &milliseconds))
                summary->slowest_ms = (int)MIN(milliseconds, G_MAXINT);
        }
        g_auto(GStrv) words = g_strsplit(line, " ", WORD_COUNT);
        if (g_strv_length(words) != WORD_COUNT)
            continue;
        summary->lines++;
        /* Tests that share a kernel may read different counters, so the width tells them apart. */
        int width = g_str_equal(words[WORD_KIND], "ok") ? count_counters(words[WORD_REST]) : 0;
        char *key = g_strdup_printf("%s %s %s %d", words[WORD_DIGEST], words[WORD_ITERATIONS],
                                    words[WORD_KIND], width);
        g_hash_table_insert(index, key, g_strdup(words[WORD_REST]));
    }
    return index;
}

/* width is the number of counters for the kind "ok", and otherwise 0. */
static const char *find_line(GHashTable *index, const struct program *program, enum length length,
                             const char *kind, int width)
{
    g_autofree char *key = g_strdup_printf("%s %d %s %d", program->digest,
                                           iterations_of(program, length), kind, width);
    return g_hash_table_lookup(index, key);
}

static bool read_counts(struct program *program, enum length length, uint64_t set, const char *text)
{
    uint64_t value;
    if (!text_number(&text, &value))
        return false;
    program->memory[length] = (int64_t)(uint32_t)value;
    for (program->cores = 0; *text && program->cores < MICRO_MAX_CORES; program->cores++) {
        for (enum counter counter = 0; counter < COUNTER_COUNT; counter++) {
            if (!(set & counter_bit(counter)))
                continue;
            if (!text_skip(&text, counter == COUNTER_CYCLES ? " " : ","))
                return false;
            if (!text_number(&text, &value))
                return false;
            program->counts[length][program->cores][counter] = (double)value;
        }
    }
    return !*text && program->cores;
}

static bool fail_program(struct program *program, enum outcome outcome, const char *failure)
{
    program->outcome = outcome;
    text_replace(&program->failure, g_strndup(failure, MAX_FAILURE_LENGTH));
    return false;
}

/* unreached is the outcome of a run that the host says nothing about. */
static bool read_run(const struct test *test, struct program *program, enum length length,
                     GHashTable *index, enum outcome unreached)
{
    const char *counts =
        find_line(index, program, length, "ok", __builtin_popcountll(test->counters));
    if (counts) {
        if (read_counts(program, length, test->counters, counts))
            return true;
        return fail_program(program, OUTCOME_CRASHED,
                            "its counts are not those of this configuration");
    }
    const char *crash = find_line(index, program, length, "failed", 0);
    if (crash)
        return fail_program(program, OUTCOME_CRASHED, crash);
    const char *late = find_line(index, program, length, "late", 0);
    if (late)
        return fail_program(program, OUTCOME_TIMED_OUT, late);
    return fail_program(program, unreached, "it gave no result");
}

/* Fills in what the host said of a program's runs. */
static void fill_program(const struct test *test, struct program *program, GHashTable *index,
                         enum outcome unreached)
{
    for (enum length length = test_first_length(test); length < LENGTH_COUNT; length++)
        if (!read_run(test, program, length, index, unreached))
            return;
    program->outcome = OUTCOME_PASSED;
    program->carry = CARRY_UNKNOWN;
    const char *carry = find_line(index, program, LENGTH_LONG, "carry", 0);
    if (carry)
        program->carry = *carry == '1' ? CARRY_KEPT : CARRY_LOST;
}

struct plan_summary plan_read(const struct plan *plan, const char *log)
{
    struct plan_summary summary = {0};
    g_autoptr(GPtrArray) lines = text_lines(log);
    g_autoptr(GPtrArray) printed = g_ptr_array_new();
    g_autoptr(GHashTable) index = index_lines(lines, printed, &summary);
    enum outcome unreached = text_in(lines, "MICRO stopped") ? OUTCOME_TIMED_OUT : OUTCOME_CRASHED;
    for (guint t = 0; t < plan->tests->len; t++) {
        struct test *test = plan->tests->pdata[t];
        test->counters = counters_of(plan, test);
        if (test->report)
            for (guint i = 0; i < printed->len; i++)
                g_ptr_array_add(test->printed, g_strdup(printed->pdata[i]));
        for (guint p = 0; p < test->programs->len; p++)
            fill_program(test, &g_array_index(test->programs, struct program, p), index, unreached);
    }
    return summary;
}

void plan_fail(const struct plan *plan, enum outcome outcome, const char *reason)
{
    for (guint t = 0; t < plan->tests->len; t++) {
        const struct test *test = plan->tests->pdata[t];
        for (guint p = 0; p < test->programs->len; p++) {
            struct program *program = &g_array_index(test->programs, struct program, p);
            program->outcome = outcome;
            text_replace(&program->failure, g_strdup(reason));
        }
    }
}
