#include "base/file.h"
#include "base/text.h"
#include "cmd/cmd.h"
#include "vortex/compare/comparison.h"
#include "vortex/job/command.h"
#include "vortex/log/log.h"
#include "vortex/verify/verdict.h"

/* Why a run's figures cannot be used, or NULL. A Vortex without the series is no fault here. */
static char *find_fault(struct run *run)
{
    g_autoptr(GPtrArray) alone = g_ptr_array_new();
    g_ptr_array_add(alone, run);
    g_autoptr(verdict_t) verdict = verdict_new(alone, NULL, NULL);
    const struct check *finding = verdict_first_broken_law(verdict);
    if (finding && finding->suspect != SUSPECT_UNPATCHED)
        return check_describe(finding);
    return run_report(run) ? NULL : g_strdup_printf("%s holds no report", run->path);
}

/* Adds the sound runs of a path, unless the baseline has them. Returns how many are not, or -1. */
struct gathering {
    const struct assignment *assignment;
    struct compared_runs *compared;
    GHashTable *baseline_logs; /* their real paths */
    bool left_out;             /* a run has failed, or a file has no run */
};

/* Takes over a run that was found at path. If it is left out, adds the reason to faults. */
static void take_run(struct gathering *gathering, struct run *run, const char *path,
                     GPtrArray *faults)
{
    g_autofree char *real = file_real_path(run->path);
    if (g_hash_table_contains(gathering->baseline_logs, real)) {
        run_free(run);
        return;
    }
    char *fault = find_fault(run);
    if (fault) {
        g_ptr_array_add(faults, fault);
        run_free(run);
        return;
    }
    if (run_is_unchecked(run))
        progress("The app of %s gives no verdict, so its result was not checked.", run->path);
    char *origin = file_is_folder(path) ? g_path_get_dirname(run->path) : g_strdup(path);
    g_ptr_array_add(gathering->compared->runs, run);
    g_ptr_array_add(gathering->compared->origins, origin);
}

/* Adds the sound runs of a path, unless the baseline has them. */
static bool gather(struct gathering *gathering, const char *path, GError **err)
{
    g_autoptr(GPtrArray) found = g_ptr_array_new();
    g_autoptr(GPtrArray) faults = g_ptr_array_new_with_free_func(g_free);
    bool read = log_gather(gathering->assignment, path, found, faults, err);
    /* A table that is refused may have left some runs, and they too need an owner. */
    for (guint i = 0; i < found->len; i++)
        take_run(gathering, found->pdata[i], path, faults);
    if (!read)
        return false;
    if (!found->len)
        return FAIL(err, "%s holds no Vortex run", path);
    for (guint i = 0; i < faults->len; i++)
        progress("Left out: %s", (char *)faults->pdata[i]);
    if (faults->len)
        gathering->left_out = true;
    return true;
}

static bool gather_baseline(struct gathering *gathering, const char *path, GError **err)
{
    if (!gather(gathering, path, err))
        return false;
    const GPtrArray *runs = gathering->compared->runs;
    if (!runs->len)
        return FAIL(err, "--baseline: no run of %s is sound", path);
    gathering->compared->baseline = runs->len;
    for (guint i = 0; i < runs->len; i++) {
        const struct run *run = runs->pdata[i];
        g_hash_table_add(gathering->baseline_logs, file_real_path(run->path));
    }
    return true;
}

static bool gather_all(struct gathering *gathering, const char *baseline, char *const *paths,
                       GError **err)
{
    if (baseline) {
        if (!gather_baseline(gathering, baseline, err))
            return false;
    }
    for (; *paths; paths++)
        if (!gather(gathering, *paths, err))
            return false;
    return true;
}

int cmd_compare(int argc, char **argv, GError **err)
{
    g_autoptr(assignment_t) assignment = NULL;
    g_autofree char *format = NULL;
    g_autofree char *output = NULL;
    g_autofree char *baseline = NULL;
    gboolean fields = false;
    const GOptionEntry options[] = {
        OPTION_TEXT("baseline", &baseline, "Hold the others against this log or folder", "PATH"),
        OPTION_FLAG("fields", &fields, "Write every PERF field as CSV instead"),
        OPTION_TEXT("format", &format, "text (the default), markdown, trac, csv, html or svg",
                    "FORMAT"),
        OPTION_OUTPUT(&output),
        {0},
    };
    const struct usage usage = {
        .operands = "PATH...",
        .summary =
            "Shows runs side by side. PATH is a log, a folder of logs or profiles, or a table.\n"
            "Exit code: 0 done, 1 a run that failed was left out, 2 wrong usage or nothing "
            "readable.",
        .example = "vxstall compare before after",
        .assignment = &assignment};
    if (!cmd_parse(&argc, &argv, usage, options, err))
        return EXIT_TROUBLE;
    if (argc < 2)
        return USAGE(err, "compare needs logs, or folders of logs");
    if (fields && format && !g_str_equal(format, "csv"))
        return USAGE(err, "--fields writes only CSV");
    bool svg = !g_strcmp0(format, "svg");
    enum markup markup = MARKUP_TEXT;
    bool is_markup = markup_find(format, &markup, NULL);
    if (!svg && !is_markup)
        return USAGE(err, "unknown format '%s'; see 'vxstall compare --help'", format);
    g_autoptr(GPtrArray) runs = run_array_new();
    g_autoptr(GPtrArray) origins = g_ptr_array_new_with_free_func(g_free);
    struct compared_runs compared = {.runs = runs, .origins = origins, .baseline = 0};
    g_autoptr(GHashTable) baseline_logs =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct gathering gathering = {
        .assignment = assignment, .compared = &compared, .baseline_logs = baseline_logs};
    if (!gather_all(&gathering, baseline, argv + 1, err))
        return EXIT_TROUBLE;
    if (!runs->len)
        return USAGE(err, "nothing to compare: no run passed");
    g_autofree char *text = NULL;
    if (fields)
        text = comparison_fields(&compared);
    else if (svg)
        text = comparison_chart(&compared);
    else
        text = comparison_document(&compared, markup);
    if (!cmd_output(output, text, err))
        return EXIT_TROUBLE;
    return gathering.left_out ? EXIT_FINDING : EXIT_HOLDS;
}
