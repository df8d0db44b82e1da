/*
 * The records that earlier releases kept in an output folder. 10d2863 kept only what it exported.
 * 49db346 added a record of version 1 for each student, in class/. 2c4e0de has records of version
 * 2, with marks and a history, and course.json.
 */
#ifndef VXSTALL_GRADE_COURSE_EARLIER_H
#define VXSTALL_GRADE_COURSE_EARLIER_H

#include "grade/evidence/assessment.h"

#define EARLIER_STUDENTS_FOLDER "class"
#define EARLIER_COURSE_FILE "course.json"
#define EARLIER_SOLUTIONS_FILE "known.json"

/* The origin of an upload, or the source of a mark, where the folder does not say. */
#define EARLIER_RELEASE "an earlier release"

/* The upload that counted, and what was known of the others. */
struct earlier_receipt {
    char *work; /* NULL if it is not known; so are the next three */
    char *origin;
    char *system;
    char *time;
    int64_t order;
    bool late;
    bool as_is;
    char *attachment_number;
    char *attachment_name;    /* NULL if it did not come from Canvas */
    GPtrArray *replaced_work; /* the digests of the uploads before it */
    char *replaced_time;      /* or NULL */
    char *conflicting_work;   /* that may as well be the latest, or NULL */
    char *conflicting_origin;
};

struct earlier_mark {
    char *name;
    char *value;
    bool stale;
};

struct earlier_export {
    char *time;
    char *score;
    char *why;
    char *work; /* may be NULL; so may grounds */
    char *grounds;
};

typedef struct earlier_student {
    struct identity *identity;
    char *file_name;
    struct assessment *assessment; /* NULL if nothing was handed in */
    struct earlier_receipt receipt;
    GPtrArray *marks;   /* of struct earlier_mark, for record_find() */
    char *extension;    /* or NULL */
    GPtrArray *exports; /* of struct earlier_export */
} earlier_student_t;

struct earlier_setting {
    char *name;
    char *value; /* a line for each element of a list */
};

/* What a table of marks held when it was last read. */
struct earlier_cell {
    char *table;
    char *column;
    char *value;
};

struct earlier_solution {
    char *key;
    char *label;
    char *normal_digests[PART_COUNT];
    GArray *fingerprints;
};

typedef struct earlier_course {
    bool recorded;       /* the folder has course.json; without it, all else is empty */
    GPtrArray *settings; /* of struct earlier_setting */
    int64_t questions;   /* a bit for each that counts */
    bool has_tables;     /* of marks, beside the course's own */
    GHashTable *cells;   /* a student's file name -> an array of their struct earlier_cell */
    GPtrArray *unmatched_files;
    GPtrArray *ambiguous_files;
    GPtrArray *solutions; /* of struct earlier_solution */
} earlier_course_t;

/* Whether the folder has the record of a course or of a student. */
bool earlier_has_records(const char *folder);

struct earlier_course *earlier_course_load(const char *folder, GError **err);
void earlier_course_free(struct earlier_course *course);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(earlier_course_t, earlier_course_free)

/* The paths of the students' records, in the order of the class. */
GPtrArray *earlier_student_paths(const char *folder, GError **err);

/* Reads either version, and refuses a record that is damaged. */
struct earlier_student *earlier_student_load(const struct assignment *assignment, const char *path,
                                             GError **err);
void earlier_student_free(struct earlier_student *student);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(earlier_student_t, earlier_student_free)

#endif
