/* What a course keeps about one student. docs/formats.md describes the stored form. */
#ifndef VXSTALL_GRADE_COURSE_STUDENT_H
#define VXSTALL_GRADE_COURSE_STUDENT_H

#include "grade/score/score.h"

#define STUDENT_FORMAT "vxstall-student"
#define STUDENT_VERSION 2

/* Which hand-in counts. Each text may be NULL. */
struct receipt {
    char *digest;   /* of its files; NULL if an earlier release took it in */
    char *origin;   /* the download or file that it came from */
    char *system;   /* one of layout_names */
    uint64_t order; /* as in struct handin; so are the next four */
    char *time;
    char *attachment;
    char *attachment_name;
    bool late;
    bool as_is;
    char *rival; /* a download with other work, which may be earlier or later */
    char *rival_digest;
    GPtrArray *earlier; /* the digests of work that it has replaced */
    char *earlier_time; /* of the last of those */
};

struct student {
    struct identity *identity; /* its label is the "submission" column */
    char *file_name;           /* safe and unique, for the student's own files */
    guint number;              /* its place in the class */
    struct receipt receipt;
    struct assessment *assessment; /* NULL until something is handed in */
    struct marks marks;
    char *extension; /* as in struct timing */
    json_t *history; /* see history.h */
};

/* Takes over identity. */
struct student *student_new(struct identity *identity);
void student_free(struct student *student);

struct score student_score(const struct student *student, const struct rules *rules);

/* Whether there is more to keep than the roster has. */
bool student_has_record(const struct student *student);

json_t *student_to_json(const struct student *student);

/* NULL if the record is damaged. */
struct student *student_from_json(const json_t *record);

#endif
