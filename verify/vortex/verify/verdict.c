#include "vortex/verify/verdict.h"

#include "base/text.h"

#define CHECKS_PER_RUN 16 /* a first guess */
#define STRING_BLOCK_SIZE 4096

static const char after_fatal_finding[] = "an earlier finding leaves nothing to check";

static void record(struct verdict *verdict, const struct check *check)
{
    g_array_append_vals(verdict->checks, check, 1);
    verdict->counts[check->status]++;
    if (check->status == STATUS_FAILED && check->run)
        g_hash_table_add(verdict->failed_runs, (void *)check->run);
}

/* Applies each rule, or skips it for the reason given. Returns the reason to skip later rules. */
static const char *apply_rules(struct verdict *verdict, struct rule_context *context,
                               const struct rule *rules, const char *skip)
{
    for (const struct rule *rule = rules; rule->id; rule++) {
        long line = context->report ? context->report->first_line : context->run->first_line;
        context->check = (struct check){.rule = rule->id,
                                        .sentence = rule->sentence,
                                        .run = context->run,
                                        .line = line,
                                        .expectation = rule->kind == RULE_EXPECTATION};
        enum rule_result result = skip ? rule_skip(context, skip) : rule->apply(context);
        if (result == RULE_IRRELEVANT)
            continue;
        context->check.status = (enum status)result;
        record(verdict, &context->check);
        if (result == RULE_FAILED && rule->kind == RULE_FATAL)
            skip = after_fatal_finding;
    }
    return skip;
}

/* Takes and returns the reason to skip rules, as apply_rules() does. */
static const char *check_report(struct verdict *verdict, struct rule_context *context,
                                const char *skip)
{
    skip = apply_rules(verdict, context, report_rules, skip);
    if (skip)
        return skip;
    const char *skip_profile = apply_rules(verdict, context, breakdown_rules, NULL);
    if (!skip_profile)
        apply_rules(verdict, context, profile_rules, NULL);
    return NULL;
}

/* Returns whether the run's figures can be compared with others. */
static bool check_run(struct verdict *verdict, struct rule_context *context, const struct run *run)
{
    context->run = run;
    context->report = NULL;
    const char *skip = apply_rules(verdict, context, run_rules, NULL);
    if (!run->reports->len)
        skip = check_report(verdict, context, skip);
    for (guint i = 0; i < run->reports->len; i++) {
        context->report = run_report_at(run, i);
        skip = check_report(verdict, context, skip);
    }
    skip = apply_rules(verdict, context, app_rules, skip);
    return skip == NULL;
}

/* Runs pair up within a folder first, so that two students' logs are not mixed. */
static char *pair_key(const struct run *run, const char *driver, bool with_folder)
{
    g_autofree char *folder = with_folder ? g_path_get_dirname(run->path) : g_strdup("");
    char cores[24];
    g_snprintf(cores, sizeof cores, "%" PRIu64, run->cores);
    return g_strjoin("\n", folder, driver, run->app, cores, run->variant, NULL);
}

static bool can_be_paired(const struct run *run)
{
    return run->app && run->cores && run_model(run) != MODEL_COUNT;
}

static GHashTable *index_runs(const GPtrArray *runs)
{
    GHashTable *index = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < runs->len; i++) {
        struct run *run = runs->pdata[i];
        if (!can_be_paired(run))
            continue;
        g_hash_table_insert(index, pair_key(run, run->driver, false), run);
        g_hash_table_insert(index, pair_key(run, run->driver, true), run);
    }
    return index;
}

/* The same work on the other model, or NULL. */
static const struct run *find_peer(GHashTable *index, const struct run *run)
{
    if (!can_be_paired(run))
        return NULL;
    const char *driver = model_names[run_model(run) == MODEL_SIMX ? MODEL_RTL : MODEL_SIMX];
    g_autofree char *in_folder = pair_key(run, driver, true);
    const struct run *peer = g_hash_table_lookup(index, in_folder);
    if (peer)
        return peer;
    g_autofree char *anywhere = pair_key(run, driver, false);
    return g_hash_table_lookup(index, anywhere);
}

static void check_pair(struct verdict *verdict, struct rule_context *context, const struct run *run,
                       const struct run *peer)
{
    bool peer_is_simx = peer && run_model(peer) == MODEL_SIMX;
    context->run = peer_is_simx ? peer : run;
    context->peer = peer_is_simx ? run : peer;
    context->report = run_report(context->run);
    apply_rules(verdict, context, pair_rules,
                peer ? NULL : "there is no sound run on the other model");
}

/* SimX runs come first; another run that none of them chose then looks for its own peer. */
static void check_pairs(struct verdict *verdict, struct rule_context *context,
                        const GPtrArray *runs)
{
    g_autoptr(GHashTable) index = index_runs(runs);
    g_autoptr(GHashTable) chosen = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < runs->len; i++) {
        const struct run *run = runs->pdata[i];
        if (run_model(run) != MODEL_SIMX)
            continue;
        const struct run *peer = find_peer(index, run);
        check_pair(verdict, context, run, peer);
        if (peer)
            g_hash_table_add(chosen, (void *)peer);
    }
    for (guint i = 0; i < runs->len; i++) {
        const struct run *run = runs->pdata[i];
        if (run_model(run) != MODEL_SIMX && !g_hash_table_contains(chosen, run))
            check_pair(verdict, context, run, find_peer(index, run));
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
    verdict->checks =
        g_array_sized_new(false, false, sizeof(struct check), runs->len * CHECKS_PER_RUN);
    verdict->failed_runs = g_hash_table_new(NULL, NULL);
    verdict->strings = g_string_chunk_new(STRING_BLOCK_SIZE);
    const struct check readable = {.rule = "readable", .sentence = "a log holds a run"};
    for (guint i = 0; unread && i < unread->len; i++)
        record_finding(verdict, readable, unread->pdata[i]);
    g_autoptr(GPtrArray) valid_runs = g_ptr_array_new();
    struct rule_context context = {.strings = verdict->strings, .expectation = expectation};
    for (guint i = 0; i < runs->len; i++)
        if (check_run(verdict, &context, runs->pdata[i]))
            g_ptr_array_add(valid_runs, runs->pdata[i]);
    check_pairs(verdict, &context, valid_runs);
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
