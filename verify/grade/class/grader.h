/*
 * `vxstall grade`: one run on a course. It first adds what is new to the facts, in one step that
 * the caller may still undo. Then it measures, and writes out what follows from the facts.
 */
#ifndef VXSTALL_GRADE_CLASS_GRADER_H
#define VXSTALL_GRADE_CLASS_GRADER_H

#include "grade/assess/assessor.h"
#include "grade/course/gradebook.h"
#include "grade/download/pattern.h"

/* Each list may be NULL. Students are named as roster_find_named() takes them. */
struct grader_request {
    struct course *course;
    bool converted; /* from an earlier release's folder, in this run */
    struct gradebook_settings settings;
    struct assessor *assessor; /* NULL if nothing is to be assessed */
    char *const *operands;
    const struct pattern *pattern;   /* of another system's names, or NULL */
    bool names_assignment;           /* for the first time; its students so far had the default */
    char *const *tables;             /* of marks, beside the course's own */
    char *const *compare;            /* earlier courses and other solutions */
    bool keeps_compared;             /* they are added to the facts */
    char *const *extensions;         /* NAME=DAYS or NAME=DATE, from the command line */
    char *const *extensions_in_file; /* the same, from the course file */
    char *const *drop;
    /* These may also say "all". See struct receive_request. */
    char *const *regrade;
    char *const *latest;
    char *const *as_is;
};

struct grader_result {
    char *report;      /* for standard output */
    bool incomplete;   /* a hand-in of this run has no score, or something was not taken in */
    bool setup_failed; /* the course's commands or its machine failed */
};

typedef struct grader grader_t;

/* Commits nothing. A student's own faults never make it fail. */
struct grader *grader_take_in(const struct grader_request *request, GError **err);
void grader_free(struct grader *grader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(grader_t, grader_free)

/* What was found, and what it will take. */
char *grader_announcement(const struct grader *grader);

/* With no operand and no student, it only builds the baseline. */
bool grader_finish(struct grader *grader, struct grader_result *result, GError **err);

#endif
