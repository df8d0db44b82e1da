/* The one place that calls a user's prepare and launcher commands. See docs/commands.md. */
#ifndef VXSTALL_VORTEX_JOB_COMMAND_H
#define VXSTALL_VORTEX_JOB_COMMAND_H

#include "assignment/assignment.h"
#include "process/process.h"

/* Where and how the commands run. */
struct context {
    const char *prepare;
    const char *launcher;
    const char *source; /* absolute, as the command sees it; so is build */
    const char *build;
    int seconds;
    size_t max_output;
    /* Words before "sh -c", such as a sandbox, which then enters the build folder. May be NULL. */
    const GPtrArray *wrapper;
    const char *const *settings;        /* NAME=VALUE in place of our environment; may be NULL */
    const char *tooldir;                /* for TOOLDIR; may be NULL */
    bool (*is_noise)(const char *line); /* as in struct process */
};

struct launch {
    const char *driver;
    const char *app;
    int cores;
    const char *defines;   /* for CONFIGS; may be NULL */
    const char *arguments; /* the app's; may be NULL */
    bool without_perf;
    const char *const *variables; /* NAME=VALUE, added to the environment; may be NULL */
};

/* Both append to log, and note there a limit that was met or an exit code other than 0. */
bool command_prepare(const struct context *context, const char *log, struct process_end *end,
                     GError **err);
bool command_launch(const struct context *context, const struct launch *launch, const char *log,
                    struct process_end *end, GError **err);

/* If the command itself fails, that is an ERROR_REFUSED with its last lines. */
bool command_prepare_or_fail(const struct context *context, const char *log, GError **err);

/* Appends a line of our own to such a log. */
bool command_note(const char *log, const char *note, GError **err);

/* The end of what a command wrote, each line after a line feed. */
char *command_last_lines(const char *text);

/* The line of such a log that says best why its command failed; "" if there is none. */
char *command_failure(const struct assignment *assignment, const char *log);

/* The text of such a log, with a blank for each zero byte. */
char *command_log(const char *log, GError **err);

bool command_succeeded(const struct process_end *end);

/* Prints a line of progress on standard error. */
void progress(const char *format, ...) G_GNUC_PRINTF(1, 2);

#endif
