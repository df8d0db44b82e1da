#include "vortex/refresh/range.h"

#include "base/data.h"
#include "base/file.h"
#include "base/text.h"
#include "patch/place.h"
#include "patch/resolve.h"
#include "vortex/job/command.h"

#define SECONDS 600

enum fit { FIT_REFUSED, FIT_PLACES, FIT_ELABORATES, FIT_BROKEN, FIT_UNKNOWN, FIT_COUNT };

static const char *const fit_words[FIT_COUNT] = {
    "refused: ", "places", "places, and elaborates", "places, but does not elaborate: ",
    "places, but does not elaborate without the series either: "};

struct commit_result {
    enum fit fit;
    char *reason; /* one line; NULL if there is nothing to explain */
};

static void result_free(void *result)
{
    g_free(((struct commit_result *)result)->reason);
    g_free(result);
}

/* All but the apps and the synthesis libraries, which are most of a checkout. */
static bool extract(const struct range_check *check, const char *commit, const char *source,
                    GError **err)
{
    const char *script =
        "git archive \"$1\" . ':!tests' ':!hw/syn' ':!docs' | tar -xf - -C \"$2\"\n"
        "rm -rf \"$2/third_party\"; ln -s \"$PWD/third_party\" \"$2\"";
    if (!file_make_folder(source, err))
        return false;
    return process_call(check->clone, ARGV("sh", "-ec", script, "sh", commit, source), err);
}

/* The first line of a log that is an error, or else its last, with paths relative to source. */
static char *first_error(const char *log, const char *source)
{
    g_autoptr(GPtrArray) lines = text_lines(log);
    const char *line = "it ended with no message";
    for (guint i = 0; i < lines->len; i++) {
        line = lines->pdata[i];
        if (text_matches("error: |^%Error", line))
            break;
    }
    g_autofree char *prefix = g_strconcat(source, "/", NULL);
    const char *inside = strstr(line, prefix);
    return g_strdup(inside ? inside + strlen(prefix) : line);
}

/* Sets *reason to the first error in the files, as they are now in the workspace's source. */
static bool elaborate(const struct workspace *workspace, const GPtrArray *paths, char **reason,
                      GError **err)
{
    g_autofree char *log = g_build_filename(workspace->build, "elaborate.launch", NULL);
    g_autofree char *script = data_read("scripts/elaborate.sh", err);
    if (!script)
        return false;
    g_autoptr(build_t) build = workspace_prepare(workspace, SECONDS, log, err);
    if (!build)
        return false;
    g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);
    text_add_all(words,
                 ARGV("bash", "-c", script, "bash", workspace->source, build->tools.of[TOOL_HOST],
                      build->tools.of[TOOL_VERILATOR], build->xlen == 64 ? "64" : "32"));
    for (guint i = 0; i < paths->len; i++)
        if (file_exists_in(workspace->source, paths->pdata[i]))
            g_ptr_array_add(words, g_strdup(paths->pdata[i]));
    g_ptr_array_add(words, NULL);
    struct process process = {
        .argv = (const char *const *)words->pdata, .folder = workspace->build, .seconds = SECONDS};
    struct process_end end;
    if (!process_run(&process, log, &end, err))
        return false;
    g_autofree char *text = command_log(log, err);
    if (!text)
        return false;
    if (!process_succeeded(&end))
        *reason = first_error(text, workspace->source);
    return true;
}

/* Only an error that the unpatched files do not have is the series'. */
static bool check_elaboration(const struct range_check *check, const char *commit,
                              struct commit_result *result, GError **err)
{
    g_autoptr(workspace_t) workspace = workspace_below(check->layout, check->scratch);
    const char *source = workspace->source;
    g_autoptr(GPtrArray) paths = series_paths(check->patches);
    g_autoptr(tree_t) tree = tree_new(file_read_in, source);
    progress("elaborating %.9s", commit);
    file_remove_tree(check->scratch);
    if (!extract(check, commit, source, err))
        return false;
    g_autoptr(GPtrArray) texts = resolve_series(check->patches, tree, err);
    if (!texts)
        return false;
    if (!tree_write(tree, source, err))
        return false;
    if (!elaborate(workspace, paths, &result->reason, err))
        return false;
    g_autofree char *unpatched_error = NULL;
    if (result->reason) {
        file_remove_tree(check->scratch);
        if (!extract(check, commit, source, err))
            return false;
        if (!elaborate(workspace, paths, &unpatched_error, err))
            return false;
    }
    result->fit = result->reason ? FIT_BROKEN : FIT_ELABORATES;
    if (unpatched_error) {
        result->fit = FIT_UNKNOWN;
        text_replace(&result->reason, g_steal_pointer(&unpatched_error));
    }
    file_remove_tree(check->scratch);
    return true;
}

/* Most commits leave our files alone, and share a result. */
static const struct commit_result *result_for(const struct range_check *check, const char *commit,
                                              GHashTable *results, GError **err)
{
    char *files = placing_files(check->clone, commit, check->patches, err);
    if (!files)
        return NULL;
    struct commit_result *result = g_hash_table_lookup(results, files);
    if (result) {
        g_free(files);
        return result;
    }
    result = g_new0(struct commit_result, 1);
    g_hash_table_insert(results, files, result);
    result->reason = placing_problem(check->clone, commit, check->patches);
    result->fit = result->reason ? FIT_REFUSED : FIT_PLACES;
    if (result->reason) {
        g_strdelimit(result->reason, "\n", '\0');
    } else if (check->layout) {
        if (!check_elaboration(check, commit, result, err))
            return NULL;
    }
    return result;
}

bool range_check_run(const struct range_check *check, GString *out, struct range_counts *counts,
                     GError **err)
{
    g_autofree char *list = process_output(
        check->clone, ARGV("git", "rev-list", "--reverse", "--end-of-options", check->range, "--"),
        err);
    if (!list)
        return false;
    g_autoptr(GPtrArray) commits = text_lines(list);
    if (!commits->len)
        return FAIL(err, "the range %s holds no commit", check->range);
    g_autoptr(GHashTable) results =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, result_free);
    guint totals[FIT_COUNT] = {0};
    for (guint i = 0; i < commits->len; i++) {
        const struct commit_result *result = result_for(check, commits->pdata[i], results, err);
        if (!result)
            return false;
        totals[result->fit]++;
        g_string_append_printf(out, "%.9s %s%s\n", (char *)commits->pdata[i],
                               fit_words[result->fit], text_or_empty(result->reason));
    }
    g_string_append_printf(out, "%u commits: the series places on %u, and refuses %u\n",
                           commits->len, commits->len - totals[FIT_REFUSED], totals[FIT_REFUSED]);
    if (check->layout)
        g_string_append_printf(out, "It elaborates on %u, and not on %u; %u could not be checked\n",
                               totals[FIT_ELABORATES], totals[FIT_BROKEN], totals[FIT_UNKNOWN]);
    *counts = (struct range_counts){.refused = totals[FIT_REFUSED],
                                    .broken = totals[FIT_BROKEN],
                                    .unknown = totals[FIT_UNKNOWN]};
    return true;
}
