/* feedback.zip, from which Canvas and Moodle give each student their own file. */
#ifndef VXSTALL_GRADE_EXPORT_COMMENTS_H
#define VXSTALL_GRADE_EXPORT_COMMENTS_H

#include "grade/course/gradebook.h"

/*
 * Removes it if nobody gets a file. undelivered gains the labels of those in Canvas whose feedback
 * no name of their uploads can carry whole.
 */
bool comments_write(const struct gradebook *gradebook, GPtrArray *undelivered, GError **err);

#endif
