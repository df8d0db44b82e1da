/*
 * Tables of marks. The course writes its own for the instructor to fill in, and that one is taken
 * as it stands. Of any other, only the cells that have changed since it was last read are taken, so
 * that several people may each keep a table, and a blank in one wipes nothing.
 */
#ifndef VXSTALL_GRADE_COURSE_MARKS_H
#define VXSTALL_GRADE_COURSE_MARKS_H

#include "base/csv.h"
#include "grade/course/course.h"

#define COURSE_MARKS "marks.csv"
#define MARKS_CONFIRM "confirm" /* the column in which marks for earlier work are confirmed */

/*
 * Reads the course's own table and then the one at path, which may be NULL. *own is the former, or
 * NULL. Refuses a row that names no student, and a mark that is out of range.
 */
bool marks_read(struct course *course, const char *path, struct csv **own, GError **err);

/* The student of a row, or NULL. */
struct student *marks_student(const struct course *course, const struct csv *csv, guint row);

/* Whether a column is one that the instructor has added for themselves. */
bool marks_is_foreign_column(const char *column);

#endif
