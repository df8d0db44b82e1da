/* Comparisons of one file's versions. */
#ifndef VXSTALL_GRADE_INTAKE_DIFF_H
#define VXSTALL_GRADE_INTAKE_DIFF_H

#include "base/error.h"

/* A unified diff of one file. NULL only for a fault of ours. */
char *diff_write(const char *path, const char *old, const char *new, const char *scratch,
                 GError **err);

/* The lines of text that other lacks, blanks and indentation aside. */
GPtrArray *diff_own_lines(const char *text, const char *other);

/* The number of lines that either has and the other lacks. */
guint diff_distance(const char *a, const char *b);

/* A hash of the lines, whatever their order and white space. */
guint diff_line_sum(const char *text);

#endif
