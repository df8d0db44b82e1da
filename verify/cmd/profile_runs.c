#include "cmd/profile_runs.h"

#include "base/file.h"
#include "base/text.h"
#include "vortex/job/checkout.h"
#include "vortex/profile/experiment.h"
#include "vortex/profile/listing.h"

#define MOST_WINDOW 100000 /* cycles */

struct kernels {
    const struct build *build;
    const char *folder; /* where the patched Vortex keeps a copy of each kernel that it converts */
};

static void add_elfs(GPtrArray *elfs, const char *folder)
{
    g_autoptr(GPtrArray) names = file_list(folder, NULL);
    for (guint i = 0; names && i < names->len; i++)
        if (g_str_has_suffix(names->pdata[i], ".elf"))
            g_ptr_array_add(elfs, g_build_filename(folder, names->pdata[i], NULL));
}

/* The next run may build the kernel anew, so its listing is saved at once. */
static bool save_listing(const struct run *run, const void *data, GError **err)
{
    const struct kernels *kernels = data;
    g_autofree char *tools = g_path_get_dirname(json_get_text(kernels->build->tools, "kernel"));
    g_autofree char *objdump = g_build_filename(tools, PROFILE_OBJDUMP, NULL);
    g_autofree char *folder =
        run->folder ? g_canonicalize_filename(run->folder, kernels->build->folder) : NULL;
    g_autoptr(GPtrArray) elfs = g_ptr_array_new_with_free_func(g_free);
    if (folder)
        add_elfs(elfs, folder);
    add_elfs(elfs, kernels->folder);
    g_autoptr(GError) error = NULL;
    g_autoptr(json_t) listing =
        run->profiles->len && elfs->len ? listing_make(objdump, elfs, run, &error) : NULL;
    if (!listing)
        progress("        no disassembly, so name the kernel with --elf: %s",
                 error ? error->message : "the app left no ELF file");
    file_remove_tree(kernels->folder);
    return file_make_folder(kernels->folder, err) && listing_save(listing, run, err);
}

static bool check_window(const char *window, GError **err)
{
    const char *rest = window;
    uint64_t from;
    uint64_t to;
    return !window ||
           (text_number(&rest, &from) && text_skip(&rest, "-") && text_number(&rest, &to) &&
            !*rest && from < to && to - from <= MOST_WINDOW) ||
           FAIL(err, "--window takes FROM-TO, at most %d cycles apart, not '%s'", MOST_WINDOW,
                window);
}

static bool run_experiment(const struct assignment *assignment, struct runs_request request,
                           const struct build *build, const struct experiment *experiment,
                           GError **err)
{
    g_autofree char *out =
        g_build_filename(request.out, PROFILE_EXPERIMENTS, experiment->name, NULL);
    g_autofree char *defines = experiment_defines(experiment, build, request.defines, err);
    g_autofree char *ideal =
        g_strconcat("VX_SCRB_IDEAL=", experiment->setting ? "none" : experiment->name, NULL);
    g_autoptr(GPtrArray) logs = g_ptr_array_new_with_free_func(g_free);
    request.out = out;
    request.defines = defines;
    request.drivers = (char *)model_names[MODEL_SIMX];
    progress("What if %s:", experiment->sentence);
    return defines && runs_perform(assignment, &request, build,
                                   (struct matrix){.variables = ARGV(ideal)}, logs, err);
}

bool profile_runs_make(const struct assignment *assignment, struct runs_request *request,
                       const char *window, const char *what_if, GPtrArray *logs, GError **err)
{
    request->drivers = request->drivers ? request->drivers : g_strdup(model_names[MODEL_SIMX]);
    request->cores = request->cores ? request->cores : g_strdup("1");
    g_auto(GStrv) models = cmd_models(request->drivers, err);
    if (!models || !check_window(window, err) || !runs_check(request, err))
        return false;
    if (what_if &&
        (request->sweeps || !g_strv_contains((const char *const *)models, model_names[MODEL_SIMX])))
        return FAIL(err, "--what-if runs on simx, and not within a sweep");
    g_autoptr(GPtrArray) chosen = what_if ? experiments_choose(what_if, err) : g_ptr_array_new();
    g_autoptr(build_t) build = chosen ? checkout_open_build(request->build, err) : NULL;
    if (!build)
        return false;
    if (!file_exists_in(build->source, PROFILE_HEADER))
        return FAIL(
            err, "%s lacks the present profile; run 'vxstall apply --profile', and configure again",
            build->source);
    text_replace(&request->defines, g_strjoin(" ", PROFILE_DEFINE, request->defines, NULL));
    g_autofree char *folder = g_dir_make_tmp("vxstall-XXXXXX", err);
    if (!folder)
        return false;
    /* A kernel that OpenCL takes from its cache is not converted again. */
    g_autofree char *kept = g_strconcat("VX_SCRB_KERNELS=", folder, NULL);
    struct matrix hooks = {.finish = save_listing,
                           .data = &(struct kernels){build, folder},
                           .window = window,
                           .variables = ARGV(kept, "POCL_KERNEL_CACHE=0")};
    bool made = runs_perform(assignment, request, build, hooks, logs, err);
    file_remove_tree(folder);
    for (guint i = 0; i < chosen->len && made; i++)
        made = run_experiment(assignment, *request, build, chosen->pdata[i], err);
    return made;
}
