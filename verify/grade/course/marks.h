/* The values of a student's cells, from their edits. These only read the course's facts. */
#ifndef VXSTALL_GRADE_COURSE_MARKS_H
#define VXSTALL_GRADE_COURSE_MARKS_H

#include "grade/course/course.h"
#include "grade/score/score.h"

#define MARKS_CONFIRM "confirm" /* the column in which marks for earlier work are confirmed */
#define MARKS_CONFIRMED "yes"
#define MARKS_COLUMN "has the column" /* everyone's value for a question that a table asks for */

typedef struct cell {
    /* The edits that nobody has replaced, one for each value. Several are a dispute. */
    GPtrArray *edits;
    bool stale; /* it has a value, which was given to other work than the present */
} cell_t;

/* A cell as it stood after a step. */
struct cell cell_at(const struct assignment *assignment, const struct student *student,
                    const char *name, int step);
void cell_clear(struct cell *cell);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(cell_t, cell_clear)

/* What the table shows: its value, or all the values of a dispute. */
char *cell_text(const struct assignment *assignment, const struct student *student,
                const char *name, int step);

/* Whether two texts of a column are the same value, as 1.50 and 1,5 are. */
bool marks_are_equal(const struct assignment *assignment, const char *name, const char *a,
                     const char *b);

/* What is stored for an answer under MARKS_CONFIRM. */
const char *marks_confirmation(const char *answer);

/* The mark whose column has that name, in any case, or -1. */
int marks_find(const struct assignment *assignment, const char *name);

/* They point into the student's facts. */
struct marks marks_of(const struct assignment *assignment, const struct student *student);

/* A bit for each question that counts. */
unsigned marks_questions(const struct course *course);

/* Refuses a mark that is out of range, which may be one that a change of the rubric has left so. */
bool marks_check(const struct course *course, const struct rules *rules, GError **err);

#endif
