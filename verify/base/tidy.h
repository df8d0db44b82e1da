/* Removes what terminals, CI systems, grep and chat windows put around a file's own text. */
#ifndef VXSTALL_BASE_TIDY_H
#define VXSTALL_BASE_TIDY_H

#include "base/error.h"

/* Drops colour codes, a leading timestamp and outer blanks, in place. Returns the new start. */
char *tidy_line(char *line);

/* A copy of text without colour codes. */
char *tidy_colour(const char *text);

bool tidy_is_fence(const char *line);

/* Tidies each line, blanks code fences and drops a file name that grep put before every line. */
char *tidy_text(const char *text);

/* input_read_all(), then tidy_text(). */
char *tidy_read(const char *path, GError **err);

#endif
