/*
 * Canvas's gradebook. On import every cell counts, and what a file leaves out is left alone. So the
 * file that we write has one assignment, and only the students who have a score to set.
 */
#ifndef VXSTALL_GRADE_WRITE_CANVAS_H
#define VXSTALL_GRADE_WRITE_CANVAS_H

#include "grade/write/report.h"

typedef struct gradebook {
    struct csv *csv;
    guint identity_columns;
    guint column;    /* of the assignment */
    double possible; /* 0 if the export does not say */
    bool decimal_comma;
} gradebook_t;

/*
 * Reads an export, finds each student's row, and adds a missing student for each row without one.
 * Refuses an export that does not have exactly one column for the assignment.
 */
struct gradebook *canvas_read_gradebook(const char *path, const char *assignment,
                                        GPtrArray *students, GError **err);
void gradebook_free(struct gradebook *gradebook);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(gradebook_t, gradebook_free)

char *canvas_import(const struct output *output);

/* Writes the feedback as "Re-upload submissions" takes it, if any student has an upload in Canvas.
 */
bool canvas_write_comments(const struct output *output, GError **err);

#endif
