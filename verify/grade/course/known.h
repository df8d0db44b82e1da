/* Solutions from outside the class: an earlier term's, and those that the instructor supplies. */
#ifndef VXSTALL_GRADE_COURSE_KNOWN_H
#define VXSTALL_GRADE_COURSE_KNOWN_H

#include "grade/course/course.h"

/*
 * Keeps the fingerprints of what a path holds: a course's folder, or whatever could be handed in.
 * base may be NULL. A solution that cannot be read whole is refused.
 */
bool known_add(struct course *course, struct base *base, const char *path, GError **err);

/* An assessment with only the likeness and the fingerprints of a member of course->known. */
struct assessment *known_assessment(const json_t *solution);

#endif
