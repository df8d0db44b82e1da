#include "vortex/verify/expectation.h"

#include "base/data.h"
#include "base/file.h"
#include "base/settings.h"
#include "base/text.h"
#include "base/tidy.h"
#include "vortex/log/table.h"

#include <math.h>

#define LIMITS_FORMAT 1
#define SHIPPED_TABLE "scoreboard_attribution.csv"

static const char *const limit_names[] = {"totals_gap", "alu_gap_min", "alu_gap_max", "core_spread",
                                          NULL};

static bool limit_value(const struct setting *setting, double *value)
{
    *value = NAN;
    return g_str_equal(setting->value, "none") || settings_number(setting->value, value);
}

/* A file beside the table, or with NULL the table. A shipped table is named by its folder. */
static char *read_beside(const char *table, const char *name, char **path, GError **err)
{
    g_autofree char *shipped = g_build_filename("expected", table, SHIPPED_TABLE, NULL);
    g_autofree char *text = file_exists_in(table, NULL) ? NULL : data_read(shipped, NULL);
    g_autofree char *folder = g_path_get_dirname(text ? shipped : table);
    *path = name ? g_build_filename(folder, name, NULL) : g_strdup(text ? shipped : table);
    if (text)
        return data_read(*path, err);
    if (!name || file_exists_in(*path, NULL))
        return tidy_read(*path, err);
    return g_strdup("");
}

static bool load_limits(struct expectation *expectation, const char *table_path, GError **err)
{
    g_autofree char *path = NULL;
    g_autofree char *text = read_beside(table_path, EXPECTATION_LIMITS_FILE, &path, err);
    expectation->limits = text ? settings_parse_numbers(path, text, LIMITS_FORMAT, err) : NULL;
    for (guint i = 0; expectation->limits && i < expectation->limits->len; i++) {
        const struct setting *setting = &g_array_index(expectation->limits, struct setting, i);
        double value;
        if (!g_strv_contains(limit_names, setting->name))
            return REFUSE(err, "%s:%ld: unknown limit '%s'", path, setting->line, setting->name);
        if (!limit_value(setting, &value))
            return REFUSE(err, "%s:%ld: expected a number or 'none'", path, setting->line);
    }
    return expectation->limits != NULL;
}

struct expectation *expectation_load(const struct assignment *assignment, const char *table_path,
                                     GError **err)
{
    struct expectation *expectation = g_new0(struct expectation, 1);
    expectation->rows = run_array_new();
    g_autofree char *path = NULL;
    g_autofree char *text = read_beside(table_path, NULL, &path, err);
    if (text && table_parse(assignment, path, text, expectation->rows, err) &&
        load_limits(expectation, table_path, err))
        return expectation;
    expectation_free(expectation);
    return NULL;
}

void expectation_free(struct expectation *expectation)
{
    g_ptr_array_unref(expectation->rows);
    if (expectation->limits)
        g_array_unref(expectation->limits);
    g_free(expectation);
}

const struct run *expectation_row(const struct expectation *expectation, const struct run *run)
{
    return runs_find(expectation->rows, run, run->driver);
}

bool expectation_limit(const struct expectation *expectation, const struct run *run,
                       enum limit limit, double *value)
{
    g_autofree char *exact = g_strdup_printf("%s_c%" PRIu64, run->app, run->cores);
    const char *const sections[] = {exact, run->app, SETTINGS_TOP};
    for (size_t i = 0; expectation->limits && i < G_N_ELEMENTS(sections); i++) {
        const struct setting *setting =
            settings_find(expectation->limits, sections[i], limit_names[limit]);
        if (setting)
            return limit_value(setting, value);
    }
    return false;
}
