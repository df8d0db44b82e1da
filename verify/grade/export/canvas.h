/*
 * Canvas's gradebook. On import every cell counts, and what a file leaves out is left alone. So the
 * file that we write has one assignment, and only the students who have a score to set.
 */
#ifndef VXSTALL_GRADE_EXPORT_CANVAS_H
#define VXSTALL_GRADE_EXPORT_CANVAS_H

#include "grade/export/gradebook.h"

char *canvas_import(const struct gradebook *gradebook);

/* Writes the feedback as "Re-upload submissions" takes it, if any student has an upload in Canvas.
 */
bool canvas_write_comments(const struct gradebook *gradebook, GError **err);

#endif
