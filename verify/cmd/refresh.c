#include "vortex/refresh/refresh.h"

#include "base/file.h"
#include "base/text.h"
#include "cmd/cmd.h"
#include "process/lock.h"
#include "vortex/refresh/range.h"
#include "vortex/source/series.h"

struct request {
    char *series;
    char *remote;
    char *out;
    char *build;
    char *prepare;
    char *launcher;
    char *history;
    char *table;
    char *drivers;
    char *cores;
    char *apps;
    char *on;
    char *sweep;
    GStrv micro;
    int seconds;
    struct pool_size size;
    gboolean update;
    gboolean force;
    gboolean extended;
    gboolean place_only;
    gboolean elaborate;
};

static int report_range(const struct range_check *check, GError **err)
{
    g_autoptr(GString) lines = g_string_new("");
    struct range_counts counts;
    if (!range_check_run(check, lines, &counts, err))
        return EXIT_TROUBLE;
    g_autofree char *text = text_printable(lines->str);
    if (!cmd_output(NULL, text, err))
        return EXIT_TROUBLE;
    if (counts.broken)
        return REFRESH_DOES_NOT_BUILD;
    if (counts.refused)
        return REFRESH_DOES_NOT_PLACE;
    return counts.unknown ? REFRESH_UPSTREAM_BROKEN : EXIT_HOLDS;
}

static int check_range(const struct request *request, const char *clone, const GPtrArray *patches,
                       GError **err)
{
    struct range_check check = {.clone = clone, .range = request->sweep, .patches = patches};
    if (!request->elaborate)
        return report_range(&check, err);
    if (!request->out)
        return USAGE(err, "--elaborate needs --out");
    if (lock_folder(request->out, err) < 0)
        return EXIT_TROUBLE;
    g_auto(mirror_t) mirror = {0};
    const struct mirror_request given = {
        .checkout = clone, .build = request->build, .prepare = request->prepare};
    if (!mirror_init(&mirror, given, err))
        return EXIT_TROUBLE;
    g_autofree char *out = file_real_path(request->out);
    g_autofree char *scratch = g_build_filename(out, "vxstall-sweep", NULL);
    check.layout = &mirror.layout;
    check.scratch = scratch;
    process_catch_signals();
    return report_range(&check, err);
}

static bool write_reports(const struct refresh *refresh, GError **err)
{
    g_autofree char *text = document_finish(refresh->terminal);
    g_autofree char *summary = document_finish(refresh->summary);
    g_autofree char *junit = junit_text(refresh->junit, "vxstall refresh");
    if (!file_write_in(refresh->out, "summary.md", summary, err))
        return false;
    if (!file_write_in(refresh->out, "junit.xml", junit, err))
        return false;
    return cmd_output(NULL, text, err);
}

static int run_and_report(const struct refresh *refresh, GError **err)
{
    process_catch_signals();
    enum refresh_outcome outcome = refresh_run(refresh, err);
    if (*err) {
        junit_add(refresh->junit, "refresh", "the series holds on the ref", (*err)->message, NULL);
        document_paragraph(refresh->summary, "Not verified: %s", (*err)->message);
    }
    /* Only the first error is told. */
    if (!write_reports(refresh, *err ? NULL : err))
        return EXIT_TROUBLE;
    return (int)outcome;
}

static struct suite *choose_tests(const struct assignment *assignment,
                                  const struct request *request, GError **err)
{
    g_autoptr(GPtrArray) patterns = g_ptr_array_new();
    g_ptr_array_add(patterns, "attribution");
    for (char **pattern = request->micro; pattern && *pattern; pattern++)
        g_ptr_array_add(patterns, *pattern);
    g_ptr_array_add(patterns, NULL);
    return cmd_suite(assignment, (char **)patterns->pdata, request->on, SUITE_DEFAULT_SEED, err);
}

/* The options for verifying a ref, as opposed to a range. */
static bool check_request(const struct request *request, GError **err)
{
    bool about_stalls = request->history || request->table || request->micro || request->on;
    if (request->series && about_stalls)
        return FAIL(
            err,
            "--history, --expect and the microtests are about stalls, and do not go with --series");
    bool needs_history = !request->place_only && !request->series;
    if (!request->out || request->seconds < 1 || (needs_history && !request->history))
        return FAIL(err, "refresh needs --out, and --place-only or --history");
    return cmd_check_pool(request->size, err);
}

static int act(const struct assignment *assignment, const struct request *request, int argc,
               char **argv, GError **err)
{
    if (request->elaborate && !request->sweep)
        return USAGE(err, "--elaborate goes with --sweep");
    if (argc != (request->sweep ? 2 : 3) || !file_is_folder(argv[1]))
        return USAGE(err, "refresh needs the folder of a clone, and a ref or --sweep");
    g_autofree char *clone = g_canonicalize_filename(argv[1], NULL);
    struct selection selection = series_selection(false, request->extended, false);
    g_autoptr(series_t) series = series_load(assignment, request->series, err);
    if (!series)
        return EXIT_TROUBLE;
    if (!series_has_depth(series, selection.depth, err))
        return EXIT_TROUBLE;
    g_autoptr(GPtrArray) patches = series_select(series->patches, selection);
    if (request->sweep)
        return check_range(request, clone, patches, err);
    if (!check_request(request, err))
        return EXIT_TROUBLE;
    g_auto(mirror_t) mirror = {0};
    struct mirror_request given = {.checkout = clone,
                                   .build = request->build,
                                   .prepare = request->place_only ? "" : request->prepare,
                                   .launcher = request->launcher};
    if (!mirror_init(&mirror, given, err))
        return EXIT_TROUBLE;
    if (request->table && !request->update && !g_file_test(request->table, G_FILE_TEST_EXISTS))
        return USAGE(err, "%s: no such table; --update would make it", request->table);
    struct matrix matrix = {.drivers = request->drivers,
                            .cores = request->cores,
                            .apps = request->apps,
                            .keeping = KEEP_NONE};
    g_auto(GStrv) models = cmd_models(request->drivers, err);
    if (!models)
        return EXIT_TROUBLE;
    if (!matrix_check(&matrix, NULL, err))
        return EXIT_TROUBLE;
    g_autoptr(suite_t) suite = choose_tests(assignment, request, err);
    if (!suite)
        return EXIT_TROUBLE;
    if (lock_folder(request->out, err) < 0)
        return EXIT_TROUBLE;
    g_autofree char *out = g_canonicalize_filename(request->out, NULL);
    g_autofree char *top = g_build_filename(out, "vxstall-scratch", NULL);
    g_autoptr(workspace_t) workspace = workspace_below(&mirror.layout, top);
    g_autofree char *table = request->table
                                 ? g_strdup(request->table)
                                 : g_build_filename(request->history, "expected.csv", NULL);
    g_autoptr(document_t) text = document_new(MARKUP_TEXT, NULL);
    g_autoptr(document_t) summary = document_new(MARKUP_MARKDOWN, "vxstall refresh");
    g_autoptr(junit_t) junit = junit_new();
    const struct refresh refresh = {
        .assignment = assignment,
        .upstream = {.clone = clone,
                     .remote = request->remote ? request->remote : "origin",
                     .scratch = workspace->source},
        .ref = argv[2],
        .out = out,
        .series = series,
        .selection = selection,
        .patches = patches,
        .custom_series = request->series != NULL,
        .place_only = request->place_only,
        .workspace = workspace,
        .seconds = request->seconds,
        .size = request->size,
        .matrix = matrix,
        .models = models,
        .suite = suite,
        .history = request->history,
        .table = table,
        .update = request->update,
        .force = request->force,
        .terminal = text,
        .summary = summary,
        .junit = junit};
    return run_and_report(&refresh, err);
}

int cmd_refresh(int argc, char **argv, GError **err)
{
    g_autoptr(assignment_t) assignment = NULL;
    struct request request = {.seconds = CMD_DEFAULT_SECONDS, .size = POOL_OF_ONE};
    const GOptionEntry options[] = {
        OPTION_TEXT("out", &request.out, "For the scratch copy, the logs and the reports", "DIR"),
        OPTION_SERIES(&request.series),
        OPTION_BUILD(&request.build),
        OPTION_PREPARE(&request.prepare),
        OPTION_LAUNCHER(&request.launcher),
        OPTIONS_OF_POOL(request.size),
        OPTION_TEXT("history", &request.history, "Where verified results are recorded", "DIR"),
        OPTION_TEXT("expect", &request.table, "Default: expected.csv in the history", "TABLE.csv"),
        OPTION_FLAG("update", &request.update, "Replace that table if the figures moved"),
        OPTION_TEXT("remote", &request.remote, "Default: origin", "NAME"),
        OPTION_DRIVERS(&request.drivers),
        OPTION_CORES(&request.cores),
        OPTION_APPS(&request.apps),
        OPTION_LIST("micro", &request.micro, "Microtests to run besides the attribution family",
                    "TEST"),
        OPTION_TEXT("on", &request.on, "Run only the microtests that fit this configuration",
                    "CONFIG"),
        OPTION_FLAG("extended", &request.extended, "With the exact breakdown"),
        OPTION_INT("timeout", &request.seconds, "The limit for each command (default: 3600)",
                   "SECONDS"),
        OPTION_FLAG("force", &request.force, "Verify even what was last verified"),
        OPTION_FLAG("place-only", &request.place_only, "Only see whether the series places"),
        OPTION_TEXT("sweep", &request.sweep, "The same for each commit of a range in the clone",
                    "A..B"),
        OPTION_FLAG("elaborate", &request.elaborate,
                    "With --sweep: the patched files must also parse and elaborate"),
        {0},
    };
    static const struct option_group groups[] = {{"out", "Building"},
                                                 {"history", "Recording"},
                                                 {"remote", "What is verified"},
                                                 {"place-only", "Without building"},
                                                 {0}};
    const struct usage usage = {
        .operands = "CLONE REF",
        .summary = "Verifies the series where the clone's remote has REF now.\n"
                   "Exit code: 0 figures unchanged, 1 a check fails, 2 trouble, 3 figures moved, 4 "
                   "does not\n"
                   "place, 5 upstream is broken, 6 does not build, 7 the timing changed.",
        .example = "vxstall refresh --place-only --out refreshed ~/vortex v3.0",
        .assignment = &assignment,
        .groups = groups};
    int status = EXIT_TROUBLE;
    if (cmd_parse(&argc, &argv, usage, options, err))
        status = act(assignment, &request, argc, argv, err);
    cmd_free_options(options);
    return status;
}
