/* Works out what a submission changes in the course's tree, whatever shape it came in. */
#ifndef VXSTALL_GRADE_CHANGE_H
#define VXSTALL_GRADE_CHANGE_H

#include "grade/bundle.h"
#include "grade/course.h"
#include "grade/student.h"

/* Whether the bundle holds anything that looks like source or a diff. */
bool change_is_present(const struct bundle *bundle);

/*
 * Sets the changed files in tree, and adds notes on what was left out or rebased. Work that does
 * not carry over to the course's revision is ERROR_REFUSED.
 */
bool change_extract(const struct bundle *bundle, struct course *course, struct tree *tree,
                    struct student *student, GError **err);

/* Whether a changed file is built for a part. The types file is for both. */
bool change_belongs(const char *path, enum part part);

/* Names a part's change, comments and layout aside; NULL if it changes no code. */
char *change_likeness(struct tree *tree, enum part part);

#endif
