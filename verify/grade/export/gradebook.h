/* A row for each student of a course, with their score. Every export is a view of this. */
#ifndef VXSTALL_GRADE_EXPORT_GRADEBOOK_H
#define VXSTALL_GRADE_EXPORT_GRADEBOOK_H

#include "grade/course/roster.h"

struct row {
    const struct student *student;
    struct score score;
    struct roster_place place;
    GPtrArray
        *remarks; /* flags that depend on the class, the roster or this run, and are not stored */
};

typedef struct gradebook {
    const struct course *course;
    const struct roster *roster; /* may be NULL */
    const char *title;
    GArray *rows;   /* in the order of the course's students */
    GArray *copies; /* of struct resemblance, whose numbers are those of rows */
    double maximum; /* what the rubric gives for all that the course can grade */
} gradebook_t;

struct gradebook *gradebook_new(const struct course *course, const struct roster *roster,
                                const char *title);
void gradebook_free(struct gradebook *gradebook);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(gradebook_t, gradebook_free)

struct row *gradebook_row(const struct gradebook *gradebook, guint index);
struct row *gradebook_row_of(const struct gradebook *gradebook, const struct student *student);

/* Such as "a:highest-warp b:late-cycle". */
char *row_mistakes(const struct row *row);

/* All that the instructor should know of it, and what to do. */
char *row_flags(const struct row *row);

/* Whether the evidence is what the score, or its absence, rests on. */
bool row_shows_evidence(const struct row *row);

extern const char logs_prove_less[];

#endif
