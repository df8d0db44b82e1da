/* What the subcommands share. Each is one file here and one row in main.c. */
#ifndef VXSTALL_CMD_CMD_H
#define VXSTALL_CMD_CMD_H

#include "assignment/assignment.h"
#include "process/pool.h"

enum { EXIT_HOLDS, EXIT_FINDING, EXIT_TROUBLE };

/* A cold rtlsim build takes up to a quarter of an hour on a small machine. */
#define CMD_DEFAULT_SECONDS 3600

/* The help has a heading above that option. */
struct option_group {
    const char *first;
    const char *heading;
};

struct usage {
    const char *operands;
    const char *summary;
    const char *example;
    /* If given, the command takes --variant, and this is set to the assignment that it names. */
    struct assignment **assignment;
    const struct option_group *groups; /* may be NULL; an empty one ends them */
};

/*
 * Takes the options out of argc and argv, leaving the command's name and its operands. Refuses a
 * second value for an option that is no list, and an --output that would replace an input.
 */
bool cmd_parse(int *argc, char ***argv, struct usage usage, const GOptionEntry *options,
               GError **err);

/* Frees the values that cmd_parse() stored. */
void cmd_free_options(const GOptionEntry *options);

/* Refuses what OPTIONS_OF_POOL do not take. */
bool cmd_check_pool(struct pool_size size, GError **err);

/* The models in a --drivers list; NULL is both. */
GStrv cmd_models(const char *list, GError **err);

/* The microtests that the user asked for. Refuses a pattern or configuration that names none. */
struct suite *cmd_suite(const struct assignment *assignment, char **patterns, const char *on,
                        guint32 seed, GError **err);

/* Writes text to path in one step, or to standard output if path is NULL. */
bool cmd_output(const char *path, const char *text, GError **err);

/* Writes a command's last text to standard output, and returns its exit code. */
int cmd_finish(const char *text, GError **err);

/* The exit code after an error: a refusal is a finding, and anything else is trouble. */
int cmd_error_status(const GError *error);

bool cmd_wants_colour(const char *output_path);

/* Each returns the exit code, and may set *err for main to print. */
int cmd_apply(int argc, char **argv, GError **err);
int cmd_capture(int argc, char **argv, GError **err);
int cmd_check(int argc, char **argv, GError **err);
int cmd_compare(int argc, char **argv, GError **err);
int cmd_profile(int argc, char **argv, GError **err);
int cmd_doctor(int argc, char **argv, GError **err);
int cmd_place(int argc, char **argv, GError **err);
int cmd_run(int argc, char **argv, GError **err);
int cmd_micro(int argc, char **argv, GError **err);
int cmd_grade(int argc, char **argv, GError **err);
int cmd_refresh(int argc, char **argv, GError **err);
int cmd_history(int argc, char **argv, GError **err);
int cmd_task(int argc, char **argv, GError **err);
int cmd_variant(int argc, char **argv, GError **err);
int cmd_verify(int argc, char **argv, GError **err);

/* Any member may be NULL. */
struct verify_request {
    const char *table;
    const char *label;
    const char *format;
    const char *output;
};

/* What `vxstall verify` does. NULL ends paths. */
int cmd_verify_paths(const struct assignment *assignment, char *const *paths,
                     struct verify_request request, GError **err);

/* Sets *err and is the exit code for wrong usage. */
#define USAGE(err, ...) (error_set(err, ERROR_OTHER, __VA_ARGS__), EXIT_TROUBLE)

#define OPTION_ENTRY(option, kind, target, help, value)                                    \
    {                                                                                      \
        .long_name = (option), .arg = (kind), .arg_data = (target), .description = (help), \
        .arg_description = (value)                                                         \
    }

/* Values are taken as bytes, whatever the locale. */
#define OPTION_TEXT(name, target, help, value) \
    OPTION_ENTRY(name, G_OPTION_ARG_FILENAME, target, help, value)
#define OPTION_LIST(name, target, help, value) \
    OPTION_ENTRY(name, G_OPTION_ARG_FILENAME_ARRAY, target, help, value)
#define OPTION_INT(name, target, help, value) \
    OPTION_ENTRY(name, G_OPTION_ARG_INT, target, help, value)
#define OPTION_FLAG(name, target, help) OPTION_ENTRY(name, G_OPTION_ARG_NONE, target, help, NULL)

/* The options that several commands have. */
#define HELP_VARIANT "An assignment's folder (default: the handout)"
#define HELP_BUILD "Your build folder (default: the one in the checkout)"
#define HELP_PREPARE "Configures an empty build folder (default: as yours was)"
#define HELP_LAUNCHER "Default: the build folder's ./ci/blackbox.sh"
#define HELP_JOBS "Builds at a time (default: 1)"
#define HELP_SLURM "Build in a Slurm job array"
#define HELP_CPUS "For each task of the array (default: 1)"
#define OPTION_JOBS(target)                                                                    \
    {                                                                                          \
        .long_name = "jobs", .short_name = 'j', .arg = G_OPTION_ARG_INT, .arg_data = (target), \
        .description = HELP_JOBS, .arg_description = "N"                                       \
    }
#define OPTIONS_OF_POOL(size)                                                   \
    OPTION_JOBS(&(size).jobs), OPTION_FLAG("slurm", &(size).slurm, HELP_SLURM), \
        OPTION_INT("cpus", &(size).cpus, HELP_CPUS, "N")
#define OPTION_VARIANT(target) OPTION_TEXT("variant", target, HELP_VARIANT, "DIR")
#define OPTION_SERIES(target) OPTION_TEXT("series", target, "Your own anchored series", "DIR")
#define OPTION_BUILD(target) OPTION_TEXT("build", target, HELP_BUILD, "DIR")
#define OPTION_PREPARE(target) OPTION_TEXT("prepare", target, HELP_PREPARE, "COMMAND")
#define OPTION_LAUNCHER(target) OPTION_TEXT("launcher", target, HELP_LAUNCHER, "COMMAND")
#define OPTION_LABEL(target) \
    OPTION_TEXT("label", target, "Mark the runs as of your own kernel, not the handout's", "NAME")
#define OPTION_OUTPUT(target) \
    OPTION_TEXT("output", target, "Write the report here, whole or not at all", "FILE")
#define OPTION_DRIVERS(target) OPTION_TEXT("drivers", target, "Default: simx,rtlsim", "LIST")
#define OPTION_CORES(target) OPTION_TEXT("cores", target, "Default: 1,4", "LIST")
#define OPTION_APPS(target) OPTION_TEXT("apps", target, "Default: demo,vecadd,sgemm", "LIST")

#endif
