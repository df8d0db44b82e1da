/* Enters hand-ins into the course, and gives the assessor those that count. */
#ifndef VXSTALL_GRADE_COURSE_RECEIVE_H
#define VXSTALL_GRADE_COURSE_RECEIVE_H

#include "grade/assess/assessor.h"
#include "grade/course/enrol.h"

struct receive_request {
    struct course *course;
    struct assessor *assessor;
    const struct enrolment *enrolment;
    /* Each is a set of students. */
    GHashTable *regrade; /* whose stored measurements are made again */
    GHashTable *latest;  /* whose work in this run's downloads is their latest */
    GHashTable *as_is;   /* whose work is graded though some of it is not understood */
    GHashTable *faults;  /* gains a student -> why this machine could not grade them */
};

/* A fault of the machine stops only the hand-in that met it. */
bool receive_all(const struct receive_request *request, GError **err);

/* Adds what the assessor has finished of an entry that receive_all() gave it. */
void receive_result(const struct receive_request *request, const struct entry *entry);

/* Gives Moodle's undated work the time that the roster shows for it. */
void receive_times(struct course *course, const struct roster *roster);

#endif
