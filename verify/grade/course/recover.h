/* The first two releases kept no marks and no settings. These are recovered from their exports. */
#ifndef VXSTALL_GRADE_COURSE_RECOVER_H
#define VXSTALL_GRADE_COURSE_RECOVER_H

#include "grade/course/course.h"

/* Whether a folder has the grades, the summary and the feedback that those releases wrote. */
bool recover_finds_exports(const char *folder);

/* The course already has the students who have a record. Those of the first release are added. */
bool recover_from_exports(struct course *course, const char *rubric_text, GError **err);

#endif
