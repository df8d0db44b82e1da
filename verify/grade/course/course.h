/* An output folder, which is the course: its settings, its rubric and its students. */
#ifndef VXSTALL_GRADE_COURSE_COURSE_H
#define VXSTALL_GRADE_COURSE_COURSE_H

#include "grade/course/student.h"

#define COURSE_RECORD "course.json"
#define COURSE_FORMAT "vxstall-course"
#define COURSE_VERSION 1
#define COURSE_KNOWN "known.json"
#define KNOWN_FORMAT "vxstall-known"
#define KNOWN_VERSION 1
#define COURSE_RUBRIC "rubric.ini"
#define DEFAULT_ASSIGNMENT "Assignment 1"

typedef struct course {
    char *folder;
    bool kept;        /* false for a single student's check, which stores no class */
    json_t *settings; /* the options of earlier runs, by name */
    json_t *tables;   /* what each file of marks held when it was last read; see marks.h */
    struct rules rules;
    char *rubric_text;    /* NULL if the course's own copy is the rubric */
    GPtrArray *strays;    /* the files of its downloads that fit no student */
    GPtrArray *unsettled; /* and those that fit several */
    json_t *known;        /* other solutions that students' source is compared with; see known.h */
    GPtrArray *students;
    GHashTable *by_key;     /* by each key of an identity, and by "id:" and the label */
    GHashTable *file_names; /* in lower case, since not every file system tells the cases apart */
} course_t;

struct course *course_new(const char *folder, bool kept);
void course_free(struct course *course);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(course_t, course_free)

/* From path, or with NULL from the course's own copy, or else the default. */
bool course_read_rubric(struct course *course, const char *path, GError **err);

/* Takes over student, and gives it a label and a file name that no other has. */
struct student *course_add(struct course *course, struct student *student);

/* The student with that key, such as kind "canvas" and value "101", or NULL. */
struct student *course_find(const struct course *course, const char *kind, const char *value);

/* Adds what identity says to a student. */
void course_identify(struct course *course, struct student *student,
                     const struct identity *identity);

/* Gives a student another label, or one like it that is free. */
void course_relabel(struct course *course, struct student *student, const char *label);

/* The student that an instructor's word names: their submission, Canvas id, SIS id or login. */
struct student *course_find_named(const struct course *course, const char *name);

bool course_has_work(const struct course *course);

bool course_save_student(const struct course *course, const struct student *student, GError **err);

/* All but the students. */
bool course_save(const struct course *course, GError **err);

#endif
