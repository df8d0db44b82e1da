#include "base/file.h"
#include "cmd/cmd.h"
#include "vortex/compare/comparison.h"
#include "vortex/compare/gather.h"
#include "vortex/job/command.h"
#include "vortex/study/report.h"

static bool gather_all(const struct assignment *assignment, struct compared_runs *compared,
                       const char *baseline, char *const *paths, GError **err)
{
    if (baseline && !gather_baseline(assignment, compared, baseline, err))
        return false;
    for (; *paths; paths++)
        if (!gather_path(assignment, compared, *paths, err))
            return false;
    if (!compared->runs->len)
        return FAIL(err, "nothing to compare: no run passed");
    for (guint i = 0; i < compared->runs->len; i++) {
        const struct run *run = compared->runs->pdata[i];
        if (run_is_unchecked(run))
            progress("The app of %s gives no verdict, so its result was not checked.", run->path);
    }
    return true;
}

static int compare_study(const struct assignment *assignment, const char *folder,
                         const char *format, const char *output, GError **err)
{
    bool pdf = !g_strcmp0(format, "pdf");
    enum markup markup = MARKUP_TEXT;
    if (!pdf && !markup_find(format, &markup, err))
        return EXIT_TROUBLE;
    g_autoptr(study_results_t) results = study_results_load(assignment, folder, err);
    if (!results)
        return EXIT_TROUBLE;
    g_autofree char *text = pdf ? study_figure(results) : study_document(results, markup);
    if (!cmd_output(output, text, err))
        return EXIT_TROUBLE;
    return study_is_whole(results) ? EXIT_HOLDS : EXIT_FINDING;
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
        OPTION_TEXT("format", &format,
                    "text (the default), markdown, latex, trac, csv, html, svg, or a study's pdf",
                    "FORMAT"),
        OPTION_OUTPUT(&output),
        {0},
    };
    const struct usage usage = {
        .operands = "PATH...",
        .summary = "Shows runs side by side. PATH is a log, a folder of logs, a study's folder or "
                   "a table.\n"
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
    if (argc == 2 && !fields && !baseline && file_exists_in(argv[1], STUDY_FILE))
        return compare_study(assignment, argv[1], format, output, err);
    bool svg = !g_strcmp0(format, "svg");
    enum markup markup = MARKUP_TEXT;
    bool is_markup = markup_find(format, &markup, NULL);
    if (!svg && !is_markup)
        return USAGE(err, "unknown format '%s'; see 'vxstall compare --help'", format);
    g_auto(compared_runs_t) compared = compared_runs_start();
    if (!gather_all(assignment, &compared, baseline, argv + 1, err))
        return EXIT_TROUBLE;
    g_autofree char *text = NULL;
    if (fields)
        text = comparison_fields(&compared);
    else if (svg)
        text = comparison_chart(&compared);
    else
        text = comparison_document(&compared, markup);
    if (!cmd_output(output, text, err))
        return EXIT_TROUBLE;
    return compared.faults->len ? EXIT_FINDING : EXIT_HOLDS;
}
