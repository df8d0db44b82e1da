#include "cmd/course_file.h"

#include "base/file.h"
#include "base/input.h"
#include "base/settings.h"
#include "base/text.h"

#define GROUP "course"
#define EXTENSIONS "extensions"
#define FORMAT 1

static bool is_path(const GOptionEntry *option)
{
    return text_matches("^(DIR|FILE|PATH)", option->arg_description);
}

/* A path is named from the file's folder. */
static char *text_value(const GOptionEntry *option, const char *value, const char *folder)
{
    if (!is_path(option))
        return g_strdup(value);
    g_autofree char *bare = g_regex_match_simple("^([\"']).*\\1$", value, G_REGEX_RAW, 0)
                                ? g_strndup(value + 1, strlen(value) - 2)
                                : g_strdup(value);
    return file_expand(bare, folder);
}

static bool set_option(const GOptionEntry *option, const char *value, const char *folder,
                       GError **err)
{
    gint64 number;
    if (option->arg == G_OPTION_ARG_FILENAME && !*(char **)option->arg_data) {
        *(char **)option->arg_data = text_value(option, value, folder);
    } else if (option->arg == G_OPTION_ARG_FILENAME_ARRAY && !*(GStrv *)option->arg_data) {
        GStrv *words = option->arg_data;
        if (!g_shell_parse_argv(value, NULL, words, err))
            return false;
        for (char **word = *words; *word; word++)
            text_replace(word, text_value(option, *word, folder));
    } else if (option->arg == G_OPTION_ARG_INT) {
        if (!g_ascii_string_to_signed(value, 10, 0, G_MAXINT, &number, err))
            return false;
        if (*(int *)option->arg_data == COURSE_FILE_UNSET)
            *(int *)option->arg_data = (int)number;
    } else if (option->arg == G_OPTION_ARG_NONE) {
        if (!g_str_equal(value, "true") && !g_str_equal(value, "false"))
            return FAIL(err, "expected true or false");
        *(gboolean *)option->arg_data |= g_str_equal(value, "true");
    }
    return true;
}

/* Takes over word. Those of the command line stay last, and so count. */
static bool prepend(GStrv *words, char *word)
{
    guint count = *words ? g_strv_length(*words) : 0;
    *words = g_renew(char *, *words, count + 2);
    memmove(*words + 1, *words, count * sizeof word);
    (*words)[0] = word;
    (*words)[count + 1] = NULL;
    return true;
}

static bool read_key(const struct setting *setting, const GOptionEntry *option, const char *folder,
                     GError **err)
{
    bool extension = g_str_equal(setting->section, EXTENSIONS);
    if (!extension && !g_str_equal(setting->section, GROUP))
        return FAIL(err, "it does not stand under [" GROUP "] or [" EXTENSIONS "]");
    while (option->long_name &&
           !g_str_equal(option->long_name, extension ? "extension" : setting->name))
        option++;
    if (extension)
        return prepend(option->arg_data, g_strconcat(setting->name, "=", setting->value, NULL));
    if (!option->long_name || (option->flags & G_OPTION_FLAG_HIDDEN))
        return FAIL(err, "no such option; see 'vxstall grade --help'");
    return *setting->value ? set_option(option, setting->value, folder, err)
                           : FAIL(err, "it has no value");
}

bool course_file_read(const char *path, const GOptionEntry *options, GError **err)
{
    g_autofree char *text = input_read_all(path, err);
    if (!text)
        return false;
    g_autofree char *whole = g_canonicalize_filename(path, NULL);
    g_autofree char *folder = g_path_get_dirname(whole);
    g_autoptr(GArray) settings = settings_parse(path, text, FORMAT, err);
    /* The extensions come in a second round, since they add to an option. */
    for (int round = 0; round < 2; round++) {
        for (guint i = 0; settings && i < settings->len && !*err; i++) {
            const struct setting *setting = &g_array_index(settings, struct setting, i);
            if (g_str_equal(setting->section, EXTENSIONS) == round &&
                !read_key(setting, options, folder, err))
                g_prefix_error(err, "%s:%ld: %s: ", path, setting->line, setting->name);
        }
    }
    return !*err;
}

void course_settings_recall(const json_t *settings, const GOptionEntry *options)
{
    for (const GOptionEntry *option = options; option->long_name; option++) {
        const json_t *value = json_object_get(settings, option->long_name);
        if (option->arg == G_OPTION_ARG_FILENAME && !*(char **)option->arg_data) {
            *(char **)option->arg_data = g_strdup(json_string_value(value));
        } else if (option->arg == G_OPTION_ARG_INT && json_is_integer(value) &&
                   *(int *)option->arg_data == COURSE_FILE_UNSET) {
            *(int *)option->arg_data = (int)json_integer_value(value);
        } else if (option->arg == G_OPTION_ARG_FILENAME_ARRAY && value &&
                   !*(GStrv *)option->arg_data) {
            GPtrArray *words = g_ptr_array_new();
            json_get_texts(settings, option->long_name, words);
            g_ptr_array_add(words, NULL);
            *(GStrv *)option->arg_data = (GStrv)g_ptr_array_free(words, false);
        }
    }
}

static json_t *stored_text_of(const GOptionEntry *option, const char *value)
{
    g_autofree char *whole = is_path(option) ? g_canonicalize_filename(value, NULL) : NULL;
    return json_text(whole ? whole : value);
}

void course_settings_keep(json_t *settings, const GOptionEntry *options, const char *const *names)
{
    for (const GOptionEntry *option = options; option->long_name; option++) {
        json_t *value = NULL;
        if (!g_strv_contains(names, option->long_name))
            continue;
        if (option->arg == G_OPTION_ARG_INT)
            value = *(int *)option->arg_data == COURSE_FILE_UNSET
                        ? NULL
                        : json_integer(*(int *)option->arg_data);
        else if (*(void **)option->arg_data)
            value = option->arg == G_OPTION_ARG_FILENAME
                        ? stored_text_of(option, *(char **)option->arg_data)
                        : json_array();
        for (char **word = json_is_array(value) ? *(GStrv *)option->arg_data : NULL; word && *word;
             word++)
            json_array_append_new(value, stored_text_of(option, *word));
        if (value)
            json_object_set_new(settings, option->long_name, value);
    }
}
