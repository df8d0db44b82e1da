/* The files that the grader writes. docs/grader.md describes each. */
#ifndef VXSTALL_GRADE_EXPORT_OUTPUT_H
#define VXSTALL_GRADE_EXPORT_OUTPUT_H

#include "grade/export/gradebook.h"

struct output {
    struct gradebook *gradebook;
    const struct csv *marks; /* the course's own table as this run found it, or NULL */
    const char *gradescope;  /* one more place for a single student's results.json, or NULL */
};

/* Scores one student, and writes their record and their feedback. */
bool output_student(const struct output *output, const struct student *student, GError **err);

/* The course's own files and the class's tables, which are kept up to date as the builds end. */
bool output_class(const struct output *output, GError **err);

/* Everything. Enters the scores in the history, and adds those whose earlier score has changed to
 * changed. */
bool output_finish(const struct output *output, GPtrArray *changed, GError **err);

#endif
