#include "base/settings.h"

#include "base/text.h"

#define MAX_SETTINGS 1000

static void setting_clear(void *data)
{
    struct setting *setting = data;
    g_free(setting->section);
    g_free(setting->name);
    g_free(setting->value);
}

const struct setting *settings_find(const GArray *settings, const char *section, const char *name)
{
    for (guint i = 0; i < settings->len; i++) {
        const struct setting *setting = &g_array_index(settings, struct setting, i);
        if (g_str_equal(setting->section, section) && g_str_equal(setting->name, name))
            return setting;
    }
    return NULL;
}

bool settings_number(const char *text, double *value)
{
    /* Three digits after a comma could as well be thousands. */
    if (!text_matches("^[-+]?([0-9]{1,9}(\\.[0-9]*|,[0-9]{1,2})?|\\.[0-9]+)$", text))
        return false;
    g_autofree char *copy = g_strdelimit(g_strdup(text), ",", '.');
    *value = g_ascii_strtod(copy, NULL);
    return true;
}

static bool line_sets(const char *line, const char *name)
{
    line += strspn(line, " \t");
    if (!text_skip(&line, name))
        return false;
    return line[strspn(line, " \t")] == '=';
}

/*
 * GKeyFile keeps no line numbers, but it lists the names in their order. So the search starts at
 * *next, after the last name's line, and wraps around.
 */
static long line_of(const GPtrArray *lines, guint *next, const char *name)
{
    for (guint tried = 0; tried < lines->len; tried++) {
        guint index = (*next + tried) % lines->len;
        if (line_sets(lines->pdata[index], name)) {
            *next = index + 1;
            return index + 1;
        }
    }
    return 0;
}

static bool check_format(const char *value, int version, GError **err)
{
    if (!g_ascii_string_to_signed(value, 10, 1, version, NULL, NULL))
        return REFUSE(err, "format '%.20s' is not one that this vxstall reads", value);
    return true;
}

/* Takes over the setting's texts. The "format" line is checked, and not added. */
static bool add_setting(GArray *settings, struct setting setting, int version, GError **err)
{
    if (g_str_equal(setting.name, "format")) {
        bool readable = check_format(setting.value, version, err);
        setting_clear(&setting);
        return readable;
    }
    bool repeated = settings_find(settings, setting.section, setting.name) != NULL;
    g_array_append_val(settings, setting);
    if (repeated)
        return REFUSE(err, "'%.40s' is set twice", setting.name);
    if (settings->len > MAX_SETTINGS)
        return REFUSE(err, "more than %d settings", MAX_SETTINGS);
    return true;
}

GArray *settings_parse(const char *path, const char *text, int version, GError **err)
{
    g_autoptr(GArray) settings = g_array_new(false, false, sizeof(struct setting));
    g_array_set_clear_func(settings, setting_clear);
    /* Text copied from a web page has no-break spaces. */
    g_autofree char *spaced = text_substitute("\xc2\xa0", " ", text);
    g_autofree char *headed = g_strconcat("[" SETTINGS_TOP "]\n", spaced, NULL);
    g_autoptr(GKeyFile) file = g_key_file_new();
    g_autoptr(GError) error = NULL;
    if (!g_key_file_load_from_data(file, headed, strlen(headed), 0, &error)) {
        error_set(err, ERROR_REFUSED, "%s: %.200s", path, error->message);
        return NULL;
    }
    g_autoptr(GPtrArray) lines = text_lines(spaced);
    g_auto(GStrv) sections = g_key_file_get_groups(file, NULL);
    guint next = 0;
    for (char **section = sections; *section; section++) {
        g_auto(GStrv) names = g_key_file_get_keys(file, *section, NULL, NULL);
        for (char **name = names; *name; name++) {
            char *value = g_key_file_get_value(file, *section, *name, NULL);
            struct setting setting = {.line = line_of(lines, &next, *name),
                                      .section = g_strstrip(g_strdup(*section)),
                                      .name = g_strdup(*name),
                                      .value = value ? g_strstrip(value) : g_strdup("")};
            if (!add_setting(settings, setting, version, err)) {
                g_prefix_error(err, "%s:%ld: ", path, setting.line);
                return NULL;
            }
        }
    }
    return g_steal_pointer(&settings);
}

GArray *settings_parse_numbers(const char *path, const char *text, int version, GError **err)
{
    g_autofree char *lower = g_ascii_strdown(text, -1);
    g_autofree char *bare = text_substitute("#.*|[\"']", "", lower);
    return settings_parse(path, bare, version, err);
}
