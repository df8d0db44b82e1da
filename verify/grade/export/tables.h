/* The tables that an instructor opens in a spreadsheet. */
#ifndef VXSTALL_GRADE_EXPORT_TABLES_H
#define VXSTALL_GRADE_EXPORT_TABLES_H

#include "grade/course/gradebook.h"

char *tables_grades(const struct gradebook *gradebook);

/* The marks to fill in. It keeps the separators and the further columns of before, which may be
 * NULL. */
char *tables_marks(const struct gradebook *gradebook, const struct csv *before);

char *tables_history(const struct gradebook *gradebook);

#endif
