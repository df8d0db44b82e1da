/* One student: what was handed in, and what was found. */
#ifndef VXSTALL_GRADE_STUDENT_H
#define VXSTALL_GRADE_STUDENT_H

#include "grade/sheet.h"

enum basis { BASIS_NONE, BASIS_LOGS, BASIS_SOURCE };

/* Why there is no score. Stored by number. Up to REFUSAL_REVISION, the student can mend it. */
enum refusal {
    REFUSAL_NONE,
    REFUSAL_UNREADABLE,
    REFUSAL_EMPTY,
    REFUSAL_AMBIGUOUS,
    REFUSAL_SEVERAL,
    REFUSAL_REVISION,
    REFUSAL_NEEDS_CHECKOUT,
    REFUSAL_NO_REFERENCE_LOGS,
    REFUSAL_UNPATCHED_FAILS,
    REFUSAL_REFERENCE_FAILS,
    REFUSAL_MACHINE_FAULT,
    REFUSAL_COUNT
};

enum roster { ROSTER_ABSENT, ROSTER_LISTED, ROSTER_EXCUSED, ROSTER_AMBIGUOUS };

struct student {
    char *id;        /* the "submission" column */
    char *file_name; /* safe and unique, for the student's own files */
    char *name;      /* NULL where the download does not say, as are the next five */
    char *canvas_id;
    char *attachment; /* one of their uploads in Canvas */
    char *sis_id;
    char *email;
    char *group;  /* students who handed in together have the same */
    guint number; /* its place in the class, which later runs keep */
    enum roster roster;
    guint roster_row;
    bool anonymous;
    bool late;
    bool earlier;     /* graded by an earlier run, and not by this one */
    bool missing;     /* in the gradebook, with nothing handed in */
    GPtrArray *paths; /* where its files are; names holds what the student called each */
    GPtrArray *names;

    enum basis basis;
    enum refusal refusal;
    bool graded[PART_COUNT];  /* whether the part counts in max_score */
    bool pending[PART_COUNT]; /* whether it waits for a measurement */
    struct sheet *sheets[PART_COUNT];
    char *keys[STAGE_COUNT];    /* of its measurements; NULL where it has no change */
    char *types;                /* its VX_types.toml */
    char *likeness[PART_COUNT]; /* a digest of the change that ignores layout, or NULL */
    bool foreign;               /* its files lack much that the course's have */
    GPtrArray *runs;            /* the logs that came with its source */
    GPtrArray *notes;           /* for the student */
    GPtrArray *flags;           /* for the instructor alone */
    GPtrArray *remarks; /* flags that depend on the class or the gradebook, and are not stored */
    char *diff;         /* what was graded, or NULL */
    GArray *prints;     /* its fingerprints, as guint32 */
};

struct student *student_new(const char *id);
void student_free(struct student *student);

bool student_is_pending(const struct student *student);

/* Keeps the first refusal. detail is a note for the student, and may be NULL. */
void student_refuse(struct student *student, enum refusal refusal, const char *detail);

/* Each adds its text, unless the student has it. */
void student_flag(struct student *student, const char *format, ...) G_GNUC_PRINTF(2, 3);
void student_remark(struct student *student, const char *format, ...) G_GNUC_PRINTF(2, 3);

#endif
