/* Decides whose each hand-in is, by its name alone. */
#ifndef VXSTALL_GRADE_COURSE_ENROL_H
#define VXSTALL_GRADE_COURSE_ENROL_H

#include "grade/course/roster.h"
#include "grade/download/pattern.h"

typedef struct enrolment {
    GPtrArray *batches;      /* the downloads, and then the files that were passed by themselves */
    GHashTable *students;    /* an identity of a hand-in -> its student */
    GHashTable *submitters;  /* the set of those students */
    bool has_ambiguous_file; /* a file may be one student's or another's */
} enrolment_t;

struct enrol_request {
    char *const *operands;
    struct roster *roster;         /* may be NULL */
    const struct pattern *pattern; /* may be NULL */
    const char *scratch;
};

/* Adds new students and the files that fit no one to the course, and matches the roster to it. */
struct enrolment *enrol(struct course *course, struct enrol_request request, GError **err);
void enrolment_free(struct enrolment *enrolment);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(enrolment_t, enrolment_free)

#endif
