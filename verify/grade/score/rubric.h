/* Turns sheets and manual marks into points. */
#ifndef VXSTALL_GRADE_SCORE_RUBRIC_H
#define VXSTALL_GRADE_SCORE_RUBRIC_H

#include "base/csv.h"
#include "grade/student.h"

#define RUBRIC_VERSION 1
#define RUBRIC_QUESTIONS 7
#define RUBRIC_LINES (PART_COUNT * ITEM_COUNT + RUBRIC_QUESTIONS)

struct rubric {
    double points[RUBRIC_LINES];
    double unproven;
};

/* A line's name, such as "a.warp" or "q3"; NULL for an item that its part does not have. */
const char *rubric_line_name(int line);

bool rubric_parse(struct rubric *rubric, const char *path, const char *text, GError **err);

typedef struct marks {
    struct csv *csv;
    GHashTable *rows; /* student -> its row + 1 */
} marks_t;

/* Refuses a row that names no student, an unknown column, and a mark that is out of range. */
struct marks *marks_load(const char *path, const struct rubric *rubric, const GPtrArray *students,
                         GError **err);
void marks_free(struct marks *marks);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(marks_t, marks_free)

struct score {
    double earned[RUBRIC_LINES];
    double possible[RUBRIC_LINES]; /* 0 where the line was not graded */
    bool marked[RUBRIC_LINES];     /* by the instructor */
    double total;                  /* NaN if there is no score */
    double maximum;
    bool overridden;
    bool unmarked; /* a question that counts has no mark, which holds the score back */
    const char *comment;
};

/* marks may be NULL. */
struct score rubric_score(const struct rubric *rubric, const struct marks *marks,
                          const struct student *student);

#endif
