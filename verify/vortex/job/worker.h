/* Runs one job of a list, and stores how each launch ended. */
#ifndef VXSTALL_VORTEX_JOB_WORKER_H
#define VXSTALL_VORTEX_JOB_WORKER_H

#include "vortex/job/job.h"

/* How one launch went. */
struct launched {
    struct process_end end;
    char *app_sources;   /* a digest of its inputs in SCOPE_APPS */
    GPtrArray *includes; /* those of them that only the compiler has named, in a copy */
};

struct job_result {
    GPtrArray *launched; /* so far */
    char *error;         /* why the rest cannot be launched, or NULL */
};
extern const struct schema job_result_schema;

/* The files of a job, in the folder of its list. */
char *worker_job_path(const char *folder, const char *key);
char *worker_result_path(const char *folder, const char *key);
char *worker_log_path(const char *folder, const char *key, guint launch);
char *worker_kernels_path(const char *folder, const char *key, guint launch);

/* It goes on after the launches that have a result. False only if no result could be left. */
bool worker_run(const struct job *job, const char *folder, const char *key, GError **err);

/* The same on a node of a cluster, as a pool_worker whose data is the folder. */
bool worker_run_stored(const char *key, void *folder, GError **err);

#endif
