/* Runs every combination of drivers, cores and apps, and keeps the logs. */
#ifndef VXSTALL_VORTEX_RUN_MATRIX_H
#define VXSTALL_VORTEX_RUN_MATRIX_H

#include "vortex/job/command.h"
#include "vortex/job/provenance.h"
#include "vortex/log/run.h"

#define MATRIX_RECORD "run.json"
#define MATRIX_FORMAT "vxstall-run"
#define MATRIX_VERSION 1

typedef bool matrix_finisher(const struct run *run, const void *data, GError **err);

/* Any member may be NULL. The first three are lists with commas, and then are the handout's. */
struct matrix {
    const char *drivers;
    const char *cores;
    const char *apps; /* one with a slash in it is a folder */
    const char *defines;
    const char *arguments;
    const char *label;
    matrix_finisher *finish; /* is called for each new run that passed */
    const void *data;
    const char *window;           /* of cycles, for a profile's timeline */
    const char *const *variables; /* as in struct launch */
    char *const *sweeps; /* of which this is one point, whose settings the logs must show */
};

/* What becomes of the runs that a folder already has. */
enum keeping {
    KEEP_ALL,     /* a whole one is kept, and one of other inputs is refused */
    KEEP_CURRENT, /* one of other inputs is replaced */
    KEEP_NONE
};

/* The names in such a list, or NULL if one is not a plain name. */
GStrv matrix_names(const char *option, const char *list, GError **err);

/* Refuses a list that does not parse, and with a build, a setting that its checkout lacks. */
bool matrix_check(const struct matrix *matrix, const struct build *build, GError **err);

/* Writes a log for each run into folder, and the record beside them. logs gets their paths. */
bool matrix_run(const struct assignment *assignment, const struct matrix *matrix,
                const struct context *context, const struct build *build, json_t *provenance,
                const char *folder, enum keeping keeping, GPtrArray *logs, GError **err);

#endif
