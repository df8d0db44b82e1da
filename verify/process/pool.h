/* Runs jobs, each in a process of its own, on this machine or as a Slurm job array. */
#ifndef VXSTALL_PROCESS_POOL_H
#define VXSTALL_PROCESS_POOL_H

#include "base/error.h"

/* What -j, --slurm and --cpus ask for. */
struct pool_size {
    int jobs; /* at a time, on this machine */
    gboolean slurm;
    int cpus; /* for each task of the array */
};

#define POOL_OF_ONE ((struct pool_size){.jobs = 1, .cpus = 1})

enum job_state {
    JOB_OPEN,
    JOB_DONE,
    JOB_STOP /* the error is set, and the other jobs are ended */
};

/* Does the job that a key names, and leaves its result in a file. */
typedef bool pool_worker(const char *key, void *data, GError **err);

struct pool {
    struct pool_size size;
    const char *folder;  /* for the pool's own files; the nodes of a cluster must see it */
    const char *results; /* the folder in which results appear */
    /* The words after "vxstall task" with which a node calls pool_task() for the same worker. */
    const char *const *task;

    pool_worker *perform;
    /* Says what a job builds, in a few words. */
    char *(*describe)(const char *key, void *data);
    /* Takes in what a job has left so far. It is also called while the job runs. */
    enum job_state (*collect)(const char *key, void *data, GError **err);
    /* Asked before a job starts, since an earlier result may have made it pointless. May be NULL.
     */
    bool (*wanted)(const char *key, void *data);
    void *data;
};

/* A job that is still open afterwards has met a fault of the machine, which has been printed. */
bool pool_run(const struct pool *pool, const GPtrArray *keys, GError **err);

/* Does a task's keys, as slurm_task_keys() has them. It needs only the folder, perform and data. */
bool pool_task(const struct pool *pool, char *const *keys, GError **err);

#endif
