/* Canvas's gradebook, as it is exported and imported. */
#ifndef VXSTALL_GRADE_WRITE_CANVAS_H
#define VXSTALL_GRADE_WRITE_CANVAS_H

#include "grade/write/report.h"

/* Reads an export, and adds a missing student for each row with no submission. */
struct csv *canvas_read_gradebook(const char *path, GPtrArray *students, GError **err);

char *canvas_import(const struct output *output);

#endif
