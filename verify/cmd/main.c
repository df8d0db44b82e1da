#include "base/text.h"
#include "base/version.h"
#include "cmd/cmd.h"
#include "process/process.h"

#include <locale.h>
#include <signal.h>
#include <stdio.h>

static const struct command {
    const char *name;
    int (*run)(int argc, char **argv, GError **err);
    const char *summary; /* NULL for one that only vxstall runs */
} commands[] = {
    {"doctor", cmd_doctor, "say what is there and what is missing for each command"},
    {"apply", cmd_apply, "apply the series to a checkout, or take it out"},
    {"verify", cmd_verify, "check the logs of Vortex runs"},
    {"run", cmd_run, "run apps through your launcher, and verify the logs"},
    {"profile", cmd_profile, "show where a kernel's cycles go"},
    {"compare", cmd_compare, "show runs side by side, or export every PERF field"},
    {"micro", cmd_micro, "list, generate, run and judge the microtests"},
    {"grade", cmd_grade, "grade students' versions of the change"},
    {"check", cmd_check, "check your own version of the change before you hand it in"},
    {"variant", cmd_variant, "make a private version of the assignment"},
    {"refresh", cmd_refresh, "re-verify the series where upstream's tag points now"},
    {"history", cmd_history, "record, show and compare results by revision"},
    {"capture", cmd_capture, "turn your edits in a checkout into an anchored patch"},
    {"place", cmd_place, "resolve the series' anchors against a checkout, and change nothing"},
    {"task", cmd_task, NULL},
};

static char *overview(void)
{
    GString *out = g_string_new("Usage: vxstall COMMAND [OPTION...] [OPERAND...]\n\n");
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        if (commands[i].summary)
            g_string_append_printf(out, "  %-8s %s\n", commands[i].name, commands[i].summary);
    g_string_append(out, "\n'vxstall COMMAND --help' gives its options and an example;\n"
                         "'vxstall --version' gives the version.\n");
    return g_string_free(out, false);
}

static int dispatch(int argc, char **argv, GError **err)
{
    g_autofree char *help = overview();
    if (argc < 2)
        return USAGE(err, "no command given\n%s", g_strchomp(help));
    if (g_str_equal(argv[1], "--help") || g_str_equal(argv[1], "-h"))
        return cmd_finish(help, err);
    if (g_str_equal(argv[1], "--version"))
        return cmd_finish("vxstall " VXSTALL_VERSION "\n", err);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        if (g_str_equal(argv[1], commands[i].name))
            return commands[i].run(argc - 1, argv + 1, err);
    return USAGE(err, "unknown command '%s'; see 'vxstall --help'", argv[1]);
}

static void do_nothing(int number G_GNUC_UNUSED)
{
}

int main(int argc, char **argv)
{
    /* GLib's own messages hold non-ASCII quotes. Numbers stay in the C locale. */
    (void)setlocale(LC_CTYPE, "C.UTF-8");
    /*
     * With a handler, a closed pipe or a size limit is a write error like any other. SIG_IGN would
     * do the same, but the programs that we start would inherit it.
     */
    const struct sigaction nothing = {.sa_handler = do_nothing, .sa_flags = SA_RESTART};
    sigaction(SIGPIPE, &nothing, NULL);
    sigaction(SIGXFSZ, &nothing, NULL);
    g_autoptr(GError) error = NULL;
    int status = dispatch(argc, argv, &error);
    if (error && process_interruption() != SIGPIPE) {
        g_autofree char *message = text_printable(error->message);
        (void)fprintf(stderr, "vxstall: %s\n", message);
    }
    if (process_interruption())
        return PROCESS_SIGNAL_STATUS + process_interruption();
    return status;
}
