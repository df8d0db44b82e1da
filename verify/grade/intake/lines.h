/* Comparisons of texts by their lines. All but the diff ignore white space. */
#ifndef VXSTALL_GRADE_INTAKE_LINES_H
#define VXSTALL_GRADE_INTAKE_LINES_H

#include "base/error.h"

/* A unified diff of one file. NULL only for a fault of this machine. */
char *lines_diff(const char *path, const char *old, const char *new, const char *scratch,
                 GError **err);

/* The lines that are not blank, each without its white space. */
GPtrArray *lines_squeezed(const char *text);

/* Those of text that other lacks. */
GPtrArray *lines_only_in(const char *text, const char *other);

/* The same lines as they are written. */
char *lines_added(const char *text, const char *other);

/* The number of lines that either has and the other lacks. */
guint lines_distance(const char *a, const char *b);

/* Whether they have the same lines in the same order. */
bool lines_same(const char *a, const char *b);

/* A hash of the lines, whatever their order. */
guint lines_sum(const char *text);

#endif
