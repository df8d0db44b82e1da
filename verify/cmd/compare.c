#include "base/file.h"
#include "base/text.h"
#include "cmd/cmd.h"
#include "vortex/compare/comparison.h"
#include "vortex/job/command.h"
#include "vortex/log/log.h"
#include "vortex/verify/verdict.h"

/* Why a run's figures are no data, or NULL. A Vortex without the series is no fault here. */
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
static int gather(const struct assignment *assignment, const char *path, struct compared *compared,
                  GHashTable *baseline, GError **err)
{
    g_autoptr(GPtrArray) found = g_ptr_array_new();
    g_autoptr(GPtrArray) unread = g_ptr_array_new_with_free_func(g_free);
    bool read = log_gather(assignment, path, found, unread, err) &&
                (found->len || FAIL(err, "%s holds no Vortex run", path));
    for (guint i = 0; i < found->len; i++) {
        struct run *run = found->pdata[i];
        g_autofree char *real = file_real_path(run->path);
        bool again = g_hash_table_contains(baseline, real);
        char *fault = again ? NULL : find_fault(run);
        if (fault)
            g_ptr_array_add(unread, fault);
        if (fault || again) {
            run_free(run);
            continue;
        }
        if (run_is_unchecked(run))
            progress("The app of %s gives no verdict, so its result was not checked.", run->path);
        g_ptr_array_add(compared->runs, run);
        g_ptr_array_add(compared->sides,
                        file_is_folder(path) ? g_path_get_dirname(run->path) : g_strdup(path));
    }
    for (guint i = 0; i < unread->len && read; i++)
        progress("Left out: %s", (char *)unread->pdata[i]);
    return read ? (int)unread->len : -1;
}

static int gather_all(const struct assignment *assignment, const char *baseline, char *const *paths,
                      struct compared *compared, GError **err)
{
    g_autoptr(GHashTable) named = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    int broken = baseline ? gather(assignment, baseline, compared, named, err) : 0;
    compared->baseline = compared->runs->len;
    if (baseline && broken >= 0 && !compared->baseline) {
        error_set(err, ERROR_OTHER, "--baseline: no run of %s is sound", baseline);
        return -1;
    }
    for (guint i = 0; i < compared->baseline; i++)
        g_hash_table_add(named, file_real_path(((struct run *)compared->runs->pdata[i])->path));
    for (int more; *paths && broken >= 0; paths++)
        broken =
            (more = gather(assignment, *paths, compared, named, err)) < 0 ? more : broken + more;
    return broken;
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
    if (!svg && !markup_find(format, &markup, NULL))
        return USAGE(err, "unknown format '%s'; see 'vxstall compare --help'", format);
    g_autoptr(GPtrArray) runs = run_array_new();
    g_autoptr(GPtrArray) sides = g_ptr_array_new_with_free_func(g_free);
    struct compared compared = {.runs = runs, .sides = sides, .baseline = 0};
    int broken = gather_all(assignment, baseline, argv + 1, &compared, err);
    if (broken < 0)
        return EXIT_TROUBLE;
    if (!runs->len)
        return USAGE(err, "nothing to compare: no run passed");
    g_autofree char *text = fields ? comparison_fields(runs, sides)
                            : svg  ? comparison_chart(&compared)
                                   : comparison_document(&compared, markup);
    if (!cmd_output(output, text, err))
        return EXIT_TROUBLE;
    return broken ? EXIT_FINDING : EXIT_HOLDS;
}
