#include "cmd/grade_options.h"

#include "base/file.h"
#include "base/input.h"
#include "base/settings.h"
#include "base/text.h"
#include "cmd/cmd.h"
#include "grade/build/sandbox.h"

/* Of the course file. */
#define COURSE_SECTION "course"
#define EXTENSIONS_SECTION "extensions"
#define COURSE_FILE_VERSION 1

const struct option_kind option_kinds[OPTION_COUNT] = {
    [OPT_COURSE] = {.name = "course",
                    .value = "FILE",
                    .traits = TRAIT_PATH,
                    .help = "Options that repeat (default: " COURSE_FILE ")"},
    [OPT_REFERENCE] = {.name = "reference",
                       .value = "DIR",
                       .traits = TRAIT_PATH | TRAIT_REMEMBERED,
                       .help = "The series' logs; made from the checkout if missing"},
    [OPT_OUT] = {.name = "out",
                 .value = "DIR",
                 .traits = TRAIT_PATH,
                 .help = "Where grades, feedback and measurements go"},
    [OPT_CHECKOUT] = {.name = "checkout",
                      .value = "DIR",
                      .traits = TRAIT_PATH | TRAIT_REMEMBERED,
                      .help = "The course's Vortex, to grade source"},
    [OPT_BUILD] = {.name = "build",
                   .value = "DIR",
                   .traits = TRAIT_PATH | TRAIT_REMEMBERED_IF_IT_WORKS,
                   .help = HELP_BUILD},
    [OPT_PREPARE] = {.name = "prepare",
                     .value = "COMMAND",
                     .traits = TRAIT_REMEMBERED_IF_IT_WORKS,
                     .help = HELP_PREPARE},
    [OPT_LAUNCHER] = {.name = "launcher",
                      .value = "COMMAND",
                      .traits = TRAIT_REMEMBERED_IF_IT_WORKS,
                      .help = HELP_LAUNCHER},
    [OPT_EXPOSE] = {.name = "expose",
                    .value = "PATH",
                    .traits = TRAIT_PATH | TRAIT_LIST | TRAIT_REMEMBERED_IF_IT_WORKS,
                    .help = "Show this too in the sandbox"},
    [OPT_PART] = {.name = "part",
                  .value = "a",
                  .traits = TRAIT_REMEMBERED,
                  .help = "Grade only SimX and the runtime"},
    [OPT_VARIANT] = {.name = "variant", .value = "DIR", .traits = TRAIT_PATH, .help = HELP_VARIANT},
    [OPT_RUBRIC] = {.name = "rubric",
                    .value = "FILE",
                    .traits = TRAIT_PATH,
                    .help = "Fills rubric.ini in the output folder"},
    [OPT_ACCEPT] = {.name = "accept",
                    .value = "KIND",
                    .traits = TRAIT_REMEMBERED,
                    .help = "With a checkout: source (the default), or logs too"},
    [OPT_DUE] = {.name = "due",
                 .value = "TIME",
                 .traits = TRAIT_REMEMBERED,
                 .help = "As in '2026-10-05 23:59 Europe/Berlin'"},
    [OPT_PENALTY] = {.name = "penalty",
                     .value = "RULE",
                     .traits = TRAIT_REMEMBERED,
                     .help = "For late work, as in '10% per day'"},
    [OPT_EXTENSION] = {.name = "extension",
                       .value = "NAME=DAYS",
                       .traits = TRAIT_LIST | TRAIT_OF_CLASS,
                       .help = "More days for a student, or a later date"},
    [OPT_GRADEBOOK] = {.name = "gradebook",
                       .value = "FILE.csv",
                       .traits = TRAIT_PATH | TRAIT_OF_CLASS,
                       .help = "The course system's table of students, to fill in"},
    [OPT_ASSIGNMENT] = {.name = "assignment",
                        .value = "NAME",
                        .traits = TRAIT_REMEMBERED,
                        .help = "Its column (default: Assignment 1)"},
    [OPT_RENAME] = {.name = "rename",
                    .traits = TRAIT_OF_CLASS,
                    .help = "The assignment is the same, under another name"},
    [OPT_PATTERN] = {.name = "pattern",
                     .value = "TEXT",
                     .traits = TRAIT_REMEMBERED | TRAIT_OF_CLASS,
                     .help = "Another system's file names, as in {id}_{file}"},
    [OPT_MARKS] = {.name = "marks",
                   .value = "FILE.csv",
                   .traits = TRAIT_PATH | TRAIT_LIST | TRAIT_OF_CLASS,
                   .help = "Manual marks and overrides"},
    [OPT_COMPARE] = {.name = "compare",
                     .value = "PATH",
                     .traits = TRAIT_PATH | TRAIT_LIST | TRAIT_OF_CLASS,
                     .help = "Also look for copies of this course or solution"},
    [OPT_REGRADE] = {.name = "regrade",
                     .value = "NAME",
                     .traits = TRAIT_LIST,
                     .help = "Measure this submission again"},
    [OPT_LATEST] = {.name = "latest",
                    .value = "NAME",
                    .traits = TRAIT_LIST | TRAIT_OF_CLASS,
                    .help = "This student's work here is their latest"},
    [OPT_AS_IS] = {.name = "as-is",
                   .value = "NAME",
                   .traits = TRAIT_LIST,
                   .help = "Grade what was understood of this submission"},
    [OPT_DROP] = {.name = "drop",
                  .value = "NAME",
                  .traits = TRAIT_LIST | TRAIT_OF_CLASS,
                  .help = "Take this student out of the class"},
    [OPT_DRY_RUN] = {.name = "dry-run",
                     .traits = TRAIT_OF_CLASS,
                     .help = "Only say what was found, and how long it would take"},
    [OPT_JOBS] = {.name = "jobs", .value = "N", .help = HELP_JOBS},
    [OPT_SLURM] = {.name = "slurm", .traits = TRAIT_OF_CLASS, .help = HELP_SLURM},
    [OPT_CPUS] = {.name = "cpus", .value = "N", .traits = TRAIT_OF_CLASS, .help = HELP_CPUS},
    [OPT_SANDBOX] = {.name = "sandbox",
                     .value = "KIND",
                     .help = "bwrap (the default), user or none"},
    [OPT_TIMEOUT] = {.name = "timeout",
                     .value = "SECONDS",
                     .traits = TRAIT_REMEMBERED_IF_IT_WORKS,
                     .help = "For each command (default: from the reference's times)"},
    [OPT_MEMORY] = {.name = "memory",
                    .value = "MB",
                    .traits = TRAIT_REMEMBERED_IF_IT_WORKS,
                    .help = "For each process (default: 4096)"},
    [OPT_SEED] = {.name = "seed",
                  .value = "N",
                  .help = "Of the random tests (default: a secret one)"},
    [OPT_DEADLINE] = {.name = "deadline",
                      .value = "SECONDS",
                      .help = "Stop after this (with --gradescope: 540)"},
    [OPT_GRADESCOPE] = {.name = "gradescope",
                        .value = "FILE",
                        .traits = TRAIT_PATH,
                        .help = "Grade one submission, and keep its results.json here"},
    [OPT_METADATA] = {.name = "metadata",
                      .value = "FILE",
                      .traits = TRAIT_PATH,
                      .help = "Gradescope's, for the time and the due date"},
    [OPT_CPU_SHARE] = {.name = "cpu-share",
                       .value = "CPUS",
                       .help = "Only see whether a right solution meets the deadline"},
};

static bool is_count(const char *value, int least)
{
    return g_ascii_string_to_signed(value, 10, least, G_MAXINT, NULL, NULL);
}

static bool is_positive(const char *value)
{
    double number;
    if (!settings_number(value, &number))
        return false;
    return number > 0;
}

/* What the option takes, if value is not that; or else NULL. */
static const char *expected_of(enum option option, const char *value)
{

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
        return is_positive(value) ? NULL : "a number above 0";
    default:
        if (option_kinds[option].value)
            return NULL;
        return g_strv_contains(ARGV("true", "false"), value) ? NULL : "true or false";
    }
}

bool options_add(struct options *options, enum layer layer, enum option option, const char *value,
                 GError **err)
{
    const struct option_kind *kind = &option_kinds[option];
    const char *expected = expected_of(option, value);
    if (expected)
        return FAIL(err, "--%s takes %s, not '%.40s'", kind->name, expected, value);
    if (!(kind->traits & TRAIT_LIST))
        options_forget(options, layer, option);
    GStrv *values = &options->values[layer][option];
    guint count = *values ? g_strv_length(*values) : 0;
    *values = g_renew(char *, *values, count + 2);
    bool lasts =
        (kind->traits & (TRAIT_REMEMBERED | TRAIT_REMEMBERED_IF_IT_WORKS)) || option == OPT_OUT;
    bool absolute = lasts && (kind->traits & TRAIT_PATH);
    (*values)[count] = absolute ? g_canonicalize_filename(value, NULL) : g_strdup(value);
    (*values)[count + 1] = NULL;
    return true;
}

void options_forget(struct options *options, enum layer layer, enum option option)
{
    g_clear_pointer(&options->values[layer][option], g_strfreev);
}

/* What the command line has for one option. Its kind decides which member is used. */
struct given {
    gboolean flag;
    char *text;
    GStrv list;
};

static bool add_given(struct options *options, const struct given given[OPTION_COUNT], GError **err)
{
    for (enum option option = 0; option < OPTION_COUNT; option++) {
        const char *text = given[option].flag ? "true" : given[option].text;
        if (text) {
            if (!options_add(options, LAYER_COMMAND, option, text, err))
                return false;
        }
        for (char **value = given[option].list; value && *value; value++)
            if (!options_add(options, LAYER_COMMAND, option, *value, err))
                return false;
    }
    return true;
}

bool options_parse(struct options *options, int *argc, char ***argv, GError **err)
{
    struct given given[OPTION_COUNT] = {0};
    GOptionEntry entries[OPTION_COUNT + 1] = {0};
    for (enum option option = 0; option < OPTION_COUNT; option++) {
        const struct option_kind *kind = &option_kinds[option];
        if (!kind->value)
            entries[option] =
                (GOptionEntry)OPTION_FLAG(kind->name, &given[option].flag, kind->help);
        else if (kind->traits & TRAIT_LIST)
            entries[option] =
                (GOptionEntry)OPTION_LIST(kind->name, &given[option].list, kind->help, kind->value);
        else
            entries[option] =
                (GOptionEntry)OPTION_TEXT(kind->name, &given[option].text, kind->help, kind->value);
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
    if (parsed)
        parsed = add_given(options, given, err);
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

/* A path is named from the file's folder. */
static bool add_value(struct options *options, enum option option, const char *value,
                      const char *folder, GError **err)
{
    if (!(option_kinds[option].traits & TRAIT_PATH))
        return options_add(options, LAYER_FILE, option, value, err);
    g_autofree char *bare = g_regex_match_simple("^([\"']).*\\1$", value, G_REGEX_RAW, 0)
                                ? g_strndup(value + 1, strlen(value) - 2)
                                : g_strdup(value);
    g_autofree char *path = file_expand(bare, folder);
    return options_add(options, LAYER_FILE, option, path, err);
}

/* Its words are split as a shell would split them, unless all of it names a file. */
static bool add_list(struct options *options, enum option option, const char *value,
                     const char *folder, GError **err)
{
    g_autofree char *whole = file_expand(value, folder);
    if (option_kinds[option].traits & TRAIT_PATH && file_exists_in(whole, NULL))
        return options_add(options, LAYER_FILE, option, whole, err);
    g_auto(GStrv) words = NULL;
    if (!g_shell_parse_argv(value, NULL, &words, err))
        return false;
    for (char **word = words; *word; word++)
        if (!add_value(options, option, *word, folder, err))
            return false;
    return true;
}

static bool read_key(struct options *options, const struct setting *setting, const char *folder,
                     GError **err)
{
    if (g_str_equal(setting->section, EXTENSIONS_SECTION)) {
        g_autofree char *extension = g_strconcat(setting->name, "=", setting->value, NULL);
        return options_add(options, LAYER_FILE, OPT_EXTENSION, extension, err);
    }
    if (!g_str_equal(setting->section, COURSE_SECTION))
        return FAIL(err,
                    "it does not stand under [" COURSE_SECTION "] or [" EXTENSIONS_SECTION "]");
    enum option option = 0;
    while (option < OPTION_COUNT && !g_str_equal(option_kinds[option].name, setting->name))
        option++;
    if (option == OPTION_COUNT)
        return FAIL(err, "no such option; see 'vxstall grade --help'");
    if (option == OPT_DROP)
        return FAIL(err, "that is done once, and so belongs on the command line");
    if (!*setting->value)
        return FAIL(err, "it has no value");
    if (option_kinds[option].traits & TRAIT_LIST)
        return add_list(options, option, setting->value, folder, err);
    return add_value(options, option, setting->value, folder, err);
}

bool course_file_read(struct options *options, const char *path, GError **err)
{
    for (enum option option = 0; option < OPTION_COUNT; option++)
        options_forget(options, LAYER_FILE, option);
    text_replace(&options->course_file, path ? g_canonicalize_filename(path, NULL) : NULL);
    if (!path)
        return true;
    g_autofree char *text = input_read_all(path, err);
    if (!text)
        return false;
    g_autoptr(GArray) settings = settings_parse(path, text, COURSE_FILE_VERSION, err);
    if (!settings)
        return false;
    g_autofree char *folder = g_path_get_dirname(options->course_file);
    for (guint i = 0; i < settings->len; i++) {
        const struct setting *setting = &g_array_index(settings, struct setting, i);
        if (!read_key(options, setting, folder, err)) {
            g_prefix_error(err, "%s:%ld: %s: ", path, setting->line, setting->name);
            return false;
        }
    }
    return true;
}
