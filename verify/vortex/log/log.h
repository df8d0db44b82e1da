/* Splits logs into runs. */
#ifndef VXSTALL_VORTEX_LOG_LOG_H
#define VXSTALL_VORTEX_LOG_LOG_H

#include "base/input.h"
#include "vortex/log/run.h"

/* What vxstall writes into the log of a command that did not end well. */
#define LOG_COMMAND_FAILED "vxstall: the command"
#define LOG_TIME_LIMIT "vxstall: ended at the time limit"

/* What it writes below an app that gave no verdict, and ended well. */
#define LOG_ENDED "vxstall: the app ended without a verdict"

/* What it writes below a run that its user has labelled. */
#define LOG_LABEL "vxstall: label "

/* Adds the runs in one file, or in standard input for "-". A file that is no log adds none. */
bool log_read(const struct assignment *assignment, const char *path, GPtrArray *runs, GError **err);

/*
 * The same, but skips any profile, and refuses a log whose runs need more than *room bytes.
 * Subtracts what they need from *room.
 */
bool log_read_within(const struct assignment *assignment, struct input *input, const char *path,
                     GPtrArray *runs, size_t *room, GError **err);

/*
 * Adds the runs of a log, of a table (.csv) or of all logs below a folder. A file that is named
 * directly or ends in .log, and holds no run, goes into unread with the reason.
 */
bool log_gather(const struct assignment *assignment, const char *path, GPtrArray *runs,
                GPtrArray *unread, GError **err);

#endif
