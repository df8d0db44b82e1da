/* Finds the course's file that a student's file, or a diff's hunk, is about. */
#ifndef VXSTALL_GRADE_INTAKE_LOCATE_H
#define VXSTALL_GRADE_INTAKE_LOCATE_H

#include "grade/intake/base.h"

/* The part of a path from a top folder of Vortex on, or NULL. */
const char *locate_top(const struct base *base, const char *path);

/* A path as the course would have it: from its top folder on, or else its base name. */
const char *locate_course_path(const struct base *base, const char *path);

/* Of the sources with that name, however it was saved, the one that has most lines of text; or
 * NULL. */
const char *locate_by_name(const struct base *base, const char *path, const char *text);

/* The one source that has most of the distinctive lines of text, or NULL. */
const char *locate_by_lines(struct base *base, const char *text);

/* The sources that text contains, to judge by their distinctive lines. */
GPtrArray *locate_contained(struct base *base, const char *text);

/* Whether text has at least half of the lines of original. */
bool locate_resembles(const char *text, const char *original);

#endif
