/*
 * The launches that one command needs. Those of one configuration form a job, which is built once.
 * With one job at a time they run in the user's build folder, and otherwise each in a copy of it.
 */
#ifndef VXSTALL_VORTEX_JOB_LIST_H
#define VXSTALL_VORTEX_JOB_LIST_H

#include "process/pool.h"
#include "vortex/job/worker.h"

/* The word after "vxstall task" for a job of a list. */
#define JOB_LIST_TASK "jobs"

struct job_options {
    const char *launcher;
    const char *tooldir; /* may be NULL */
    int seconds;         /* for each launch */
    struct pool_size size;
};

/* It keeps its files in a hidden folder in out, and keeps the options' pointers. */
typedef struct job_list job_list_t;
struct job_list *job_list_new(const char *out, struct job_options options);
void job_list_free(struct job_list *list);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(job_list_t, job_list_free)

/* What the list's results in a build folder are measured on. It belongs to the list. */
const struct provenance *job_list_provenance(struct job_list *list, const struct build *build);

/* A new folder's name, for the files of an app of ours. */
char *job_list_new_folder(struct job_list *list);

/* Has data freed with the list. */
void job_list_keep(struct job_list *list, void *data, GDestroyNotify destroy);

/* The log and the folder of kernels are gone once the listener returns, unless it moves them. */
struct launch_report {
    const struct launched *launched;
    const char *log;
    const char *kernels;
};
typedef bool launch_listener(const struct launch_report *report, void *data, GError **err);

/* Copies configuration and launch. The build must last as long as the list. */
void job_list_add(struct job_list *list, const struct build *build,
                  const struct configuration *configuration, const struct launch *launch,
                  launch_listener *listener, void *data);

/* Runs the jobs through the pool, and tells each launch's listener as soon as it has ended. */
bool job_list_run(struct job_list *list, GError **err);

#endif
