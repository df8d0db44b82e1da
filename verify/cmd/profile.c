#include "base/file.h"
#include "base/text.h"
#include "cmd/profile_runs.h"
#include "vortex/compare/gather.h"
#include "vortex/profile/write.h"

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
    struct compared_runs compared;
    GPtrArray *listings;
    GArray *launches; /* of struct launch_profile, which point into the runs and listings */
} loaded_t;

static void loaded_clear(struct loaded *loaded)
{
    for (guint i = 0; i < loaded->launches->len; i++)
        summary_free(g_array_index(loaded->launches, struct launch_profile, i).summary);
    g_array_unref(loaded->launches);
    g_ptr_array_unref(loaded->listings);
    compared_runs_clear(&loaded->compared);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(loaded_t, loaded_clear)

static bool is_format(const struct request *request, const char *name)
{
    return !g_strcmp0(request->format, name);
}

struct launch_range {
    uint64_t first;
    uint64_t last;
};

static bool choose_launches(const struct request *request, const struct run *run,
                            struct launch_range *range, GError **err)
{
    uint64_t count = profiles_launch_count(run->profiles);
    if (!count)
        return FAIL(err, "%s holds no profile; make one with 'vxstall profile --apps'", run->path);
    bool all_by_default = is_format(request, "csv") || request->against;
    bool all = request->launch ? g_str_equal(request->launch, "all") : all_by_default;
    if (all) {
        *range = (struct launch_range){.first = 1, .last = count};
        return true;
    }
    uint64_t number = 0;
    if (!request->launch)
        number = summary_longest_launch(run);
    else if (!g_ascii_string_to_unsigned(request->launch, 10, 1, count, &number, NULL))
        return FAIL(err, "--launch takes 'all' or a number from 1 to %" PRIu64 " for %s", count,
                    run->path);
    *range = (struct launch_range){.first = number, .last = number};
    return true;
}

static struct listing *open_listing(const struct request *request, const struct run *run,
                                    GError **err)
{
    if (!request->elf)
        return listing_load(run, err);
    g_autoptr(GPtrArray) elfs = g_ptr_array_new();
    g_ptr_array_add(elfs, request->elf);
    return listing_make(request->objdump ? request->objdump : PROFILE_OBJDUMP, elfs, run, err);
}

static bool add_launches(const struct request *request, const struct run *run,
                         struct loaded *loaded, GError **err)
{
    struct launch_range range;
    if (!choose_launches(request, run, &range, err))
        return false;
    struct listing *listing = open_listing(request, run, err);
    if (!listing)
        return false;
    g_ptr_array_add(loaded->listings, listing);
    enum counting counting = g_strcmp0(request->view, "warps") ? COUNTING_FIRST : COUNTING_WARPS;
    for (uint64_t number = range.first; number <= range.last; number++) {
        struct launch_profile launch =
            launch_profile_new(summary_new(run, number, counting), listing);
        g_array_append_val(loaded->launches, launch);
        if (request->elf && !launch.kernel)
            return FAIL(err, "%s is not the kernel of launch %" PRIu64 " in %s", request->elf,
                        number, run->path);
    }
    return true;
}

/* A run that breaks a law of the counters is left out. The handout's expectations do not count. */
static bool load(const struct assignment *assignment, const struct request *request,
                 char *const *paths, struct loaded *loaded, GError **err)
{
    struct compared_runs *compared = &loaded->compared;
    if (request->against && !gather_baseline(assignment, compared, request->against, err))
        return false;
    for (; *paths; paths++)
        if (!gather_path(assignment, compared, *paths, err))
            return false;
    if (compared->runs->len == compared->baseline && compared->faults->len)
        return REFUSE(err, "no run is left to show");
    if (compared->runs->len == compared->baseline)
        return FAIL(err, "--against names the same logs");
    for (guint i = 0; i < compared->runs->len; i++)
        if (!add_launches(request, compared->runs->pdata[i], loaded, err))
            return false;
    return true;
}

static bool check_charged(const GArray *launches, GError **err)
{
    for (guint i = 0; i < launches->len; i++) {
        const struct summary *summary = g_array_index(launches, struct launch_profile, i).summary;
        if (!summary->has_charges)
            return FAIL(
                err, "%s has only waits; run 'vxstall apply --profile', and profile the app again",
                summary->run->path);
    }
    return true;
}

static bool format_holds_one_launch(const struct request *request)
{
    return is_format(request, "callgrind") || is_format(request, "perfetto");
}

static char *write_one_launch(const struct request *request, const GArray *launches, GError **err)
{
    if (launches->len > 1) {
        error_set(err, ERROR_OTHER, "a %s file holds one launch of one run; name one log",
                  request->format);
        return NULL;
    }
    const struct launch_profile *launch = &g_array_index(launches, struct launch_profile, 0);
    if (is_format(request, "callgrind"))
        return profile_callgrind(launch);
    char *text = profile_timeline(launch);
    if (!text)
        error_set(err, ERROR_OTHER,
                  "%s has no timeline of launch %" PRIu64
                  "; profile it with a --window within its %" PRIu64 " cycles",
                  launch->summary->run->path, launch->summary->launch,
                  launch->summary->totals.cycles);
    return text;
}

/* "first" and "warps" are the table of waits, by the lowest blocked warp and by all. */
static enum view find_view(const struct request *request)
{
    if (!request->view)
        return is_format(request, "csv") ? VIEW_WAITS : VIEW_LINES;
    if (g_strv_contains(ARGV("first", "warps"), request->view))
        return VIEW_WAITS;
    int index = text_index(view_names, VIEW_COUNT, request->view);
    return index < 0 ? VIEW_COUNT : (enum view)index;
}

static char *write_profiles(const struct request *request, const struct loaded *loaded,
                            enum markup markup, GError **err)
{
    if (format_holds_one_launch(request))
        return write_one_launch(request, loaded->launches, err);
    enum view view = find_view(request);
    bool needs_charges = request->against || (markup == MARKUP_CSV && view != VIEW_WAITS);
    if (needs_charges && !check_charged(loaded->launches, err))
        return NULL;
    if (markup == MARKUP_CSV && !request->against)
        return profile_csv(loaded->launches, view);
    const char *title = request->against ? "Change of profile" : "Profile";
    g_autoptr(document_t) document = document_new(markup, markup == MARKUP_TEXT ? NULL : title);
    document_html(document, g_strdup(profile_style));
    /* A terminal has shown them already. */
    const GPtrArray *faults = loaded->compared.faults;
    for (guint i = 0; i < faults->len && (request->output || markup != MARKUP_TEXT); i++)
        document_paragraph(document, "Left out: %s", (char *)faults->pdata[i]);
    if (request->against)
        profile_changes(document, &loaded->compared, loaded->launches, (guint)request->top);
    else
        profile_document(document, loaded->launches, view, (guint)request->top);
    return document_finish(document);
}

static int show(const struct assignment *assignment, const struct request *request,
                char *const *paths, enum markup markup, GError **err)
{
    g_auto(loaded_t)
        loaded = {.compared = compared_runs_start(),
                  .listings = g_ptr_array_new_with_free_func((GDestroyNotify)listing_free),
                  .launches = g_array_new(false, false, sizeof(struct launch_profile))};
    if (!load(assignment, request, paths, &loaded, err))
        return cmd_error_status(*err);
    g_autofree char *text = write_profiles(request, &loaded, markup, err);
    if (!text || !cmd_output(request->output, text, err))
        return EXIT_TROUBLE;
    return loaded.compared.faults->len ? EXIT_FINDING : EXIT_HOLDS;
}

static bool names_logs_or_apps(const struct request *request, bool has_logs)
{
    const struct runs_request *runs = &request->runs;
    if (!has_logs)
        return runs->apps && runs->out;
    return !runs->apps && !runs->out && !request->window && !request->what_if;
}

static int run_request(const struct assignment *assignment, struct request *request,
                       char **operands, GError **err)
{
    bool has_logs = *operands != NULL;
    bool one_launch = format_holds_one_launch(request);
    enum markup markup = MARKUP_TEXT;
    bool is_markup = markup_find(request->format, &markup, NULL);
    if (!names_logs_or_apps(request, has_logs))
        return USAGE(err, "profile needs saved logs, or else --apps and --out, which --window and "
                          "--what-if go with");
    if (request->top < 1 || request->runs.seconds < 1)
        return USAGE(err, "--top and --timeout take a number above 0");
    if (find_view(request) == VIEW_COUNT)
        return USAGE(err, "--view takes lines, instructions, functions, waits or warps, not '%s'",
                     request->view);
    if (!one_launch && !is_markup)
        return USAGE(err, "unknown format '%s'; see 'vxstall profile --help'", request->format);
    if (request->against && (one_launch || request->view || request->elf))
        return USAGE(err,
                     "--against compares lines in a table, and takes neither --view nor --elf");
    g_autoptr(GPtrArray) new_logs = g_ptr_array_new_with_free_func(g_free);
    char **paths = operands;
    if (!has_logs) {
        if (!profile_runs_make(assignment, &request->runs, request->window, request->what_if,
                               new_logs, err))
            return EXIT_TROUBLE;
        g_ptr_array_add(new_logs, NULL);
        paths = (char **)new_logs->pdata;
    }
    return show(assignment, request, paths, markup, err);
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
                    "text (the default), markdown, latex, trac, csv, html, callgrind or perfetto",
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
    int status = EXIT_TROUBLE;
    if (cmd_parse(&argc, &argv, usage, options, err))
        status = run_request(assignment, &request, argv + 1, err);
    cmd_free_options(options);
    return status;
}
