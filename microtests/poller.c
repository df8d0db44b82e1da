#include "poller.h"

#include <dirent.h>
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define LEAST_WORK_NS 100000
#define NAP_NS 500000
#define MOST_NAPS 200

static long poller;
static long model;

/* The kernel lists a process's threads in the order in which they started. */
static long newest_thread(void)
{
    DIR *tasks = opendir("/proc/self/task");
    if (!tasks)
        return 0;
    long thread = 0;
    for (struct dirent *task = readdir(tasks); task; task = readdir(tasks))
        thread = strtol(task->d_name, NULL, 10);
    closedir(tasks);
    return thread;
}

/* Returns whether that thread is there. */
static int send_signal(long thread, int number)
{
    return syscall(SYS_tgkill, getpid(), thread, number) == 0;
}

/*
 * Runs in the poller. It gets some work done before each pause, since it must see the device busy
 * once, and may hold a lock that the model needs.
 */
static void rest(int number)
{
    (void)number;
    static long long started;
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    long long now = used.tv_sec * 1000000000LL + used.tv_nsec;
    if (!started)
        started = now;
    if (now - started < LEAST_WORK_NS)
        return;
    int error = errno;
    for (int naps = 0; naps < MOST_NAPS && send_signal(model, 0); naps++)
        nanosleep(&(struct timespec){.tv_nsec = NAP_NS}, NULL);
    errno = error;
    started = 0;
}

void poller_find(void)
{
    poller = model = newest_thread();
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = rest, .sa_flags = SA_RESTART}, NULL);
}

void poller_pause(void)
{
    if (model == poller)
        model = newest_thread();
    if (model != poller)
        send_signal(poller, SIGUSR1);
}
