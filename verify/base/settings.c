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
    if (!g_regex_match_simple("^[-+]?([0-9]{1,9}(\\.[0-9]*|,[0-9]{1,2})?|\\.[0-9]+)$", text,
                              G_REGEX_RAW, 0))
        return false;
    g_autofree char *copy = g_strdelimit(g_strdup(text), ",", '.');
    *value = g_ascii_strtod(copy, NULL);
    return true;
}

static bool add(GArray *settings, long number, const char *section, char *line, int version,
                GError **err)
{
    char *value = strchr(line, '=');
    if (!value)
        return REFUSE(err, "expected 'name = value' or a [section]");
    *value++ = '\0';
    g_autofree char *name = g_ascii_strdown(g_strstrip(line), -1);
    size_t length = strlen(g_strstrip(value));
    if (length > 1 && strchr("\"'", *value) && value[length - 1] == *value) {
        value[length - 1] = '\0';
        value++;
    }
    if (g_str_equal(name, "format"))
        return g_ascii_string_to_signed(value, 10, 1, version, NULL, NULL) ||
               REFUSE(err, "format '%.20s' is not one that this vxstall reads", value);
    if (settings_find(settings, section, name))
        return REFUSE(err, "'%.40s' is set twice", name);
    if (settings->len == MAX_SETTINGS)
        return REFUSE(err, "more than %d settings", MAX_SETTINGS);
    struct setting setting = {number, g_strdup(section), g_strdup(name), g_strdup(value)};
    g_array_append_val(settings, setting);
    return true;
}

GArray *settings_parse(const char *path, const char *text, int version, GError **err)
{
    g_autoptr(GArray) settings = g_array_new(false, false, sizeof(struct setting));
    g_array_set_clear_func(settings, setting_clear);
    /* Text copied from a web page has no-break spaces. */
    g_autofree char *spaced = g_strdup(text);
    for (char *p = spaced; (p = strstr(p, "\xc2\xa0"));)
        p[0] = p[1] = ' ';
    g_autoptr(GPtrArray) lines = text_lines(spaced);
    g_autofree char *section = g_strdup("");
    for (guint i = 0; i < lines->len; i++) {
        char *line = g_strstrip(g_strdelimit(lines->pdata[i], "#", '\0'));
        if (line[0] == '[' && g_str_has_suffix(line, "]")) {
            text_replace(&section, g_strstrip(g_ascii_strdown(line + 1, (gssize)strlen(line) - 2)));
        } else if (*line && !add(settings, i + 1, section, line, version, err)) {
            g_prefix_error(err, "%s:%u: ", path, i + 1);
            return NULL;
        }
    }
    return g_steal_pointer(&settings);
}
