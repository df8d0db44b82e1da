/* The table that takes the scores back into the course system. */
#ifndef VXSTALL_GRADE_EXPORT_IMPORT_H
#define VXSTALL_GRADE_EXPORT_IMPORT_H

#include "grade/course/gradebook.h"

/* Such as "moodle.csv". Without a roster it is Canvas's. */
char *import_name(const struct roster *roster);

/* Has a row only for those who have a score. Another system's takes the place of Canvas's. */
bool import_write(const struct gradebook *gradebook, GError **err);

#endif
