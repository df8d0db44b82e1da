#include "grade/build/pool.h"

#include "base/file.h"
#include "base/text.h"
#include "grade/build/job.h"
#include "grade/build/measure.h"
#include "grade/build/slurm.h"
#include "vortex/job/command.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define SLURM_ROUNDS 3

struct tally {
    const struct pool *pool;
    GPtrArray *open;
    guint total;
    GTimer *timer;
};

/* Takes a key off the list if nobody needs it any more. */
static bool drop_unwanted(struct tally *tally, const char *key)
{
    if (!tally->pool->wanted || tally->pool->wanted(key, tally->pool->data))
        return false;
    g_ptr_array_remove(tally->open, (void *)key);
    tally->total--;
    return true;
}

/* Reports a key if it has its result. */
static bool collect(struct tally *tally, const char *key, GError **err)
{
    if (!store_has_result(tally->pool->store, key))
        return true;
    g_ptr_array_remove(tally->open, (void *)key);
    guint done = tally->total - tally->open->len;
    long left = (long)(g_timer_elapsed(tally->timer, NULL) / done * tally->open->len);
    progress("[%u/%u] built and measured; about %ld:%02ld left", done, tally->total, left / 60,
             left % 60);
    return !tally->pool->done || tally->pool->done(key, tally->pool->data, err);
}

static pid_t start_worker(const struct pool *pool, const char *key)
{
    pid_t parent = getpid();
    pid_t pid = fork();
    if (pid)
        return pid;
    /* If the grader is killed, the worker still ends its build and clears its folders. */
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    GError *error = NULL;
    if (getppid() == parent && measure_action(pool->store, key, &error) == OUTCOME_MACHINE_FAULT &&
        !process_interruption())
        progress("vxstall: %s", error->message);
    _exit(0);
}

static bool run_locally(struct tally *tally, GError **err)
{
    g_autoptr(GPtrArray) queue = g_ptr_array_copy(tally->open, NULL, NULL);
    g_autoptr(GHashTable) running = g_hash_table_new(NULL, NULL);
    bool going = true;
    for (guint next = 0; (going && next < queue->len) || g_hash_table_size(running);) {
        if (going && next < queue->len && (int)g_hash_table_size(running) < tally->pool->jobs) {
            if (drop_unwanted(tally, queue->pdata[next])) {
                next++;
                continue;
            }
            pid_t pid = start_worker(tally->pool, queue->pdata[next]);
            going = pid > 0 || FAIL_ERRNO(err, "fork");
            if (going)
                g_hash_table_insert(running, GINT_TO_POINTER(pid), queue->pdata[next++]);
            continue;
        }
        void *key;
        if (g_hash_table_steal_extended(running, GINT_TO_POINTER(waitpid(-1, NULL, WNOHANG)), NULL,
                                        &key))
            going = going && collect(tally, key, err);
        else
            g_usleep(20000);
        going = going &&
                (!process_interruption() || FAIL(err, "interrupted; the same command resumes"));
        g_autoptr(GList) pids = going ? NULL : g_hash_table_get_keys(running);
        for (const GList *pid = pids; pid; pid = pid->next)
            kill(GPOINTER_TO_INT(pid->data), SIGTERM);
    }
    return going;
}

static bool run_array(struct tally *tally, GError **err)
{
    const struct store *store = tally->pool->store;
    g_auto(array_t) array = {0};
    for (guint i = 0; i < tally->open->len; i++)
        measure_free_key(store, tally->open->pdata[i]);
    if (!slurm_submit(tally->pool->store->assignment, &array, store->out, tally->open,
                      tally->pool->slurm, err))
        return false;
    progress("Slurm job array %s has %u build%s", array.id, tally->open->len,
             text_plural(tally->open->len));
    g_autofree char *results = g_build_filename(store->out, "measured", NULL);
    g_autoptr(GTimer) late = g_timer_new();
    bool going = true;
    for (gulong pause = 1, waiting = true; waiting && going; pause = MIN(pause + 1, 30)) {
        for (gulong waited = 0; waited < pause * 5 && !process_interruption(); waited++)
            g_usleep(G_USEC_PER_SEC / 10);
        bool queued = slurm_is_queued(&array);
        if (queued)
            g_timer_start(late);
        /* Listing a folder makes an NFS client ask again for files that it remembers as missing. */
        g_autoptr(GPtrArray) names = file_list(results, err);
        going = names != NULL;
        for (guint i = tally->open->len; i-- > 0 && going;)
            going = collect(tally, tally->open->pdata[i], err);
        going = going &&
                (!process_interruption() || FAIL(err, "interrupted; the same command resumes"));
        waiting = queued || (g_timer_elapsed(late, NULL) < SLURM_LATE_SECONDS &&
                             slurm_may_deliver(&array, tally->open));
    }
    if (!going)
        slurm_cancel(&array);
    return going;
}

bool pool_run(const struct pool *pool, const GPtrArray *keys, GError **err)
{
    g_autoptr(GPtrArray) open = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < keys->len; i++)
        if (g_hash_table_add(seen, keys->pdata[i]) &&
            (!pool->wanted || pool->wanted(keys->pdata[i], pool->data)) &&
            !store_has_result(pool->store, keys->pdata[i]))
            g_ptr_array_add(open, keys->pdata[i]);
    g_autoptr(GTimer) timer = g_timer_new();
    struct tally tally = {pool, open, open->len, timer};
    if (!pool->slurm)
        return run_locally(&tally, err);
    /* What lost tasks leave undone goes into another array, for as long as that brings results. */
    for (int fruitless = 0; fruitless < SLURM_ROUNDS && open->len;) {
        guint before = open->len;
        if (!run_array(&tally, err))
            return false;
        fruitless += open->len == before;
        for (guint i = open->len; i-- > 0;)
            drop_unwanted(&tally, open->pdata[i]);
    }
    return true;
}

bool pool_task(const struct assignment *assignment, const char *out, const char *list, int task,
               GError **err)
{
    g_auto(GStrv) keys = slurm_task_keys(out, list, task, err);
    g_autoptr(store_t) store = keys ? store_open(assignment, out, err) : NULL;
    if (!store)
        return false;
    /* On a node where no sandbox starts, every build would look like a student's failure. */
    if (!job_probe(store, err))
        return false;
    for (char **key = keys; *key; key++)
        if (measure_action(store, *key, err) == OUTCOME_MACHINE_FAULT)
            return false;
    return true;
}
