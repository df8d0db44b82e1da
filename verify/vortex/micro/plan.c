#include "vortex/micro/plan.h"

#include "base/data.h"
#include "base/file.h"
#include "base/text.h"

#define MAX_PRINTED 200

static const char *const harness[] = {"Makefile", "host.c",  "carry.c",  "carry.h",
                                      "waits.c",  "waits.h", "printer.c"};

/* What the host does besides running a kernel; see microtests/host.c. */
enum extra { EXTRA_NONE, EXTRA_REPORT, EXTRA_PROBE, EXTRA_DUMP };

/* Every test reads the handout's counters, and perhaps one other group. */
static uint64_t counters_of(const struct plan *plan, const struct test *test)
{
    bool extended = plan->breakdown_class && (test->stepped || test->terms->len);
    uint64_t set = 0;
    for (enum counter counter = 0; counter < COUNTER_COUNT; counter++)
        if (counter >= COUNTER_PROFILE_FIRST ? test_in_family(test, "profile")
            : counter >= COUNTER_BY_FIRST
                ? extended
                : counter <= COUNTER_SFU || test->claims->len || test_in_family(test, "profile"))
            set |= (uint64_t)1 << counter;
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
        g_string_append(all, text ? text : "");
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
    return movable && plan->moved[counter - COUNTER_FPU]
               ? plan->moved[counter - COUNTER_FPU]
               : counter_address(plan->suite->assignment, counter);
}

static char *plan_line(const struct plan *plan, const struct test *test, guint index,
                       enum length length)
{
    const struct program *program = test_program(test, (int)index);
    bool last = length == LENGTH_LONG && index + 1 == test->programs->len;
    enum extra extra = test->probe            ? EXTRA_PROBE
                       : test->dump           ? EXTRA_DUMP
                       : test->report && last ? EXTRA_REPORT
                                              : EXTRA_NONE;
    GString *line = g_string_new("");
    g_string_printf(line, "%s %d %d %d", program->digest, program->iterations << length,
                    plan->seconds, (int)extra);
    uint64_t set = counters_of(plan, test);
    for (enum counter counter = 0; counter < COUNTER_COUNT; counter++) {
        int class = counters[counter].perf_class;
        if (set >> counter & 1)
            g_string_append_printf(line, "%c%d:0x%X", counter ? ',' : ' ',
                                   class ? class : plan->breakdown_class,
                                   (unsigned)plan_address(plan, counter));
    }
    return g_string_free(g_string_append_c(line, '\n'), false);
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
            g_autofree char *name = g_strconcat(digest, ".S", NULL);
            if (!file_update_in(folder, name, g_hash_table_lookup(plan->suite->sources, digest),
                                err))
                return false;
            for (enum length length = test->oracle; length < LENGTH_COUNT; length++) {
                char *line = plan_line(plan, test, p, length);
                g_string_append(text, g_hash_table_contains(seen, line) ? "" : line);
                g_hash_table_add(seen, line);
            }
        }
    }
    return file_update_in(folder, "plan", text->str, err);
}

/* The rest of each of the host's lines, by what the line is about. */
static GHashTable *index_lines(const GPtrArray *lines, GPtrArray *printed,
                               struct plan_summary *summary)
{
    GHashTable *index = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (guint i = 0; i < lines->len; i++) {
        const char *line = lines->pdata[i];
        uint64_t milliseconds;
        if (g_str_has_prefix(line, "PERF: ") && printed->len < MAX_PRINTED)
            g_ptr_array_add(printed, (void *)line);
        if (!text_skip(&line, "MICRO "))
            continue;
        if (text_skip(&line, "slowest ") && text_number(&line, &milliseconds))
            summary->slowest_ms = (int)MIN(milliseconds, G_MAXINT);
        g_auto(GStrv) words = g_strsplit(line, " ", 4);
        if (g_strv_length(words) != 4)
            continue;
        summary->lines++;
        /* Tests that share a kernel may read different counters, so the width tells them apart. */
        int commas = 0;
        for (const char *at = words[3]; *at && g_str_equal(words[2], "ok"); at++)
            commas = *at == ' ' ? 0 : commas + (*at == ',');
        g_hash_table_insert(index,
                            g_strdup_printf("%s %s %s %d", words[0], words[1], words[2], commas),
                            g_strdup(words[3]));
    }
    return index;
}

static const char *find_line(GHashTable *index, const struct program *program, enum length length,
                             const char *word, int commas)
{
    g_autofree char *key = g_strdup_printf("%s %d %s %d", program->digest,
                                           program->iterations << length, word, commas);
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
            if (!(set >> counter & 1))
                continue;
            if (!text_skip(&text, counter ? "," : " ") || !text_number(&text, &value))
                return false;
            program->counts[length][program->cores][counter] = (double)value;
        }
    }
    return !*text && program->cores;
}

/* unreached is the outcome of a run that the host says nothing about. */
static void fill_program(const struct test *test, struct program *program, GHashTable *index,
                         enum outcome unreached)
{
    program->outcome = OUTCOME_PASSED;
    for (enum length length = test->oracle; length < LENGTH_COUNT; length++) {
        const char *counts =
            find_line(index, program, length, "ok", __builtin_popcountll(test->counters) - 1);
        if (counts && read_counts(program, length, test->counters, counts))
            continue;
        const char *crash = find_line(index, program, length, "failed", 0);
        const char *late = find_line(index, program, length, "late", 0);
        program->outcome = crash || counts ? OUTCOME_CRASHED : late ? OUTCOME_TIMED_OUT : unreached;
        text_replace(&program->failure,
                     g_strndup(counts  ? "its counts are not those of this configuration"
                               : crash ? crash
                               : late  ? late
                                       : "it gave no result",
                               200));
        return;
    }
    const char *carry = find_line(index, program, LENGTH_LONG, "carry", 0);
    program->carry = !carry ? CARRY_UNKNOWN : *carry == '1' ? CARRY_KEPT : CARRY_LOST;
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
        for (guint i = 0; test->report && i < printed->len; i++)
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
