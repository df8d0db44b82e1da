/* What `vxstall grade` is asked to do. */
#ifndef VXSTALL_CMD_GRADE_OPTIONS_H
#define VXSTALL_CMD_GRADE_OPTIONS_H

#include "cmd/course_file.h"
#include "grade/grader.h"

struct request {
    char *reference;
    char *out;
    char *checkout;
    char *course;
    char *build;
    char *prepare;
    char *launcher;
    char *part;
    char *rubric;
    char *marks;
    char *gradebook;
    char *assignment;
    char *gradescope;
    char *sandbox;
    char *self_check;
    char *accept;
    char *task;
    char *variant;
    char *pattern;
    char *due;
    char *penalty;
    char *metadata;
    char *cpu_share;
    GStrv extensions;
    GStrv compare;
    GStrv expose;
    struct choices choices;
    int jobs;
    int cpus;
    int seconds;
    int memory;
    int seed;
    int deadline;
    gboolean slurm;
    gboolean dry_run;
};

static inline int or_default(int number, int value)
{
    return number == COURSE_FILE_UNSET ? value : number;
}

/* Empties request, and returns the table that fills it. To be freed. */
GOptionEntry *grade_options(struct request *request);

/* The command line comes first, then the course file, then earlier runs, and then the defaults. */
bool grade_options_complete(struct request *request, const GOptionEntry *options, GError **err);

/* count is that of the submissions. */
bool grade_options_check(const struct request *request, const struct course *course, int count,
                         GError **err);

#endif
