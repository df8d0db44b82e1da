/* The files that the grader writes. docs/reference/grade.md describes each. */
#ifndef VXSTALL_GRADE_EXPORT_OUTPUT_H
#define VXSTALL_GRADE_EXPORT_OUTPUT_H

#include "grade/course/gradebook.h"

/* About what output_write() takes, for deciding how often to call it. */
#define OUTPUT_SECONDS_A_STUDENT 0.0005

/* What is known of the course's own table of marks. */
struct output {
    const struct csv *marks; /* as this run read it, or NULL */
    char *marks_seen;        /* its fingerprint, when it was read or last written */
    bool marks_unread;       /* someone has saved it since */
};

void output_clear(struct output *output);

/* Names a file's bytes; NULL if there is no such file. */
char *output_fingerprint(const char *path);

/* Whether path is one of the tables that are written for a course with that roster. */
bool output_writes(const struct course *course, const struct roster *roster, const char *path);

/* Writes the files whose contents have changed, and commits the exports. */
bool output_write(struct output *output, const struct gradebook *gradebook, GError **err);

#endif
