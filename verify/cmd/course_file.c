#include "cmd/course_file.h"

#include "base/file.h"
#include "base/input.h"
#include "base/text.h"

#define GROUP "course"
#define FORMAT "1"

/* An option whose value is shown as DIR, FILE or PATH in the help is named from the file's folder.
 */
static char *text_value(const GOptionEntry *option, const char *value, const char *folder)
{
    if (!g_regex_match_simple("^(DIR|FILE|PATH)", option->arg_description, G_REGEX_RAW, 0))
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

static bool read_key(GKeyFile *file, const char *key, const GOptionEntry *option,
                     const char *folder, GError **err)
{
    g_autofree char *value = g_strstrip(g_key_file_get_value(file, GROUP, key, NULL));
    if (g_str_equal(key, "format"))
        return g_str_equal(value, FORMAT) || FAIL(err, "this vxstall reads format " FORMAT);
    while (option->long_name && !g_str_equal(option->long_name, key))
        option++;
    if (!option->long_name || (option->flags & G_OPTION_FLAG_HIDDEN))
        return FAIL(err, "no such option; see 'vxstall grade --help'");
    return *value ? set_option(option, value, folder, err) : FAIL(err, "it has no value");
}

bool course_file_read(const char *path, const GOptionEntry *options, GError **err)
{
    g_autofree char *text = input_read_all(path, err);
    if (!text)
        return false;
    g_autofree char *whole = g_canonicalize_filename(path, NULL);
    g_autofree char *folder = g_path_get_dirname(whole);
    g_autoptr(GKeyFile) file = g_key_file_new();
    g_auto(GStrv) keys = g_key_file_load_from_data(file, text, strlen(text), 0, err)
                             ? g_key_file_get_keys(file, GROUP, NULL, err)
                             : NULL;
    for (char **key = keys; key && *key && !*err; key++)
        if (!read_key(file, *key, options, folder, err))
            g_prefix_error(err, "%s: ", *key);
    g_prefix_error(err, "%s: ", path);
    return !*err;
}
