#include "process/pool.h"

#include "base/file.h"
#include "base/text.h"
#include "process/lock.h"
#include "process/process.h"
#include "process/slurm.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define POLL_MICROSECONDS 10000
#define COLLECT_SECONDS 1.0
#define QUIET_SECONDS 30.0 /* at most, between two lines of progress */
#define SLURM_ROUNDS 3     /* of arrays that bring no result */
#define SLURM_PAUSE 30     /* half seconds at most, between two looks at the queue */

/* A pool while it runs. */
struct tally {
    const struct pool *pool;
    GPtrArray *open; /* the keys that have no result yet */
    guint total;
    guint started;
    GTimer *timer;
    double spoken; /* when the last line was printed */
};

struct worker {
    pid_t pid;
    const char *key;
    double start;
};

static char *minutes(double seconds)
{
    return g_strdup_printf("%ld:%02ld", (long)seconds / 60, (long)seconds % 60);
}

static double now(const struct tally *tally)
{
    return g_timer_elapsed(tally->timer, NULL);
}

/* Takes a key off the list if nobody needs it any more. */
static bool drop_unwanted(struct tally *tally, const char *key)
{
    if (!tally->pool->wanted || tally->pool->wanted(key, tally->pool->data))
        return false;
    g_ptr_array_remove(tally->open, (void *)key);
    tally->total--;
    return true;
}

static bool collect(struct tally *tally, const char *key, GError **err)
{
    if (!g_ptr_array_find(tally->open, key, NULL))
        return true;
    enum job_state state = tally->pool->collect(key, tally->pool->data, err);
    if (state == JOB_DONE)
        g_ptr_array_remove(tally->open, (void *)key);
    return state != JOB_STOP;
}

static char *lock_path(const struct pool *pool, const char *key)
{
    return g_strconcat(pool->folder, "/", key, ".lock", NULL);
}

/* A requeued task, or one that a killed run has left, may be at the same job. */
static bool perform(const struct pool *pool, const char *key, GError **err)
{
    g_autofree char *path = lock_path(pool, key);
    int lock = lock_take(path, (struct lock_request){.seconds = G_MAXINT}, err);
    if (lock < 0)
        return false;
    bool performed = pool->perform(key, pool->data, err);
    lock_release(lock);
    return performed;
}

static void announce(struct tally *tally, const char *key)
{
    g_autofree char *what = tally->pool->describe(key, tally->pool->data);
    guint done = tally->total - tally->open->len;
    g_autofree char *left = done ? minutes(now(tally) / done * tally->open->len) : NULL;
    progress("[%u/%u] building %s%s%s", ++tally->started, tally->total, what,
             left ? "; all may be done in " : "", left ? left : "");
    tally->spoken = now(tally);
}

static bool start_worker(struct tally *tally, const char *key, GArray *workers, GError **err)
{
    announce(tally, key);
    pid_t parent = getpid();
    const struct worker worker = {.pid = fork(), .key = key, .start = now(tally)};
    if (worker.pid < 0)
        return FAIL_ERRNO(err, "fork");
    if (worker.pid > 0) {
        g_array_append_val(workers, worker);
        return true;
    }
    /* If we are killed, the worker still ends its build and clears its folders. */
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    if (getppid() != parent)
        _exit(0);
    GError *error = NULL;
    if (!perform(tally->pool, key, &error) && !process_interruption())
        progress("vxstall: %s", error->message);
    _exit(0);
}

static void say_what_runs(struct tally *tally, const GArray *workers)
{
    if (now(tally) - tally->spoken < QUIET_SECONDS)
        return;
    for (guint i = 0; i < workers->len; i++) {
        const struct worker *worker = &g_array_index(workers, struct worker, i);
        g_autofree char *what = tally->pool->describe(worker->key, tally->pool->data);
        g_autofree char *taken = minutes(now(tally) - worker->start);
        progress("      %s into %s", taken, what);
    }
    tally->spoken = now(tally);
}

/* Collects from the workers that have ended, and with all, from the others too. */
static bool look_after(struct tally *tally, GArray *workers, bool all, GError **err)
{
    for (guint i = workers->len; i-- > 0;) {
        const struct worker worker = g_array_index(workers, struct worker, i);
        bool ended = waitpid(worker.pid, NULL, WNOHANG) != 0;
        if (ended)
            g_array_remove_index(workers, i);
        if ((ended || all) && !collect(tally, worker.key, err))
            return false;
    }
    return true;
}

static bool work_through(struct tally *tally, GArray *workers, GError **err)
{
    g_autoptr(GPtrArray) queue = g_ptr_array_copy(tally->open, NULL, NULL);
    double collected = 0;
    for (guint next = 0; next < queue->len || workers->len;) {
        if (!process_goes_on(err))
            return false;
        if (next < queue->len && (int)workers->len < tally->pool->size.jobs) {
            const char *key = queue->pdata[next++];
            if (!drop_unwanted(tally, key) && !start_worker(tally, key, workers, err))
                return false;
            continue;
        }
        g_usleep(POLL_MICROSECONDS);
        bool due = now(tally) - collected > COLLECT_SECONDS;
        if (due)
            collected = now(tally);
        if (!look_after(tally, workers, due, err))
            return false;
        say_what_runs(tally, workers);
    }
    return process_goes_on(err);
}

static bool run_locally(struct tally *tally, GError **err)
{
    g_autoptr(GArray) workers = g_array_new(false, false, sizeof(struct worker));
    bool finished = work_through(tally, workers, err);
    for (guint i = 0; i < workers->len; i++)
        kill(g_array_index(workers, struct worker, i).pid, SIGTERM);
    for (guint i = 0; i < workers->len; i++) {
        const struct worker *worker = &g_array_index(workers, struct worker, i);
        waitpid(worker->pid, NULL, 0);
        /* What an interrupted job has finished is kept. */
        if (process_interruption())
            collect(tally, worker->key, NULL);
    }
    return finished;
}

static bool collect_all(struct tally *tally, GError **err)
{
    /* Listing a folder makes an NFS client ask again for files that it remembers as missing. */
    g_autoptr(GPtrArray) names = file_list(tally->pool->results, err);
    if (!names)
        return false;
    guint before = tally->open->len;
    g_autoptr(GPtrArray) keys = g_ptr_array_copy(tally->open, NULL, NULL);
    for (guint i = 0; i < keys->len; i++)
        if (!collect(tally, keys->pdata[i], err))
            return false;
    if (tally->open->len < before || now(tally) - tally->spoken >= QUIET_SECONDS) {
        g_autofree char *taken = minutes(now(tally));
        progress("[%u/%u] done after %s", tally->total - tally->open->len, tally->total, taken);
        tally->spoken = now(tally);
    }
    return true;
}

static bool await_array(struct tally *tally, const struct array *array, GError **err)
{
    double last_seen = now(tally);
    for (int pause = 1;; pause = MIN(pause + 1, SLURM_PAUSE)) {
        for (int waited = 0; waited < pause * 5 && !process_interruption(); waited++)
            g_usleep(G_USEC_PER_SEC / 10);
        bool queued = slurm_is_queued(array);
        if (!collect_all(tally, err))
            return false;
        if (!process_goes_on(err))
            return false;
        if (queued)
            last_seen = now(tally);
        else if (now(tally) - last_seen >= SLURM_LATE_SECONDS ||
                 !slurm_may_deliver(array, tally->open))
            return true;
    }
}

static bool run_array(struct tally *tally, GError **err)
{
    const struct pool *pool = tally->pool;
    for (guint i = 0; i < tally->open->len; i++) {
        g_autofree char *path = lock_path(pool, tally->open->pdata[i]);
        lock_break(path);
    }
    g_auto(array_t) array = {.folder = pool->folder, .task = pool->task, .cpus = pool->size.cpus};
    if (!slurm_submit(&array, tally->open, err))
        return false;
    progress("Slurm job array %s has %u build%s", array.id, tally->open->len,
             text_plural(tally->open->len));
    if (await_array(tally, &array, err))
        return true;
    slurm_cancel(&array);
    return false;
}

/* What lost tasks leave undone goes into another array, for as long as that brings results. */
static bool run_on_slurm(struct tally *tally, GError **err)
{
    for (int fruitless = 0; fruitless < SLURM_ROUNDS && tally->open->len;) {
        guint before = tally->open->len;
        if (!run_array(tally, err))
            return false;
        if (tally->open->len == before)
            fruitless++;
        for (guint i = tally->open->len; i-- > 0;)
            drop_unwanted(tally, tally->open->pdata[i]);
    }
    return true;
}

bool pool_run(const struct pool *pool, const GPtrArray *keys, GError **err)
{
    g_autoptr(GPtrArray) open = g_ptr_array_new();
    g_ptr_array_extend(open, (GPtrArray *)keys, NULL, NULL);
    g_autoptr(GTimer) timer = g_timer_new();
    struct tally tally = {.pool = pool, .open = open, .total = open->len, .timer = timer};
    if (pool->size.slurm)
        return run_on_slurm(&tally, err);
    return run_locally(&tally, err);
}

bool pool_task(const struct pool *pool, char *const *keys, GError **err)
{
    for (; *keys; keys++)
        if (!perform(pool, *keys, err))
            return false;
    return true;
}
