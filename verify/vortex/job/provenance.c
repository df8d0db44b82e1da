#include "vortex/job/provenance.h"

#include "base/file.h"
#include "base/text.h"
#include "patch/apply.h"
#include "process/process.h"
#include "vortex/job/command.h"

static const struct field provenance_fields[] = {
    {"revision", FIELD_TEXT, MEMBER(struct provenance, revision)},
    {"date", FIELD_INTEGER, MEMBER(struct provenance, date), .optional = true, .incidental = true},
    {"series", FIELD_TEXT, MEMBER(struct provenance, series)},
    {"sources", FIELD_TEXT, MEMBER(struct provenance, sources)},
    {"build", FIELD_TEXT, MEMBER(struct provenance, build)},
    {"environment", FIELD_TEXT, MEMBER(struct provenance, environment)},
    {"toolchain", FIELD_RECORD, MEMBER(struct provenance, toolchain), .optional = true,
     .schema = &tools_schema},
    {"commands", FIELD_TEXT, MEMBER(struct provenance, commands)},
    {"edits", FIELD_TEXTS, MEMBER(struct provenance, edits), .incidental = true},
};
const struct schema provenance_schema = {FIELDS(struct provenance, provenance_fields)};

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
static GPtrArray *list_edits(const char *source, GHashTable *inputs)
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
    GPtrArray *edits = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        g_autofree char *records = g_build_filename(path, ".git", NULL);
        if ((g_hash_table_lookup(inputs, path) || file_exists_in(source, records)) &&
            !differs_by_series(now, committed, path))
            g_ptr_array_add(edits, g_strdup(path));
    }
    return edits;
}

struct provenance *provenance_new(const struct build *build, const char *launcher)
{
    g_auto(rebuild_t) rebuild;
    rebuild_init(&rebuild, build, NULL, NULL);
    char *revision = source_revision(build->source);
    char *series = apply_digest(build->source);
    g_autofree char *date = process_output(
        build->source, ARGV("git", "show", "-s", "--format=%ct", revision, "--"), NULL);
    struct provenance *provenance = g_new(struct provenance, 1);
    *provenance = (struct provenance){
        .revision = revision,
        .date = date ? g_ascii_strtoll(date, NULL, 10) : 0,
        .series = series ? series : g_strdup("none"),
        .sources = inputs_digest(rebuild.inputs, SCOPE_SOURCES),
        .build = inputs_digest(rebuild.inputs, SCOPE_BUILD),
        .environment = inputs_environment(rebuild.inputs, build),
        .commands = commands_digest(ARGV(launcher), ARGV(build->folder)),
        .edits = list_edits(build->source, rebuild.inputs),
    };
    record_copy(&tools_schema, &provenance->toolchain, &build->toolchain);
    return provenance;
}

bool provenance_holds(const struct provenance *provenance, const struct rebuild *now, GError **err)
{
    g_autofree char *sources = inputs_digest(now->inputs, SCOPE_SOURCES);
    g_autofree char *build = inputs_digest(now->inputs, SCOPE_BUILD);
    if (g_strcmp0(provenance->sources, sources) != 0 || g_strcmp0(provenance->build, build) != 0)
        return FAIL(err, "the checkout or its build folder was changed between two runs");
    const char *tool =
        record_difference(&tools_schema, &provenance->toolchain, &now->build->toolchain).field;
    if (tool)
        return FAIL(err,
                    "the %s tool on %s has another version than the one that the runs began with",
                    tool, g_get_host_name());
    return true;
}

bool provenance_allow_replacing(struct difference difference, const char *place, GError **err)
{
    if (!difference.field)
        return true;
    if (difference.absent)
        return FAIL(err,
                    "%s does not record all that it was measured on; name another folder, or "
                    "replace it with --fresh",
                    place);
    bool option =
        g_strv_contains(ARGV("configs", "args", "label", "window", "seed"), difference.field);
    return FAIL(err,
                "%s was measured with other %s%s; name another folder, or replace it with --fresh",
                place, option ? "--" : "", difference.field);
}
