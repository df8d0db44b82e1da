#include "base/file.h"
#include "base/text.h"
#include "check/verdict.h"
#include "cmd/runs.h"
#include "log/log.h"
#include "profile/write.h"
#include "run/checkout.h"

#define DEFAULT_TOP 10
#define OBJDUMP "llvm-objdump"

struct request {
    struct runs_request runs;
    char *elf;
    char *objdump;
    char *view;
    char *launch;
    char *format;
    char *output;
    int top;
};

/* The next run may build the kernel anew, so its listing is saved at once. */
static bool save_listing(const struct run *run, const struct build *build, GError **err)
{
    if (!run->profiles->len || !run->folder)
        return true;
    g_autofree char *tools = g_path_get_dirname(json_get_text(build->tools, "kernel"));
    g_autofree char *objdump = g_build_filename(tools, OBJDUMP, NULL);
    g_autofree char *folder = g_canonicalize_filename(run->folder, build->folder);
    g_autofree char *elf = g_build_filename(folder, "kernel.elf", NULL);
    g_autoptr(GError) error = NULL;
    g_autoptr(listing_t) listing = listing_from_elf(objdump, elf, run, &error);
    if (!listing)
        progress("        no disassembly, so name the kernel with --elf: %s", error->message);
    return !listing || listing_save(listing, run->path, err);
}

static bool make_runs(struct runs_request *request, GPtrArray *logs, GError **err)
{
    request->drivers = request->drivers ? request->drivers : g_strdup(model_names[MODEL_SIMX]);
    request->cores = request->cores ? request->cores : g_strdup("1");
    g_auto(GStrv) models = cmd_models(request->drivers, err);
    g_autoptr(build_t) build =
        models && runs_check(request, err) ? checkout_open_build(request->build, err) : NULL;
    if (!build)
        return false;
    if (!file_exists_in(build->source, PROFILE_HEADER))
        return FAIL(err, "%s lacks the profile; run 'vxstall apply --profile', and configure again",
                    build->source);
    text_replace(&request->defines, g_strjoin(" ", PROFILE_DEFINE, request->defines, NULL));
    return runs_perform(request, build, save_listing, logs, err);
}

static void subject_clear(void *subject)
{
    summary_free(((struct subject *)subject)->summary);
}

static bool add_subjects(const struct request *request, const struct run *run, GPtrArray *listings,
                         GArray *subjects, GError **err)
{
    uint64_t last = profiles_launches(run->profiles, G_MAXLONG);
    uint64_t first = 1;
    if (!request->launch && g_strcmp0(request->format, "csv") != 0) {
        first = last = summary_longest_launch(run);
    } else if (request->launch && !g_str_equal(request->launch, "all")) {
        if (!g_ascii_string_to_unsigned(request->launch, 10, 1, last, &first, NULL))
            return FAIL(err, "--launch takes 'all' or a number from 1 to %" PRIu64 " for %s", last,
                        run->path);
        last = first;
    }
    struct listing *listing = request->elf
                                  ? listing_from_elf(request->objdump ? request->objdump : OBJDUMP,
                                                     request->elf, run, err)
                                  : listing_load(run->path, err);
    if (!listing)
        return false;
    g_ptr_array_add(listings, listing);
    enum counting counting = g_strcmp0(request->view, "warps") ? COUNTING_FIRST : COUNTING_WARPS;
    for (uint64_t launch = first; launch <= last; launch++) {
        struct subject subject = {summary_new(run, launch, counting), listing};
        g_array_append_val(subjects, subject);
    }
    return true;
}

/* A profile is shown only if it keeps the counters' laws. What the handout expects does not count.
 */
static int show(const struct request *request, const GPtrArray *runs, const GPtrArray *unread,
                enum markup markup, GError **err)
{
    g_autoptr(verdict_t) verdict = verdict_new(runs, unread, NULL);
    const struct check *finding = verdict_first_broken_law(verdict);
    if (finding) {
        g_autofree char *description = check_describe(finding);
        error_set(err, ERROR_REFUSED, "%s", description);
        return EXIT_FINDING;
    }
    g_autoptr(GPtrArray) listings = g_ptr_array_new_with_free_func((GDestroyNotify)listing_free);
    g_autoptr(GArray) subjects = g_array_new(false, false, sizeof(struct subject));
    g_array_set_clear_func(subjects, subject_clear);
    for (guint i = 0; i < runs->len; i++) {
        const struct run *run = runs->pdata[i];
        if (!run->profiles->len)
            return USAGE(err, "%s holds no profile; make one with 'vxstall profile --apps'",
                         run->path);
        if (!add_subjects(request, run, listings, subjects, err))
            return EXIT_TROUBLE;
    }
    bool callgrind = !g_strcmp0(request->format, "callgrind");
    if (!subjects->len || (callgrind && subjects->len > 1))
        return USAGE(err, subjects->len
                              ? "a callgrind file holds one launch of one run; name one log"
                              : "no file holds a Vortex run");
    g_autofree char *text =
        callgrind              ? profile_callgrind(&g_array_index(subjects, struct subject, 0))
        : markup == MARKUP_CSV ? profile_csv(subjects)
                               : profile_document(subjects, markup, (guint)request->top);
    return cmd_output(request->output, text, err) ? EXIT_HOLDS : EXIT_TROUBLE;
}

static int act(struct request *request, char **operands, GError **err)
{
    struct runs_request *made = &request->runs;
    enum markup markup = MARKUP_TEXT;
    if (*operands ? made->apps || made->out : !made->apps || !made->out)
        return USAGE(err, "profile needs saved logs, or else --apps and --out");
    if (request->top < 1 || made->seconds < 1)
        return USAGE(err, "--top and --timeout take a number above 0");
    if (request->view && !g_strv_contains(ARGV("first", "warps"), request->view))
        return USAGE(err, "--view takes first or warps, not '%s'", request->view);
    if (g_strcmp0(request->format, "callgrind") != 0 &&
        !markup_find(request->format, &markup, NULL))
        return USAGE(err, "unknown format '%s'; see 'vxstall profile --help'", request->format);
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    for (char **operand = operands; *operand; operand++)
        g_ptr_array_add(paths, g_strdup(*operand));
    if (!*operands && !make_runs(made, paths, err))
        return EXIT_TROUBLE;
    g_autoptr(GPtrArray) runs = run_array_new();
    g_autoptr(GPtrArray) unread = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < paths->len; i++)
        if (!log_gather(paths->pdata[i], runs, unread, err))
            return EXIT_TROUBLE;
    return show(request, runs, unread, markup, err);
}

int cmd_profile(int argc, char **argv, GError **err)
{
    struct request request = {.runs.seconds = CMD_DEFAULT_SECONDS, .top = DEFAULT_TOP};
    const GOptionEntry options[] = {
        OPTION_TEXT("apps", &request.runs.apps, "Run these, given by name or by folder", "LIST"),
        OPTION_TEXT("drivers", &request.runs.drivers, "Default: simx", "LIST"),
        OPTION_TEXT("cores", &request.runs.cores, "Default: 1", "LIST"),
        OPTIONS_OF_RUNS(request.runs),
        OPTION_TEXT("view", &request.view,
                    "first (the default) counts the lowest blocked warp, warps all", "VIEW"),
        OPTION_TEXT("launch", &request.launch, "A number, or all (default: the longest)", "N"),
        OPTION_INT("top", &request.top, "How many waits to list (default: 10)", "N"),
        OPTION_TEXT("elf", &request.elf, "The kernel, for a log that has no listing beside it",
                    "FILE"),
        OPTION_TEXT("objdump", &request.objdump, "What reads that file (default: " OBJDUMP ")",
                    "PROGRAM"),
        OPTION_TEXT("format", &request.format,
                    "text (the default), markdown, trac, csv, html or callgrind", "FORMAT"),
        OPTION_OUTPUT(&request.output),
        {0},
    };
    struct usage usage = {"[PATH...]",
                          "Shows which instruction waits for which. It runs apps, or reads the "
                          "logs of earlier runs.\n"
                          "Exit code: 0 done, 1 a run failed or its profile does not add up, 2 "
                          "wrong usage or a fault.",
                          "vxstall profile --apps sgemm --out before"};
    int status =
        cmd_parse(&argc, &argv, usage, options, err) ? act(&request, argv + 1, err) : EXIT_TROUBLE;
    cmd_free_options(options);
    return status;
}
