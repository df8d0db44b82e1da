#include "vortex/job/worker.h"

#include "base/file.h"
#include "base/text.h"
#include "vortex/job/command.h"
#include "vortex/job/copy.h"

#include <unistd.h>

static const struct field launched_fields[] = {
    {"ending", FIELD_INTEGER, MEMBER(struct launched, end.ending), .most = ENDING_OUTPUT_LIMIT},
    {"status", FIELD_INTEGER, MEMBER(struct launched, end.status)},
    {"seconds", FIELD_NUMBER, MEMBER(struct launched, end.seconds)},
    {"app_sources", FIELD_TEXT, MEMBER(struct launched, app_sources)},
    {"includes", FIELD_TEXTS, MEMBER(struct launched, includes)},
};
static const struct schema launched_schema = {FIELDS(struct launched, launched_fields)};

static const struct field result_fields[] = {
    {"launched", FIELD_LIST, MEMBER(struct job_result, launched), .schema = &launched_schema},
    {"error", FIELD_TEXT, MEMBER(struct job_result, error)},
};
const struct schema job_result_schema = {FIELDS(struct job_result, result_fields),
                                         .format = "vxstall-job-result", .version = 1};

typedef struct worker {
    const char *folder;
    const char *key;
    struct job job;
    struct job_result result;
    struct build *build; /* the user's own, by which the inputs are known */
    char *scratch;       /* NULL unless the job runs in a copy */
    char *root;          /* of that copy, in scratch */
} worker_t;

static void worker_clear(struct worker *worker)
{
    if (worker->scratch)
        file_remove_tree(worker->scratch);
    g_free(worker->scratch);
    g_free(worker->root);
    g_clear_pointer(&worker->build, build_free);
    record_clear(&job_schema, &worker->job);
    record_clear(&job_result_schema, &worker->result);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(worker_t, worker_clear)

char *worker_job_path(const char *folder, const char *key)
{
    return g_strdup_printf("%s/%s.json", folder, key);
}

char *worker_result_path(const char *folder, const char *key)
{
    return g_strdup_printf("%s/%s.result.json", folder, key);
}

char *worker_log_path(const char *folder, const char *key, guint launch)
{
    return g_strdup_printf("%s/%s-%u.launch", folder, key, launch);
}

char *worker_kernels_path(const char *folder, const char *key, guint launch)
{
    return g_strdup_printf("%s/%s-%u.kernels", folder, key, launch);
}

/* The copy is on the machine's own disk, since a cluster's shared one is slow to build on. */
static bool enter_copy(struct worker *worker, GError **err)
{
    g_autofree char *scratch = g_dir_make_tmp("vxstall-XXXXXX", err);
    if (!scratch)
        return false;
    worker->scratch = file_real_path(scratch);
    worker->root = g_build_filename(worker->scratch, "copy", NULL);
    struct workspace *workspace = &worker->job.workspace;
    g_autoptr(GHashTable) scripts = text_table_new();
    g_autoptr(GPtrArray) paths = command_scripts(ARGV(workspace->launcher), ARGV(workspace->build));
    for (guint i = 0; i < paths->len; i++)
        inputs_add_file(scripts, paths->pdata[i]);
    if (!copy_inputs(worker->build, scripts, workspace->build, worker->root, err))
        return false;
    text_replace(&workspace->build, g_build_filename(worker->root, worker->build->folder, NULL));
    GString *launcher = g_string_new(workspace->launcher);
    g_autofree char *own = g_strconcat(worker->build->folder, "/", NULL);
    g_autofree char *copied = g_strconcat(workspace->build, "/", NULL);
    g_string_replace(launcher, own, copied, 0);
    text_replace(&workspace->launcher, g_string_free(launcher, false));
    return true;
}

/* Paths in the kernel and its line table are mapped back, so that it is the same in any copy. */
static void map_paths_back(const struct worker *worker, struct launch *launch)
{
    for (guint i = 0; i < launch->variables->len; i++) {
        char **variable = (char **)&launch->variables->pdata[i];
        if (g_str_has_prefix(*variable, "VX_CFLAGS="))
            text_replace(variable,
                         g_strdup_printf("%s -ffile-prefix-map=%s=", *variable, worker->root));
    }
}

/* Copies what a launch needs of the build folder and of a user's own app, and points it there. */
static bool copy_for(const struct worker *worker, const struct rebuild *rebuild,
                     struct launch *launch, GError **err)
{
    const struct build *build = worker->build;
    if (!copy_inputs(build, rebuild->inputs, build->folder, worker->root, err))
        return false;
    map_paths_back(worker, launch);
    if (!g_path_is_absolute(launch->app))
        return true;
    if (!file_below(launch->app, build->folder) &&
        !copy_inputs(build, rebuild->inputs, launch->app, worker->root, err))
        return false;
    text_replace(&launch->app, g_build_filename(worker->root, launch->app, NULL));
    return true;
}

/* Files that are there already keep their times, and so what was built from them. */
static bool place_files(const struct job *job, const struct launch *launch, GError **err)
{
    g_autoptr(GPtrArray) names = file_list(launch->files, err);
    if (!names)
        return false;
    g_autofree char *app = g_build_filename(job->workspace.build, launch->app, NULL);
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *path = g_build_filename(launch->files, names->pdata[i], NULL);
        g_autofree char *text = command_log(path, err);
        if (!text)
            return false;
        if (!file_update_in(app, names->pdata[i], text, err))
            return false;
    }
    return true;
}

/* The build folder that the commands work in. It points into the worker. */
static struct build working_build(const struct worker *worker)
{
    struct build build = *worker->build;
    build.folder = worker->job.workspace.build;
    return build;
}

/* The next launch may build the app anew. */
static bool keep_kernels(const struct worker *worker, const char *app, const char *kept,
                         GError **err)
{
    const struct build build = working_build(worker);
    g_autoptr(GPtrArray) folders = build_app_folders(&build, app);
    for (guint f = 0; f < folders->len; f++) {
        g_autoptr(GPtrArray) names = file_list(folders->pdata[f], NULL);
        for (guint i = 0; names && i < names->len; i++) {
            g_autofree char *from = g_build_filename(folders->pdata[f], names->pdata[i], NULL);
            g_autofree char *to = g_strdup_printf("%s/0-%u-%s", kept, f, (char *)names->pdata[i]);
            if (g_str_has_suffix(from, ".elf") && !copy_tree(from, to, COPY_FILES, err))
                return false;
        }
    }
    return true;
}

/* The compilers' lists of headers go with the copy, so what they name is taken from it now. */
static void note_includes(const struct worker *worker, const struct launch *launch,
                          GHashTable *inputs, GPtrArray *includes)
{
    const struct build build = working_build(worker);
    g_autoptr(GHashTable) named = text_table_new();
    inputs_add_app(named, &build, launch->app, NULL);
    g_autoptr(GPtrArray) paths = text_table_keys(named);
    for (guint i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        if (file_below(path, build.folder) || file_below(path, launch->app))
            continue;
        text_skip(&path, worker->root);
        if (g_hash_table_contains(inputs, path) || inputs_cover(worker->build, path))
            continue;
        inputs_add_file(inputs, path);
        g_ptr_array_add(includes, g_strdup(path));
    }
}

/* Otherwise two jobs could have built their configurations into one folder. */
static bool check_stayed_in_copy(const struct worker *worker, const char *log, GError **err)
{
    g_autofree char *text = command_log(log, err);
    if (!text)
        return false;
    g_autofree char *entered =
        g_strconcat("Entering directory '", worker->build->folder, "/", NULL);
    if (strstr(text, entered))
        return FAIL(err,
                    "the launcher built in %s; with -j or --slurm it must work in the folder that "
                    "it is started in",
                    worker->build->folder);
    return true;
}

static bool make_ready(const struct worker *worker, struct rebuild *rebuild, struct launch *launch,
                       GError **err)
{
    if (!provenance_holds(&worker->job.provenance, rebuild, err))
        return false;
    if (!rebuild_check_configured(rebuild, err))
        return false;
    bool ready =
        worker->root ? copy_for(worker, rebuild, launch, err) : rebuild_begin(rebuild, err);
    if (!ready)
        return false;
    if (!launch->files)
        return true;
    return place_files(&worker->job, launch, err);
}

static bool run_launch(struct worker *worker, guint index, GError **err)
{
    struct launch *launch = worker->job.launches->pdata[index];
    g_autofree char *app = launch->files ? NULL : g_strdup(launch->app);
    g_auto(rebuild_t) rebuild;
    rebuild_init(&rebuild, worker->build, app, launch->arguments);
    if (!make_ready(worker, &rebuild, launch, err))
        return false;
    g_autofree char *kernels = worker_kernels_path(worker->folder, worker->key, index);
    if (launch->keeps_kernels) {
        if (!file_make_folder(kernels, err))
            return false;
        /* The patched Vortex leaves a copy there of each kernel that it converts. */
        g_ptr_array_add(launch->variables, g_strconcat("VX_SCRB_KERNELS=", kernels, NULL));
    }

    g_autofree char *log = worker_log_path(worker->folder, worker->key, index);
    struct process_end end;
    unlink(log);
    if (!job_launch(&worker->job, launch, log, &end, err))
        return false;
    if (!rebuild_end(&rebuild, err))
        return false;
    if (worker->root && !check_stayed_in_copy(worker, log, err))
        return false;
    if (launch->keeps_kernels && !keep_kernels(worker, launch->app, kernels, err))
        return false;

    struct launched *launched = record_new(&launched_schema, NULL);
    launched->end = end;
    if (worker->root && app)
        note_includes(worker, launch, rebuild.inputs, launched->includes);
    launched->app_sources = inputs_digest(rebuild.inputs, SCOPE_APPS);
    g_ptr_array_add(worker->result.launched, launched);
    return true;
}

static bool run_launches(struct worker *worker, const char *result_path, GError **err)
{
    worker->build = build_open(worker->job.workspace.build, err);
    if (!worker->build)
        return false;
    if (worker->job.in_copy && !enter_copy(worker, err))
        return false;
    for (guint i = worker->result.launched->len; i < worker->job.launches->len; i++) {
        if (!run_launch(worker, i, err))
            return false;
        if (!record_save(&job_result_schema, &worker->result, result_path, err))
            return false;
    }
    return true;
}

bool worker_run(const struct job *job, const char *folder, const char *key, GError **err)
{
    g_auto(worker_t) worker = {.folder = folder, .key = key};
    record_copy(&job_schema, &worker.job, job);
    g_autofree char *result_path = worker_result_path(folder, key);
    record_load(&job_result_schema, &worker.result, result_path, NULL);
    g_autoptr(GError) error = NULL;
    if (run_launches(&worker, result_path, &error))
        return true;
    if (!process_goes_on(err))
        return false;
    text_replace(&worker.result.error, g_strdup(error->message));
    return record_save(&job_result_schema, &worker.result, result_path, err);
}

bool worker_run_stored(const char *key, void *folder, GError **err)
{
    g_autofree char *path = worker_job_path(folder, key);
    struct job job = {0};
    bool done = record_load(&job_schema, &job, path, err);
    if (done)
        done = worker_run(&job, folder, key, err);
    record_clear(&job_schema, &job);
    return done;
}
