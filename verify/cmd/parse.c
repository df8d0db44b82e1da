/* The habits that every command's options share. */
#include "base/file.h"
#include "base/text.h"
#include "cmd/cmd.h"
#include "vortex/log/log.h"

#include <stdio.h>
#include <stdlib.h>

/* NULL if word names no option. */
static const GOptionEntry *option_named(const GOptionEntry *options, const char *word)
{
    for (const GOptionEntry *option = options; option->long_name; option++) {
        const char *rest = word;
        bool is_long = text_skip(&rest, "--") && text_skip(&rest, option->long_name) &&
                       (!*rest || *rest == '=');
        bool is_short = option->short_name && word[0] == '-' && word[1] == option->short_name;
        if (is_long || is_short)
            return option;
    }
    return NULL;
}

/* GLib keeps only the last value of an option, and takes "-j 2" but not "-j2". */
static bool prepare_words(char **words, const GOptionEntry *options, GError **err)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (; *words && !g_str_equal(*words, "--"); words++) {
        const GOptionEntry *option = option_named(options, *words);
        if (!option || option->arg == G_OPTION_ARG_NONE)
            continue;
        if (option->arg != G_OPTION_ARG_FILENAME_ARRAY && !g_hash_table_add(seen, (void *)option))
            return FAIL(err, "--%s is given twice, and takes one value", option->long_name);
        if ((*words)[1] != '-' && (*words)[2]) {
            g_autofree char *spelled = g_strconcat("--", option->long_name, "=", *words + 2, NULL);
            *words = (char *)g_intern_string(spelled);
        } else if (!strchr(*words, '=') && words[1]) {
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
    g_autofree char *text = g_str_has_suffix(path, ".json") ? file_read_in(path, NULL) : NULL;
    return text &&
           text_matches("^\\{\\s*\"format\": *\"vxstall-(micro|history|run|listing)\"", text);
}

static bool is_same_file(const char *a, const char *b)
{
    g_autofree char *first = file_real_path(a);
    g_autofree char *second = file_real_path(b);
    return g_str_equal(first, second);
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
    bool is_input = holds_results(assignment, path);
    for (; *operands; operands++)
        is_input |= is_same_file(*operands, path);
    for (const GOptionEntry *option = options; option->long_name; option++) {
        const char *value =
            option->arg == G_OPTION_ARG_FILENAME ? *(char **)option->arg_data : NULL;
        is_input |= value && option != output && is_same_file(value, path);
    }
    if (is_input)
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
    if (usage.assignment && !prepare_words(*argv + 1, more, err))
        return false;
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
