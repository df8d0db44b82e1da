/* What a term comes to, by the rules in docs/reference/course.md and docs/reference/course.md. It
 * shares no code with vxstall. */
#ifndef VXSTALL_TESTS_TERM_MODEL_H
#define VXSTALL_TESTS_TERM_MODEL_H

#include <glib.h>
#include <stdbool.h>

enum { STUDENTS = 3, ATTEMPTS = 3, MAX_EDITS = 100 };
enum { NO_WORK = -1, ERASED = -1, HELD = -1 };

/* Of the column "override". */
struct edit {
    int value;
    int attempt; /* that the marker's table was written for */
    int opening; /* of a table that is one marker's own; else 0 */
    bool replaced;
};

struct pupil {
    int points[ATTEMPTS]; /* of the attempts, in the order of their times */
    int day[ATTEMPTS];
    int latest; /* of those that the grader was given */
    int extension;
    struct edit edits[MAX_EDITS];
    int edit_count;
};

struct model {
    struct pupil pupils[STUDENTS];
    int due;     /* a day */
    int penalty; /* points a day */
};

void model_upload(struct pupil *pupil, int attempt);

/* known is how many edits there were when the marker's table was written. */
void model_edit(struct pupil *pupil, struct edit edit, int known);

int model_score(const struct model *model, const struct pupil *pupil);

#endif
