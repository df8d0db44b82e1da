/* A course file gives the options of `vxstall grade` that repeat. See docs/grade.md. */
#ifndef VXSTALL_CMD_COURSE_FILE_H
#define VXSTALL_CMD_COURSE_FILE_H

#include "base/error.h"

#define COURSE_FILE "vxstall.ini"
#define COURSE_FILE_UNSET G_MININT /* a number that was not given */

/* Sets those options that the command line has not. */
bool course_file_read(const char *path, const GOptionEntry *options, GError **err);

#endif
