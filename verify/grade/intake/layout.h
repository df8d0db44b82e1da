/* How course systems name the files of a class. */
#ifndef VXSTALL_GRADE_INTAKE_LAYOUT_H
#define VXSTALL_GRADE_INTAKE_LAYOUT_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum layout {
    LAYOUT_GRADESCOPE,
    LAYOUT_MOODLE,
    LAYOUT_BRIGHTSPACE,
    LAYOUT_CLASSROOM,
    LAYOUT_CANVAS,
    LAYOUT_NONE /* it is one student's */
};

/* What a path says about its file. Each string is "" where the layout has no such thing. */
typedef struct upload {
    char *name;
    char *user;
    char *attachment;
    char *file; /* what the student called it */
    bool late;
    bool anonymous;
    uint64_t order; /* a later upload has a higher one */
} upload_t;

void upload_clear(struct upload *upload);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(upload_t, upload_clear)

/* False if the path fits no one. */
bool layout_read(enum layout layout, const char *path, struct upload *upload);

enum layout layout_detect(const GPtrArray *paths);

/* One member of a Gradescope submission. */
struct submitter {
    char *submission;
    char *name;
    char *sid;
    char *email;
};

/* Reads the text of submission_metadata.yml into an array of struct submitter. */
GArray *layout_submitters(const char *text);

#endif
