/* Which of a student's uploads counts, and when it came. These only read the student's facts. */
#ifndef VXSTALL_GRADE_COURSE_WORK_H
#define VXSTALL_GRADE_COURSE_WORK_H

#include "grade/course/course.h"
#include "grade/score/late.h"

struct latest {
    const struct upload_fact *upload; /* NULL if there is none */
    const struct upload_fact *other;  /* other work that may as well be the latest, or NULL */
};

/* Whether the course system shows that a came after b. */
bool upload_follows(const struct upload_fact *a, const struct upload_fact *b);

bool work_is_known(const char *work);

/* As it stood after a step. */
struct latest work_latest(const struct student *student, int step);

/* The digest of that upload, or NULL. */
const char *work_at(const struct student *student, int step);

/* The last measurement of some work, or NULL. work may be NULL. */
const struct measurement_fact *work_measurement(const struct student *student, const char *work);

/* Work that was handed in several times was in at the first. Extensions are left NULL. */
struct timing work_timing(const struct student *student, const char *work);

/* The last upload that came through a course system, which is where feedback goes; or NULL. */
const struct upload_fact *work_last_in_system(const struct student *student);

#endif
