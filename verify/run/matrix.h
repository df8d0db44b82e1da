/* Runs every combination of drivers, cores and apps, and keeps the logs. */
#ifndef VXSTALL_RUN_MATRIX_H
#define VXSTALL_RUN_MATRIX_H

#include "log/run.h"
#include "run/command.h"
#include "run/provenance.h"

#define MATRIX_RECORD "run.json"
#define MATRIX_FORMAT "vxstall-run"
#define MATRIX_VERSION 1

typedef bool matrix_finisher(const struct run *run, const struct build *build, GError **err);

/* Any member may be NULL. The first three are lists with commas, and then are the handout's. */
struct matrix {
    const char *drivers;
    const char *cores;
    const char *apps; /* one with a slash in it is a folder */
    const char *defines;
    const char *arguments;
    const char *label;
    matrix_finisher *finish; /* is called with build for each new run that passed */
    const struct build *build;
};

/* The names in such a list, or NULL if one is not a plain name. */
GStrv matrix_names(const char *option, const char *list, GError **err);

/* Refuses a list that does not parse. */
bool matrix_check(const struct matrix *matrix, GError **err);

/*
 * Writes a log for each run into folder, and the record beside them. A run that is already there,
 * whole, is kept. A folder measured on something else is refused, or with fresh started anew.
 * logs gets the paths of the matrix's logs.
 */
bool matrix_run(const struct matrix *matrix, const struct context *context, json_t *provenance,
                const char *folder, bool fresh, GPtrArray *logs, GError **err);

#endif
