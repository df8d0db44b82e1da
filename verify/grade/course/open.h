/* Reads a course from its folder, whichever release wrote it. */
#ifndef VXSTALL_GRADE_COURSE_OPEN_H
#define VXSTALL_GRADE_COURSE_OPEN_H

#include "grade/course/course.h"

/* A folder that holds no course gives an empty one. */
struct course *course_open(const char *folder, bool kept, GError **err);

/* Only its students' records. Nothing is written. */
struct course *course_open_students(const char *folder, GError **err);

#endif
