#include "cmd/runs.h"

#include "run/checkout.h"

struct point {
    char *folder;
    char *defines;
};

static void point_clear(void *data)
{
    g_free(((struct point *)data)->folder);
    g_free(((struct point *)data)->defines);
}

static GArray *points_new(void)
{
    GArray *points = g_array_new(false, false, sizeof(struct point));
    g_array_set_clear_func(points, point_clear);
    return points;
}

/* Vortex turns a feature on with X_ENABLE and off with X_DISABLE. */
static char *define_of(const char *name, const char *value)
{
    const char *prefix = g_str_has_prefix(name, "VX_") ? "" : "VX_CFG_";
    int stem = (int)strlen(name) - (g_str_has_suffix(name, "_ENABLE") ? 7 : 0);
    if (g_str_equal(value, "on") || g_str_equal(value, "off"))
        return g_strdup_printf("-D%s%.*s_%s", prefix, stem, name,
                               value[1] == 'n' ? "ENABLE" : "DISABLE");
    return g_strdup_printf("-D%s%s=%s", prefix, name, value);
}

/* Every combination of the sweeps' values. */
static GArray *list_points(const struct runs_request *request, GError **err)
{
    g_autoptr(GArray) points = points_new();
    struct point start = {g_strdup(request->out),
                          g_strdup(request->defines ? request->defines : "")};
    g_array_append_val(points, start);
    for (char **sweep = request->sweeps; sweep && *sweep; sweep++) {
        if (!g_regex_match_simple("^\\w+=\\w+(,\\w+)*$", *sweep, G_REGEX_RAW, 0)) {
            error_set(err, ERROR_OTHER, "--sweep takes NAME=VALUE,VALUE, not '%s'", *sweep);
            return NULL;
        }
        g_auto(GStrv) words = g_strsplit_set(*sweep, "=,", -1);
        g_autoptr(GArray) earlier = g_steal_pointer(&points);
        points = points_new();
        for (guint i = 0; i < earlier->len; i++) {
            const struct point *from = &g_array_index(earlier, struct point, i);
            for (char **value = words + 1; *value; value++) {
                g_autofree char *define = define_of(words[0], *value);
                struct point point = {g_strdup_printf("%s/%s=%s", from->folder, words[0], *value),
                                      g_strchug(g_strjoin(" ", from->defines, define, NULL))};
                g_array_append_val(points, point);
            }
        }
    }
    return g_steal_pointer(&points);
}

static struct matrix matrix_of(const struct runs_request *request, const char *defines)
{
    return (struct matrix){request->drivers, request->cores,     request->apps,
                           defines,          request->arguments, .label = request->label};
}

bool runs_check(const struct runs_request *request, GError **err)
{
    struct matrix matrix = matrix_of(request, request->defines);
    g_autoptr(GArray) points = matrix_check(&matrix, err) ? list_points(request, err) : NULL;
    return points != NULL;
}

bool runs_perform(const struct runs_request *request, const struct build *build,
                  matrix_finisher *finish, GPtrArray *logs, GError **err)
{
    const char *launcher = request->launcher ? request->launcher : CHECKOUT_LAUNCHER;
    g_autoptr(GArray) points = list_points(request, err);
    if (!points || process_lock(request->out, err) < 0)
        return false;
    g_autoptr(json_t) provenance = build_provenance(build, launcher);
    struct context context = {.launcher = launcher,
                              .source = build->source,
                              .build = build->folder,
                              .seconds = request->seconds};
    process_catch_signals();
    for (guint i = 0; i < points->len; i++) {
        const struct point *point = &g_array_index(points, struct point, i);
        struct matrix matrix = matrix_of(request, point->defines);
        matrix.finish = finish;
        matrix.build = build;
        if (request->sweeps)
            progress("%s:", point->folder);
        if (!matrix_run(&matrix, &context, provenance, point->folder, request->fresh, logs, err))
            return false;
    }
    return true;
}
