/* A study's file: the apps, and the designs to run them on. See docs/reference/run.md. */
#ifndef VXSTALL_VORTEX_STUDY_STUDY_H
#define VXSTALL_VORTEX_STUDY_STUDY_H

#include "base/error.h"

#define STUDY_FILE "study.ini" /* the copy in a study's folder */

struct study_app {
    char *name;
    char *app;       /* a name, or an absolute folder */
    char *arguments; /* may be NULL */
};

struct design {
    char *name;
    char *defines;
    char *cores;
    GPtrArray *series; /* absolute folders */
};

typedef struct study {
    char *text;
    char *driver;
    GPtrArray *apps;
    GPtrArray *designs; /* the baseline comes first */
} study_t;

struct study *study_load(const char *path, GError **err);
void study_free(struct study *study);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(study_t, study_free)

/* The folder of one run, below that of the study. */
char *study_folder(const char *out, const struct design *design, const struct study_app *app);

#endif
