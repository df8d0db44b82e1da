/*
 * A course is a record of what happened. Facts are added and never changed, and the other files of
 * this folder derive all else from them. docs/reference/course.md describes the tables that hold
 * them.
 */
#ifndef VXSTALL_GRADE_COURSE_COURSE_H
#define VXSTALL_GRADE_COURSE_COURSE_H

#include "base/database.h"
#include "grade/evidence/assessment.h"

#define DEFAULT_TITLE "Assignment 1"

/* Beside the options that it remembers, these settings say what the course's work was graded as. */
#define SETTING_TITLE "title"
#define SETTING_PARTS "parts"
#define SETTING_RULE "rule"
#define SETTING_RUBRIC_SOURCE "rubric source"
#define SETTING_KEPT "kept" /* the value of an option whose folder the course has a copy of */

/* Starts what stands for the digest of an upload whose contents the course does not know. */
#define UNKNOWN_WORK "unknown"

/* Every fact names the step that added it. Steps count from 1, and this one is after them all. */
#define STEP_NOW G_MAXINT

/* The version of a row of marks that the grader did not write. */
#define NO_VERSION (-1)

struct step_fact {
    char *time;
    char *folder; /* where the course then was */
};

struct setting_fact {
    int step;
    char *value; /* NULL once it is withdrawn */
};

struct upload_fact {
    int id;
    int step;
    char *work;   /* a digest of its contents */
    char *origin; /* the download or file that it came from */
    enum layout layout;
    uint64_t order; /* as in struct handin; so are the next three */
    char *time;
    bool late;
    GPtrArray *attachments;
    bool damaged;
};

struct measurement_fact {
    int id;
    char *work;
    char *digest;                  /* of the whole assessment */
    struct assessment *assessment; /* less its diff */
};

/* One edit of one cell in a table of marks. */
struct mark_fact {
    int id;
    int step;
    char *work;   /* that the marker had before them; NULL if there was none */
    char *name;   /* of the column */
    char *value;  /* "" if it was erased */
    char *source; /* the table's path */
    int version;  /* the step at which its row was written, or NO_VERSION */
    int replaces; /* the marks of this cell up to that id, which the marker knew of */
    int revises;  /* and this one, which is the marker's own */
    long line;    /* in the table, if this run has read it; it is not stored */
};

enum decision {
    DECISION_LATEST,    /* the upload whose id is the value takes the place of those before it */
    DECISION_AS_IS,     /* what was understood of the work is graded */
    DECISION_TIME,      /* the roster showed the value as the time of the work */
    DECISION_EXTENSION, /* the value is days or a date, or NULL for none */
    DECISION_DROP,
    DECISION_COUNT
};

struct decision_fact {
    int step;
    enum decision kind;
    char *work; /* may be NULL; so may value */
    char *value;
};

/* Feedback that was written for a student. The text itself is not kept in memory. */
struct export_fact {
    int id;
    int step;
    char *time;
    char *work;    /* or NULL */
    char *score;   /* such as "82 of 86", or the status where there is none */
    char *why;     /* the score or the work changed; NULL if neither did */
    char *grounds; /* all that the score rested on, as JSON; NULL if that is not known */
};

/* Each array has that student's facts, in the order in which they were added. */
struct student {
    int id;                    /* 0 while only today's roster knows them */
    guint number;              /* their place in the class */
    struct identity *identity; /* its label is the "submission" column */
    GPtrArray *names;          /* all that they have had */
    char *file_name;           /* safe and unique, for the student's own files */
    GPtrArray *uploads;
    GPtrArray *measurements;
    GPtrArray *marks;
    GPtrArray *decisions;
    GPtrArray *exports;
};

/* Source from outside the class, with which the students' is compared. */
struct solution_fact {
    char *label;
    struct assessment *assessment; /* it has only what shows a copy */
};

/* How many students a file's name fitted when it was last seen. Only doubtful files are kept. */
enum file_match { MATCHES_NO_ONE, MATCHES_SEVERAL, MATCHES_ONE, FILE_MATCH_COUNT };

typedef struct course {
    const struct assignment *assignment; /* must be set before its students are loaded */
    char *folder;
    struct database *database;
    GArray *steps; /* step n is at index n - 1 */
    bool step_is_open;
    GHashTable *settings; /* a name -> its last struct setting_fact */
    GPtrArray *students;
    GPtrArray *dropped;
    struct student *everyone; /* has the marks that say which columns a table has */
    GPtrArray *solutions;
    GTree *file_matches;    /* a name -> its last enum file_match */
    GHashTable *evidence;   /* a digest -> the evidence that measurements share */
    GHashTable *by_key;     /* students by each key of an identity, and by "id:" and each label */
    GHashTable *file_names; /* in lower case, since not every file system tells the cases apart */
    int last_student;
} course_t;

/* An empty one, which does not own database. */
struct course *course_new(const struct assignment *assignment, const char *folder,
                          struct database *database);
void course_free(struct course *course);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(course_t, course_free)

/* Adds a student with a label and a file name that no other has. file_name may be NULL. */
struct student *course_add(struct course *course, const char *label, const char *file_name);

/* Takes a student out of the class. Their facts stay. */
void course_remove(struct course *course, struct student *student);

/* Adds what identity says to a student. */
void course_identify(struct course *course, struct student *student,
                     const struct identity *identity);

/* Gives a student another label, or one like it that is free. The old one still names them. */
void course_relabel(struct course *course, struct student *student, const char *label);

/* The student with that key, such as kind "canvas" and value "101", or NULL. */
struct student *course_find(const struct course *course, const char *kind, const char *value);

/* The student that an instructor's word names: their submission, Canvas id, SIS id or login. */
struct student *course_find_named(const struct course *course, const char *name);

bool course_has_work(const struct course *course);

/* The names of the files that fit no one, or that fit several, in order. */
GPtrArray *course_unmatched_files(const struct course *course, enum file_match state);

/* The value in force, or NULL. */
const char *course_setting(const struct course *course, const char *name);

const struct step_fact *course_step(const struct course *course, int step);

/* Where a path of that step is, if it has moved together with the course's folder. */
char *course_moved_path(const struct course *course, int step, const char *path);

/* Whether a path of that step is today's absolute path, with or without such a move. */
bool course_is_same_path(const struct course *course, int step, const char *then, const char *now);

/* The student's last decision of a kind, about some work or with NULL about any; or NULL. */
const struct decision_fact *student_decision(const struct student *student, enum decision kind,
                                             const char *work);

#endif
