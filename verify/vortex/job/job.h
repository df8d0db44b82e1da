/*
 * A job is a tree, a configuration, and the things to run there. This is the one place that calls
 * a user's prepare and launcher commands. See docs/reference/run.md.
 */
#ifndef VXSTALL_VORTEX_JOB_JOB_H
#define VXSTALL_VORTEX_JOB_JOB_H

#include "process/process.h"
#include "vortex/job/provenance.h"

/* A tree with its build folder, and the user's commands that work there. */
struct workspace {
    char *source; /* absolute, as the commands see it; so is build */
    char *build;
    char *prepare;
    char *launcher;
    char *tooldir; /* for TOOLDIR; may be NULL or "" */
};
extern const struct schema workspace_schema;

/* What the launcher builds. */
struct configuration {
    char *driver;
    int cores;
    char *defines; /* for CONFIGS */
    bool without_perf;
};

struct launch {
    char *app;
    char *arguments;      /* the app's; may be NULL */
    GPtrArray *variables; /* NAME=VALUE, added to the environment; may be NULL */
    char *files;          /* for an app of ours, the folder that has its files; otherwise NULL */
    bool keeps_kernels;   /* its ELF files are wanted afterwards */
};
extern const struct schema launch_schema;

/* For code that is not the user's own. */
struct confinement {
    const GPtrArray *wrapper; /* words before "sh -c", which then enter the build folder */
    char *const *environment; /* in place of ours */
    size_t max_output;
    bool (*is_noise)(const char *line); /* as in struct process */
};

struct job {
    struct workspace workspace;
    struct configuration configuration;
    GPtrArray *launches;
    int seconds;                           /* for each command; 0 for no limit */
    bool in_copy;                          /* of the build folder, since other jobs use that too */
    struct provenance provenance;          /* that its results will claim */
    const struct confinement *confinement; /* may be NULL, and is not stored */
};
extern const struct schema job_schema;

/* Both append to log, and note there a limit that was met or an exit code other than 0. */
bool job_prepare(const struct job *job, const char *log, struct process_end *end, GError **err);
bool job_launch(const struct job *job, const struct launch *launch, const char *log,
                struct process_end *end, GError **err);

/*
 * Empties a workspace's build folder, and prepares it. If the command itself fails, that is an
 * ERROR_REFUSED with its last lines.
 */
struct build *workspace_prepare(const struct workspace *workspace, int seconds, const char *log,
                                GError **err);

/* A copy of a workspace whose two folders are relative, with those below top. */
struct workspace *workspace_below(const struct workspace *layout, const char *top);
void workspace_free(struct workspace *workspace);
typedef struct workspace workspace_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(workspace_t, workspace_free)

/* Such as "simx with 4 cores and -DVX_CFG_L2_ENABLE". */
char *configuration_describe(const struct configuration *configuration);

#endif
