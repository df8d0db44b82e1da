/* Git bundles. */
#ifndef VXSTALL_GRADE_INTAKE_BUNDLE_H
#define VXSTALL_GRADE_INTAKE_BUNDLE_H

#include "grade/intake/base.h"

/* What its head changes since it left the course's history. What is wrong with the bundle is
 * ERROR_REFUSED. */
char *bundle_to_diff(struct base *base, GBytes *bundle, GError **err);

#endif
