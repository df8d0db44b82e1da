/* Options of `vxstall grade` that are not on the command line: a course file's, and an earlier
 * run's. */
#ifndef VXSTALL_CMD_COURSE_FILE_H
#define VXSTALL_CMD_COURSE_FILE_H

#include "base/json.h"

#define COURSE_FILE "vxstall.ini"
#define COURSE_FILE_UNSET G_MININT /* a number that was not given */

/* Each sets those options that are still unset. */
bool course_file_read(const char *path, const GOptionEntry *options, GError **err);
void course_settings_recall(const json_t *settings, const GOptionEntry *options);

/* Stores the options of those names that are set. NULL ends names. */
void course_settings_keep(json_t *settings, const GOptionEntry *options, const char *const *names);

#endif
