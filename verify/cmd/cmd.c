#include "cmd/cmd.h"

#include "base/file.h"
#include "base/text.h"
#include "process/process.h"
#include "vortex/log/log.h"
#include "vortex/log/run.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_long_form(const GOptionEntry *option, const char *word)
{
    if (!text_skip(&word, "--"))
        return false;
    if (!text_skip(&word, option->long_name))
        return false;
    return !*word || *word == '=';
}

/* NULL if word names no option. */
static const GOptionEntry *option_named(const GOptionEntry *options, const char *word)
{
    for (const GOptionEntry *option = options; option->long_name; option++) {
        bool is_short = option->short_name && word[0] == '-' && word[1] == option->short_name;
        if (is_short || is_long_form(option, word))
            return option;
    }
    return NULL;
}

/* GLib keeps only the last value of an option, and takes "-j 2" but not "-j2". */
static bool prepare_words(char **words, const GOptionEntry *options, GError **err)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (; *words && !g_str_equal(*words, "--"); words++) {
        const char *word = *words;
        const GOptionEntry *option = option_named(options, word);
        if (!option || option->arg == G_OPTION_ARG_NONE)
            continue;
        bool is_first = g_hash_table_add(seen, (void *)option);
        if (!is_first && option->arg != G_OPTION_ARG_FILENAME_ARRAY)
            return FAIL(err, "--%s is given twice, and takes one value", option->long_name);
        bool is_short_with_value = word[1] != '-' && word[2];
        bool value_follows = !strchr(word, '=') && words[1];
        if (is_short_with_value) {
            g_autofree char *spelled = g_strconcat("--", option->long_name, "=", word + 2, NULL);
            *words = (char *)g_intern_string(spelled);
        } else if (value_follows) {
            words++;
        }
    }
    return true;
}

static bool asks_for_help(char *const *words)
{
    return *words && (g_str_equal(*words, "--help") || g_str_equal(*words, "-h"));
}

static char *help_text(GOptionContext *context, const struct option_group *groups)
{
    g_autofree char *plain = g_option_context_get_help(context, true, NULL);
    GString *help = g_string_new(plain);
    if (groups)
        g_string_replace(help, "\nApplication Options:\n", "", 1);
    for (; groups && groups->first; groups++) {
        g_autofree char *pattern = g_strconcat("(?m)^  (-., )?--", groups->first, "[= ]", NULL);
        g_autoptr(GRegex) line = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
        g_autofree char *heading = g_strconcat("\n", groups->heading, ":\n\\0", NULL);
        g_autofree char *headed = g_regex_replace(line, help->str, -1, 0, heading, 0, NULL);
        g_string_assign(help, headed);
    }
    return g_string_free(help, false);
}

/* As after "--output *.log", where the shell makes the first log the output. */
static bool holds_results(const struct assignment *assignment, const char *path)
{
    g_autoptr(GPtrArray) runs = run_array_new();
    log_read(assignment, path, runs, NULL);
    for (guint i = 0; i < runs->len; i++)
        if (((struct run *)runs->pdata[i])->origin == ORIGIN_LOG || g_str_has_suffix(path, ".log"))
            return true;
    if (!g_str_has_suffix(path, ".json"))
        return false;
    g_autofree char *text = file_read_in(path, NULL);
    return text &&
           text_matches("^\\{\\s*\"format\": *\"vxstall-(micro|history|run|listing)\"", text);
}

static bool is_same_file(const char *a, const char *b)
{
    g_autofree char *first = file_real_path(a);
    g_autofree char *second = file_real_path(b);
    return g_str_equal(first, second);
}

/* Whether an operand, or an option other than output, names the file. */
static bool is_named_elsewhere(const char *path, char *const *operands, const GOptionEntry *options,
                               const GOptionEntry *output)
{
    for (; *operands; operands++)
        if (is_same_file(*operands, path))
            return true;
    for (const GOptionEntry *option = options; option->long_name; option++) {
        if (option == output || option->arg != G_OPTION_ARG_FILENAME)
            continue;
        const char *value = *(char **)option->arg_data;
        if (value && is_same_file(value, path))
            return true;
    }
    return false;
}

static bool check_output(const struct assignment *assignment, char *const *operands,
                         const GOptionEntry *options, GError **err)
{
    const GOptionEntry *output = option_named(options, "--output");
    if (!output)
        return true;
    const char *path = *(char **)output->arg_data;
    if (!path || !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return true;
    if (holds_results(assignment, path) || is_named_elsewhere(path, operands, options, output))
        return FAIL(err, "--output %s would replace an input; name another file", path);
    return true;
}

/* GLib leaves "--" in place when an operand after it starts with a dash. */
static void drop_separator(int *argc, char **argv)
{
    for (int i = 1; i < *argc; i++) {
        if (g_str_equal(argv[i], "--")) {
            memmove(argv + i, argv + i + 1, (size_t)(*argc - i) * sizeof(char *));
            --*argc;
            return;
        }
    }
}

bool cmd_parse(int *argc, char ***argv, struct usage usage, const GOptionEntry *options,
               GError **err)
{
    g_autofree char *name = g_strconcat("vxstall ", (*argv)[0], NULL);
    g_autofree char *example = g_strdup_printf("Example:\n  %s\n", usage.example);
    g_set_prgname(name);
    g_autoptr(GOptionContext) context = g_option_context_new(usage.operands);
    g_option_context_set_summary(context, usage.summary);
    g_option_context_set_description(context, example);
    g_option_context_add_main_entries(context, options, NULL);
    g_autofree char *variant = NULL;
    const GOptionEntry more[] = {OPTION_VARIANT(&variant), {0}};
    if (usage.assignment)
        g_option_context_add_main_entries(context, more, NULL);
    if (asks_for_help(*argv + 1)) {
        g_autofree char *help = help_text(context, usage.groups);
        exit(cmd_output(NULL, help, NULL) ? EXIT_HOLDS : EXIT_TROUBLE);
    }
    if (!prepare_words(*argv + 1, options, err))
        return false;
    if (usage.assignment) {
        if (!prepare_words(*argv + 1, more, err))
            return false;
    }
    if (!g_option_context_parse(context, argc, argv, err))
        return false;
    drop_separator(argc, *argv);
    if (!usage.assignment)
        return true;
    *usage.assignment = assignment_load(variant, err);
    if (!*usage.assignment)
        return false;
    return check_output(*usage.assignment, *argv + 1, options, err);
}

void cmd_free_options(const GOptionEntry *options)
{
    for (const GOptionEntry *option = options; option->long_name; option++) {
        if (option->arg == G_OPTION_ARG_FILENAME)
            g_free(*(char **)option->arg_data);
        else if (option->arg == G_OPTION_ARG_FILENAME_ARRAY)
            g_strfreev(*(char ***)option->arg_data);
    }
}

bool cmd_check_pool(struct pool_size size, GError **err)
{
    if (size.jobs < 1 || size.cpus < 1)
        return FAIL(err, "--jobs and --cpus take a whole number above 0");
    return true;
}

static bool are_distinct_models(char *const *names)
{
    bool seen[MODEL_COUNT] = {0};
    for (; *names; names++) {
        enum model model = model_find(*names);
        if (model == MODEL_COUNT || seen[model])
            return false;
        seen[model] = true;
    }
    return true;
}

GStrv cmd_models(const char *list, GError **err)
{
    g_auto(GStrv) names = g_strsplit(list ? list : BOTH_MODELS, ",", -1);
    if (names[0] && are_distinct_models(names))
        return g_steal_pointer(&names);
    error_set(err, ERROR_OTHER, "--drivers takes simx, rtlsim or simx,rtlsim here, not '%s'", list);
    return NULL;
}

static bool write_stream(FILE *stream, const char *name, const char *text, GError **err)
{
    if (fputs(text, stream) >= 0) {
        if (fflush(stream) == 0)
            return true;
    }
    /* A reader such as head has had enough. */
    if (errno == EPIPE)
        process_interrupt(SIGPIPE);
    return FAIL_ERRNO(err, name);
}

/* A device, a pipe or a link is written through, not replaced. */
static bool is_replaceable(const char *path)
{
    struct stat info;
    if (lstat(path, &info) != 0)
        return true;
    return S_ISREG(info.st_mode);
}

bool cmd_output(const char *path, const char *text, GError **err)
{
    if (!path)
        return write_stream(stdout, "standard output", text, err);
    if (is_replaceable(path))
        return file_write(path, text, err);
    FILE *stream = fopen(path, "we");
    if (!stream)
        return FAIL_ERRNO(err, path);
    bool written = write_stream(stream, path, text, err);
    (void)fclose(stream);
    return written;
}

int cmd_finish(const char *text, GError **err)
{
    if (!cmd_output(NULL, text, err))
        return EXIT_TROUBLE;
    return EXIT_HOLDS;
}

int cmd_error_status(const GError *error)
{
    return error_is_refusal(error) ? EXIT_FINDING : EXIT_TROUBLE;
}

bool cmd_wants_colour(const char *output_path)
{
    if (output_path || !isatty(STDOUT_FILENO))
        return false;
    bool turned_off = *text_or_empty(g_getenv("NO_COLOR")) != '\0';
    return !turned_off && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}
