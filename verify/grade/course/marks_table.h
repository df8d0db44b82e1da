/*
 * Tables of marks. Each row that the grader writes names the version of the course that it shows,
 * so a copy of any age gives just the cells that were edited in it. A table of someone's own making
 * gives the cells that have changed since it was last read.
 */
#ifndef VXSTALL_GRADE_COURSE_MARKS_TABLE_H
#define VXSTALL_GRADE_COURSE_MARKS_TABLE_H

#include "base/csv.h"
#include "grade/course/course.h"
#include "grade/roster/table.h"

#define COURSE_MARKS "marks.csv"
#define MARKS_VERSION "row_version"

typedef struct marks_table {
    char *path; /* absolute, without links */
    bool own;   /* it is the course's, whose further columns are kept too */
    struct csv *csv;
} marks_table_t;

struct marks_table *marks_table_read(const struct course *course, const char *path, GError **err);
void marks_table_free(struct marks_table *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(marks_table_t, marks_table_free)

struct table_context {
    const struct roster *roster; /* may be NULL */
    int seen;     /* the last step before this run, whose work a marker can have seen */
    bool current; /* rows without a version show the course as it stood at that step */
};

/* Adds the table's edits to the course. Refuses a row with marks that names no student. */
bool marks_table_take(struct course *course, const struct marks_table *table,
                      struct table_context context, GError **err);

/* What a student's row has under MARKS_VERSION when it is written now. */
char *marks_table_version(const struct course *course, const struct student *student);

/* Whether a column is one that the instructor has added for themselves. */
bool marks_is_own_column(const struct assignment *assignment, const char *column);

#endif
