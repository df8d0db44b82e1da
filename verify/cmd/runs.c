#include "cmd/runs.h"

#include "process/lock.h"
#include "vortex/job/checkout.h"
#include "vortex/run/sweep.h"

static struct matrix matrix_of(const struct runs_request *request, const struct sweep_point *point)
{
    return (struct matrix){.drivers = request->drivers,
                           .cores = request->cores,
                           .apps = request->apps,
                           .defines = point->defines,
                           .arguments = point->arguments,
                           .label = request->label,
                           .sweeps = request->sweeps,
                           .must_show_settings = request->sweeps != NULL,
                           .keeping = request->fresh ? KEEP_NONE : KEEP_ALL};
}

static GArray *list_points(const struct runs_request *request, const struct build *build,
                           GError **err)
{
    struct sweep_point start = {
        .folder = request->out, .defines = request->defines, .arguments = request->arguments};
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
    if (!cmd_check_pool(request->size, err))
        return false;
    g_autoptr(GArray) points = list_points(request, NULL, err);
    return points != NULL;
}

struct job_options runs_job_options(const struct runs_request *request)
{
    return (struct job_options){.launcher =
                                    request->launcher ? request->launcher : CHECKOUT_LAUNCHER,
                                .seconds = request->seconds,
                                .size = request->size};
}

struct job_list *runs_start(const struct runs_request *request, const struct build *build,
                            GError **err)
{
    g_autoptr(GArray) points = list_points(request, build, err);
    if (!points)
        return NULL;
    if (lock_folder(request->out, err) < 0)
        return NULL;
    process_catch_signals();
    return job_list_new(request->out, runs_job_options(request));
}

bool runs_plan(const struct assignment *assignment, const struct runs_request *request,
               const struct build *build, struct matrix extras, struct job_list *jobs,
               GPtrArray *logs, GError **err)
{
    g_autoptr(GArray) points = list_points(request, NULL, err);
    if (!points)
        return false;
    for (guint i = 0; i < points->len; i++) {
        const struct sweep_point *point = &g_array_index(points, struct sweep_point, i);
        struct matrix matrix = matrix_of(request, point);
        matrix.finish = extras.finish;
        matrix.window = extras.window;
        matrix.variables = extras.variables;
        if (!matrix_plan(assignment, &matrix, build, point->folder, jobs, logs, err))
            return false;
    }
    return true;
}
