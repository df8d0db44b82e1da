#include "vortex/study/runner.h"

#include "base/file.h"
#include "base/text.h"
#include "patch/apply.h"
#include "vortex/job/checkout.h"
#include "vortex/job/command.h"
#include "vortex/job/copy.h"
#include "vortex/source/series.h"

#define TREES ".vxstall-trees"

/* The designs that have the same series share a private copy of the checkout. */
struct trees {
    const struct study_runner *runner;
    const struct provenance *origin; /* of the user's checkout */
    const struct workspace *layout;
    const char *folder;
    GHashTable *builds; /* by the list of series */
};

/* Such an edit is usually the one that the series was captured from, and the baseline would have it
 * too. */
static bool check_not_edited(const struct trees *trees, const struct series *series, GError **err)
{
    g_autoptr(GPtrArray) paths = series_paths(series->patches);
    for (guint i = 0; i < paths->len; i++)
        if (text_in(trees->origin->edits, paths->pdata[i]))
            return FAIL(err,
                        "the checkout has an edit of %s, which every design would get; take it "
                        "back, or commit it if you want that",
                        (char *)paths->pdata[i]);
    return true;
}

static bool apply_own(const struct trees *trees, const char *source, const char *folder,
                      GError **err)
{
    g_autoptr(series_t) series = series_load_folder(folder, err);
    if (!series || !check_not_edited(trees, series, err))
        return false;
    int pushed = apply_series(source, series, series_selection(false, false, false), err);
    if (pushed == 0)
        return FAIL(err, "the checkout has %s already, and so would every design", folder);
    return pushed > 0;
}

/* The profile tells the causes, and all of an app's launches. */
static bool patch_tree(const struct trees *trees, const char *source, const struct design *design,
                       GError **err)
{
    const struct study_runner *runner = trees->runner;
    g_autoptr(series_t) ours = series_load(runner->assignment, NULL, err);
    if (!ours)
        return false;
    bool only_simx = model_find(runner->study->driver) == MODEL_SIMX;
    if (apply_series(source, ours, series_selection(only_simx, true, true), err) < 0)
        return false;
    for (guint i = 0; i < design->series->len; i++)
        if (!apply_own(trees, source, design->series->pdata[i], err))
            return false;
    return true;
}

/* A tree's place is part of what its runs were measured on, so it follows from the series alone. */
static struct build *make_tree(const struct trees *trees, const struct design *design,
                               const char *key, GError **err)
{
    g_autofree char *name = text_digest(key);
    g_autofree char *top = g_build_filename(trees->folder, name, NULL);
    g_autofree char *log = g_strconcat(top, ".launch", NULL);
    g_autoptr(workspace_t) workspace = workspace_below(trees->layout, top);
    progress("copying the checkout for %s", design->name);
    if (!copy_sources(trees->runner->build->source, workspace->source, err))
        return NULL;
    if (!patch_tree(trees, workspace->source, design, err))
        return NULL;
    return workspace_prepare(workspace, trees->runner->options.seconds, log, err);
}

static const struct build *tree_of(const struct trees *trees, const struct design *design,
                                   GError **err)
{
    g_autofree char *key = text_join(design->series, "\n");
    struct build *build = g_hash_table_lookup(trees->builds, key);
    if (build)
        return build;
    build = make_tree(trees, design, key, err);
    if (build)
        g_hash_table_insert(trees->builds, g_steal_pointer(&key), build);
    return build;
}

static struct matrix matrix_of(const struct trees *trees, const struct design *design,
                               const struct study_app *app)
{
    return (struct matrix){.drivers = trees->runner->study->driver,
                           .cores = design->cores,
                           .apps = app->app,
                           .defines = design->defines,
                           .arguments = app->arguments,
                           .must_show_settings = true,
                           .keeping = trees->runner->fresh ? KEEP_NONE : KEEP_CURRENT,
                           .maker = "study",
                           .revision = trees->origin->revision,
                           .series = trees->origin->series};
}

static bool check_design(const struct trees *trees, const struct design *design, GError **err)
{
    const struct study *study = trees->runner->study;
    const struct build *build = tree_of(trees, design, err);
    if (!build)
        return false;
    for (guint i = 0; i < study->apps->len; i++) {
        struct matrix matrix = matrix_of(trees, design, study->apps->pdata[i]);
        if (!matrix_check(&matrix, build, err))
            return false;
    }
    return true;
}

static bool plan_design(const struct trees *trees, const struct design *design,
                        struct job_list *jobs, GError **err)
{
    const struct study_runner *runner = trees->runner;
    const struct build *build = tree_of(trees, design, err);
    for (guint i = 0; i < runner->study->apps->len; i++) {
        const struct study_app *app = runner->study->apps->pdata[i];
        g_autofree char *folder = study_folder(runner->out, design, app);
        struct matrix matrix = matrix_of(trees, design, app);
        if (!matrix_plan(runner->assignment, &matrix, build, folder, jobs, NULL, err))
            return false;
    }
    return true;
}

/* Nothing in the output folder changes until every design is known to fit. */
static bool run_designs(const struct trees *trees, GError **err)
{
    const struct study_runner *runner = trees->runner;
    const GPtrArray *designs = runner->study->designs;
    for (guint i = 0; i < designs->len; i++) {
        const struct design *design = designs->pdata[i];
        if (!check_design(trees, design, err)) {
            g_prefix_error(err, "the design %s: ", design->name);
            return false;
        }
    }
    g_autoptr(job_list_t) jobs = job_list_new(runner->out, runner->options);
    for (guint i = 0; i < designs->len; i++)
        if (!plan_design(trees, designs->pdata[i], jobs, err))
            return false;
    if (!file_update_in(runner->out, STUDY_FILE, runner->study->text, err))
        return false;
    return job_list_run(jobs, err);
}

bool study_run(const struct study_runner *runner, GError **err)
{
    g_auto(mirror_t) mirror = {0};
    const struct mirror_request request = {.checkout = runner->build->source,
                                           .build = runner->build->folder,
                                           .launcher = runner->options.launcher};
    if (!mirror_init(&mirror, request, err))
        return false;
    g_autofree char *out = file_real_path(runner->out);
    g_autofree char *folder = g_build_filename(out, TREES, NULL);
    g_autoptr(GHashTable) builds =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)build_free);
    struct provenance *origin = provenance_new(runner->build, runner->options.launcher);
    const struct trees trees = {.runner = runner,
                                .origin = origin,
                                .layout = &mirror.layout,
                                .folder = folder,
                                .builds = builds};
    file_remove_tree(folder);
    bool done = run_designs(&trees, err);
    file_remove_tree(folder);
    record_free(&provenance_schema, origin);
    return done;
}
