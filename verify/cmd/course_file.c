#include "cmd/course_file.h"

#include "base/file.h"
#include "base/input.h"
#include "base/settings.h"
#include "base/text.h"

#define GROUP "course"
#define EXTENSIONS "extensions"
#define FORMAT 1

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

/* Its words are parted as a shell would part them, unless all of it names a file. */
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
    if (g_str_equal(setting->section, EXTENSIONS)) {
        g_autofree char *extension = g_strconcat(setting->name, "=", setting->value, NULL);
        return options_add(options, LAYER_FILE, OPT_EXTENSION, extension, err);
    }
    if (!g_str_equal(setting->section, GROUP))
        return FAIL(err, "it does not stand under [" GROUP "] or [" EXTENSIONS "]");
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
    g_autoptr(GArray) settings = text ? settings_parse(path, text, FORMAT, err) : NULL;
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
