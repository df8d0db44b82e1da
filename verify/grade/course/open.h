/* Opens the output folder, which must be new, empty or ours. */
#ifndef VXSTALL_GRADE_COURSE_OPEN_H
#define VXSTALL_GRADE_COURSE_OPEN_H

#include "grade/course/course.h"

bool folder_has_course(const char *folder);

/* Makes and locks a folder for builds alone. It stays locked until the program ends. */
bool folder_claim(const char *folder, GError **err);

/*
 * The same for a course, whose settings are then loaded. *converted says that an earlier release
 * wrote the folder; its facts are stored with the first commit.
 */
struct course *course_open(const char *folder, bool *converted, GError **err);

/* Another course, with its students, under the assignment's criteria. Nothing is written there. */
struct course *course_read(const struct assignment *assignment, const char *folder, GError **err);

/* What was not committed is undone. */
void course_close(struct course *course);

#endif
