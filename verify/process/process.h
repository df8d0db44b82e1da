/* Runs other programs under limits. */
#ifndef VXSTALL_PROCESS_PROCESS_H
#define VXSTALL_PROCESS_PROCESS_H

#include "base/error.h"

struct process {
    const char *const *argv;
    const char *folder; /* NULL for the current one */
    char **environment; /* NULL for our own */
    int seconds;        /* 0 for no limit */
    size_t max_output;  /* 0 for no limit */
    /* If given, such lines are dropped once half of max_output is used, and do not count. */
    bool (*is_noise)(const char *line);
};

/* As in a shell, an end by a signal gives this plus the signal's number. */
#define PROCESS_SIGNAL_STATUS 128

enum ending { ENDING_EXITED, ENDING_TIME_LIMIT, ENDING_OUTPUT_LIMIT };

struct process_end {
    enum ending ending;
    int status; /* the exit code, or PROCESS_SIGNAL_STATUS plus the signal */
    double seconds;
};

/*
 * Runs it in a process group of its own, with no input, and appends standard output and error to
 * the file log. The whole group is ended before this returns. False if it could not be started, the
 * log could not be written, or we were interrupted.
 */
bool process_run(const struct process *process, const char *log, struct process_end *end,
                 GError **err);

bool process_succeeded(const struct process_end *end);

/* Runs a short command. Fails with its standard error. */
bool process_call(const char *folder, const char *const *argv, GError **err);

/* The standard output of a short command, less trailing blanks. Fails with its standard error. */
char *process_output(const char *folder, const char *const *argv, GError **err);

/* A file of a commit, byte for byte; NULL if it has none. */
char *git_read_file(const char *repository, const char *commit, const char *path);

/* From now on, SIGINT, SIGTERM and SIGHUP end the running group and make process_run() fail. */
void process_catch_signals(void);

/* The signal that was caught, or 0. */
int process_interruption(void);

/* Fails once a signal has been caught. */
bool process_goes_on(GError **err);

/* Acts as if that signal had been caught. A signal handler may call this. */
void process_interrupt(int number);

/* Prints a line of progress on standard error. */
void progress(const char *format, ...) G_GNUC_PRINTF(1, 2);

#endif
