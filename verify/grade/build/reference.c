#include "grade/build/reference.h"

#include "base/file.h"
#include "grade/evidence/reference.h"
#include "patch/resolve.h"
#include "vortex/job/copy.h"
#include "vortex/run/matrix.h"
#include "vortex/run/record.h"
#include "vortex/source/series.h"
#include "vortex/source/types.h"

#define HANDOUT_PATCH "handout.patch"
#define MAKER "grade"
#define SECONDS 7200 /* for each run; four cores of RTL are slow to build */

static GPtrArray *select_patches(const struct series *series, int parts)
{
    return series_select(series->patches, series_selection(parts == 1, false, false));
}

static bool follow_handout(const struct assignment *assignment, struct tree *tree, GError **err)
{
    g_autofree char *text = assignment_read(assignment, HANDOUT_PATCH, NULL, err);
    if (!text)
        return false;
    g_autoptr(patch_t) patch = patch_parse(HANDOUT_PATCH, text, err);
    if (!patch)
        return false;
    g_autofree char *diff = resolve_patch(patch, tree, err);
    return diff != NULL;
}

struct tree *reference_tree(const struct store *store, int parts, enum reference_kind kind,
                            GError **err)
{
    g_autoptr(series_t) series = series_load(store->assignment, NULL, err);
    if (!series)
        return NULL;
    g_autoptr(tree_t) tree = tree_new(file_read_in, store->base_folder);
    g_autoptr(GPtrArray) patches = select_patches(series, parts);
    g_autoptr(GPtrArray) diffs = resolve_series(patches, tree, err);
    if (!diffs)
        return NULL;
    if (kind == REFERENCE_OF_HANDOUT && !follow_handout(store->assignment, tree, err))
        return NULL;
    return g_steal_pointer(&tree);
}

bool reference_logs_are_ours(const char *folder)
{
    g_autoptr(GPtrArray) names = file_list(folder, NULL);
    g_auto(run_record_t) record = {0};
    run_record_load(&record, folder, NULL);
    return !file_exists_in(folder, NULL) ||
           (names && names->len == file_exists_in(folder, REFERENCE_HANDOUT)) ||
           !g_strcmp0(record.maker, MAKER);
}

/* One kind of reference while its logs are made. */
struct making {
    const struct store *store;
    struct pool_size size;
    const struct workspace *workspace;
};

/* It has both parts, so that the logs of the first still stand when the second is asked for. */
static struct build *set_up(const struct making *making, enum reference_kind kind, GError **err)
{
    const struct workspace *workspace = making->workspace;
    g_autoptr(tree_t) tree = reference_tree(making->store, PART_COUNT, kind, err);
    if (!tree)
        return NULL;
    if (!tree_write(tree, workspace->source, err))
        return NULL;
    g_autofree char *log = g_build_filename(workspace->build, "prepare.launch", NULL);
    return workspace_prepare(workspace, SECONDS, log, err);
}

static bool make_logs(const struct making *making, enum reference_kind kind, int parts,
                      const char *folder, GError **err)
{
    const struct store *store = making->store;
    g_autoptr(series_t) series = series_load(store->assignment, NULL, err);
    if (!series)
        return false;
    g_autoptr(GPtrArray) patches = select_patches(series, PART_COUNT);
    g_autofree char *digest = series_digest(patches);
    g_autoptr(build_t) build = set_up(making, kind, err);
    if (!build)
        return false;
    g_autoptr(job_list_t) jobs =
        job_list_new(folder, (struct job_options){.launcher = making->workspace->launcher,
                                                  .tooldir = making->workspace->tooldir,
                                                  .seconds = SECONDS,
                                                  .size = making->size});
    const struct matrix matrix = {.drivers = parts == 1 ? model_names[MODEL_SIMX] : BOTH_MODELS,
                                  .keeping = KEEP_CURRENT,
                                  .maker = MAKER,
                                  .revision = store->setup.revision,
                                  .series = digest,
                                  .wanted = students_run};
    if (!matrix_plan(store->assignment, &matrix, build, folder, jobs, NULL, err))
        return false;
    return job_list_run(jobs, err);
}

static bool make_all_logs(const struct making *making, int parts, const char *folder, GError **err)
{
    const char *base = making->store->base_folder;
    g_autofree char *second = g_build_filename(folder, REFERENCE_HANDOUT, NULL);
    bool both = vortex_reads_freed_owner(base);
    if (!copy_tree(base, making->workspace->source, COPY_FILES, err))
        return false;
    /* An empty second folder shows a later run that it is still to be filled. */
    if (!file_make_folder(both ? second : folder, err))
        return false;
    if (!make_logs(making, REFERENCE_OF_SERIES, parts, folder, err))
        return false;
    if (!both)
        return true;
    return make_logs(making, REFERENCE_OF_HANDOUT, 1, second, err);
}

/* No student's code is in it, so it needs no sandbox. */
bool reference_logs_make(const struct store *store, struct pool_size size, int parts,
                         const char *folder, GError **err)
{
    g_autofree char *top = store_path(store, "work/changes", "reference", "");
    g_autoptr(workspace_t) workspace = workspace_below(&store->setup.layout, top);
    const struct making making = {.store = store, .size = size, .workspace = workspace};
    progress("Making the reference's logs in %s", folder);
    file_remove_tree(top);
    bool made = make_all_logs(&making, parts, folder, err);
    file_remove_tree(top);
    return made;
}
