#include "base/file.h"
#include "base/text.h"
#include "cmd/cmd.h"
#include "process/lock.h"
#include "vortex/job/checkout.h"
#include "vortex/micro/runner.h"
#include "vortex/micro/table.h"

struct request {
    char *launcher;
    GStrv builds;
    char *out;
    char *drivers;
    char *on;
    char *format;
    char *output;
    int seed;
    int seconds;
    int margin;
    gboolean fresh;
    struct pool_size size;
};

#define GENERAL_BUILD "" /* in the table of builds: the one that names no configuration */

static bool has_match(const struct suite *suite, const char *pattern)
{
    for (guint i = 0; i < suite->tests->len; i++)
        if (test_matches(suite->tests->pdata[i], pattern))
            return true;
    return false;
}

struct suite *cmd_suite(const struct assignment *assignment, char **patterns, const char *on,
                        guint32 seed, GError **err)
{
    const struct config *config = on ? config_find(on) : NULL;
    if (on && (!config || config->units == UNITS_NO_FPU)) {
        error_set(err, ERROR_OTHER, "unknown configuration '%s'", on);
        return NULL;
    }
    g_autoptr(suite_t) suite =
        suite_new(assignment,
                  (struct suite_options){
                      .seed = seed, .patterns = (const char *const *)patterns, .on = config},
                  err);
    if (!suite)
        return NULL;
    for (char **pattern = patterns; *pattern; pattern++) {
        if (!has_match(suite, *pattern)) {
            error_set(err, ERROR_OTHER, "no test matches '%s'; see 'vxstall micro list'", *pattern);
            return NULL;
        }
    }
    return g_steal_pointer(&suite);
}

static int list(const struct suite *suite, GError **err)
{
    g_autoptr(GString) names = g_string_new("");
    for (guint i = 0; i < suite->tests->len; i++)
        g_string_append_printf(names, "%s\n", ((struct test *)suite->tests->pdata[i])->name);
    return cmd_finish(names->str, err);
}

static char *instructions(const struct test *test)
{
    const struct config *config = config_find(test->config);
    return g_strdup_printf(
        "%s\n\nThe kernel under test is %s.S; any others are its controls.\n"
        "In an XLEN %d build folder of Vortex, run\n\n"
        "    CONFIGS='%s' ./ci/blackbox.sh --driver=rtlsim --cores=%d --perf=1 "
        "--app=THIS_FOLDER\n\n"
        "For a waveform, keep only the last line of the file plan, and add --debug=3.\n",
        test->name, test_program(test, LAST_PROGRAM)->digest, config->xlen, config->defines,
        config->cores);
}

static int generate(const struct suite *suite, const char *folder, GError **err)
{
    for (guint i = 0; i < suite->tests->len; i++) {
        struct test *test = suite->tests->pdata[i];
        g_autoptr(GPtrArray) tests = g_ptr_array_new();
        g_ptr_array_add(tests, test);
        g_autofree char *path = g_build_filename(folder, test->name, NULL);
        g_autofree char *readme = instructions(test);
        /* No time limit: a run that writes a waveform is slow. */
        if (!plan_write(&(struct plan){.suite = suite, .tests = tests}, path, err))
            return EXIT_TROUBLE;
        if (!file_write_in(path, "README", readme, err))
            return EXIT_TROUBLE;
    }
    return EXIT_HOLDS;
}

static int report(const struct assignment *assignment, const struct request *request,
                  const char *folder, bool brief, GError **err)
{
    enum markup markup;
    if (!markup_find(request->format, &markup, err))
        return EXIT_TROUBLE;
    g_autoptr(micro_table_t) table = micro_table_load(assignment, folder, err);
    if (!table)
        return EXIT_TROUBLE;
    g_autofree char *text = micro_report(table, markup, brief);
    if (!cmd_output(request->output, text, err))
        return EXIT_TROUBLE;
    if (table->counts[STATUS_FAILED])
        return EXIT_FINDING;
    if (!table->counts[STATUS_PASSED])
        return USAGE(err, "every test was skipped");
    return EXIT_HOLDS;
}

/* Files a --build under its configuration's name, or as the general one. */
static bool open_build(GHashTable *builds, const char *option, GError **err)
{
    g_auto(GStrv) parts = g_strsplit(option, "=", 2);
    const struct config *config = g_strv_length(parts) == 2 ? config_find(parts[0]) : NULL;
    struct build *build = checkout_open_build(config ? parts[1] : option, err);
    if (!build)
        return false;
    g_hash_table_insert(builds, (void *)(config ? config->name : GENERAL_BUILD), build);
    return true;
}

static bool open_builds(GHashTable *builds, char **options, GError **err)
{
    for (char **option = options; option && *option; option++)
        if (!open_build(builds, *option, err))
            return false;
    if (!g_hash_table_contains(builds, GENERAL_BUILD)) {
        if (!open_build(builds, ".", err))
            return false;
    }
    const struct build *general = g_hash_table_lookup(builds, GENERAL_BUILD);
    for (const struct config *config = configs; config->name; config++) {
        const struct build *build = g_hash_table_lookup(builds, config->name);
        if (build && !g_str_equal(build->source, general->source))
            return FAIL(err, "%s and %s are builds of different checkouts", build->folder,
                        general->folder);
    }
    return true;
}

static int run(const struct request *request, const struct suite *suite, GError **err)
{
    if (!request->out || request->seconds < 1)
        return USAGE(err, "micro run needs --out, and a time limit above 0");
    if (!cmd_check_pool(request->size, err))
        return EXIT_TROUBLE;
    g_auto(GStrv) drivers = cmd_models(request->drivers, err);
    g_autoptr(GHashTable) builds =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)build_free);
    if (!drivers)
        return EXIT_TROUBLE;
    if (!open_builds(builds, request->builds, err))
        return EXIT_TROUBLE;
    if (lock_folder(request->out, err) < 0)
        return EXIT_TROUBLE;
    const struct runner runner = {.out = request->out,
                                  .fresh = request->fresh,
                                  .margin = request->margin,
                                  .general = g_hash_table_lookup(builds, GENERAL_BUILD),
                                  .special = builds};
    process_catch_signals();
    g_autoptr(job_list_t) jobs = job_list_new(
        request->out,
        (struct job_options){.launcher = request->launcher ? request->launcher : CHECKOUT_LAUNCHER,
                             .seconds = request->seconds,
                             .size = request->size});
    for (char **driver = drivers; *driver; driver++)
        if (!runner_plan(&runner, suite, *driver, jobs, err))
            return EXIT_TROUBLE;
    if (!job_list_run(jobs, err))
        return EXIT_TROUBLE;
    return report(suite->assignment, request, request->out, true, err);
}

static int act(const struct assignment *assignment, const struct request *request, int argc,
               char **argv, GError **err)
{
    const char *action = argc > 1 ? argv[1] : "";
    bool generating = g_str_equal(action, "gen") && argc > 2;
    if (g_str_equal(action, "report") && argc == 3)
        return report(assignment, request, argv[2], false, err);
    if (!generating && !g_str_equal(action, "list") && !g_str_equal(action, "run"))
        return USAGE(err,
                     "micro takes list, gen DIR, run or report DIR; see 'vxstall micro --help'");
    char **patterns = generating ? argv + 3 : argv + 2;
    g_autoptr(suite_t) suite =
        cmd_suite(assignment, patterns, request->on, (guint32)request->seed, err);
    if (!suite)
        return EXIT_TROUBLE;
    if (generating)
        return generate(suite, argv[2], err);
    if (g_str_equal(action, "list"))
        return list(suite, err);
    return run(request, suite, err);
}

int cmd_micro(int argc, char **argv, GError **err)
{
    g_autoptr(assignment_t) assignment = NULL;
    struct request request = {.seed = SUITE_DEFAULT_SEED,
                              .seconds = CMD_DEFAULT_SECONDS,
                              .margin = -1,
                              .size = POOL_OF_ONE};
    const GOptionEntry options[] = {
        OPTION_LAUNCHER(&request.launcher),
        OPTION_LIST("build", &request.builds, "The build folder; or one for a configuration",
                    "[CONFIG=]DIR"),
        OPTION_TEXT("out", &request.out, "Where the results go", "DIR"),
        OPTION_DRIVERS(&request.drivers),
        OPTION_TEXT("on", &request.on, "Only the tests that fit this configuration, all on it",
                    "CONFIG"),
        OPTION_INT("seed", &request.seed, "Of the random tests (default: 1)", "N"),
        OPTION_INT("timeout", &request.seconds, "The limit for each launcher call (default: 3600)",
                   "SECONDS"),
        OPTION_INT("margin", &request.margin, "Cycles of each wait that may go to the ALU", "N"),
        OPTION_FLAG("fresh", &request.fresh, "Drop the results that are in the folder"),
        OPTIONS_OF_POOL(request.size),
        OPTION_TEXT("format", &request.format, "text (the default), markdown, trac, csv or html",
                    "FORMAT"),
        OPTION_TEXT("output", &request.output, "Write the report here", "FILE"),
        {0},
    };
    static const struct option_group groups[] = {
        {"launcher", "Running"}, {"format", "Writing"}, {0}};
    const struct usage usage = {
        .operands = "list [TEST...] | gen DIR [TEST...] | run [TEST...] | report DIR",
        .summary = "Generates, runs and judges microtests. TEST is a name, a leading part of one, "
                   "or a glob.",
        .example = "vxstall micro run --build ~/vortex/build32 --out results attribution",
        .assignment = &assignment,
        .groups = groups};
    int status = EXIT_TROUBLE;
    if (cmd_parse(&argc, &argv, usage, options, err))
        status = act(assignment, &request, argc, argv, err);
    cmd_free_options(options);
    return status;
}
