#include "vortex/run/sweep.h"

#include "base/file.h"
#include "base/text.h"
#include "vortex/job/command.h"
#include "vortex/job/inputs.h"
#include "vortex/log/run.h"

#define SETTINGS "VX_config.toml"
#define PREFIX "VX_CFG_"

static void point_clear(void *data)
{
    struct sweep_point *point = data;
    g_free(point->folder);
    g_free(point->defines);
    g_free(point->arguments);
}

static GArray *points_new(void)
{
    GArray *points = g_array_new(false, false, sizeof(struct sweep_point));
    g_array_set_clear_func(points, point_clear);
    return points;
}

static char *full_name(const char *name)
{
    return text_skip(&name, "-D")
               ? g_strdup(name)
               : g_strconcat(g_str_has_prefix(name, "VX_") ? "" : PREFIX, name, NULL);
}

static bool is_argument(const char *sweep)
{
    return sweep[0] == '-' && sweep[1] != 'D';
}

/* Vortex turns a feature on with X_ENABLE and off with X_DISABLE. X_ENABLE=0 would turn it on. */
char *sweep_define(const char *name, const char *value, GError **err)
{
    g_autofree char *full = full_name(name);
    bool on = g_strv_contains(ARGV("on", "true", "1"), value);
    bool worded = g_strv_contains(ARGV("on", "off"), value);
    bool is_switch = g_str_has_suffix(full, "_ENABLE");
    if (*name == '-' || (!is_switch && !worded))
        return g_strdup_printf("-D%s=%s", full, value);
    if (on || g_strv_contains(ARGV("off", "false", "0"), value))
        return g_strdup_printf("-D%.*s_%s", (int)strlen(full) - 7 * is_switch, full,
                               on ? "ENABLE" : "DISABLE");
    error_set(err, ERROR_OTHER, "%s is on or off, and not '%s'", name, value);
    return NULL;
}

static char *join_words(const char *first, const char *second)
{
    return g_strchug(g_strjoin(" ", first ? first : "", second, NULL));
}

static bool add_point(GArray *points, const struct sweep_point *from, const char *name,
                      const char *value, GError **err)
{
    g_autofree char *word = is_argument(name)
                                ? g_strjoin(name[1] == '-' ? "=" : " ", name, value, NULL)
                                : sweep_define(name, value, err);
    if (!word)
        return false;
    struct sweep_point point = {
        .folder =
            g_strdup_printf("%s/%s=%s", from->folder,
                            name + (g_str_has_prefix(name, "-D") ? 2 : strspn(name, "-")), value),
        .defines = is_argument(name) ? g_strdup(from->defines) : join_words(from->defines, word),
        .arguments =
            is_argument(name) ? join_words(from->arguments, word) : g_strdup(from->arguments)};
    g_array_append_val(points, point);
    return true;
}

GArray *sweep_points(struct sweep_point start, char *const *sweeps, GError **err)
{
    g_autoptr(GArray) points = points_new();
    start = (struct sweep_point){.folder = g_strdup(start.folder),
                                 .defines = g_strdup(start.defines ? start.defines : ""),
                                 .arguments = g_strdup(start.arguments)};
    g_array_append_val(points, start);
    for (char *const *sweep = sweeps; sweep && *sweep; sweep++) {
        if (!text_matches("^(--[\\w-]+|-?\\w+)=\\w[\\w.]*(,\\w[\\w.]*)*\\z", *sweep)) {
            error_set(err, ERROR_OTHER, "--sweep takes NAME=VALUE,VALUE, not '%s'", *sweep);
            return NULL;
        }
        g_auto(GStrv) words = g_strsplit_set(*sweep, "=,", -1);
        g_autoptr(GArray) earlier = g_steal_pointer(&points);
        points = points_new();
        for (guint i = 0; i < earlier->len; i++)
            for (char **value = words + 1; *value; value++)
                if (!add_point(points, &g_array_index(earlier, struct sweep_point, i), words[0],
                               *value, err))
                    return NULL;
    }
    return g_steal_pointer(&points);
}

static bool is_source_of(const char *key, const char *driver, const char *app_folder)
{
    if (!input_is_source(key))
        return false;
    if (input_scope(key) == SCOPE_APPS)
        return *key == '/' || strstr(key, app_folder) || strstr(key, "/common");
    if (model_find(driver) == MODEL_SIMX)
        return text_matches("^(sw/|sim/(simx|common))", key);
    return text_matches("^(sw/|hw/|sim/(?!simx))", key);
}

/* Whether a source of the driver or of the app has the name. */
static bool is_read(const struct build *build, const char *driver, const char *app,
                    const char *name)
{
    g_autoptr(GHashTable) inputs = inputs_of_checkout(build->source);
    g_autofree char *folder = g_strconcat("/", file_base_name(app), "/", NULL);
    /* Vortex adds a D to a switch, and the value to a setting that has names. */
    g_autofree char *pattern = g_strconcat("\\b", name, "(D?\\b|_)", NULL);
    g_autoptr(GRegex) use = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    inputs_add_app(inputs, build, app, NULL);
    g_autoptr(GPtrArray) keys = text_table_keys(inputs);
    for (guint k = 0; k < keys->len; k++) {
        const char *key = keys->pdata[k];
        if (!is_source_of(key, driver, folder))
            continue;
        g_autofree char *path = input_path(build, key);
        g_autofree char *text = file_read_in(path, NULL);
        if (text && g_regex_match(use, text, 0, NULL))
            return true;
    }
    return false;
}

/* A switch is also known as X_DISABLE, and a setting that has names as X_NAME. */
static bool has_setting(const char *settings, const char *define)
{
    g_autofree char *name = text_substitute("_DISABLE$", "_ENABLE", define);
    g_autofree char *stem = text_substitute("_[^_]+$", "", define);
    g_autoptr(GPtrArray) names = text_captures("(?m)^\\s*(\\w+)\\s*=", settings);
    g_autoptr(GPtrArray) choices = text_captures("(?m)^\\s*(\\w+)\\s*=\\s*\\[", settings);
    return text_in(names, name) || text_in(choices, stem);
}

/* Refuses a define that does not do what it seems to. */
static bool check_meanings(const char *settings, const char *defines, GError **err)
{
    g_autoptr(GPtrArray) names = text_captures("-D(\\w+)", defines);
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *prefixed = g_strconcat(PREFIX, names->pdata[i], NULL);
        if (has_setting(settings, prefixed))
            return FAIL(err, "-D%s does not change the hardware; Vortex calls that setting %s",
                        (char *)names->pdata[i], prefixed);
    }
    g_autofree char *off = text_capture("-D(" PREFIX "\\w+)_ENABLE=(0|false|off)\\b", defines);
    if (off)
        return FAIL(err, "-D%s_ENABLE turns that on whatever its value; -D%s_DISABLE turns it off",
                    off, off);
    return true;
}

bool sweep_check_names(const struct build *build, const char *defines, char *const *sweeps,
                       const char *driver, const char *app, GError **err)
{
    g_autofree char *settings = file_read_in(build->source, SETTINGS);
    g_autoptr(GPtrArray) names = text_captures("-D(VX_CFG_\\w+)", defines);
    for (guint i = 0; settings && i < names->len; i++) {
        const char *name = names->pdata[i];
        if (g_str_equal(name, PREFIX "NUM_CORES"))
            return FAIL(err, "NUM_CORES is set by --cores, which takes a list");
        if (!has_setting(settings, name) && !is_read(build, driver, app, name))
            return FAIL(err, "%s/" SETTINGS " has no setting %s", build->source, name);
    }
    if (settings && !check_meanings(settings, defines, err))
        return false;
    for (char *const *sweep = sweeps; settings && sweep && *sweep; sweep++) {
        g_autofree char *given = g_strndup(*sweep, strcspn(*sweep, "="));
        g_autofree char *name = full_name(given);
        g_autofree char *use = g_strconcat("$", name, NULL);
        if (!is_argument(given) && !strstr(settings, use) && !is_read(build, driver, app, name))
            return FAIL(err, "--sweep: neither %s nor %s reads %s, so all its runs would be equal",
                        driver, app, name);
    }
    return true;
}

/* What one line of a build gives the compiler for a define's name, or NULL. The last word counts.
 */
static char *find_define(const char *line, const char *define, const char *opposite)
{
    size_t length = strcspn(define, "=");
    g_autoptr(GPtrArray) words = text_captures("(-D\\w+[\\w=.+-]*)", line);
    if (opposite && text_in(words, opposite))
        return g_strdup(opposite);
    for (guint i = words->len; i-- > 0;) {
        const char *word = words->pdata[i];
        if (!strncmp(word, define, length) && strchr("=", word[length]))
            return g_strdup(word);
    }
    return NULL;
}

/* A number may come back in another base. */
static bool have_other_values(const char *define, const char *found)
{
    const char *wanted = strchr(define, '=');
    const char *got = strchr(found, '=');
    return wanted && got && g_ascii_strtod(wanted + 1, NULL) != g_ascii_strtod(got + 1, NULL);
}

static bool check_define(const char *log, const GPtrArray *lines, const char *define,
                         bool must_show, GError **err)
{
    bool off = g_str_has_suffix(define, "_DISABLE");
    /* Vortex works each switch out, and gives the compiler X_ENABLED=0 or 1. */
    g_autofree char *stem = text_capture("^(.*)_(?:EN|DIS)ABLE$", define);
    g_autofree char *opposite = stem ? g_strdup_printf("%s_ENABLED=%d", stem, off) : NULL;
    bool shown = false;
    for (guint i = 0; i < lines->len; i++) {
        g_autofree char *found = find_define(lines->pdata[i], define, opposite);
        if (!found)
            continue;
        shown = true;
        if (!g_strcmp0(found, opposite) || have_other_values(define, found))
            return FAIL(err, "%s:%u: %s did not take effect, since the build has %s", log, i + 1,
                        define, found);
    }
    if (must_show && !shown)
        return FAIL(err, "%s does not show %s; the launcher must pass CONFIGS on", log, define);
    return true;
}

bool sweep_check_log(const char *log, const char *defines, const char *arguments, bool must_show,
                     GError **err)
{
    g_autofree char *text = command_log(log, err);
    if (!text)
        return false;
    g_autoptr(GPtrArray) lines = text_lines(text);
    g_auto(GStrv) words = text_words(defines);
    for (char **word = words; *word; word++)
        if (!check_define(log, lines, *word, must_show, err))
            return false;
    if (must_show && arguments && !strstr(text, arguments))
        return FAIL(err, "%s does not show '%s'; the launcher must pass --args on", log, arguments);
    return true;
}
