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

static enum against against_find(const char *name)
{
    if (!name || g_str_equal(name, "previous"))
        return AGAINST_PREVIOUS;
    if (g_str_equal(name, "best"))
        return AGAINST_BEST;
    return AGAINST_TARGET;
}

static int compare(const struct assignment *assignment, const struct request *request,
                   const struct history *history, struct document *document, GError **err)
{
    struct comparison comparison = {
        .history = history, .against = against_find(request->against), .link = request->link};
    comparison.revision = history_find_revision(history, request->revision, err);
    if (!comparison.revision)
        return EXIT_TROUBLE;
    if (request->threshold) {
        bool is_number = settings_number(request->threshold, &comparison.threshold);
        if (!is_number || comparison.threshold < 0)
            return USAGE(err, "--threshold takes a percentage, such as 2.5");
    }
    g_autoptr(history_t) target = NULL;
    if (comparison.against == AGAINST_TARGET) {
        target = history_load(assignment, request->against, err);
        if (!target)
            return EXIT_TROUBLE;
    }
    comparison.target = target;
    struct changes changes = history_compare(&comparison, document);
    if (changes.worse)
        return EXIT_FINDING;
    /* A gate that compared nothing has not passed. */
    return changes.compared ? EXIT_HOLDS : EXIT_NOTHING_COMPARED;
}

static int act(const struct assignment *assignment, struct request *request, int argc, char **argv,
               GError **err)
{
    const char *action = argc > 2 ? argv[1] : "";
    if (g_str_equal(action, "add") && argc == 4) {
        if (history_add(assignment, argv[2], argv[3], err))
            return EXIT_HOLDS;
        return cmd_error_status(*err);
    }
    bool showing = g_str_equal(action, "show");
    bool comparing = g_str_equal(action, "compare");
    if (argc != 3 || !(showing || comparing))
        return USAGE(err, "history takes add DIR RESULTS, show DIR or compare DIR");
    enum markup markup;
    if (!markup_find(request->format, &markup, err))
        return EXIT_TROUBLE;
    g_autoptr(history_t) history = history_load(assignment, argv[2], err);
    if (!history)
        return EXIT_TROUBLE;
    if (!request->link)
        request->link = g_strdup(HISTORY_DEFAULT_LINK);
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
    int status = EXIT_TROUBLE;
    if (cmd_parse(&argc, &argv, usage, options, err))
        status = act(assignment, &request, argc, argv, err);
    cmd_free_options(options);
    return status;
}
