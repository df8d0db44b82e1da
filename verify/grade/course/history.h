/*
 * Each score that a student has had, with when it was given and why. An entry also names the work,
 * the evidence, the marks and the rules behind it, and the reason is whichever of them changed.
 */
#ifndef VXSTALL_GRADE_COURSE_HISTORY_H
#define VXSTALL_GRADE_COURSE_HISTORY_H

#include "grade/course/course.h"

/* Adds an entry if the student's score is not that of their last. Returns whether it did. */
bool history_update(const struct course *course, struct student *student,
                    const struct score *score);

/* Such as "82 of 86", or the status where there is no score; "" before the first entry. */
const char *history_score(const struct student *student, size_t entry);

/* Where in the course's folder the feedback of that time is kept. */
char *history_feedback(const struct student *student, size_t entry);

#endif
