/* What the readers of diffs and of whole files share while one hand-in is taken in. */
#ifndef VXSTALL_GRADE_INTAKE_INTAKE_H
#define VXSTALL_GRADE_INTAKE_INTAKE_H

#include "grade/intake/base.h"
#include "grade/intake/unpack.h"

#define INTAKE_MAX_SOURCE (4 << 20) /* bytes of one source file */

/* A reason for setting a file aside. */
#define INTAKE_OUTSIDE_SOURCES "outside the sources of the models and the runtime"

/* One text that a hand-in has for a path of the course. */
struct version {
    char *path;
    char *text;
    const struct handed_file *file;
    bool whole;     /* handed in as a file, and not as a diff */
    bool renamed;   /* its file has another name than the course's */
    bool secondary; /* a backup, or a stray copy in a checkout; any other version is preferred */
};

/* Lines that are not applied. They are harmless if the change has them all the same. */
struct leftover {
    char *name;
    char *lines;
    char *path; /* for a change outside the sources, its file; otherwise NULL */
    const char *problem;
};

typedef struct intake {
    struct base *base;
    struct ledger *ledger;
    struct tree *tree;
    GPtrArray *checkouts; /* where each whole checkout starts in the files' names */
    GArray *versions;
    GArray *leftovers;
    GPtrArray *created;    /* files that a diff creates */
    GPtrArray *unmatched;  /* files that are none of the course's, by name or by contents */
    GPtrArray *set_aside;  /* files that are not graded, but may hold what the rest lacks */
    GPtrArray *only_named; /* paths that a diff only says are in one of its trees */
    bool by_diff;          /* a diff has been applied */
    bool foreign;          /* a file lacks much that the course's has */
    GError *fault;         /* of this machine */
} intake_t;

struct intake intake_new(struct base *base, struct ledger *ledger, struct tree *tree);
void intake_clear(struct intake *intake);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(intake_t, intake_clear)

/* Notes the whole checkouts among files. */
void intake_find_checkouts(struct intake *intake, const GPtrArray *files);

/* A file's path within the checkout that it lies in, or NULL. */
const char *intake_checkout_path(const struct intake *intake, const char *name);

/* Takes over the version's path and text. */
void intake_add_version(struct intake *intake, struct version version);

/* Takes over lines. path may be NULL. */
void intake_add_leftover(struct intake *intake, const char *name, char *lines, const char *path,
                         const char *problem);

/* Puts the one version of each path that counts into the tree. Where none can be chosen, it holds
 * the score. */
void intake_choose_versions(struct intake *intake);

/* The lines that the tree has gained in one of its changed files, or with NULL in all. */
char *intake_added(const struct intake *intake, const char *path);

#endif
