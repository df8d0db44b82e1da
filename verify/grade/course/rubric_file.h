/*
 * The course's rubric is rubric.ini in its folder. That file is filled from a source, which is the
 * one that --rubric names or else the assignment's, and is filled anew when the source changes.
 */
#ifndef VXSTALL_GRADE_COURSE_RUBRIC_FILE_H
#define VXSTALL_GRADE_COURSE_RUBRIC_FILE_H

#include "grade/course/course.h"
#include "grade/score/rubric.h"

#define COURSE_RUBRIC "rubric.ini"

struct rubric_source {
    const char *path; /* for messages */
    const char *text; /* NULL for the assignment's */
};

/* Reads the rubric at path, or with NULL the assignment's. It needs no course. */
bool rubric_file_load(const struct assignment *assignment, const char *path, struct rubric *rubric,
                      GError **err);

/*
 * Reads the rubric. *fresh is what its file must be given once the run is accepted, or NULL.
 * Refuses a source that has changed while the file has edits of its own.
 */
bool rubric_file_read(struct course *course, struct rubric_source source, struct rubric *rubric,
                      char **fresh, GError **err);

#endif
