#include "vortex/refresh/sweep.h"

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

struct answer {
    enum fit fit;
    char *reason; /* one line; NULL if there is nothing to explain */
};

static void answer_free(void *answer)
{
    g_free(((struct answer *)answer)->reason);
    g_free(answer);
}

/* All but the apps and the synthesis libraries, which are most of a checkout. */
static bool extract(const struct sweep *sweep, const char *commit, const char *source, GError **err)
{
    const char *script =
        "git archive \"$1\" . ':!tests' ':!hw/syn' ':!docs' | tar -xf - -C \"$2\"\n"
        "rm -rf \"$2/third_party\"; ln -s \"$PWD/third_party\" \"$2\"";
    if (!file_make_folder(source, err))
        return false;
    g_autofree char *output =
        process_output(sweep->clone, ARGV("sh", "-ec", script, "sh", commit, source), err);
    return output != NULL;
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
    g_autofree char *text = process_run(&process, log, &end, err) ? command_log(log, err) : NULL;
    if (!text || process_succeeded(&end))
        return text != NULL;
    g_autoptr(GPtrArray) lines = text_lines(text);
    guint first = 0;
    while (first + 1 < lines->len &&
           !g_regex_match_simple("error: |^%Error", lines->pdata[first], G_REGEX_RAW, 0))
        first++;
    const char *line = lines->len ? lines->pdata[first] : "it ended with no message";
    const char *inside = strstr(line, workspace->source);
    *reason = g_strdup(inside ? inside + strlen(workspace->source) + 1 : line);
    return true;
}

/* Only an error that the unpatched files do not have is the series'. */
static bool examine(const struct sweep *sweep, const char *commit, struct answer *answer,
                    GError **err)
{
    g_autoptr(workspace_t) workspace = workspace_below(sweep->layout, sweep->scratch);
    const char *source = workspace->source;
    g_autoptr(GPtrArray) paths = series_paths(sweep->patches);
    g_autoptr(tree_t) tree = tree_new(file_read_in, source);
    progress("elaborating %.9s", commit);
    file_remove_tree(sweep->scratch);
    g_autoptr(GPtrArray) texts =
        extract(sweep, commit, source, err) ? resolve_series(sweep->patches, tree, err) : NULL;
    if (!texts)
        return false;
    if (!tree_write(tree, source, err))
        return false;
    if (!elaborate(workspace, paths, &answer->reason, err))
        return false;
    g_autofree char *own = NULL;
    if (answer->reason) {
        file_remove_tree(sweep->scratch);
        if (!extract(sweep, commit, source, err))
            return false;
        if (!elaborate(workspace, paths, &own, err))
            return false;
    }
    answer->fit = own ? FIT_UNKNOWN : answer->reason ? FIT_BROKEN : FIT_ELABORATES;
    if (own)
        text_replace(&answer->reason, g_steal_pointer(&own));
    file_remove_tree(sweep->scratch);
    return true;
}

/* Most commits leave our files alone, and share an answer. */
static const struct answer *answer_for(const struct sweep *sweep, const char *commit,
                                       GHashTable *answers, GError **err)
{
    char *files = placing_files(sweep->clone, commit, sweep->patches, err);
    if (!files)
        return NULL;
    struct answer *answer = g_hash_table_lookup(answers, files);
    if (answer) {
        g_free(files);
        return answer;
    }
    answer = g_new0(struct answer, 1);
    g_hash_table_insert(answers, files, answer);
    answer->reason = placing_problem(sweep->clone, commit, sweep->patches);
    answer->fit = answer->reason ? FIT_REFUSED : FIT_PLACES;
    if (answer->reason)
        g_strdelimit(answer->reason, "\n", '\0');
    if (!answer->reason && sweep->layout && !examine(sweep, commit, answer, err))
        return NULL;
    return answer;
}

bool sweep_run(const struct sweep *sweep, GString *out, struct swept *counts, GError **err)
{
    g_autofree char *list = process_output(
        sweep->clone, ARGV("git", "rev-list", "--reverse", "--end-of-options", sweep->range, "--"),
        err);
    g_autoptr(GPtrArray) commits = text_lines(list ? list : "");
    if (!list)
        return false;
    if (!commits->len)
        return FAIL(err, "the range %s holds no commit", sweep->range);
    g_autoptr(GHashTable) answers =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, answer_free);
    guint of[FIT_COUNT] = {0};
    for (guint i = 0; i < commits->len; i++) {
        const struct answer *answer = answer_for(sweep, commits->pdata[i], answers, err);
        if (!answer)
            return false;
        of[answer->fit]++;
        g_string_append_printf(out, "%.9s %s%s\n", (char *)commits->pdata[i],
                               fit_words[answer->fit], answer->reason ? answer->reason : "");
    }
    g_string_append_printf(out, "%u commits: the series places on %u, and refuses %u\n",
                           commits->len, commits->len - of[FIT_REFUSED], of[FIT_REFUSED]);
    if (sweep->layout)
        g_string_append_printf(out, "It elaborates on %u, and not on %u; %u could not be checked\n",
                               of[FIT_ELABORATES], of[FIT_BROKEN], of[FIT_UNKNOWN]);
    *counts = (struct swept){
        .refused = of[FIT_REFUSED], .broken = of[FIT_BROKEN], .unknown = of[FIT_UNKNOWN]};
    return true;
}
