/* How course systems name the files of a class. */
#ifndef VXSTALL_GRADE_DOWNLOAD_LAYOUT_H
#define VXSTALL_GRADE_DOWNLOAD_LAYOUT_H

#include "grade/download/download.h"

enum layout {
    LAYOUT_GRADESCOPE,
    LAYOUT_MOODLE,
    LAYOUT_BRIGHTSPACE,
    LAYOUT_BLACKBOARD,
    LAYOUT_CLASSROOM, /* a folder of repositories */
    LAYOUT_CANVAS,
    LAYOUT_OTHER, /* the instructor gives its pattern */
    LAYOUT_NONE   /* it is one student's */
};
extern const char *const layout_names[LAYOUT_NONE + 1];

/* What a member's name says. Each string is "" where the layout has no such thing. */
typedef struct label {
    char *name;
    char *user;
    char *student_id;
    char *attachment;
    char *file; /* what the student called it */
    bool late;
    bool anonymous;
    uint64_t order; /* a later upload has a higher one; 0 if the name does not tell */
    char *time;     /* as date_read() gives it, or NULL */
} label_t;

void label_free(struct label *label);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(label_t, label_free)

/* NULL if the name fits no one. Where Canvas's allows several, the user's name is the shortest. */
struct label *layout_read(enum layout layout, const char *name);

/* The reading of a Canvas name that takes the user's number for part of a group's name, or NULL. */
struct label *layout_read_next(const struct label *label);

enum layout layout_detect(const struct download *download);

#endif
