/* A user's prepare or launcher command: the scripts that it names, and the log that it leaves. */
#ifndef VXSTALL_VORTEX_JOB_COMMAND_H
#define VXSTALL_VORTEX_JOB_COMMAND_H

#include "assignment/assignment.h"
#include "process/process.h"

/* The scripts that the commands' words name in one of folders. NULL ends both. */
GPtrArray *command_scripts(const char *const *commands, const char *const *folders);

/* Names commands by their text and by those scripts. */
char *commands_digest(const char *const *commands, const char *const *folders);

/* The text of a log, with a blank for each zero byte. */
char *command_log(const char *log, GError **err);

/* Appends a line of our own to it. */
bool command_note(const char *log, const char *note, GError **err);

/* The line of a log that says best why its command failed; "" if there is none. */
char *command_failure(const struct assignment *assignment, const char *log);

/* The end of what a command wrote, each line after a line feed. */
char *command_last_lines(const char *text);

#endif
