/* Solutions from outside the class: an earlier term's, and those that the instructor supplies. */
#ifndef VXSTALL_GRADE_COURSE_SOLUTIONS_H
#define VXSTALL_GRADE_COURSE_SOLUTIONS_H

#include "grade/course/course.h"

/*
 * Adds the fingerprints of what a path holds: a course's folder, or whatever could be handed in.
 * base may be NULL, and stored is as for facts_add_solution(). A solution that cannot be read whole
 * is refused.
 */
bool solutions_add(struct course *course, struct base *base, const char *path, bool stored,
                   GError **err);

#endif
