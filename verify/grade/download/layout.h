/* How course systems name the files of a class. */
#ifndef VXSTALL_GRADE_DOWNLOAD_LAYOUT_H
#define VXSTALL_GRADE_DOWNLOAD_LAYOUT_H

#include "grade/download/download.h"

/* A class may be wrapped in so many folders. The second is a regular expression for them. */
#define MAX_WRAPPERS 2
#define WRAPPED "^(?:[^/]+/){0," G_STRINGIFY(MAX_WRAPPERS) "}?"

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
typedef struct parsed_name {
    char *name;
    char *user;
    char *student_id;
    char *attachment;
    char *file; /* what the student called it */
    bool late;
    bool anonymous;
    uint64_t order; /* a later upload has a higher one; 0 if the name does not tell */
    char *time;     /* as date_read() gives it, or NULL */
} parsed_name_t;

/* parsed may be NULL. */
void parsed_name_free(struct parsed_name *parsed);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(parsed_name_t, parsed_name_free)

/* NULL if the name fits no one. Where Canvas's allows several, the user's name is the shortest. */
struct parsed_name *layout_read(enum layout layout, const char *name);

/* The reading of a Canvas name that takes the user's number for part of a group's name, or NULL. */
struct parsed_name *layout_read_next(const struct parsed_name *parsed);

enum layout layout_detect(const struct download *download);

#endif
