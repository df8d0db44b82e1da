#include "base/file.h"
#include "base/text.h"
#include "cmd/cmd.h"
#include "log/log.h"
#include "report/comparison.h"
#include "run/command.h"
#include "run/outcome.h"

/* Fills runs with those that came to their end. Returns how many did not, or -1. */
static int gather(char *const *paths, GPtrArray *runs, GPtrArray *sides, GError **err)
{
    int broken = 0;
    for (; *paths; paths++) {
        g_autoptr(GPtrArray) found = run_array_new();
        g_autoptr(GPtrArray) unread = g_ptr_array_new_with_free_func(g_free);
        if (!log_gather(*paths, found, unread, err) ||
            (!found->len && !FAIL(err, "%s holds no Vortex run", *paths)))
            return -1;
        for (guint i = 0; i < unread->len; i++, broken++)
            progress("Left out: %s", (char *)unread->pdata[i]);
        while (found->len) {
            struct run *run = g_ptr_array_steal_index(found, 0);
            if (run->origin == ORIGIN_LOG ? outcome_of_run(run) == OUTCOME_PASSED
                                          : run_report(run) != NULL) {
                g_ptr_array_add(runs, run);
                g_ptr_array_add(sides, file_is_folder(*paths) ? g_path_get_dirname(run->path)
                                                              : g_strdup(*paths));
                continue;
            }
            progress("Left out: the run in %s did not pass; 'vxstall verify' says why", run->path);
            run_free(run);
            broken++;
        }
    }
    return broken;
}

int cmd_compare(int argc, char **argv, GError **err)
{
    g_autofree char *format = NULL;
    g_autofree char *output = NULL;
    gboolean fields = false;
    const GOptionEntry options[] = {
        OPTION_FLAG("fields", &fields, "Write every PERF field as CSV instead"),
        OPTION_TEXT("format", &format, "text (the default), markdown, trac, csv, html or svg",
                    "FORMAT"),
        OPTION_OUTPUT(&output),
        {0},
    };
    struct usage usage = {
        "PATH...",
        "Shows runs side by side. PATH is a log, a folder of logs or profiles, or a table.\n"
        "Exit code: 0 done, 1 a run that failed was left out, 2 wrong usage or nothing readable.",
        "vxstall compare before after"};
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
    int broken = gather(argv + 1, runs, sides, err);
    if (broken < 0)
        return EXIT_TROUBLE;
    if (!runs->len)
        return USAGE(err, "nothing to compare: no run passed");
    g_autofree char *text = fields ? comparison_fields(runs, sides)
                            : svg  ? comparison_chart(runs, sides)
                                   : comparison_document(runs, sides, markup);
    return !cmd_output(output, text, err) ? EXIT_TROUBLE : broken ? EXIT_FINDING : EXIT_HOLDS;
}
