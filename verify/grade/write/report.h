/* What the writers are given, and the words that they share. */
#ifndef VXSTALL_GRADE_WRITE_REPORT_H
#define VXSTALL_GRADE_WRITE_REPORT_H

#include "grade/score/rubric.h"

struct output {
    const char *folder;
    const GPtrArray *students;
    const struct rubric *rubric;
    const struct marks *marks; /* may be NULL, as may the two below */
    const struct gradebook *gradebook;
    const char *gradescope; /* one more place for a single student's results.json */
    const char *assignment;
    const GPtrArray *strays;     /* files of a download that fit no student */
    GArray *copies;              /* of struct resemblance; NULL until they have been sought */
    const struct student *alone; /* the one student of this run, or NULL */
    double maximum;              /* what the rubric gives for all that this run can grade */
    bool keeps_class;
};

extern const char *const refusal_reasons[REFUSAL_COUNT];
extern const char logs_prove_less[];

/* "graded", "pending", "missing", or "not graded: " and why. */
char *output_status(const struct student *student, const struct score *score);

/* Such as "a:highest-warp b:late-cycle". */
char *output_mistakes(const struct student *student);

char *output_flags(const struct student *student);

/* With at most two decimals, and "" for NaN. */
char *output_points(double points);

#endif
