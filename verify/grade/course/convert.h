/* Turns the output folders of earlier releases into facts. earlier.h and recover.h read them. */
#ifndef VXSTALL_GRADE_COURSE_CONVERT_H
#define VXSTALL_GRADE_COURSE_CONVERT_H

#include "grade/course/course.h"

/* Whether a folder's files prove that an earlier release wrote it. */
bool convert_recognises(const char *folder);

/*
 * Adds all that the folder holds to an empty database, under the assignment's criteria. No file
 * changes.
 */
bool convert_course(const struct assignment *assignment, const char *folder,
                    struct database *database, GError **err);

/* The assignment that such a folder keeps, or NULL for the handout. */
char *convert_variant(const char *folder);

/* Once the facts are committed, moves the files that held them into history/. */
bool convert_put_away(const char *folder, GError **err);

/* Whether work that was measured without a digest is the one that has been assessed now. */
bool convert_is_same_work(const struct course *course, const struct measurement_fact *before,
                          const struct assessment *now);

#endif
