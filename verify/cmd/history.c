#include "base/settings.h"
#include "cmd/cmd.h"
#include "vortex/history/compare.h"

#define EXIT_NOTHING_COMPARED 3

struct request {
    char *against;
    char *revision;
    char *threshold;
    char *link;
    char *format;
    char *output;
};

static int compare(const struct assignment *assignment, const struct request *request,
                   const struct history *history, struct document *document, GError **err)
{
    const char *against = request->against ? request->against : "previous";
    struct comparison comparison = {.history = history,
                                    .revision =
                                        history_find_revision(history, request->revision, err),
                                    .against = g_str_equal(against, "previous") ? AGAINST_PREVIOUS
                                               : g_str_equal(against, "best")   ? AGAINST_BEST
                                                                                : AGAINST_TARGET,
                                    .link = request->link};
    if (!comparison.revision)
        return EXIT_TROUBLE;
    if (request->threshold &&
        (!settings_number(request->threshold, &comparison.threshold) || comparison.threshold < 0))
        return USAGE(err, "--threshold takes a percentage, such as 2.5");
    g_autoptr(history_t) target =
        comparison.against == AGAINST_TARGET ? history_load(assignment, against, err) : NULL;
    if (*err)
        return EXIT_TROUBLE;
    comparison.target = target;
    struct changes changes = history_compare(&comparison, document);
    /* A gate that compared nothing has not passed. */
    if (changes.worse)
        return EXIT_FINDING;
    return changes.compared ? EXIT_HOLDS : EXIT_NOTHING_COMPARED;
}

static int act(const struct assignment *assignment, struct request *request, int argc, char **argv,
               GError **err)
{
    const char *action = argc > 2 ? argv[1] : "";
    if (g_str_equal(action, "add") && argc == 4) {
        if (history_add(assignment, argv[2], argv[3], err))
            return EXIT_HOLDS;
        return error_is_refusal(*err) ? EXIT_FINDING : EXIT_TROUBLE;
    }
    bool showing = g_str_equal(action, "show");
    if (argc != 3 || (!showing && !g_str_equal(action, "compare")))
        return USAGE(err, "history takes add DIR RESULTS, show DIR or compare DIR");
    enum markup markup;
    g_autoptr(history_t) history =
        markup_find(request->format, &markup, err) ? history_load(assignment, argv[2], err) : NULL;
    if (!history)
        return EXIT_TROUBLE;
    request->link = request->link ? request->link : g_strdup(HISTORY_DEFAULT_LINK);
    if (!g_str_has_prefix(request->link, "https://") && !g_str_has_prefix(request->link, "http://"))
        return USAGE(err, "--link takes an http or https address, to which a commit is appended");
    g_autoptr(document_t) document = document_new(markup, showing ? "History" : "Comparison");
    int status = EXIT_HOLDS;
    if (showing)
        history_show(history, request->link, document);
    else
        status = compare(assignment, request, history, document, err);
    g_autofree char *text = document_finish(document);
    if (*err)
        return EXIT_TROUBLE;
    if (!cmd_output(request->output, text, err))
        return EXIT_TROUBLE;
    return status;
}

int cmd_history(int argc, char **argv, GError **err)
{
    g_autoptr(assignment_t) assignment = NULL;
    struct request request = {0};
    const GOptionEntry options[] = {
        OPTION_TEXT("against", &request.against, "previous (the default), best, or a target file",
                    "WHAT"),
        OPTION_TEXT("revision", &request.revision, "The result to compare (default: the newest)",
                    "COMMIT"),
        OPTION_TEXT("threshold", &request.threshold, "How much worse a figure may be (default: 0)",
                    "PERCENT"),
        OPTION_TEXT("link", &request.link, "What goes before a commit in a link", "URL"),
        OPTION_TEXT("format", &request.format, "text (the default), markdown, trac, csv or html",
                    "FORMAT"),
        OPTION_TEXT("output", &request.output, "Write the report here", "FILE"),
        {0},
    };
    const struct usage usage = {
        .operands = "add DIR RESULTS | show DIR | compare DIR",
        .summary = "Records results by revision, shows them, and compares them.\n"
                   "Exit code: 0 none is worse, 1 one is, 2 wrong usage, 3 nothing is comparable.",
        .example = "vxstall history compare history --against best --threshold 2",
        .assignment = &assignment};
    int status = cmd_parse(&argc, &argv, usage, options, err)
                     ? act(assignment, &request, argc, argv, err)
                     : EXIT_TROUBLE;
    cmd_free_options(options);
    return status;
}
