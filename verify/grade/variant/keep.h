/* A course keeps a copy of its variant, for later runs and for workers on other machines. */
#ifndef VXSTALL_GRADE_VARIANT_KEEP_H
#define VXSTALL_GRADE_VARIANT_KEEP_H

#include "assignment/assignment.h"

/* Loads an assignment with its criteria and mistakes, and checks them. NULL is the handout. */
struct assignment *variant_load(const char *folder, GError **err);

/* Where a course keeps its copy. */
char *variant_copy(const char *out);

/* Makes that a copy of the assignment, or removes it if that is the handout. */
bool variant_keep(const struct assignment *assignment, const char *out, GError **err);

#endif
