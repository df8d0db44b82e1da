/* The course's unpatched source, and the other versions of its files that git remembers. */
#ifndef VXSTALL_GRADE_INTAKE_COURSE_H
#define VXSTALL_GRADE_INTAKE_COURSE_H

#include "place/tree.h"

typedef struct course {
    const char *checkout; /* the instructor's own, only ever read */
    char *base;           /* a private copy of it, without the series */
    char *revision;       /* that the base was taken from, or "unknown" */
    char *scratch;
    char *digest;
    GPtrArray *code; /* the paths that a student may change */
    GHashTable *versions;
} course_t;

/*
 * Makes work/base. Once the unpatched tree has been built from it, it stays as it is, whatever
 * happens to the checkout. With a ref, every source file is taken from that commit, which leaves
 * a student's own checkout without their change.
 */
struct course *course_open(const char *checkout, const char *ref, const char *work, GError **err);
void course_free(struct course *course);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(course_t, course_free)

/* The texts that a path has had in the checkout's history. */
const GPtrArray *course_versions(struct course *course, const char *path);

/* Carries the change from version to changed over to current. NULL on a conflict. */
char *course_rebase(const struct course *course, const char *current, const char *version,
                    const char *changed);

#endif
