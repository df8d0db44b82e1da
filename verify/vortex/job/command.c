#include "vortex/job/command.h"

#include "base/file.h"
#include "base/text.h"
#include "vortex/log/log.h"

#include <stdio.h>

#define LAST_LINES 8
#define MAX_REASON 300 /* characters */

void progress(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *line = g_strdup_vprintf(format, args);
    va_end(args);
    g_autofree char *printable = text_printable(line);
    (void)fprintf(stderr, "%s\n", printable);
}

char *command_log(const char *log, GError **err)
{
    char *text;
    size_t size;
    if (!g_file_get_contents(log, &text, &size, err))
        return NULL;
    for (char *zero = text; (zero = memchr(zero, '\0', size - (size_t)(zero - text)));)
        *zero = ' ';
    return text;
}

static bool is_own_note(const char *line)
{
    return g_str_has_prefix(line, LOG_COMMAND_FAILED);
}

/* The first line that reports a fault, or else the last that the command printed. */
char *command_failure(const struct assignment *assignment, const char *log)
{
    g_autoptr(GPtrArray) runs = run_array_new();
    log_read(assignment, log, runs, NULL);
    const struct fault_line *first = NULL;
    for (guint i = 0; i < runs->len; i++) {
        const struct fault_line *faults = ((struct run *)runs->pdata[i])->faults;
        for (const struct fault_line *fault = faults; fault < faults + FAULT_COUNT; fault++)
            if (fault->text && !is_own_note(fault->text) && (!first || fault->line < first->line))
                first = fault;
    }
    const char *reason = first ? first->text : "";
    g_autofree char *text = first ? NULL : command_log(log, NULL);
    g_autoptr(GPtrArray) lines = text_lines(text ? text : "");
    for (guint i = 0; i < lines->len; i++)
        if (*g_strstrip(lines->pdata[i]) &&
            (!*reason || !g_str_has_prefix(lines->pdata[i], "vxstall:")))
            reason = lines->pdata[i];
    g_autofree char *printable = text_printable(reason);
    return text_shorten(printable, MAX_REASON);
}

bool command_succeeded(const struct process_end *end)
{
    return end->ending == ENDING_EXITED && end->status == 0;
}

bool command_note(const char *log, const char *note, GError **err)
{
    FILE *file = fopen(log, "ae");
    if (!file)
        return FAIL_ERRNO(err, log);
    (void)fprintf(file, "\n%s\n", note);
    return fclose(file) == 0 || FAIL_ERRNO(err, log);
}

static bool note_ending(const struct context *context, const char *log,
                        const struct process_end *end, GError **err)
{
    if (command_succeeded(end))
        return true;
    g_autofree char *note =
        end->ending == ENDING_TIME_LIMIT
            ? g_strdup_printf(LOG_TIME_LIMIT " of %d s", context->seconds)
        : end->ending == ENDING_OUTPUT_LIMIT
            ? g_strdup_printf(LOG_COMMAND_FAILED " wrote more than %zu bytes", context->max_output)
            : g_strdup_printf(LOG_COMMAND_FAILED " exited with %d", end->status);
    return command_note(log, note, err);
}

static GStrv with_variables(GStrv environment, const char *const *variables)
{
    for (; variables && *variables; variables++) {
        g_auto(GStrv) parts = g_strsplit(*variables, "=", 2);
        environment = g_environ_setenv(environment, parts[0], parts[1], true);
    }
    return environment;
}

/* Takes over environment. The arguments reach the command as words, never as shell text. */
static bool run_shell(const struct context *context, const char *script,
                      const char *const *arguments, GStrv environment, const char *log,
                      struct process_end *end, GError **err)
{
    g_auto(GStrv) all = g_environ_setenv(environment, "VXSTALL_SOURCE", context->source, true);
    all = g_environ_setenv(all, "VXSTALL_BUILD", context->build, true);
    all = g_environ_setenv(all, "PWD", context->build, true);
    all = g_environ_setenv(all, "LC_ALL", "C", true);
    if (context->tooldir && *context->tooldir)
        all = g_environ_setenv(all, "TOOLDIR", context->tooldir, true);
    all = with_variables(all, context->settings);
    g_autoptr(GPtrArray) argv = g_ptr_array_new();
    if (context->wrapper)
        g_ptr_array_extend(argv, (GPtrArray *)context->wrapper, NULL, NULL);
    for (const char *const *word = ARGV("sh", "-c", script, "sh"); *word; word++)
        g_ptr_array_add(argv, (void *)*word);
    for (; *arguments; arguments++)
        g_ptr_array_add(argv, (void *)*arguments);
    g_ptr_array_add(argv, NULL);
    struct process process = {(const char *const *)argv->pdata,
                              context->wrapper ? "/" : context->build,
                              all,
                              context->seconds,
                              context->max_output,
                              context->is_noise};
    return process_run(&process, log, end, err) && note_ending(context, log, end, err);
}

/* Our environment, less what would silently change the run. */
static GStrv base_environment(const struct context *context)
{
    static const char *const dropped[] = {"CONFIGS", "OPTS", "DEBUG", "PERF", "DESTDIR"};
    GStrv environment = context->settings ? NULL : g_get_environ();
    for (size_t i = 0; environment && i < G_N_ELEMENTS(dropped); i++)
        environment = g_environ_unsetenv(environment, dropped[i]);
    return environment;
}

bool command_prepare(const struct context *context, const char *log, struct process_end *end,
                     GError **err)
{
    return run_shell(context, context->prepare, (const char *const[]){NULL},
                     base_environment(context), log, end, err);
}

char *command_last_lines(const char *text)
{
    g_autoptr(GPtrArray) lines = text_lines(text);
    GString *out = g_string_new("");
    for (guint i = lines->len - MIN(lines->len, LAST_LINES); i < lines->len; i++)
        if (*(char *)lines->pdata[i])
            g_string_append_printf(out, "\n%.300s", (char *)lines->pdata[i]);
    return g_string_free(out, false);
}

bool command_prepare_or_fail(const struct context *context, const char *log, GError **err)
{
    struct process_end end;
    if (!command_prepare(context, log, &end, err))
        return false;
    bool configured = file_exists_in(context->build, "config.mk");
    if (command_succeeded(&end) && configured)
        return true;
    g_autofree char *text = command_log(log, err);
    g_autofree char *last = text ? command_last_lines(text) : NULL;
    return last &&
           REFUSE(err, "the prepare command %s: %s%s",
                  command_succeeded(&end) ? "left no config.mk in the build folder" : "failed",
                  context->prepare, last);
}

bool command_launch(const struct context *context, const struct launch *launch, const char *log,
                    struct process_end *end, GError **err)
{
    g_autofree char *command = g_strchomp(g_strdup(context->launcher));
    g_autofree char *script = g_strconcat(command, " \"$@\"", NULL);
    g_autofree char *driver = g_strconcat("--driver=", launch->driver, NULL);
    g_autofree char *app = g_strconcat("--app=", launch->app, NULL);
    g_autofree char *cores = g_strdup_printf("--cores=%d", launch->cores);
    g_autofree char *arguments =
        launch->arguments ? g_strconcat("--args=", launch->arguments, NULL) : NULL;
    /* Vortex spells this folder in two ways, and recompiles SimX each time the spelling changes. */
    g_autofree char *libraries = g_build_filename(context->build, "sw", "runtime", NULL);
    GStrv environment = g_environ_setenv(base_environment(context), "DESTDIR", libraries, true);
    environment =
        g_environ_setenv(environment, "CONFIGS", launch->defines ? launch->defines : "", true);
    return run_shell(context, script,
                     launch->without_perf ? ARGV(driver, app, cores, arguments)
                                          : ARGV(driver, app, cores, "--perf=1", arguments),
                     with_variables(environment, launch->variables), log, end, err);
}
