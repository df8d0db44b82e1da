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
        if (sigaction(numbers[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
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
    return waitid(P_PID, (id_t)pid, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid;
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
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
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

/* Passes on the lines that end in bytes and are no noise. line holds an unfinished one. */
static void drop_noise(const struct process *process, const char *bytes, size_t size, GString *line,
                       GString *kept)
{
    for (const char *end = bytes + size; bytes < end;) {
        const char *feed = memchr(bytes, '\n', (size_t)(end - bytes));
        const char *next = feed ? feed + 1 : end;
        g_string_append_len(line, bytes, next - bytes);
        if (feed && !process->is_noise(line->str))
            g_string_append_len(kept, line->str, (gssize)line->len);
        /* Of noise without line feeds, only the end can be the start of a line that matters. */
        g_string_erase(line, 0, feed ? -1 : (gssize)(line->len - MIN(line->len, MAX_LINE)));
        bytes = next;
    }
}

/* Copies the child's output until it ends or meets a limit. False on a write error. */
static bool relay(const struct process *process, pid_t pid, int from, int to, GTimer *timer,
                  struct process_end *end)
{
    struct pollfd source = {.fd = from, .events = POLLIN};
    size_t total = 0;
    bool noisy = false;
    g_autoptr(GString) line = g_string_new("");
    g_autoptr(GString) kept = g_string_new("");
    while (!caught) {
        char buffer[65536];
        bool exited = has_exited(pid);
        /* Leftovers in the background must not keep the log open. */
        if (exited)
            kill(-pid, SIGKILL);
        bool ready = poll(&source, 1, exited ? 0 : source.fd < 0 ? 1 : POLL_MS) > 0;
        ssize_t got = ready ? read(from, buffer, sizeof buffer) : 0;
        size_t size = (size_t)MAX(got, 0);
        /* Dropping starts at the start of a line, so that none is cut or joined to another. */
        bool starts = !noisy && process->is_noise && total > process->max_output / 2;
        const char *feed = starts ? memchr(buffer, '\n', size) : NULL;
        size_t plain = feed ? (size_t)(feed + 1 - buffer) : noisy ? 0 : size;
        noisy = noisy || feed;
        g_string_append_len(g_string_truncate(kept, 0), buffer, (gssize)plain);
        drop_noise(process, buffer + plain, size - plain, line, kept);
        if (!write_all(to, kept->str, kept->len))
            return false;
        if (got <= 0 && exited)
            break;
        source.fd = ready && got <= 0 ? -1 : source.fd;
        total += kept->len;
        if (process->max_output && total > process->max_output)
            end->ending = ENDING_OUTPUT_LIMIT;
        /* Printing takes time, so it may be what kept a noisy command from ending. */
        if (process->seconds && g_timer_elapsed(timer, NULL) > process->seconds)
            end->ending = noisy ? ENDING_OUTPUT_LIMIT : ENDING_TIME_LIMIT;
        if (end->ending != ENDING_EXITED)
            break;
    }
    return true;
}

bool process_run(const struct process *process, const char *log, struct process_end *end,
                 GError **err)
{
    *end = (struct process_end){0};
    int pipe_ends[2];
    int file = open(log, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NOFOLLOW, 0666);
    if (file < 0 || pipe2(pipe_ends, O_CLOEXEC) != 0) {
        (void)FAIL_ERRNO(err, log);
        if (file >= 0)
            close(file);
        return false;
    }
    g_autoptr(GTimer) timer = g_timer_new();
    GPid pid;
    bool fine =
        g_spawn_async_with_fds(process->folder, (char **)process->argv, process->environment,
                               G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD, detach, NULL, &pid,
                               -1, pipe_ends[1], pipe_ends[1], err);
    close(pipe_ends[1]);
    if (fine) {
        fine = relay(process, pid, pipe_ends[0], file, timer, end) || FAIL_ERRNO(err, log);
        end->status = end_group(pid);
    }
    end->seconds = g_timer_elapsed(timer, NULL);
    close(pipe_ends[0]);
    close(file);
    if (!fine)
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
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (const char *const *word = ARGV("env", "-C", folder, "--"); folder && *word; word++)
        g_strv_builder_add(builder, *word);
    for (const char *const *word = argv; *word; word++)
        g_strv_builder_add(builder, *word);
    g_auto(GStrv) words = g_strv_builder_end(builder);
    g_autofree char *output = NULL;
    g_autofree char *errors = NULL;
    int status;
    if (!g_spawn_sync(NULL, words, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_LEAVE_DESCRIPTORS_OPEN, NULL,
                      NULL, &output, &errors, &status, err))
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
