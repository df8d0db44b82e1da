/* The pool's job arrays. Each task calls `vxstall task`. */
#ifndef VXSTALL_PROCESS_SLURM_H
#define VXSTALL_PROCESS_SLURM_H

#include "base/error.h"

/* How long a shared file system may take to show a file that another machine has written. */
#define SLURM_LATE_SECONDS 90

typedef struct array {
    const char *folder; /* as in struct pool; so is task */
    const char *const *task;
    int cpus;

    /* Submitting sets the rest. */
    char *id;
    GPtrArray *keys; /* key i belongs to task i % tasks */
    guint tasks;
} array_t;

bool slurm_submit(struct array *array, const GPtrArray *keys, GError **err);
void array_clear(struct array *array);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(array_t, array_clear)

bool slurm_is_queued(const struct array *array);
void slurm_cancel(const struct array *array);

/* Whether one of the keys may still get its result: its task is not known to have failed. */
bool slurm_may_deliver(const struct array *array, const GPtrArray *keys);

/* A task's own keys. It waits for the list to show on its machine. */
GStrv slurm_task_keys(const char *pool_folder, const char *list, int task, GError **err);

#endif
