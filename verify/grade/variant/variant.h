/* Makes the folder of a private version of the assignment. */
#ifndef VXSTALL_GRADE_VARIANT_VARIANT_H
#define VXSTALL_GRADE_VARIANT_VARIANT_H

#include "grade/variant/choose.h"
#include "patch/tree.h"

#define VARIANT_STUDENT "student" /* the subfolder that holds no solution */

/* Its files, in memory, and in *summary its rule. */
struct tree *variant_make(const struct assignment *handout, const struct variant_choices *choices,
                          char **summary, GError **err);

#endif
