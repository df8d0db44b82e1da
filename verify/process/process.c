#include "process/process.h"

#include "base/text.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define POLL_MS 50
#define EXIT_POLL_MS 1 /* a child that has closed its output is about to exit */
#define GRACE_MS 1000
#define MAX_LINE 4096U

static volatile sig_atomic_t caught;

void process_interrupt(int number)
{
    caught = number;
}

void process_catch_signals(void)
{
    const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    struct sigaction action = {.sa_handler = process_interrupt, .sa_flags = SA_RESTART};
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
        struct sigaction before;
        /* What nohup has turned off stays off. */
        if (sigaction(numbers[i], NULL, &before) != 0)
            continue;
        if (before.sa_handler != SIG_IGN)
            sigaction(numbers[i], &action, NULL);
    }
}

int process_interruption(void)
{
    return caught;
}

bool process_goes_on(GError **err)
{
    if (caught)
        return FAIL(err, "interrupted; the same command resumes");
    return true;
}

void progress(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *line = g_strdup_vprintf(format, args);
    va_end(args);
    g_autofree char *printable = text_printable(line);
    (void)fprintf(stderr, "%s\n", printable);
}

static void detach(void *unused G_GNUC_UNUSED)
{
    setsid();
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

/* Leaves the child unreaped, so that its number still names its group. */
static bool has_exited(pid_t pid)
{
    siginfo_t info = {0};
    if (waitid(P_PID, (id_t)pid, &info, WEXITED | WNOHANG | WNOWAIT) != 0)
        return true;
    return info.si_pid != 0;
}

/* A polite signal first lets make delete its half-written targets. */
static int end_group(pid_t pid)
{
    kill(-pid, SIGTERM);
    for (int waited = 0; waited < GRACE_MS && !has_exited(pid); waited += POLL_MS)
        g_usleep((gulong)POLL_MS * 1000);
    kill(-pid, SIGKILL);
    int status = 0;
    waitpid(pid, &status, 0);
    return WIFEXITED(status) ? WEXITSTATUS(status) : PROCESS_SIGNAL_STATUS + WTERMSIG(status);
}

static bool write_all(int fd, const char *bytes, size_t size)
{
    while (size) {
        ssize_t written = write(fd, bytes, size);
        if (written < 0)
            return false;
        bytes += written;
        size -= (size_t)written;
    }
    return true;
}

/* The child's output on its way to the log. */
struct output {
    size_t total;        /* of what was kept */
    bool dropping_noise; /* see struct process */
    GString *line;       /* while dropping: the line that has not ended yet */
    GString *kept;       /* of the last read */
};

/* Keeps the lines that end in bytes and are no noise. */
static void drop_noise(const struct process *process, struct output *output, const char *bytes,
                       size_t size)
{
    GString *line = output->line;
    const char *end = bytes + size;
    while (bytes < end) {
        const char *feed = memchr(bytes, '\n', (size_t)(end - bytes));
        if (!feed)
            break;
        g_string_append_len(line, bytes, feed + 1 - bytes);
        if (!process->is_noise(line->str))
            g_string_append_len(output->kept, line->str, (gssize)line->len);
        g_string_truncate(line, 0);
        bytes = feed + 1;
    }
    g_string_append_len(line, bytes, end - bytes);
    /* Of noise without line feeds, only the end can be the start of a line that matters. */
    if (line->len > MAX_LINE)
        g_string_erase(line, 0, (gssize)(line->len - MAX_LINE));
}

/* Sets output->kept to the part of bytes that belongs in the log. */
static void filter_output(const struct process *process, struct output *output, const char *bytes,
                          size_t size)
{
    size_t unfiltered = size;
    if (output->dropping_noise) {
        unfiltered = 0;
    } else if (process->is_noise && output->total > process->max_output / 2) {
        /* Dropping starts at the start of a line, so that none is cut or joined to another. */
        const char *feed = memchr(bytes, '\n', size);
        if (feed) {
            unfiltered = (size_t)(feed + 1 - bytes);
            output->dropping_noise = true;
        }
    }
    g_string_truncate(output->kept, 0);
    g_string_append_len(output->kept, bytes, (gssize)unfiltered);
    drop_noise(process, output, bytes + unfiltered, size - unfiltered);
    output->total += output->kept->len;
}

/* Returns 0 if nothing came in time. At the end of the output, source->fd becomes -1. */
static size_t read_output(struct pollfd *source, bool exited, char *buffer, size_t size)
{
    int timeout_ms = POLL_MS;
    if (exited)
        timeout_ms = 0;
    else if (source->fd < 0)
        timeout_ms = EXIT_POLL_MS;
    if (poll(source, 1, timeout_ms) <= 0)
        return 0;
    ssize_t got = read(source->fd, buffer, size);
    if (got > 0)
        return (size_t)got;
    source->fd = -1;
    return 0;
}

/* ENDING_EXITED if the process is within its limits. */
static enum ending limit_met(const struct process *process, const struct output *output,
                             GTimer *timer)
{
    /* Printing takes time, so it may be what kept a noisy command from ending. */
    if (process->seconds && g_timer_elapsed(timer, NULL) > process->seconds)
        return output->dropping_noise ? ENDING_OUTPUT_LIMIT : ENDING_TIME_LIMIT;
    if (process->max_output && output->total > process->max_output)
        return ENDING_OUTPUT_LIMIT;
    return ENDING_EXITED;
}

/* Copies the child's output until it ends or meets a limit. False on a write error. */
static bool relay(const struct process *process, pid_t pid, int from, int to, GTimer *timer,
                  struct process_end *end)
{
    struct pollfd source = {.fd = from, .events = POLLIN};
    g_autoptr(GString) line = g_string_new("");
    g_autoptr(GString) kept = g_string_new("");
    struct output output = {.line = line, .kept = kept};
    while (!caught && end->ending == ENDING_EXITED) {
        char buffer[65536];
        bool exited = has_exited(pid);
        /* Leftovers in the background must not keep the log open. */
        if (exited)
            kill(-pid, SIGKILL);
        size_t size = read_output(&source, exited, buffer, sizeof buffer);
        if (exited && size == 0)
            break;
        filter_output(process, &output, buffer, size);
        if (!write_all(to, kept->str, kept->len))
            return false;
        end->ending = limit_met(process, &output, timer);
    }
    return true;
}

/* file is the open log. */
static bool run_logged(const struct process *process, const char *log, int file,
                       struct process_end *end, GError **err)
{
    int pipe_ends[2];
    if (pipe2(pipe_ends, O_CLOEXEC) != 0)
        return FAIL_ERRNO(err, log);
    g_autoptr(GTimer) timer = g_timer_new();
    GPid pid;
    bool started =
        g_spawn_async_with_fds(process->folder, (char **)process->argv, process->environment,
                               G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD, detach, NULL, &pid,
                               -1, pipe_ends[1], pipe_ends[1], err);
    close(pipe_ends[1]);
    bool logged = false;
    if (started) {
        logged = relay(process, pid, pipe_ends[0], file, timer, end);
        if (!logged)
            (void)FAIL_ERRNO(err, log);
        end->status = end_group(pid);
    }
    end->seconds = g_timer_elapsed(timer, NULL);
    close(pipe_ends[0]);
    return logged;
}

bool process_run(const struct process *process, const char *log, struct process_end *end,
                 GError **err)
{
    *end = (struct process_end){0};
    int file = open(log, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NOFOLLOW, 0666);
    if (file < 0)
        return FAIL_ERRNO(err, log);
    bool ran = run_logged(process, log, file, end, err);
    close(file);
    if (!ran)
        return false;
    return process_goes_on(err);
}

bool process_succeeded(const struct process_end *end)
{
    return end->ending == ENDING_EXITED && end->status == 0;
}

/* With no folder to enter and no descriptors to close, GLib need not fork a large process. */
static char *exact_output(const char *folder, const char *const *argv, GError **err)
{
    g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);
    if (folder)
        text_add_all(words, ARGV("env", "-C", folder, "--"));
    text_add_all(words, argv);
    g_ptr_array_add(words, NULL);
    g_autofree char *output = NULL;
    g_autofree char *errors = NULL;
    int status;
    if (!g_spawn_sync(NULL, (char **)words->pdata, NULL,
                      G_SPAWN_SEARCH_PATH | G_SPAWN_LEAVE_DESCRIPTORS_OPEN, NULL, NULL, &output,
                      &errors, &status, err))
        return NULL;
    if (status == 0)
        return g_steal_pointer(&output);
    error_set(err, ERROR_OTHER, "%s failed: %s", argv[0], g_strchomp(*errors ? errors : output));
    return NULL;
}

char *process_output(const char *folder, const char *const *argv, GError **err)
{
    char *output = exact_output(folder, argv, err);
    return output ? g_strchomp(output) : NULL;
}

bool process_call(const char *folder, const char *const *argv, GError **err)
{
    g_autofree char *output = exact_output(folder, argv, err);
    return output != NULL;
}

char *git_read_file(const char *repository, const char *commit, const char *path)
{
    g_autofree char *object = g_strconcat(commit, ":", path, NULL);
    return exact_output(repository, ARGV("git", "cat-file", "blob", object), NULL);
}
