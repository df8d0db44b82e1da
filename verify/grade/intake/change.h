/* Works out what a submission changes in the course's tree, whatever shape it came in. */
#ifndef VXSTALL_GRADE_INTAKE_CHANGE_H
#define VXSTALL_GRADE_INTAKE_CHANGE_H

#include "grade/intake/course.h"
#include "grade/intake/upload.h"
#include "grade/student.h"

/* Whether the upload holds anything that looks like source or a diff. */
bool change_is_present(const struct upload *upload);

/*
 * Sets the changed files in tree, and adds notes on what was left out or rebased. Returns why that
 * cannot be done, with the particulars in *err.
 */
enum refusal change_extract(const struct upload *upload, struct course *course, struct tree *tree,
                            struct student *student, GError **err);

/* Names a part's change, comments and layout aside; NULL if it changes only the types file. */
char *change_likeness(struct tree *tree, enum part part);

#endif
