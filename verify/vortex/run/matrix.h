/* Runs every combination of drivers, cores and apps, and keeps the logs. */
#ifndef VXSTALL_VORTEX_RUN_MATRIX_H
#define VXSTALL_VORTEX_RUN_MATRIX_H

#include "vortex/job/list.h"
#include "vortex/log/run.h"

/* What becomes of the runs that a folder already has. */
enum keeping {
    KEEP_ALL,     /* a whole one is kept, and one of other inputs is refused */
    KEEP_CURRENT, /* one of other inputs is replaced */
    KEEP_NONE
};

/* kernels is a folder with the ELF files that the run may have used. */
typedef bool matrix_finisher(const struct run *run, const struct build *build, const char *kernels,
                             GError **err);

/* Any text may be NULL. The first three are lists with commas, and then are the handout's. */
struct matrix {
    const char *drivers;
    const char *cores;
    const char *apps; /* one with a slash in it is a folder */
    const char *defines;
    const char *arguments;
    const char *label;
    const char *window;                         /* of cycles, for a profile's timeline */
    const char *const *variables;               /* as in struct launch */
    char *const *sweeps;                        /* of which this is one point */
    bool must_show_settings;                    /* a log that does not is refused */
    bool (*wanted)(const char *app, int cores); /* NULL for every combination */
    matrix_finisher *finish; /* is called for each new run that passed; may be NULL */
    enum keeping keeping;
    /* For a private copy of a checkout, which has neither git's records nor quilt's. */
    const char *maker;
    const char *revision;
    const char *series;
};

/* Refuses a list that does not parse, and with a build, a setting that its checkout lacks. */
bool matrix_check(const struct matrix *matrix, const struct build *build, GError **err);

/*
 * Adds to jobs the runs that folder still lacks. Each writes its log there, and enters it in the
 * folder's record. logs gets the paths of all, and may be NULL.
 */
bool matrix_plan(const struct assignment *assignment, const struct matrix *matrix,
                 const struct build *build, const char *folder, struct job_list *jobs,
                 GPtrArray *logs, GError **err);

#endif
