/*
 * Small files of "name = value" lines under [section] headings: limits, rubrics and course files.
 * GKeyFile would refuse released files, which have names above the first heading and comments after
 * values, and it lets a name be set twice without a word.
 */
#ifndef VXSTALL_BASE_SETTINGS_H
#define VXSTALL_BASE_SETTINGS_H

#include "base/error.h"

struct setting {
    long line;
    char *section; /* "" above the first heading */
    char *name;    /* lower case, as is the section */
    char *value;
};

/*
 * Returns an array of struct setting, less the "format" line, which must not be above version.
 * "#" starts a comment. A name set twice in one section is refused.
 */
GArray *settings_parse(const char *path, const char *text, int version, GError **err);

const struct setting *settings_find(const GArray *settings, const char *section, const char *name);

/* A finite decimal number, with a point or a comma. */
bool settings_number(const char *text, double *value);

#endif
