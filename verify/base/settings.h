/* Small files of "name = value" lines under [section] headings, as GKeyFile reads them. */
#ifndef VXSTALL_BASE_SETTINGS_H
#define VXSTALL_BASE_SETTINGS_H

#include "base/error.h"

#define SETTINGS_TOP "top" /* the section of the names above the first heading */

struct setting {
    long line;
    char *section;
    char *name;
    char *value;
};

/*
 * Returns an array of struct setting, less the "format" line, which must not be above version. A
 * name that is set twice in one section is refused.
 */
GArray *settings_parse(const char *path, const char *text, int version, GError **err);

/* The same for rubrics and limits, which hold only numbers. So they may have quotes, any case, and
 * comments after a value. */
GArray *settings_parse_numbers(const char *path, const char *text, int version, GError **err);

const struct setting *settings_find(const GArray *settings, const char *section, const char *name);

/* A finite decimal number, with a point or a comma. */
bool settings_number(const char *text, double *value);

#endif
