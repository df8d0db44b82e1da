#include "cmd/grade_options.h"

#include "base/settings.h"
#include "cmd/cmd.h"
#include "grade/build/sandbox.h"

#define PATH TRAIT_PATH
#define LIST TRAIT_LIST
#define REMEMBERED TRAIT_REMEMBERED
#define ON_TRIAL TRAIT_ON_TRIAL
#define CLASS TRAIT_OF_CLASS

const struct option_kind option_kinds[OPTION_COUNT] = {
    [OPT_COURSE] = {.name = "course",
                    .value = "FILE",
                    .traits = PATH,
                    .help = "Options that repeat (default: " COURSE_FILE ")"},
    [OPT_REFERENCE] = {.name = "reference",
                       .value = "DIR",
                       .traits = PATH | REMEMBERED,
                       .help = "The series' logs; made from the checkout if missing"},
    [OPT_OUT] = {.name = "out",
                 .value = "DIR",
                 .traits = PATH,
                 .help = "Where grades, feedback and measurements go"},
    [OPT_CHECKOUT] = {.name = "checkout",
                      .value = "DIR",
                      .traits = PATH | REMEMBERED,
                      .help = "The course's Vortex, to grade source"},
    [OPT_BUILD] = {.name = "build", .value = "DIR", .traits = PATH | ON_TRIAL, .help = HELP_BUILD},
    [OPT_PREPARE] = {.name = "prepare",
                     .value = "COMMAND",
                     .traits = ON_TRIAL,
                     .help = HELP_PREPARE},
    [OPT_LAUNCHER] = {.name = "launcher",
                      .value = "COMMAND",
                      .traits = ON_TRIAL,
                      .help = HELP_LAUNCHER},
    [OPT_EXPOSE] = {.name = "expose",
                    .value = "PATH",
                    .traits = PATH | LIST | ON_TRIAL,
                    .help = "Show this too in the sandbox"},
    [OPT_PART] = {.name = "part",
                  .value = "a",
                  .traits = REMEMBERED,
                  .help = "Grade only SimX and the runtime"},
    [OPT_VARIANT] = {.name = "variant", .value = "DIR", .traits = PATH, .help = HELP_VARIANT},
    [OPT_RUBRIC] = {.name = "rubric",
                    .value = "FILE",
                    .traits = PATH,
                    .help = "Fills rubric.ini in the output folder"},
    [OPT_ACCEPT] = {.name = "accept",
                    .value = "KIND",
                    .traits = REMEMBERED,
                    .help = "With a checkout: source (the default), or logs too"},
    [OPT_DUE] = {.name = "due",
                 .value = "TIME",
                 .traits = REMEMBERED,
                 .help = "As in '2026-10-05 23:59 Europe/Berlin'"},
    [OPT_PENALTY] = {.name = "penalty",
                     .value = "RULE",
                     .traits = REMEMBERED,
                     .help = "For late work, as in '10% per day'"},
    [OPT_EXTENSION] = {.name = "extension",
                       .value = "NAME=DAYS",
                       .traits = LIST | CLASS,
                       .help = "More days for a student, or a later date"},
    [OPT_GRADEBOOK] = {.name = "gradebook",
                       .value = "FILE.csv",
                       .traits = PATH | CLASS,
                       .help = "The course system's table of students, to fill in"},
    [OPT_ASSIGNMENT] = {.name = "assignment",
                        .value = "NAME",
                        .traits = REMEMBERED,
                        .help = "Its column (default: Assignment 1)"},
    [OPT_RENAME] = {.name = "rename",
                    .value = NULL,
                    .traits = CLASS,
                    .help = "The assignment is the same, under another name"},
    [OPT_PATTERN] = {.name = "pattern",
                     .value = "TEXT",
                     .traits = REMEMBERED | CLASS,
                     .help = "Another system's file names, as in {id}_{file}"},
    [OPT_MARKS] = {.name = "marks",
                   .value = "FILE.csv",
                   .traits = PATH | LIST | CLASS,
                   .help = "Manual marks and overrides"},
    [OPT_COMPARE] = {.name = "compare",
                     .value = "PATH",
                     .traits = PATH | LIST | CLASS,
                     .help = "Also look for copies of this course or solution"},
    [OPT_REGRADE] = {.name = "regrade",
                     .value = "NAME",
                     .traits = LIST,
                     .help = "Measure this submission again"},
    [OPT_LATEST] = {.name = "latest",
                    .value = "NAME",
                    .traits = LIST | CLASS,
                    .help = "This student's work here is their latest"},
    [OPT_AS_IS] = {.name = "as-is",
                   .value = "NAME",
                   .traits = LIST,
                   .help = "Grade what was understood of this submission"},
    [OPT_DROP] = {.name = "drop",
                  .value = "NAME",
                  .traits = LIST | CLASS,
                  .help = "Take this student out of the class"},
    [OPT_DRY_RUN] = {.name = "dry-run",
                     .value = NULL,
                     .traits = CLASS,
                     .help = "Only say what was found, and how long it would take"},
    [OPT_JOBS] = {.name = "jobs", .value = "N", .traits = 0, .help = HELP_JOBS},
    [OPT_SLURM] = {.name = "slurm", .value = NULL, .traits = CLASS, .help = HELP_SLURM},
    [OPT_CPUS] = {.name = "cpus", .value = "N", .traits = CLASS, .help = HELP_CPUS},
    [OPT_SANDBOX] = {.name = "sandbox",
                     .value = "KIND",
                     .traits = 0,
                     .help = "bwrap (the default), user or none"},
    [OPT_TIMEOUT] = {.name = "timeout",
                     .value = "SECONDS",
                     .traits = ON_TRIAL,
                     .help = "For each command (default: from the reference's times)"},
    [OPT_MEMORY] = {.name = "memory",
                    .value = "MB",
                    .traits = ON_TRIAL,
                    .help = "For each process (default: 4096)"},
    [OPT_SEED] = {.name = "seed",
                  .value = "N",
                  .traits = 0,
                  .help = "Of the random tests (default: a secret one)"},
    [OPT_DEADLINE] = {.name = "deadline",
                      .value = "SECONDS",
                      .traits = 0,
                      .help = "Stop after this (with --gradescope: 540)"},
    [OPT_GRADESCOPE] = {.name = "gradescope",
                        .value = "FILE",
                        .traits = PATH,
                        .help = "Grade one submission, and keep its results.json here"},
    [OPT_METADATA] = {.name = "metadata",
                      .value = "FILE",
                      .traits = PATH,
                      .help = "Gradescope's, for the time and the due date"},
    [OPT_CPU_SHARE] = {.name = "cpu-share",
                       .value = "CPUS",
                       .traits = 0,
                       .help = "Only see whether a right solution meets the deadline"},
};

static bool is_count(const char *value, int least)
{
    return g_ascii_string_to_signed(value, 10, least, G_MAXINT, NULL, NULL);
}

/* What the option takes, if value is not that; or else NULL. */
static const char *expected_of(enum option option, const char *value)
{
    double share;
    switch (option) {
    case OPT_PART:
        return g_str_equal(value, "a") ? NULL : "only 'a'";
    case OPT_ACCEPT:
        return g_strv_contains(ARGV("source", "logs"), value) ? NULL : "source or logs";
    case OPT_SANDBOX:
        return sandbox_find(value) != SANDBOX_KINDS ? NULL : "bwrap, user or none";
    case OPT_JOBS:
    case OPT_CPUS:
    case OPT_MEMORY:
        return is_count(value, 1) ? NULL : "a whole number above 0";
    case OPT_TIMEOUT:
    case OPT_DEADLINE:
    case OPT_SEED:
        return is_count(value, 0) ? NULL : "a whole number";
    case OPT_CPU_SHARE:
        return settings_number(value, &share) && share > 0 ? NULL : "a number above 0";
    default:
        return option_kinds[option].value || g_strv_contains(ARGV("true", "false"), value)
                   ? NULL
                   : "true or false";
    }
}

bool options_add(struct options *options, enum layer layer, enum option option, const char *value,
                 GError **err)
{
    const struct option_kind *kind = &option_kinds[option];
    const char *expected = expected_of(option, value);
    if (expected)
        return FAIL(err, "--%s takes %s, not '%.40s'", kind->name, expected, value);
    if (!(kind->traits & LIST))
        options_forget(options, layer, option);
    GStrv *values = &options->values[layer][option];
    guint count = *values ? g_strv_length(*values) : 0;
    *values = g_renew(char *, *values, count + 2);
    bool lasts = kind->traits & (REMEMBERED | ON_TRIAL) || option == OPT_OUT;
    (*values)[count] =
        kind->traits & PATH && lasts ? g_canonicalize_filename(value, NULL) : g_strdup(value);
    (*values)[count + 1] = NULL;
    return true;
}

void options_forget(struct options *options, enum layer layer, enum option option)
{
    g_clear_pointer(&options->values[layer][option], g_strfreev);
}

bool options_parse(struct options *options, int *argc, char ***argv, GError **err)
{
    char *texts[OPTION_COUNT] = {0};
    GStrv lists[OPTION_COUNT] = {0};
    gboolean flags[OPTION_COUNT] = {0};
    GOptionEntry entries[OPTION_COUNT + 1] = {0};
    for (enum option option = 0; option < OPTION_COUNT; option++) {
        const struct option_kind *kind = &option_kinds[option];
        if (!kind->value)
            entries[option] = (GOptionEntry)OPTION_FLAG(kind->name, &flags[option], kind->help);
        else if (kind->traits & LIST)
            entries[option] =
                (GOptionEntry)OPTION_LIST(kind->name, &lists[option], kind->help, kind->value);
        else
            entries[option] =
                (GOptionEntry)OPTION_TEXT(kind->name, &texts[option], kind->help, kind->value);
    }
    entries[OPT_JOBS].short_name = 'j';
    static const struct option_group groups[] = {{"course", "The course"},
                                                 {"part", "What earns marks"},
                                                 {"due", "Late work"},
                                                 {"gradebook", "The class"},
                                                 {"regrade", "Decisions"},
                                                 {"dry-run", "Building"},
                                                 {"gradescope", "Gradescope's autograder"},
                                                 {0}};
    const struct usage usage = {
        .operands = "[SUBMISSION...]",
        .summary = "Grades submissions: diffs, files, checkouts or logs; loose, in archives, or a "
                   "class's download.\n"
                   "Exit code: 0 all were graded, 1 some were not, 2 wrong usage or a fault.",
        .example = "vxstall grade --reference reference --out graded submissions.zip",
        .groups = groups};
    bool parsed = cmd_parse(argc, argv, usage, entries, err);
    for (enum option option = 0; option < OPTION_COUNT && parsed; option++) {
        const char *text = flags[option] ? "true" : texts[option];
        if (text)
            parsed = options_add(options, LAYER_COMMAND, option, text, err);
        for (char **value = lists[option]; value && *value && parsed; value++)
            parsed = options_add(options, LAYER_COMMAND, option, *value, err);
    }
    cmd_free_options(entries);
    return parsed;
}

void options_clear(struct options *options)
{
    for (enum layer layer = 0; layer < LAYER_COUNT; layer++)
        for (enum option option = 0; option < OPTION_COUNT; option++)
            options_forget(options, layer, option);
    g_free(options->course_file);
}

enum layer option_layer(const struct options *options, enum option option)
{
    enum layer layer = LAYER_COMMAND;
    while (layer != LAYER_NONE && !options->values[layer][option])
        layer--;
    return layer;
}

char *const *option_list(const struct options *options, enum option option)
{
    return options->values[option_layer(options, option)][option];
}

const char *option_text(const struct options *options, enum option option)
{
    char *const *values = option_list(options, option);
    return values ? *values : NULL;
}

int option_number(const struct options *options, enum option option, int otherwise)
{
    const char *text = option_text(options, option);
    return text ? (int)g_ascii_strtoll(text, NULL, 10) : otherwise;
}

bool option_flag(const struct options *options, enum option option)
{
    return !g_strcmp0(option_text(options, option), "true");
}
