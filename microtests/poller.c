#include "poller.h"

#include <dirent.h>
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>

#define THREADS "/proc/self/task"
#define INTERRUPT_EVERY_NS 200000
#define LEAST_WORK_NS 100000
#define FIRST_NAP_NS 500000
#define LONGEST_REST_NS 100000000

static timer_t timer;
static int has_timer;
static nlink_t links_when_idle;

/* The kernel lists a process's threads in the order in which they started. */
static pid_t newest_thread(void)
{
    DIR *tasks = opendir(THREADS);
    if (!tasks)
        return 0;
    long thread = 0;
    for (struct dirent *task = readdir(tasks); task; task = readdir(tasks))
        thread = strtol(task->d_name, NULL, 10);
    closedir(tasks);
    return (pid_t)thread;
}

/* Each thread adds one, and a signal handler may ask. */
static nlink_t links_of_threads(void)
{
    struct stat info;
    return stat(THREADS, &info) == 0 ? info.st_nlink : 0;
}

static int model_is_running(void)
{
    return links_of_threads() > links_when_idle;
}

/* The naps grow with the rest, so that a long run is seldom disturbed and a short one ends soon. */
static void rest(void)
{
    for (long rested = 0; rested < LONGEST_REST_NS && model_is_running();) {
        long nap = FIRST_NAP_NS + rested / 8;
        nanosleep(&(struct timespec){.tv_nsec = nap}, NULL);
        rested += nap;
    }
}

/*
 * Runs in the poller. It gets some work done before each rest, since it must see the device busy
 * once, and may hold a lock that the model needs.
 */
static void interrupt(int number)
{
    (void)number;
    static long long started;
    int error = errno;
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    long long now = used.tv_sec * 1000000000LL + used.tv_nsec;
    if (!model_is_running()) {
        started = 0;
    } else if (!started) {
        started = now;
    } else if (now - started >= LEAST_WORK_NS) {
        rest();
        started = 0;
    }
    errno = error;
}

void poller_start_resting(void)
{
    links_when_idle = links_of_threads();
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = interrupt, .sa_flags = SA_RESTART}, NULL);
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGUSR1};
    event._sigev_un._tid = newest_thread();
    has_timer = timer_create(CLOCK_MONOTONIC, &event, &timer) == 0;
    const struct timespec period = {.tv_nsec = INTERRUPT_EVERY_NS};
    if (has_timer)
        timer_settime(timer, 0, &(struct itimerspec){.it_interval = period, .it_value = period},
                      NULL);
}

void poller_stop_resting(void)
{
    if (has_timer)
        timer_delete(timer);
}
