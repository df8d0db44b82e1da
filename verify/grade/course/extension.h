/* More time for single students. The course remembers it. */
#ifndef VXSTALL_GRADE_COURSE_EXTENSION_H
#define VXSTALL_GRADE_COURSE_EXTENSION_H

#include "grade/course/roster.h"

/* Each is NAME=DAYS or NAME=DATE, and takes the place of an earlier one. roster and given may be
 * NULL. */
bool extension_grant(struct course *course, const struct roster *roster, char *const *given,
                     GError **err);

#endif
