#include "cmd/profile_runs.h"

#include "base/file.h"
#include "base/text.h"
#include "vortex/job/checkout.h"
#include "vortex/log/cursor.h"
#include "vortex/profile/experiment.h"
#include "vortex/profile/listing.h"

#define MOST_WINDOW 100000 /* cycles */

/* The listing is saved at once, since the user may go on to edit the kernel's source. */
static bool save_listing(const struct run *run, const struct build *build, const char *kernels,
                         GError **err)
{
    g_autofree char *tools = g_path_get_dirname(build->tools.of[TOOL_KERNEL]);
    g_autofree char *objdump = g_build_filename(tools, PROFILE_OBJDUMP, NULL);
    g_autoptr(GPtrArray) elfs = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) names = file_list(kernels, NULL);
    for (guint i = 0; names && i < names->len; i++)
        if (g_str_has_suffix(names->pdata[i], ".elf"))
            g_ptr_array_add(elfs, g_build_filename(kernels, names->pdata[i], NULL));
    g_autoptr(GError) error = NULL;
    g_autoptr(listing_t) listing = NULL;
    if (run->profiles->len && elfs->len)
        listing = listing_make(objdump, elfs, run, &error);
    if (!listing)
        progress("        no disassembly, so name the kernel with --elf: %s",
                 error ? error->message : "the app left no ELF file");
    return listing_save(listing, run, err);
}

static bool check_window(const char *window, GError **err)
{
    if (!window)
        return true;
    struct cursor cursor = {.at = window};
    uint64_t from = 0;
    uint64_t to = 0;
    cursor_number(&cursor, &from);
    cursor_expect(&cursor, "-");
    cursor_number(&cursor, &to);
    if (cursor_matched(&cursor) && from < to && to - from <= MOST_WINDOW)
        return true;
    return FAIL(err, "--window takes FROM-TO, at most %d cycles apart, not '%s'", MOST_WINDOW,
                window);
}

static bool plan_experiment(const struct assignment *assignment, struct runs_request request,
                            const struct build *build, const struct experiment *experiment,
                            struct job_list *jobs, GError **err)
{
    g_autofree char *defines = experiment_defines(experiment, build, request.defines, err);
    if (!defines)
        return false;
    g_autofree char *out =
        g_build_filename(request.out, PROFILE_EXPERIMENTS, experiment->name, NULL);
    g_autofree char *ideal =
        g_strconcat("VX_SCRB_IDEAL=", experiment->setting ? "none" : experiment->name, NULL);
    request.out = out;
    request.defines = defines;
    request.drivers = (char *)model_names[MODEL_SIMX];
    return runs_plan(assignment, &request, build, (struct matrix){.variables = ARGV(ideal)}, jobs,
                     NULL, err);
}

bool profile_runs_make(const struct assignment *assignment, struct runs_request *request,
                       const char *window, const char *what_if, GPtrArray *logs, GError **err)
{
    if (!request->drivers)
        request->drivers = g_strdup(model_names[MODEL_SIMX]);
    if (!request->cores)
        request->cores = g_strdup("1");
    g_auto(GStrv) models = cmd_models(request->drivers, err);
    if (!models)
        return false;
    if (!check_window(window, err))
        return false;
    if (!runs_check(request, err))
        return false;
    bool has_simx = g_strv_contains((const char *const *)models, model_names[MODEL_SIMX]);
    if (what_if && (request->sweeps || !has_simx))
        return FAIL(err, "--what-if runs on simx, and not within a sweep");
    g_autoptr(GPtrArray) chosen = experiments_choose(what_if, err);
    if (!chosen)
        return false;
    g_autoptr(build_t) build = checkout_open_build(request->build, err);
    if (!build)
        return false;
    if (!file_exists_in(build->source, PROFILE_HEADER))
        return FAIL(
            err, "%s lacks the present profile; run 'vxstall apply --profile', and configure again",
            build->source);
    text_replace(&request->defines, g_strjoin(" ", PROFILE_DEFINE, request->defines, NULL));
    g_autoptr(job_list_t) jobs = runs_start(request, build, err);
    if (!jobs)
        return false;
    /* A kernel that OpenCL takes from its cache is not converted again. */
    const struct matrix extras = {
        .window = window, .variables = ARGV("POCL_KERNEL_CACHE=0"), .finish = save_listing};
    if (!runs_plan(assignment, request, build, extras, jobs, logs, err))
        return false;
    for (guint i = 0; i < chosen->len; i++)
        if (!plan_experiment(assignment, *request, build, chosen->pdata[i], jobs, err))
            return false;
    return job_list_run(jobs, err);
}
