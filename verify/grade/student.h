/* One student: what was handed in, and what was found. */
#ifndef VXSTALL_GRADE_STUDENT_H
#define VXSTALL_GRADE_STUDENT_H

#include "grade/sheet.h"

enum basis { BASIS_NONE, BASIS_LOGS, BASIS_SOURCE };

/* Why there is no score. */
enum refusal {
    REFUSAL_NONE,
    REFUSAL_UNREADABLE,
    REFUSAL_EMPTY,
    REFUSAL_AMBIGUOUS,
    REFUSAL_REVISION,
    REFUSAL_NEEDS_CHECKOUT,
    REFUSAL_NO_REFERENCE_LOGS,
    REFUSAL_UNPATCHED_FAILS,
    REFUSAL_REFERENCE_FAILS,
    REFUSAL_MACHINE_FAULT,
    REFUSAL_COUNT
};

struct student {
    char *id;        /* the "submission" column */
    char *file_name; /* safe and unique, for the student's own files */
    char *canvas_id; /* NULL outside Canvas, as is name */
    char *name;
    bool late;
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
};

struct student *student_new(const char *id);
void student_free(struct student *student);

bool student_is_pending(const struct student *student);

/* Keeps the first refusal. detail is a note for the student, and may be NULL. */
void student_refuse(struct student *student, enum refusal refusal, const char *detail);

/* Adds a flag, unless the student has it. */
void student_flag(struct student *student, const char *format, ...) G_GNUC_PRINTF(2, 3);

#endif
