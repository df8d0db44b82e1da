#include "base/file.h"
#include "base/text.h"
#include "cmd/profile_runs.h"
#include "vortex/log/log.h"
#include "vortex/profile/write.h"
#include "vortex/verify/verdict.h"

#define DEFAULT_TOP 10

struct request {
    struct runs_request runs;
    char *window;
    char *what_if;
    char *against;
    char *elf;
    char *objdump;
    char *view;
    char *launch;
    char *format;
    char *output;
    int top;
};

/* The profiles in some logs. */
typedef struct loaded {
    GPtrArray *runs;
    GPtrArray *listings;
    GArray *subjects;
} loaded_t;

static void loaded_clear(struct loaded *loaded)
{
    for (guint i = 0; loaded->subjects && i < loaded->subjects->len; i++)
        summary_free(g_array_index(loaded->subjects, struct subject, i).summary);
    g_clear_pointer(&loaded->subjects, g_array_unref);
    g_clear_pointer(&loaded->listings, g_ptr_array_unref);
    g_clear_pointer(&loaded->runs, g_ptr_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(loaded_t, loaded_clear)

static bool is_format(const struct request *request, const char *name)
{
    return !g_strcmp0(request->format, name);
}

static void listing_free(void *listing)
{
    json_decref(listing);
}

static bool add_subjects(const struct request *request, const struct run *run,
                         struct loaded *loaded, GError **err)
{
    uint64_t last = profiles_launches(run->profiles, G_MAXLONG);
    uint64_t first = 1;
    if (!last)
        return FAIL(err, "%s holds no profile; make one with 'vxstall profile --apps'", run->path);
    if (!request->launch && (!is_format(request, "csv") || request->against)) {
        first = last = summary_longest_launch(run);
    } else if (request->launch && !g_str_equal(request->launch, "all")) {
        if (!g_ascii_string_to_unsigned(request->launch, 10, 1, last, &first, NULL))
            return FAIL(err, "--launch takes 'all' or a number from 1 to %" PRIu64 " for %s", last,
                        run->path);
        last = first;
    }
    g_autoptr(GPtrArray) elfs = g_ptr_array_new();
    g_ptr_array_add(elfs, request->elf);
    json_t *listing =
        request->elf
            ? listing_make(request->objdump ? request->objdump : PROFILE_OBJDUMP, elfs, run, err)
            : listing_load(run, err);
    if (!listing)
        return false;
    g_ptr_array_add(loaded->listings, listing);
    enum counting counting = g_strcmp0(request->view, "warps") ? COUNTING_FIRST : COUNTING_WARPS;
    for (uint64_t launch = first; launch <= last; launch++) {
        struct subject subject = subject_new(summary_new(run, launch, counting), listing);
        g_array_append_val(loaded->subjects, subject);
        if (request->elf && !subject.kernel)
            return FAIL(err, "%s is not the kernel of launch %" PRIu64 " in %s", request->elf,
                        launch, run->path);
    }
    return true;
}

/* A profile that breaks a law of the counters is an ERROR_REFUSED. What the handout expects does
 * not count. */
static bool load(const struct assignment *assignment, const struct request *request,
                 char *const *paths, struct loaded *loaded, GError **err)
{
    *loaded = (struct loaded){.runs = run_array_new(),
                              .listings = g_ptr_array_new_with_free_func(listing_free),
                              .subjects = g_array_new(false, false, sizeof(struct subject))};
    g_autoptr(GPtrArray) unread = g_ptr_array_new_with_free_func(g_free);
    for (; *paths; paths++)
        if (!log_gather(assignment, *paths, loaded->runs, unread, err))
            return false;
    g_autoptr(verdict_t) verdict = verdict_new(loaded->runs, unread, NULL);
    const struct check *finding = verdict_first_broken_law(verdict);
    g_autofree char *description = finding ? check_describe(finding) : NULL;
    if (finding)
        return REFUSE(err, "%s", description);
    for (guint i = 0; i < loaded->runs->len; i++)
        if (!add_subjects(request, loaded->runs->pdata[i], loaded, err))
            return false;
    if (!loaded->runs->len)
        return FAIL(err, "no file holds a Vortex run");
    return true;
}

static bool check_charged(const GArray *subjects, GError **err)
{
    for (guint i = 0; i < subjects->len; i++) {
        const struct summary *summary = g_array_index(subjects, struct subject, i).summary;
        if (!summary->charged)
            return FAIL(
                err, "%s has only waits; run 'vxstall apply --profile', and profile the app again",
                summary->run->path);
    }
    return true;
}

/* The profiles of two folders pair up in their order, which is that of their logs' names. */
static char *write_diff(const struct assignment *assignment, const struct request *request,
                        const GArray *after, enum markup markup, GError **err)
{
    g_auto(loaded_t) loaded = {0};
    if (!load(assignment, request, (char *[]){request->against, NULL}, &loaded, err))
        return NULL;
    if (!check_charged(after, err))
        return NULL;
    if (!check_charged(loaded.subjects, err))
        return NULL;
    g_autoptr(document_t) document =
        document_new(markup, markup == MARKUP_TEXT ? NULL : "Change of profile");
    document_html(document, g_strdup(profile_style));
    for (guint i = 0; i < after->len; i++) {
        const struct subject *now = &g_array_index(after, struct subject, i);
        const struct subject *then = loaded.subjects->len == after->len
                                         ? &g_array_index(loaded.subjects, struct subject, i)
                                         : NULL;
        if (!then || (after->len > 1 && (markup == MARKUP_CSV ||
                                         !g_str_equal(file_base_name(then->summary->run->path),
                                                      file_base_name(now->summary->run->path))))) {
            error_set(err, ERROR_OTHER,
                      "--against needs the same logs on both sides, and for CSV only one; name one "
                      "log of each");
            return NULL;
        }
        profile_diff(document, then, now, (guint)request->top);
    }
    return document_finish(document);
}

static char *write_one(const struct request *request, const GArray *subjects, GError **err)
{
    const struct subject *subject = &g_array_index(subjects, struct subject, 0);
    char *text = subjects->len > 1                ? NULL
                 : is_format(request, "perfetto") ? profile_timeline(subject)
                                                  : profile_callgrind(subject);
    if (subjects->len > 1)
        error_set(err, ERROR_OTHER, "a %s file holds one launch of one run; name one log",
                  request->format);
    else if (!text)
        error_set(err, ERROR_OTHER,
                  "%s has no timeline of launch %" PRIu64
                  "; profile it with a --window within its %" PRIu64 " cycles",
                  subject->summary->run->path, subject->summary->launch,
                  subject->summary->totals.cycles);
    return text;
}

/* "first" and "warps" are the table of waits, by the lowest blocked warp and by all. */
static enum view find_view(const struct request *request)
{
    if (!request->view)
        return is_format(request, "csv") ? VIEW_WAITS : VIEW_LINES;
    enum view view = 0;
    while (view < VIEW_COUNT && !g_str_equal(request->view, view_names[view]))
        view++;
    return g_strv_contains(ARGV("first", "warps"), request->view) ? VIEW_WAITS : view;
}

static int act(const struct assignment *assignment, struct request *request, char **operands,
               GError **err)
{
    struct runs_request *made = &request->runs;
    enum markup markup = MARKUP_TEXT;
    enum view view = find_view(request);
    bool single = is_format(request, "callgrind") || is_format(request, "perfetto");
    if (*operands ? made->apps || made->out || request->window || request->what_if
                  : !made->apps || !made->out)
        return USAGE(err, "profile needs saved logs, or else --apps and --out, which --window and "
                          "--what-if go with");
    if (request->top < 1 || made->seconds < 1)
        return USAGE(err, "--top and --timeout take a number above 0");
    if (view == VIEW_COUNT)
        return USAGE(err, "--view takes lines, instructions, functions, waits or warps, not '%s'",
                     request->view);
    if (!single && !markup_find(request->format, &markup, NULL))
        return USAGE(err, "unknown format '%s'; see 'vxstall profile --help'", request->format);
    if (request->against && (single || request->view || request->elf))
        return USAGE(err,
                     "--against compares lines in a table, and takes neither --view nor --elf");
    g_autoptr(GPtrArray) logs = g_ptr_array_new_with_free_func(g_free);
    if (!*operands &&
        !profile_runs_make(assignment, made, request->window, request->what_if, logs, err))
        return EXIT_TROUBLE;
    g_ptr_array_add(logs, NULL);
    g_auto(loaded_t) loaded = {0};
    g_autofree char *text = NULL;
    if (load(assignment, request, *operands ? operands : (char **)logs->pdata, &loaded, err))
        text = request->against ? write_diff(assignment, request, loaded.subjects, markup, err)
               : single         ? write_one(request, loaded.subjects, err)
               : markup != MARKUP_CSV ? profile_document(assignment, loaded.subjects, view, markup,
                                                         (guint)request->top)
               : view == VIEW_WAITS || check_charged(loaded.subjects, err)
                   ? profile_csv(loaded.subjects, view)
                   : NULL;
    if (!text)
        return error_is_refusal(*err) ? EXIT_FINDING : EXIT_TROUBLE;
    return cmd_output(request->output, text, err) ? EXIT_HOLDS : EXIT_TROUBLE;
}

int cmd_profile(int argc, char **argv, GError **err)
{
    g_autoptr(assignment_t) assignment = NULL;
    struct request request = {.runs = RUNS_DEFAULTS, .top = DEFAULT_TOP};
    const GOptionEntry options[] = {
        OPTION_TEXT("apps", &request.runs.apps, "Run these, given by name or by folder", "LIST"),
        OPTION_TEXT("drivers", &request.runs.drivers, "Default: simx", "LIST"),
        OPTION_TEXT("cores", &request.runs.cores, "Default: 1", "LIST"),
        OPTIONS_OF_RUNS(request.runs),
        OPTION_TEXT("what-if", &request.what_if,
                    "Measure changes: all, or fpu,memory,fetch,cache,warps", "LIST"),
        OPTION_TEXT("window", &request.window, "Record a timeline of these cycles", "FROM-TO"),
        OPTION_TEXT("against", &request.against, "Show what changed since this profile", "PATH"),
        OPTION_TEXT("view", &request.view,
                    "lines (the default), instructions, functions, waits or warps", "VIEW"),
        OPTION_TEXT("launch", &request.launch, "A number, or all (default: the longest)", "N"),
        OPTION_INT("top", &request.top, "How many rows to list (default: 10)", "N"),
        OPTION_TEXT("elf", &request.elf, "The kernel, for a log that has no listing beside it",
                    "FILE"),
        OPTION_TEXT("objdump", &request.objdump,
                    "What reads that file (default: " PROFILE_OBJDUMP ")", "PROGRAM"),
        OPTION_TEXT("format", &request.format,
                    "text (the default), markdown, trac, csv, html, callgrind or perfetto",
                    "FORMAT"),
        OPTION_OUTPUT(&request.output),
        {0},
    };
    static const struct option_group groups[] = {
        {"apps", "Running"}, {"against", "Reading"}, {"format", "Writing"}, {0}};
    const struct usage usage = {
        .operands = "[PATH...]",
        .summary =
            "Shows where a kernel's cycles go. It runs apps, or reads the logs of earlier runs.\n"
            "Exit code: 0 done, 1 a run failed or its profile does not add up, 2 "
            "wrong usage or a fault.",
        .example = "vxstall profile --apps sgemm --out before",
        .assignment = &assignment,
        .groups = groups};
    int status = cmd_parse(&argc, &argv, usage, options, err)
                     ? act(assignment, &request, argv + 1, err)
                     : EXIT_TROUBLE;
    cmd_free_options(options);
    return status;
}
