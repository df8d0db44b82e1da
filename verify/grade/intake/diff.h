/* Students' unified diffs, and comparisons of one file's versions. */
#ifndef VXSTALL_GRADE_INTAKE_DIFF_H
#define VXSTALL_GRADE_INTAKE_DIFF_H

#include "base/error.h"

struct diff_section {
    char *path; /* as the diff gives it */
    bool creates;
    bool deletes;
    GString *hunks;
};

/* The struct diff_section of each file in text; empty if it is no diff. */
GArray *diff_split(const char *text);

/* The patched text, or NULL if a hunk does not fit exactly. *err is only for a fault of ours. */
char *diff_apply(const char *text, const struct diff_section *section, bool reverse,
                 const char *scratch, GError **err);

/* A unified diff of one file. NULL only for a fault of ours. */
char *diff_write(const char *path, const char *old, const char *new, const char *scratch,
                 GError **err);

/* The lines of text that other lacks, blanks and indentation aside. */
GPtrArray *diff_own_lines(const char *text, const char *other);

/* The number of lines that either has and the other lacks. */
guint diff_distance(const char *a, const char *b);

#endif
