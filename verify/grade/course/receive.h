/* Decides whose a hand-in is, and whether it takes the place of the work that the course has. */
#ifndef VXSTALL_GRADE_COURSE_RECEIVE_H
#define VXSTALL_GRADE_COURSE_RECEIVE_H

#include "grade/course/course.h"

/* The student of an identity in a batch. One who is new is added. rows is from roster_index(). */
struct student *receive_student(struct course *course, const struct batch *batch,
                                const struct identity *identity, GHashTable *rows);

/* Keeps the batch's files that fit no one student, and forgets those that now do. */
void receive_strays(struct course *course, const struct batch *batch);

enum arrival {
    ARRIVAL_SAME, /* it is the work that the course has */
    ARRIVAL_LATER,
    ARRIVAL_EARLIER,
    ARRIVAL_UNKNOWN /* the instructor has to say */
};

/* With chosen, the instructor has said that it is the latest. */
enum arrival receive_weigh(const struct student *student, const struct batch *batch,
                           const struct handin *handin, const struct change *change, bool chosen);

/* Notes it in the student's receipt. Marks for other work become stale. */
void receive_record(struct student *student, const struct batch *batch, const struct handin *handin,
                    const char *digest, enum arrival arrival, bool chosen);

/* For work that an earlier release took in: makes the marks stale if the new assessment shows other
 * work. */
void receive_compare(struct student *student, const struct assessment *assessment);

#endif
