/* The files that ship with the program: the series, tables, rubric and microtest sources. */
#ifndef VXSTALL_BASE_DATA_H
#define VXSTALL_BASE_DATA_H

#include "base/error.h"

/* The text of a shipped file, such as "grading/rubric.ini". */
char *data_read(const char *name, GError **err);

/* What holds those files: a folder, or in the single executable, the program itself. */
char *data_home(void);

#endif
