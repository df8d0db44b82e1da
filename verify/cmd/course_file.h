/* The course file, in which any option of `vxstall grade` can stand. */
#ifndef VXSTALL_CMD_COURSE_FILE_H
#define VXSTALL_CMD_COURSE_FILE_H

#include "cmd/grade_options.h"

/* Its values take the place of another file's. With a NULL path there are then none. */
bool course_file_read(struct options *options, const char *path, GError **err);

#endif
