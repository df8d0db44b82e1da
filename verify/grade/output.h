/* What the grader writes. docs/grade.md describes each file. */
#ifndef VXSTALL_GRADE_OUTPUT_H
#define VXSTALL_GRADE_OUTPUT_H

#include "grade/rubric.h"

struct output {
    const char *folder;
    const GPtrArray *students;
    const struct rubric *rubric;
    const struct marks *marks; /* may be NULL, as may the two below */
    const struct csv *gradebook;
    const char *gradescope; /* one more place for a single student's results.json */
    const char *assignment;
};

/* The student's feedback, and the same for Gradescope. */
bool output_student(const struct output *output, const struct student *student, GError **err);

/* grades.csv, canvas.csv and summary.txt. *summary is the last of these, to be freed. */
bool output_class(const struct output *output, char **summary, GError **err);

/* "graded", "pending", "missing", or "not graded: " and why. */
char *output_status(const struct student *student);

/* With at most two decimals, and "" for NaN. */
char *output_points(double points);

/* Reads a Canvas gradebook export, and adds a missing student for each row with no submission. */
struct csv *canvas_read_gradebook(const char *path, GPtrArray *students, GError **err);

char *canvas_import(const struct output *output);

#endif
