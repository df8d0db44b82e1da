/* Rewrites the handout's series so that it solves a variant. */
#ifndef VXSTALL_GRADE_VARIANT_REFERENCE_H
#define VXSTALL_GRADE_VARIANT_REFERENCE_H

#include "assignment/assignment.h"
#include "patch/tree.h"

/* Adds a series file and the patches of both parts to files. */
bool variant_write_reference(const struct assignment *handout, const struct assignment *variant,
                             struct tree *files, GError **err);

#endif
