#include "grade/build/reference_runs.h"

#include "base/file.h"
#include "grade/evidence/reference.h"
#include "patch/apply.h"
#include "patch/resolve.h"
#include "vortex/job/provenance.h"
#include "vortex/run/matrix.h"
#include "vortex/source/series.h"
#include "vortex/source/types.h"

#include <unistd.h>

#define HANDOUT_PATCH "handout.patch"
#define MAKER "grade"
#define SECONDS 7200 /* for each run; four cores of RTL are slow to build */

bool reference_runs_are_ours(const char *folder)
{
    g_autoptr(GPtrArray) names = file_list(folder, NULL);
    g_autofree char *path = g_build_filename(folder, MATRIX_RECORD, NULL);
    g_autoptr(json_t) record = stored_load(path, MATRIX_FORMAT, MATRIX_VERSION, NULL);
    return !file_exists_in(folder, NULL) ||
           (names && names->len == file_exists_in(folder, REFERENCE_HANDOUT)) ||
           g_str_equal(json_get_text(record, "maker"), MAKER);
}

bool reference_runs_follow_handout(const struct assignment *assignment, struct tree *tree,
                                   GError **err)
{
    g_autofree char *text = assignment_read(assignment, HANDOUT_PATCH, NULL, err);
    g_autoptr(patch_t) patch = text ? patch_parse(HANDOUT_PATCH, text, err) : NULL;
    g_autofree char *diff = patch ? resolve_patch(patch, tree, err) : NULL;
    return diff != NULL;
}

static bool run_all(const struct assignment *assignment, const struct setup *setup,
                    const struct context *context, int parts, const char *folder, GError **err)
{
    g_autofree char *log = g_build_filename(context->build, "prepare.launch", NULL);
    g_autoptr(build_t) build =
        command_prepare_or_fail(context, log, err) ? build_open(context->build, err) : NULL;
    if (!build)
        return false;
    g_autoptr(json_t) provenance = build_provenance(build, setup->launcher);
    json_object_update_new(provenance,
                           json_pack("{ss ss}", "revision", setup->revision, "maker", MAKER));
    g_autoptr(GPtrArray) logs = g_ptr_array_new_with_free_func(g_free);
    for (enum part part = 0; (int)part < parts; part++) {
        const struct matrix runs[] = {{model_names[part], .cores = "1"},
                                      {model_names[part], "4", .apps = "sgemm"}};
        for (size_t i = 0; i < G_N_ELEMENTS(runs); i++)
            if (!matrix_run(assignment, &runs[i], context, build, provenance, folder, KEEP_CURRENT,
                            logs, err))
                return false;
    }
    return true;
}

/* No student's code is in it, so it needs no sandbox. */
bool reference_runs_make(const struct store *store, int parts, const char *folder, GError **err)
{
    const struct assignment *assignment = store->assignment;
    const struct setup *setup = &store->setup;
    g_autofree char *top = store_path(store, "work/changes", "reference", "");
    g_autofree char *base = store_path(store, "work", "base/.", "");
    g_autofree char *source = g_canonicalize_filename(setup->source, top);
    g_autofree char *build = g_canonicalize_filename(setup->build, top);
    progress("Making the reference's logs in %s", folder);
    file_remove_tree(top);
    g_autofree char *copied = file_make_folder(source, err)
                                  ? process_output(NULL, ARGV("cp", "-a", base, source), err)
                                  : NULL;
    struct context context = {setup->prepare, setup->launcher, source,
                              build,          SECONDS,         .tooldir = setup->tooldir};
    g_autofree char *second = g_build_filename(folder, REFERENCE_HANDOUT, NULL);
    bool both = vortex_reads_freed_owner(base);
    g_autoptr(series_t) series = copied ? series_load(assignment, NULL, err) : NULL;
    bool made = series && apply_series(source, series, (struct selection){0}, err) >= 0 &&
                file_make_folder(build, err) && file_make_folder(both ? second : folder, err) &&
                run_all(assignment, setup, &context, parts, folder, err);
    g_autoptr(tree_t) tree = tree_new(file_read_in, source);
    if (made && both)
        made = reference_runs_follow_handout(assignment, tree, err) &&
               tree_write(tree, source, err) &&
               run_all(assignment, setup, &context, 1, second, err);
    file_remove_tree(top);
    return made;
}
