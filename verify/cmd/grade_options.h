/* The options of `vxstall grade`, each with its value and where that came from. */
#ifndef VXSTALL_CMD_GRADE_OPTIONS_H
#define VXSTALL_CMD_GRADE_OPTIONS_H

#include "base/error.h"

#define COURSE_FILE "vxstall.ini"

enum option {
    OPT_COURSE,
    OPT_REFERENCE,
    OPT_OUT,
    OPT_CHECKOUT,
    OPT_BUILD,
    OPT_PREPARE,
    OPT_LAUNCHER,
    OPT_EXPOSE,
    OPT_PART,
    OPT_VARIANT,
    OPT_RUBRIC,
    OPT_ACCEPT,
    OPT_DUE,
    OPT_PENALTY,
    OPT_EXTENSION,
    OPT_GRADEBOOK,
    OPT_ASSIGNMENT,
    OPT_RENAME,
    OPT_PATTERN,
    OPT_MARKS,
    OPT_COMPARE,
    OPT_REGRADE,
    OPT_LATEST,
    OPT_AS_IS,
    OPT_DROP,
    OPT_DRY_RUN,
    OPT_JOBS,
    OPT_SLURM,
    OPT_CPUS,
    OPT_SANDBOX,
    OPT_TIMEOUT,
    OPT_MEMORY,
    OPT_SEED,
    OPT_DEADLINE,
    OPT_GRADESCOPE,
    OPT_METADATA,
    OPT_CPU_SHARE,
    OPTION_COUNT
};

enum option_trait {
    TRAIT_PATH = 1,
    TRAIT_LIST = 2,                   /* it may be given several times */
    TRAIT_REMEMBERED = 4,             /* by the course, if it is given on the command line */
    TRAIT_REMEMBERED_IF_IT_WORKS = 8, /* the same, but only once it has worked */
    TRAIT_OF_CLASS = 16,              /* it has no meaning for the autograder */
};

struct option_kind {
    const char *name;
    const char *value; /* its word in the help; NULL for a flag */
    unsigned traits;
    const char *help;
};

extern const struct option_kind option_kinds[OPTION_COUNT];

/* A value of one layer hides those of the layers before it. */
enum layer { LAYER_NONE, LAYER_REMEMBERED, LAYER_FILE, LAYER_COMMAND, LAYER_COUNT };

typedef struct options {
    GStrv values[LAYER_COUNT][OPTION_COUNT]; /* a remembered path is absolute; a flag is "true" */
    char *course_file;                       /* the one that was read, or NULL */
} options_t;

/* Leaves the operands in argv, as cmd_parse() does. */
bool options_parse(struct options *options, int *argc, char ***argv, GError **err);
void options_clear(struct options *options);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(options_t, options_clear)

/* Adds a copy of value. Refuses one that the option does not take. */
bool options_add(struct options *options, enum layer layer, enum option option, const char *value,
                 GError **err);
void options_forget(struct options *options, enum layer layer, enum option option);

/*
 * Reads the course file, in which any option can stand. Its values take the place of another
 * file's. With a NULL path there are then none.
 */
bool course_file_read(struct options *options, const char *path, GError **err);

enum layer option_layer(const struct options *options, enum option option);

/* Each of the first two is NULL if the option has no value. */
char *const *option_list(const struct options *options, enum option option);
const char *option_text(const struct options *options, enum option option);
int option_number(const struct options *options, enum option option, int otherwise);
bool option_flag(const struct options *options, enum option option);

#endif
