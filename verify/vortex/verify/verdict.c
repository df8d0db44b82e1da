#include "vortex/verify/verdict.h"

#include "base/text.h"

static const char broken[] = "an earlier finding leaves nothing to check";

static void record(struct verdict *verdict, const struct check *check)
{
    g_array_append_vals(verdict->checks, check, 1);
    verdict->counts[check->status]++;
    if (check->status == STATUS_FAILED && check->run)
        g_hash_table_add(verdict->failed_runs, (void *)check->run);
}

/* Tries each rule, or skips it for the reason given. Returns the reason for later rules. */
static const char *try_rules(struct verdict *verdict, struct trial *trial, const struct rule *rules,
                             const char *skip)
{
    for (const struct rule *rule = rules; rule->id; rule++) {
        long line = trial->report ? trial->report->first_line : trial->run->first_line;
        trial->check = (struct check){.rule = rule->id,
                                      .sentence = rule->sentence,
                                      .run = trial->run,
                                      .line = line,
                                      .expectation = rule->kind == RULE_EXPECTATION};
        enum ruling ruling = skip ? trial_skip(trial, skip) : rule->apply(trial);
        if (ruling == RULING_IRRELEVANT)
            continue;
        trial->check.status = (enum status)ruling;
        record(verdict, &trial->check);
        if (ruling == RULING_FAILED && rule->kind == RULE_FATAL)
            skip = broken;
    }
    return skip;
}

/* Returns whether the run's figures can be compared with others. */
static bool judge_run(struct verdict *verdict, struct trial *trial)
{
    const GArray *reports = trial->run->reports;
    const char *skip = try_rules(verdict, trial, run_rules, NULL);
    for (guint i = 0; i < MAX(reports->len, 1); i++) {
        trial->report = reports->len ? &g_array_index(reports, struct report, i) : NULL;
        skip = try_rules(verdict, trial, report_rules, skip);
        if (!skip && !try_rules(verdict, trial, breakdown_rules, NULL))
            try_rules(verdict, trial, profile_rules, NULL);
    }
    return !try_rules(verdict, trial, app_rules, skip);
}

/* Runs pair up within a folder first, so that two students' logs are not mixed. */
static char *pair_key(const struct run *run, const char *driver, bool with_folder)
{
    g_autofree char *folder = with_folder ? g_path_get_dirname(run->path) : g_strdup("");
    char cores[24];
    g_snprintf(cores, sizeof cores, "%" PRIu64, run->cores);
    return g_strjoin("\n", folder, driver, run->app, cores, run->variant, NULL);
}

static const char *other_model(const struct run *run)
{
    if (!run->app || !run->cores || run_model(run) == MODEL_COUNT)
        return NULL;
    return model_names[run_model(run) == MODEL_SIMX ? MODEL_RTL : MODEL_SIMX];
}

static const struct run *find_peer(GHashTable *index, const struct run *run)
{
    const struct run *peer = NULL;
    for (int near = 1; near >= 0 && !peer; near--) {
        g_autofree char *key = pair_key(run, other_model(run), near);
        peer = g_hash_table_lookup(index, key);
    }
    return peer;
}

static void judge_pairs(struct verdict *verdict, struct trial *trial, const GPtrArray *sound)
{
    g_autoptr(GHashTable) index = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) paired = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < sound->len; i++) {
        struct run *run = sound->pdata[i];
        for (int near = 0; near < 2 && other_model(run); near++)
            g_hash_table_insert(index, pair_key(run, run->driver, near), run);
    }
    /* SimX runs first; an rtlsim run that none of them chose then looks for itself. */
    for (int simx = 1; simx >= 0; simx--) {
        for (guint i = 0; i < sound->len; i++) {
            const struct run *run = sound->pdata[i];
            if ((run_model(run) == MODEL_SIMX) != simx || g_hash_table_contains(paired, run))
                continue;
            const struct run *peer = other_model(run) ? find_peer(index, run) : NULL;
            trial->run = simx || !peer ? run : peer;
            trial->peer = simx ? peer : run;
            trial->report = run_report(trial->run);
            try_rules(verdict, trial, pair_rules,
                      peer ? NULL : "there is no sound run on the other model");
            if (peer)
                g_hash_table_add(paired, (void *)peer);
        }
    }
}

static void record_finding(struct verdict *verdict, struct check check, const char *message)
{
    check.status = STATUS_FAILED;
    check.message = g_string_chunk_insert(verdict->strings, message);
    record(verdict, &check);
}

static void find_unmet_rows(struct verdict *verdict, const struct expectation *expectation)
{
    g_autoptr(GHashTable) met = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < verdict->runs->len; i++)
        g_hash_table_add(met, (void *)expectation_row(expectation, verdict->runs->pdata[i]));
    for (guint i = 0; i < expectation->rows->len; i++) {
        const struct run *row = expectation->rows->pdata[i];
        struct check check = {.rule = "expected-run",
                              .sentence = "every row of the table has a run",
                              .run = row,
                              .line = row->first_line};
        if (g_hash_table_contains(met, row))
            record(verdict, &check);
        else
            record_finding(verdict, check, "no log holds the run of this row");
    }
}

struct verdict *verdict_new(const GPtrArray *runs, const GPtrArray *unread,
                            const struct expectation *expectation)
{
    struct verdict *verdict = g_new0(struct verdict, 1);
    verdict->runs = runs;
    verdict->checks = g_array_sized_new(false, false, sizeof(struct check), runs->len * 16);
    verdict->failed_runs = g_hash_table_new(NULL, NULL);
    verdict->strings = g_string_chunk_new(4096);
    for (guint i = 0; unread && i < unread->len; i++)
        record_finding(
            verdict, (struct check){.rule = "readable", .sentence = "a log holds a run", .line = 0},
            unread->pdata[i]);
    g_autoptr(GPtrArray) sound = g_ptr_array_new();
    struct trial trial = {.strings = verdict->strings, .expectation = expectation};
    for (guint i = 0; i < runs->len; i++) {
        trial.run = runs->pdata[i];
        trial.report = NULL;
        if (judge_run(verdict, &trial))
            g_ptr_array_add(sound, runs->pdata[i]);
    }
    judge_pairs(verdict, &trial, sound);
    if (expectation)
        find_unmet_rows(verdict, expectation);
    return verdict;
}

void verdict_free(struct verdict *verdict)
{
    g_array_unref(verdict->checks);
    g_hash_table_unref(verdict->failed_runs);
    g_string_chunk_free(verdict->strings);
    g_free(verdict);
}

const struct check *verdict_check(const struct verdict *verdict, guint index)
{
    return &g_array_index(verdict->checks, struct check, index);
}

bool verdict_run_failed(const struct verdict *verdict, const struct run *run)
{
    return g_hash_table_contains(verdict->failed_runs, run);
}

const struct check *verdict_first_finding(const struct verdict *verdict)
{
    for (guint i = 0; i < verdict->checks->len; i++)
        if (verdict_check(verdict, i)->status == STATUS_FAILED)
            return verdict_check(verdict, i);
    return NULL;
}

const struct check *verdict_first_broken_law(const struct verdict *verdict)
{
    for (guint i = 0; i < verdict->checks->len; i++) {
        const struct check *check = verdict_check(verdict, i);
        if (check->status == STATUS_FAILED && !check->expectation)
            return check;
    }
    return NULL;
}

char *check_describe(const struct check *check)
{
    if (!check->run)
        return g_strdup(check->message);
    g_autofree char *label = run_label(check->run);
    return g_strdup_printf("%s:%ld: %s: %s", check->run->path, check->line, label, check->message);
}
