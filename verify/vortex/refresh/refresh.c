#include "vortex/refresh/refresh.h"

#include "base/file.h"
#include "base/text.h"
#include "patch/apply.h"
#include "patch/place.h"
#include "vortex/history/store.h"
#include "vortex/job/command.h"
#include "vortex/log/log.h"
#include "vortex/log/table.h"
#include "vortex/micro/runner.h"
#include "vortex/micro/table.h"
#include "vortex/refresh/figures.h"
#include "vortex/report/report.h"

#define STATE_FILE "last-verified.json"

/* The last verdict, and all that it depends on. */
typedef struct verified {
    struct verified_inputs {
        char *revision;
        char *series;
        char *request;
    } inputs;
    char *commands;
    struct tools tools;
    struct tools toolchain;
    bool moved;
} verified_t;

static const struct field inputs_fields[] = {
    {"revision", FIELD_TEXT, MEMBER(struct verified_inputs, revision)},
    {"series", FIELD_TEXT, MEMBER(struct verified_inputs, series)},
    {"request", FIELD_TEXT, MEMBER(struct verified_inputs, request)},
};
static const struct schema inputs_schema = {FIELDS(struct verified_inputs, inputs_fields)};

static const struct field verified_fields[] = {
    {"inputs", FIELD_RECORD, MEMBER(struct verified, inputs), .schema = &inputs_schema},
    {"commands", FIELD_TEXT, MEMBER(struct verified, commands)},
    {"tools", FIELD_RECORD, MEMBER(struct verified, tools), .incidental = true,
     .schema = &tools_schema},
    {"toolchain", FIELD_RECORD, MEMBER(struct verified, toolchain), .incidental = true,
     .schema = &tools_schema},
    {"moved", FIELD_FLAG, MEMBER(struct verified, moved), .incidental = true},
};
static const struct schema verified_schema = {FIELDS(struct verified, verified_fields),
                                              .format = "vxstall-verified", .version = 1};

static void verified_clear(struct verified *verified)
{
    record_clear(&verified_schema, verified);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(verified_t, verified_clear)

/* One side of the comparison: the tree without the series, or with it. */
typedef struct side {
    char *folder;
    struct build *build;
    GPtrArray *runs;
    char *problem; /* why it did not build and run, or NULL */
} side_t;

static void side_clear(struct side *side)
{
    g_free(side->folder);
    g_free(side->problem);
    if (side->build)
        build_free(side->build);
    if (side->runs)
        g_ptr_array_unref(side->runs);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(side_t, side_clear)

static void add_paragraphs(const struct refresh *refresh, const char *text)
{
    g_autoptr(GPtrArray) lines = text_lines(text);
    for (guint i = 0; i < lines->len; i++) {
        const char *line = g_strstrip(lines->pdata[i]);
        document_paragraph(refresh->terminal, "%s", line);
        document_paragraph(refresh->summary, "%s", line);
    }
}

static enum refresh_outcome conclude(const struct refresh *refresh, enum refresh_outcome outcome,
                                     const char *commit, const char *detail)
{
    static const char *const sentences[] = {
        [REFRESH_UNCHANGED] = "verified, figures unchanged",
        [REFRESH_CHECK_FAILED] = "a rule or microtest fails",
        [REFRESH_FIGURES_MOVED] = "verified, figures moved",
        [REFRESH_DOES_NOT_PLACE] = "the series no longer places",
        [REFRESH_UPSTREAM_BROKEN] = "upstream is broken without the series",
        [REFRESH_DOES_NOT_BUILD] = "the patched tree does not build",
        [REFRESH_TIMING_CHANGED] = "the series changed the timing",
    };
    bool placed_only = refresh->place_only && outcome == REFRESH_UNCHANGED;
    g_autofree char *text =
        g_strdup_printf("%s is at %.9s: %s.\n%s", refresh->ref, commit,
                        placed_only ? "the series places" : sentences[outcome], detail);
    add_paragraphs(refresh, text);
    bool verified = outcome == REFRESH_UNCHANGED || outcome == REFRESH_FIGURES_MOVED;
    junit_add(refresh->junit, "refresh", "the series holds on the ref", verified ? NULL : text,
              NULL);
    return outcome;
}

/* All that a verdict depends on, apart from the toolchain. */
static struct verified current_inputs(const struct refresh *refresh, const char *commit)
{
    const struct matrix *matrix = &refresh->matrix;
    const struct workspace *workspace = refresh->workspace;
    g_autofree char *table = file_read_in(refresh->table, NULL);
    g_autofree char *tests = tests_digest(refresh->suite->tests);
    g_autoptr(json_t) asked =
        json_pack("[oooos]", json_text(matrix->drivers), json_text(matrix->cores),
                  json_text(matrix->apps), json_text(table), tests);
    /* Scripts inside the checkout are named by its commit. */
    return (struct verified){
        .inputs = {.revision = g_strdup(commit),
                   .series = series_digest(refresh->patches),
                   .request = json_digest(asked)},
        .commands = commands_digest(ARGV(workspace->prepare, workspace->launcher), ARGV("/"))};
}

/* Whether nothing has changed since the last verification. If so, *outcome is what that gave. */
static bool load_verdict(const struct refresh *refresh, const char *commit,
                         enum refresh_outcome *outcome)
{
    if (refresh->force)
        return false;
    g_autofree char *path = g_build_filename(refresh->history, STATE_FILE, NULL);
    g_auto(verified_t) last = {0};
    record_load(&verified_schema, &last, path, NULL);
    if (last.moved && refresh->update)
        return false;
    g_auto(verified_t) now = current_inputs(refresh, commit);
    if (record_difference(&verified_schema, &last, &now).field)
        return false;
    if (!toolchain_is_current(&last.tools, &last.toolchain))
        return false;
    *outcome = last.moved ? REFRESH_FIGURES_MOVED : REFRESH_UNCHANGED;
    return true;
}

static bool save_verdict(const struct refresh *refresh, const char *commit,
                         const struct build *build, bool moved, GError **err)
{
    g_autofree char *path = g_build_filename(refresh->history, STATE_FILE, NULL);
    g_auto(verified_t) verified = current_inputs(refresh, commit);
    record_copy(&tools_schema, &verified.tools, &build->tools);
    record_copy(&tools_schema, &verified.toolchain, &build->toolchain);
    verified.moved = moved;
    return record_save(&verified_schema, &verified, path, err);
}

static struct job_list *start_jobs(const struct refresh *refresh, const struct side *side)
{
    return job_list_new(side->folder, (struct job_options){.launcher = refresh->workspace->launcher,
                                                           .tooldir = refresh->workspace->tooldir,
                                                           .seconds = refresh->seconds,
                                                           .size = refresh->size});
}

/* Each side gets an empty build folder, so that no library of the other can stand in. */
static bool run_side(const struct refresh *refresh, const char *commit, const char *name,
                     struct side *side, GError **err)
{
    const char *build = refresh->workspace->build;
    side->folder = g_strdup_printf("%s/%.12s/%s", refresh->out, commit, name);
    side->runs = run_array_new();
    g_autofree char *log = g_build_filename(side->folder, "prepare.launch", NULL);
    progress("preparing the %s tree", name);
    file_remove_tree(side->folder);
    if (!file_make_folder(side->folder, err))
        return false;
    side->build = workspace_prepare(refresh->workspace, refresh->seconds, log, err);
    if (!side->build)
        return false;
    g_autoptr(GPtrArray) logs = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(job_list_t) jobs = start_jobs(refresh, side);
    if (!matrix_plan(refresh->assignment, &refresh->matrix, side->build, side->folder, jobs, logs,
                     err))
        return false;
    if (!job_list_run(jobs, err))
        return false;
    for (guint i = 0; i < logs->len; i++) {
        guint before = side->runs->len;
        if (!log_read(refresh->assignment, logs->pdata[i], side->runs, err))
            return false;
        if (side->runs->len == before && !side->problem)
            side->problem = g_strdup_printf("%s holds no run.", (char *)logs->pdata[i]);
    }
    if (file_disk_is_full(build, 0))
        return FAIL(err, "the disk of %s is full", build);
    return true;
}

/* The first finding that a run did not take place; with only_build, that it did not compile. */
static char *find_failed_run(const struct side *side, bool only_build)
{
    if (side->problem)
        return g_strdup(side->problem);
    g_autoptr(verdict_t) verdict = verdict_new(side->runs, NULL, NULL);
    for (guint i = 0; i < verdict->checks->len; i++) {
        const struct check *check = verdict_check(verdict, i);
        if (check->status != STATUS_FAILED)
            continue;
        if (!g_strv_contains(ARGV("ran", "complete", "passed"), check->rule))
            continue;
        const struct fault_line *faults = check->run->faults;
        bool unbuilt = faults[FAULT_DRIVER_BUILD].text || faults[FAULT_RUNTIME_BUILD].text ||
                       faults[FAULT_COMPILE].text;
        if (unbuilt || !only_build)
            return check_describe(check);
    }
    return NULL;
}

/* Sets *failure to the first microtest that fails. */
static bool run_microtests(const struct refresh *refresh, const struct side *side, char **failure,
                           GError **err)
{
    const struct runner runner = {
        .out = side->folder, .fresh = true, .margin = -1, .general = side->build};
    g_autoptr(job_list_t) jobs = start_jobs(refresh, side);
    for (char **model = refresh->models; *model; model++)
        if (!runner_plan(&runner, refresh->suite, *model, jobs, err))
            return false;
    if (!job_list_run(jobs, err))
        return false;
    g_autoptr(micro_table_t) table = micro_table_load(refresh->assignment, side->folder, err);
    if (!table)
        return false;
    for (guint i = 0; i < table->rows->len; i++) {
        const struct micro_row *row = micro_table_row(table, i);
        for (enum model model = 0; model < MODEL_COUNT; model++) {
            const struct judgement *judgement = &row->models[model];
            const char *wrong =
                judgement->status == STATUS_FAILED ? judgement->message : row->contradiction;
            g_autofree char *name = g_strconcat(model_names[model], " ", row->name, NULL);
            bool skipped = !wrong && judgement->status == STATUS_SKIPPED;
            if (table->results[model])
                junit_add(refresh->junit, "microtests", name, wrong,
                          skipped ? judgement->message : NULL);
            if (wrong && !*failure)
                *failure = g_strdup_printf("%s: %s\n'vxstall micro report %s' shows them all.",
                                           name, wrong, side->folder);
        }
    }
    return true;
}

static bool replace_table(const struct refresh *refresh, const GPtrArray *runs,
                          const GPtrArray *expected, const char *csv, GError **err)
{
    if (!figures_cover(runs, expected))
        return FAIL(err, "%s has rows that were not run, and is not replaced", refresh->table);
    return file_write(refresh->table, csv, err);
}

static enum refresh_outcome record_figures(const struct refresh *refresh, const char *commit,
                                           const struct side *side, const GPtrArray *expected,
                                           GError **err)
{
    g_assert(side->build);
    g_autofree char *csv = table_format(side->runs);
    g_autofree char *markdown = figures_markdown(side->runs);
    g_autoptr(document_t) changes = document_new(MARKUP_MARKDOWN, NULL);
    bool moved = figures_add_changes(changes, side->runs, expected) > 0;
    bool replace = moved && refresh->update;
    g_autofree char *listed = document_finish(changes);
    g_autofree char *page = g_strconcat(markdown, moved ? "\nWhat changed:\n\n" : "", listed, NULL);
    if (!history_add(refresh->assignment, refresh->history, side->folder, err))
        return REFRESH_TROUBLE;
    if (!file_write_in(refresh->out, "scoreboard_attribution.csv", csv, err))
        return REFRESH_TROUBLE;
    if (!file_write_in(refresh->out, "scoreboard_attribution.md", page, err))
        return REFRESH_TROUBLE;
    if (replace) {
        if (!replace_table(refresh, side->runs, expected, csv, err))
            return REFRESH_TROUBLE;
    }
    if (!save_verdict(refresh, commit, side->build, moved && !replace, err))
        return REFRESH_TROUBLE;
    g_autofree char *detail = g_strdup_printf(
        "The new table is %s/scoreboard_attribution.csv and .md. %s %s.", refresh->out,
        replace ? "It has replaced" : "With --update it replaces", refresh->table);
    enum refresh_outcome outcome = conclude(
        refresh, moved ? REFRESH_FIGURES_MOVED : REFRESH_UNCHANGED, commit, moved ? detail : "");
    figures_add_changes(refresh->terminal, side->runs, expected);
    figures_add_changes(refresh->summary, side->runs, expected);
    return outcome;
}

static enum refresh_outcome verify(const struct refresh *refresh, const char *commit,
                                   const GPtrArray *expected, GError **err)
{
    g_auto(side_t) unpatched = {0};
    g_auto(side_t) patched = {0};
    if (!upstream_check_out(&refresh->upstream, commit, err))
        return REFRESH_TROUBLE;
    if (!run_side(refresh, commit, "unpatched", &unpatched, err))
        return REFRESH_TROUBLE;
    g_autofree char *failure = find_failed_run(&unpatched, false);
    g_autofree char *libraries = checkout_missing_libraries(refresh->upstream.scratch);
    if (failure && libraries) {
        error_set(err, ERROR_OTHER, "%s. Build them in %s at %.9s, or have --prepare build them",
                  libraries, refresh->upstream.clone, commit);
        return REFRESH_TROUBLE;
    }
    if (failure)
        return conclude(refresh, REFRESH_UPSTREAM_BROKEN, commit, failure);
    if (apply_series(refresh->upstream.scratch, refresh->series, refresh->selection, err) < 0)
        return REFRESH_TROUBLE;
    if (!run_side(refresh, commit, "patched", &patched, err)) {
        /* The same prepare command has just worked without the series. */
        if (!error_is_refusal(*err))
            return REFRESH_TROUBLE;
        failure = g_strdup((*err)->message);
        g_clear_error(err);
        return conclude(refresh, REFRESH_DOES_NOT_BUILD, commit, failure);
    }
    failure = find_failed_run(&patched, true);
    if (failure)
        return conclude(refresh, REFRESH_DOES_NOT_BUILD, commit, failure);
    if (refresh->custom_series)
        failure = find_failed_run(&patched, false);
    if (failure)
        return conclude(refresh, REFRESH_CHECK_FAILED, commit, failure);
    failure = figures_timing_change(unpatched.runs, patched.runs);
    if (failure)
        return conclude(refresh, REFRESH_TIMING_CHANGED, commit, failure);
    if (refresh->custom_series)
        return conclude(refresh, REFRESH_UNCHANGED, commit,
                        "The apps pass, in the same cycles as without the series.");
    g_autoptr(verdict_t) verdict = verdict_new(patched.runs, NULL, NULL);
    report_add_cases(refresh->junit, verdict);
    if (verdict_first_finding(verdict))
        failure = check_describe(verdict_first_finding(verdict));
    else if (!run_microtests(refresh, &patched, &failure, err))
        return REFRESH_TROUBLE;
    if (failure)
        return conclude(refresh, REFRESH_CHECK_FAILED, commit, failure);
    return record_figures(refresh, commit, &patched, expected, err);
}

enum refresh_outcome refresh_run(const struct refresh *refresh, GError **err)
{
    g_autoptr(GPtrArray) expected = run_array_new();
    bool recorded = !refresh->place_only && !refresh->custom_series;
    if (recorded && g_file_test(refresh->table, G_FILE_TEST_EXISTS)) {
        if (!table_read(refresh->assignment, refresh->table, expected, err))
            return REFRESH_TROUBLE;
    }
    g_autofree char *commit = upstream_resolve(&refresh->upstream, refresh->ref, err);
    if (!commit)
        return REFRESH_TROUBLE;
    if (recorded) {
        enum refresh_outcome known;
        if (load_verdict(refresh, commit, &known))
            return conclude(refresh, known, commit,
                            "The commit, the series and the toolchain are those last verified; "
                            "nothing was run.");
    }
    if (!upstream_fetch(&refresh->upstream, refresh->ref, commit, err))
        return REFRESH_TROUBLE;
    /* Placing takes no build, so it comes first. */
    g_autofree char *problem = placing_problem(refresh->upstream.scratch, commit, refresh->patches);
    if (problem) {
        g_autofree char *since =
            placing_first_failure(refresh->upstream.scratch, commit, refresh->patches);
        g_autofree char *detail = g_strconcat(problem, "\n", since, NULL);
        return conclude(refresh, REFRESH_DOES_NOT_PLACE, commit, detail);
    }
    if (refresh->place_only)
        return conclude(refresh, REFRESH_UNCHANGED, commit, "");
    return verify(refresh, commit, expected, err);
}
