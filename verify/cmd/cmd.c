#include "cmd/cmd.h"

#include "base/file.h"
#include "process/process.h"
#include "vortex/log/run.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

void cmd_free_options(const GOptionEntry *options)
{
    for (const GOptionEntry *option = options; option->long_name; option++) {
        if (option->arg == G_OPTION_ARG_FILENAME)
            g_free(*(char **)option->arg_data);
        else if (option->arg == G_OPTION_ARG_FILENAME_ARRAY)
            g_strfreev(*(char ***)option->arg_data);
    }
}

bool cmd_check_pool(struct pool_size size, GError **err)
{
    if (size.jobs < 1 || size.cpus < 1)
        return FAIL(err, "--jobs and --cpus take a whole number above 0");
    return true;
}

GStrv cmd_models(const char *list, GError **err)
{
    g_auto(GStrv) names = g_strsplit(list ? list : BOTH_MODELS, ",", -1);
    unsigned seen = 1U << MODEL_COUNT;
    char **name = names;
    for (; *name && !(seen >> model_find(*name) & 1); name++)
        seen |= 1U << model_find(*name);
    if (*names && !*name)
        return g_steal_pointer(&names);
    error_set(err, ERROR_OTHER, "--drivers takes simx, rtlsim or simx,rtlsim here, not '%s'", list);
    return NULL;
}

bool cmd_output(const char *path, const char *text, GError **err)
{
    struct stat info;
    if (path && (lstat(path, &info) != 0 || S_ISREG(info.st_mode)))
        return file_write(path, text, err);
    /* A device, a pipe or a link is written through, not replaced. */
    FILE *stream = path ? fopen(path, "we") : stdout;
    bool written = stream && fputs(text, stream) >= 0 && fflush(stream) == 0;
    /* A reader such as head has had enough. */
    if (!written && errno == EPIPE)
        process_interrupt(SIGPIPE);
    if (!written)
        (void)FAIL_ERRNO(err, path ? path : "standard output");
    if (stream && path)
        (void)fclose(stream);
    return written;
}

bool cmd_wants_colour(const char *output_path)
{
    const char *off = g_getenv("NO_COLOR");
    return !output_path && isatty(STDOUT_FILENO) && !(off && *off) &&
           g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}
