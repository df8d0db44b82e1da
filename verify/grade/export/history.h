/*
 * The record for an appeal. Whenever a student's feedback changes, it is added to the course with
 * all that its score rested on. The reason for a new score is whichever of those changed.
 */
#ifndef VXSTALL_GRADE_EXPORT_HISTORY_H
#define VXSTALL_GRADE_EXPORT_HISTORY_H

#include "grade/course/gradebook.h"

/* Adds an export, unless the student's last one says the same. */
void history_record(const struct gradebook *gradebook, const struct row *row, const char *feedback);

/* The student's exports with which the score or the work changed. */
GPtrArray *history_entries(const struct student *student);

/* Where in the course's folder the feedback of such an entry is kept. */
char *history_file(const struct student *student, guint entry);

#endif
