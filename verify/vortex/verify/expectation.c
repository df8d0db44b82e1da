#include "vortex/verify/expectation.h"

#include "base/data.h"
#include "base/file.h"
#include "base/memory.h"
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
    if (g_str_equal(setting->value, "none"))
        return true;
    return settings_number(setting->value, value);
}

/* A file beside the table, or with NULL the table. A shipped table is named by its folder. */
static bool parse_limits(struct expectation *expectation, const char *path, const char *text,
                         GError **err)
{
    expectation->limits = settings_parse_numbers(path, text, LIMITS_FORMAT, err);
    if (!expectation->limits)
        return false;
    for (guint i = 0; i < expectation->limits->len; i++) {
        const struct setting *setting = &g_array_index(expectation->limits, struct setting, i);
        double value;
        if (!g_strv_contains(limit_names, setting->name))
            return REFUSE(err, "%s:%ld: unknown limit '%s'", path, setting->line, setting->name);
        if (!limit_value(setting, &value))
            return REFUSE(err, "%s:%ld: expected a number or 'none'", path, setting->line);
    }
    return true;
}

static char *limits_path(const char *table_path)
{
    g_autofree char *folder = g_path_get_dirname(table_path);
    return g_build_filename(folder, EXPECTATION_LIMITS_FILE, NULL);
}

static bool load_shipped(struct expectation *expectation, const struct assignment *assignment,
                         const char *table_path, const char *table, GError **err)
{
    if (!table_parse(assignment, table_path, table, expectation->rows, err))
        return false;
    g_autofree char *path = limits_path(table_path);
    g_autofree char *text = data_read(path, err);
    if (!text)
        return false;
    return parse_limits(expectation, path, text, err);
}

static bool load_files(struct expectation *expectation, const struct assignment *assignment,
                       const char *table_path, GError **err)
{
    if (!table_read(assignment, table_path, expectation->rows, err))
        return false;
    g_autofree char *path = limits_path(table_path);
    if (!file_exists_in(path, NULL))
        return parse_limits(expectation, path, "", err);
    g_autofree char *text = tidy_read(path, err);
    if (!text)
        return false;
    return parse_limits(expectation, path, text, err);
}

/* A name that is no file may be that of the folder of a table that is shipped with the program. */
static bool load(struct expectation *expectation, const struct assignment *assignment,
                 const char *name, GError **err)
{
    if (!file_exists_in(name, NULL)) {
        g_autofree char *path = g_build_filename("expected", name, SHIPPED_TABLE, NULL);
        g_autofree char *table = data_read(path, NULL);
        if (table)
            return load_shipped(expectation, assignment, path, table, err);
    }
    return load_files(expectation, assignment, name, err);
}

struct expectation *expectation_load(const struct assignment *assignment, const char *table_path,
                                     GError **err)
{
    g_autoptr(expectation_t) expectation = new_zeroed(1, sizeof *expectation);
    expectation->rows = run_array_new();
    if (!load(expectation, assignment, table_path, err))
        return NULL;
    return g_steal_pointer(&expectation);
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
