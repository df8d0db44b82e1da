/* Brings the output folders of earlier releases into today's form. Nothing else knows theirs. */
#ifndef VXSTALL_GRADE_COURSE_MIGRATE_H
#define VXSTALL_GRADE_COURSE_MIGRATE_H

#include "grade/course/course.h"

/* The key of a student of whom an earlier release kept only the label. The next hand-in of that
 * label is theirs. */
#define KEY_LABEL_ONLY "label"

/* Rewrites a student's record of version 1 in place, and returns it. */
json_t *migrate_student(json_t *record);

/* For a folder without course.json: recovers the settings and the marks from what it exported. */
bool migrate_course(struct course *course, GError **err);

#endif
