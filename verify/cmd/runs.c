#include "cmd/runs.h"

#include "process/lock.h"
#include "vortex/job/checkout.h"
#include "vortex/run/sweep.h"

#include <unistd.h>

static struct matrix matrix_of(const struct runs_request *request, const struct sweep_point *point)
{
    return (struct matrix){request->drivers,         request->cores,   request->apps,
                           point->defines,           point->arguments, request->label,
                           .sweeps = request->sweeps};
}

static GArray *list_points(const struct runs_request *request, const struct build *build,
                           GError **err)
{
    struct sweep_point start = {request->out, request->defines, request->arguments};
    g_autoptr(GArray) points = sweep_points(start, request->sweeps, err);
    for (guint i = 0; points && i < points->len; i++) {
        struct matrix matrix = matrix_of(request, &g_array_index(points, struct sweep_point, i));
        /* All points have the same names. */
        if (!matrix_check(&matrix, i ? NULL : build, err))
            return NULL;
    }
    return g_steal_pointer(&points);
}

bool runs_check(const struct runs_request *request, GError **err)
{
    g_autoptr(GArray) points = list_points(request, NULL, err);
    return points != NULL;
}

bool runs_perform(const struct assignment *assignment, const struct runs_request *request,
                  const struct build *build, struct matrix hooks, GPtrArray *logs, GError **err)
{
    const char *launcher = request->launcher ? request->launcher : CHECKOUT_LAUNCHER;
    g_autoptr(GArray) points = list_points(request, build, err);
    int lock = points ? lock_folder(request->out, err) : -1;
    if (lock < 0)
        return false;
    g_autoptr(json_t) provenance = build_provenance(build, launcher);
    struct context context = {.launcher = launcher,
                              .source = build->source,
                              .build = build->folder,
                              .seconds = request->seconds};
    process_catch_signals();
    bool done = true;
    for (guint i = 0; i < points->len && done; i++) {
        const struct sweep_point *point = &g_array_index(points, struct sweep_point, i);
        struct matrix matrix = matrix_of(request, point);
        matrix.finish = hooks.finish;
        matrix.data = hooks.data;
        matrix.window = hooks.window;
        matrix.variables = hooks.variables;
        if (request->sweeps)
            progress("%s:", point->folder);
        done = matrix_run(assignment, &matrix, &context, build, provenance, point->folder,
                          request->fresh ? KEEP_NONE : KEEP_ALL, logs, err);
    }
    lock_release(lock);
    return done;
}
