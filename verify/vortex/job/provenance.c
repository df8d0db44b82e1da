#include "vortex/job/provenance.h"

#include "base/file.h"
#include "base/text.h"
#include "patch/apply.h"
#include "process/process.h"
#include "vortex/job/resume.h"

char *source_revision(const char *source)
{
    char *commit = file_exists_in(source, ".git")
                       ? process_output(source, ARGV("git", "rev-parse", "HEAD"), NULL)
                       : NULL;
    return commit ? commit : g_strdup("unknown");
}

char *source_app_digest(const char *source, const char *app)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    g_autofree char *folder = g_path_is_absolute(app)
                                  ? g_strdup(app)
                                  : g_build_filename(source, "tests/regression", app, NULL);
    g_autoptr(GPtrArray) names = file_list(folder, NULL);
    for (guint i = 0; names && i < names->len; i++) {
        if (!text_matches("^Makefile$|\\.(c|cpp|h|S)$", names->pdata[i]))
            continue;
        g_autofree char *text = file_read_in(folder, names->pdata[i]);
        g_checksum_update(sum, names->pdata[i], -1);
        g_checksum_update(sum, (const guchar *)(text ? text : ""), -1);
    }
    return g_strndup(g_checksum_get_string(sum), names ? 16 : 0);
}

static char *read_committed(const char *source, const char *path)
{
    return git_read_file(source, "HEAD", path);
}

static bool differs_by_series(struct tree *now, struct tree *committed, const char *path)
{
    if (!text_in(now->changed, path) && !text_in(committed->changed, path))
        return false;
    const char *texts[] = {tree_get(now, path), tree_get(committed, path)};
    g_autofree char *first = text_substitute("\r", "", texts[0] ? texts[0] : "");
    g_autofree char *second = text_substitute("\r", "", texts[1] ? texts[1] : "");
    return g_str_equal(first, second);
}

/* The inputs and submodules that git tracks, and that differ from the commit by more than the
 * series. */
static json_t *list_edits(const char *source, const json_t *inputs)
{
    g_autofree char *listed =
        file_exists_in(source, ".git")
            ? process_output(source,
                             ARGV("git", "--no-optional-locks", "-c", "core.quotePath=false", "-c",
                                  "core.fileMode=false", "diff", "--name-only", "--no-renames",
                                  "--ignore-submodules=untracked", "HEAD", "--"),
                             NULL)
            : NULL;
    g_autoptr(GPtrArray) paths = text_lines(listed ? listed : "");
    g_autoptr(tree_t) now = apply_unpatched(file_read_in, source);
    g_autoptr(tree_t) committed = paths->len ? apply_unpatched(read_committed, source) : NULL;
    json_t *edits = json_array();
    for (guint i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        g_autofree char *records = g_build_filename(path, ".git", NULL);
        if ((json_object_get(inputs, path) || file_exists_in(source, records)) &&
            !differs_by_series(now, committed, path))
            json_array_append_new(edits, json_text(path));
    }
    return edits;
}

static json_t *digests_of(json_t *inputs)
{
    g_autofree char *sources = inputs_digest(inputs, SCOPE_SOURCES);
    g_autofree char *build = inputs_digest(inputs, SCOPE_BUILD);
    return json_pack("{ss ss}", "sources", sources, "build", build);
}

json_t *build_provenance(const struct build *build, const char *launcher)
{
    g_auto(rebuild_t) rebuild;
    rebuild_init(&rebuild, build, NULL, NULL);
    g_autofree char *revision = source_revision(build->source);
    g_autofree char *series = apply_digest(build->source);
    g_autofree char *environment = inputs_environment(rebuild.inputs, build);
    g_autofree char *date = process_output(
        build->source, ARGV("git", "show", "-s", "--format=%ct", revision, "--"), NULL);
    json_t *provenance = json_pack("{so sI so}", "revision", json_text(revision), "date",
                                   (json_int_t)(date ? g_ascii_strtoll(date, NULL, 10) : 0),
                                   "series", json_text(series ? series : "none"));
    json_object_update_new(provenance, digests_of(rebuild.inputs));
    json_object_update_new(provenance,
                           json_pack("{ss sO so so}", "environment", environment, "toolchain",
                                     build->toolchain, "commands",
                                     identity_of_commands(ARGV(launcher), ARGV(build->folder)),
                                     "edits", list_edits(build->source, rebuild.inputs)));
    return provenance;
}

bool provenance_holds(const json_t *provenance, json_t *inputs, GError **err)
{
    g_autoptr(json_t) now = digests_of(inputs);
    return resume_compare(provenance, now).currency == RESUME_CURRENT ||
           FAIL(err, "the checkout or its build folder was changed between two runs");
}
