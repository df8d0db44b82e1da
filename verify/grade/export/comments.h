/* feedback.zip, from which Canvas and Moodle give each student their own file. */
#ifndef VXSTALL_GRADE_EXPORT_COMMENTS_H
#define VXSTALL_GRADE_EXPORT_COMMENTS_H

#include "grade/export/gradebook.h"

/* Removes it if nobody gets a file. */
bool comments_write(const struct gradebook *gradebook, GError **err);

/* Whether a student of Canvas has feedback that no name of their uploads can carry. */
bool comments_leave_out(const struct row *row);

#endif
