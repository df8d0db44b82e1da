/* One student: what was handed in, and what was found. */
#ifndef VXSTALL_GRADE_STUDENT_H
#define VXSTALL_GRADE_STUDENT_H

#include "base/error.h"
#include "grade/mistake.h"

enum basis { BASIS_NONE, BASIS_LOGS, BASIS_SOURCE };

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
    char *not_graded;            /* why there is no score, or NULL */
    bool graded[PART_COUNT];     /* whether the part counts in max_score */
    double coverage[PART_COUNT]; /* the share of the part that was handed in */
    char *pending[PART_COUNT];   /* the measurement that the part waits for, or NULL */
    char *likeness[PART_COUNT];  /* a digest of the change that ignores layout, or NULL */
    bool foreign;                /* its files lack much that the course's have */
    GArray *findings;
    GPtrArray *notes; /* for the student */
    GPtrArray *flags; /* for the instructor alone */
};

struct student *student_new(const char *id);

/*
 * A student for each operand, or for each user of a Canvas download, whose files are saved below
 * scratch. Returns an array that owns them.
 */
GPtrArray *students_gather(char *const *operands, const char *scratch, GError **err);

bool student_is_pending(const struct student *student);

#endif
