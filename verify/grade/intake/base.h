/* The course's unpatched source, and the other versions of its files that git remembers. */
#ifndef VXSTALL_GRADE_INTAKE_BASE_H
#define VXSTALL_GRADE_INTAKE_BASE_H

#include "assignment/assignment.h"
#include "patch/tree.h"

typedef struct base {
    const struct assignment *assignment;
    const char *checkout; /* the instructor's own, only ever read */
    char *folder;         /* a private copy of it, without the series */
    char *revision;       /* that the copy was taken from, or "unknown" */
    char *scratch;
    char *digest;
    GPtrArray *code;      /* the paths that a student may change */
    GHashTable *names;    /* of all its files, without their folders */
    GHashTable *versions; /* a path -> what base_versions() has found for it */
    /* These are NULL until they are needed. locate.c makes the last two. */
    GHashTable *commits;       /* a short name -> the whole one */
    GHashTable *line_owners;   /* a line's hash -> the source that has it */
    guint *distinctive_counts; /* for each of code, the lines that no other source has */
} base_t;

/*
 * Makes work/base. Once the unpatched tree has been built from it, it stays as it is, whatever
 * happens to the checkout. With a ref, every source file is taken from that commit, which leaves
 * a student's own checkout without their change.
 */
struct base *base_open(const struct assignment *assignment, const char *checkout, const char *ref,
                       const char *work, GError **err);
void base_free(struct base *base);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(base_t, base_free)

/* A file's text, or NULL. path may come from a student. */
char *base_read(const struct base *base, const char *path);

/* The texts that a path has had in the checkout's history. */
const GPtrArray *base_versions(struct base *base, const char *path);

/* Whether a commit's name, or its first seven digits or more, is in that history. */
bool base_has_commit(struct base *base, const char *commit);

/* Merges what changed made of version into current. A conflict is NULL without an error. */
char *base_rebase(const struct base *base, const char *current, const char *version,
                  const char *changed, GError **err);

#endif
