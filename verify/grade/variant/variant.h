/* Makes the folder of a private version of the assignment. */
#ifndef VXSTALL_GRADE_VARIANT_VARIANT_H
#define VXSTALL_GRADE_VARIANT_VARIANT_H

#include "assignment/assignment.h"
#include "patch/tree.h"

#define VARIANT_STUDENT "student" /* the subfolder that holds no solution */

/* The seed decides each choice that is NULL. */
struct variant_choices {
    const char *seed;
    const char *warp;
    const char *operands;
    const char *remainder;
    const char *line;
};

/* Its files, in memory, and in *summary its rule. */
struct tree *variant_make(const struct assignment *handout, const struct variant_choices *choices,
                          char **summary, GError **err);

#endif
