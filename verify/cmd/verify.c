#include "base/text.h"
#include "cmd/cmd.h"
#include "vortex/log/log.h"
#include "vortex/report/report.h"

int cmd_verify_paths(const struct assignment *assignment, char *const *paths,
                     struct verify_request request, GError **err)
{
    report_writer *write =
        report_find(request.format ? request.format : "text", cmd_wants_colour(request.output));
    if (!write)
        return USAGE(err, "unknown format '%s'; see 'vxstall verify --help'", request.format);
    g_autoptr(expectation_t) expectation = NULL;
    if (request.table) {
        expectation = expectation_load(assignment, request.table, err);
        if (!expectation)
            return EXIT_TROUBLE;
    }
    g_autoptr(GPtrArray) runs = run_array_new();
    g_autoptr(GPtrArray) unread = g_ptr_array_new_with_free_func(g_free);
    for (char *const *path = paths; *path; path++)
        if (!log_gather(assignment, *path, runs, unread, err))
            return EXIT_TROUBLE;
    if (!runs->len && unread->len)
        return USAGE(err, "nothing to verify: %s", (char *)unread->pdata[0]);
    if (!runs->len)
        return USAGE(err, "nothing to verify: no file in %s holds a Vortex run", paths[0]);
    if (request.label)
        for (guint i = 0; i < runs->len; i++)
            run_add_label(runs->pdata[i], request.label);
    g_autoptr(verdict_t) verdict = verdict_new(runs, unread, expectation);
    g_autofree char *text = write(verdict);
    if (!cmd_output(request.output, text, err))
        return EXIT_TROUBLE;
    return verdict->counts[STATUS_FAILED] ? EXIT_FINDING : EXIT_HOLDS;
}

int cmd_verify(int argc, char **argv, GError **err)
{
    g_autoptr(assignment_t) assignment = NULL;
    g_autofree char *table = NULL;
    g_autofree char *label = NULL;
    g_autofree char *format = NULL;
    g_autofree char *output = NULL;
    const GOptionEntry options[] = {
        OPTION_TEXT("expect", &table, "Compare with this table, under the limits beside it",
                    "TABLE.csv"),
        OPTION_LABEL(&label),
        OPTION_TEXT("format", &format,
                    "text (the default), json, junit, html, markdown, csv or svg", "FORMAT"),
        OPTION_OUTPUT(&output),
        {0},
    };
    const struct usage usage = {
        .operands = "PATH...",
        .summary = "Checks logs of Vortex runs. PATH is a log, a folder of logs, a table, or -.\n"
                   "Exit code: 0 everything holds, 1 a finding, 2 wrong usage or nothing readable.",
        .example = "vxstall verify --expect expected/d76b7f24e/scoreboard_attribution.csv logs",
        .assignment = &assignment};
    if (!cmd_parse(&argc, &argv, usage, options, err))
        return EXIT_TROUBLE;
    if (argc < 2)
        return USAGE(err, "verify needs a log, a folder of logs, or - for standard input");
    struct verify_request request = {
        .table = table, .label = label, .format = format, .output = output};
    return cmd_verify_paths(assignment, argv + 1, request, err);
}
