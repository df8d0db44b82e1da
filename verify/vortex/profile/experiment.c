#include "vortex/profile/experiment.h"

#include "base/file.h"
#include "base/text.h"
#include "vortex/log/log.h"
#include "vortex/profile/costs.h"
#include "vortex/run/record.h"
#include "vortex/source/types.h"
#include "vortex/verify/verdict.h"

#include <math.h>

const struct experiment experiments[] = {
    {.name = "fpu", .sentence = "every FP instruction took one cycle"},
    {.name = "memory", .sentence = "main memory answered at once"},
    {.name = "fetch", .sentence = "a fetch skipped the instruction cache"},
    {.name = "cache",
     .sentence = "the data cache were four times as large",
     .setting = "VX_CFG_DCACHE_SIZE",
     .factor = 4},
    {.name = "warps",
     .sentence = "a core had twice the warps",
     .setting = "VX_CFG_NUM_WARPS",
     .factor = 2},
    {0},
};

GPtrArray *experiments_choose(const char *list, GError **err)
{
    if (!list)
        return g_ptr_array_new();
    g_auto(GStrv) names = g_strsplit(list, ",", -1);
    g_autoptr(GPtrArray) chosen = g_ptr_array_new();
    bool all = g_str_equal(list, "all");
    for (const struct experiment *experiment = experiments; experiment->name; experiment++)
        if (all || g_strv_contains((const char *const *)names, experiment->name))
            g_ptr_array_add(chosen, (void *)experiment);
    bool each_name_known = chosen->len > 0 && chosen->len == g_strv_length(names);
    if (all || each_name_known)
        return g_steal_pointer(&chosen);
    error_set(err, ERROR_OTHER,
              "--what-if takes all, or some of fpu, memory, fetch, cache and warps, not '%s'",
              list);
    return NULL;
}

char *experiment_defines(const struct experiment *experiment, const struct build *build,
                         const char *defines, GError **err)
{
    if (!experiment->setting)
        return g_strdup(defines);
    g_autofree char *settings = file_read_in(build->source, "VX_config.toml");
    g_autofree char *prefix = g_strconcat("-D", experiment->setting, "=", NULL);
    int64_t value = vortex_lookup(text_or_empty(settings), NULL, experiment->setting);
    g_autoptr(GString) changed = g_string_new("");
    g_auto(GStrv) words = text_words(defines);
    for (char **word = words; *word; word++) {
        if (g_str_has_prefix(*word, prefix))
            value = g_ascii_strtoll(*word + strlen(prefix), NULL, 0);
        else
            g_string_append_printf(changed, "%s ", *word);
    }
    if (value > 0 && value < G_MAXINT)
        return g_strdup_printf("%s%s%" PRId64, changed->str, prefix, value * experiment->factor);
    error_set(err, ERROR_OTHER, "--what-if %s: %s is no plain number; give it with --configs",
              experiment->name, experiment->setting);
    return NULL;
}

/* Loads a log's record without the experiment's setting. Returns its app's digest, or NULL. */
static const char *load_inputs(struct run_record *record, const char *log,
                               const struct experiment *experiment)
{
    g_autofree char *folder = g_path_get_dirname(log);
    run_record_load(record, folder, NULL);
    g_auto(GStrv) words = text_words(text_or_empty(record->configs));
    g_autoptr(GPtrArray) kept = g_ptr_array_new();
    for (char **word = words; *word; word++)
        if (!experiment->setting || !strstr(*word, experiment->setting))
            g_ptr_array_add(kept, *word);
    text_replace(&record->configs, text_join(kept, " "));
    g_clear_pointer(&record->window, g_free);
    const struct log_entry *entry = record_find(record->logs, file_base_name(log));
    return entry ? entry->app_sources : NULL;
}

static bool have_same_inputs(const char *base, const char *log, const struct experiment *experiment)
{
    g_auto(run_record_t) wanted = {0};
    g_auto(run_record_t) had = {0};
    const char *wanted_app = load_inputs(&wanted, base, experiment);
    const char *had_app = load_inputs(&had, log, experiment);
    return !g_strcmp0(wanted_app, had_app) &&
           !record_difference(&run_record_schema, &had, &wanted).field &&
           !record_difference(&run_record_schema, &wanted, &had).field;
}

enum experiment_status {
    EXPERIMENT_ABSENT,
    EXPERIMENT_MEASURED,
    EXPERIMENT_STALE,
    EXPERIMENT_FAILED,
    EXPERIMENT_OTHER_WORK
};

/* The log's one run, if it is sound and was made as the experiment says. runs owns it. */
static const struct run *read_experiment(const struct assignment *assignment, const char *log,
                                         const struct experiment *experiment, GPtrArray *runs)
{
    if (!log_read(assignment, log, runs, NULL))
        return NULL;
    if (runs->len != 1)
        return NULL;
    const struct run *run = runs->pdata[0];
    g_autoptr(verdict_t) verdict = verdict_new(runs, NULL, NULL);
    if (verdict_first_broken_law(verdict) || !run->profiles->len)
        return NULL;
    const char *ideal = experiment->setting ? NULL : experiment->name;
    return g_strcmp0(profiles_at(run->profiles, 0)->ideal, ideal) == 0 ? run : NULL;
}

static enum experiment_status measure(const struct summary *summary,
                                      const struct experiment *experiment, double *cycles)
{
    const struct run *base = summary->run;
    g_autofree char *folder = g_path_get_dirname(base->path);
    g_autofree char *log = g_build_filename(folder, PROFILE_EXPERIMENTS, experiment->name,
                                            file_base_name(base->path), NULL);
    if (!file_exists_in(log, NULL))
        return EXPERIMENT_ABSENT;
    if (!have_same_inputs(base->path, log, experiment))
        return EXPERIMENT_STALE;
    g_autoptr(GPtrArray) runs = run_array_new();
    const struct run *run = read_experiment(base->assignment, log, experiment, runs);
    if (!run)
        return EXPERIMENT_FAILED;
    if (profiles_launch_count(run->profiles) != profiles_launch_count(base->profiles))
        return EXPERIMENT_OTHER_WORK;
    struct profile_totals totals = profiles_totals(run->profiles, summary->launch);
    if (!work_is_alike((double)totals.issued / (double)summary->totals.issued))
        return EXPERIMENT_OTHER_WORK;
    *cycles = (double)totals.cycles;
    return EXPERIMENT_MEASURED;
}

void experiments_write(struct document *document, const struct summary *summary)
{
    static const char *const remarks[] = {
        [EXPERIMENT_MEASURED] = "",
        [EXPERIMENT_STALE] = "it was measured on other inputs",
        [EXPERIMENT_FAILED] = "that run failed",
        [EXPERIMENT_OTHER_WORK] = "the app then does other work",
    };
    bool opened = false;
    for (const struct experiment *experiment = experiments; experiment->name; experiment++) {
        double cycles = NAN;
        enum experiment_status status = measure(summary, experiment, &cycles);
        if (status == EXPERIMENT_ABSENT)
            continue;
        if (!opened)
            document_table(document, "what if|>cycles|>saved|>%|");
        opened = true;
        double before = (double)summary->totals.cycles;
        document_row(document);
        document_cell(document, "%s", experiment->sentence);
        document_number(document, cycles, 0);
        document_number(document, before - cycles, 0);
        document_number(document, percent(before - cycles, before), 1);
        document_cell(document, "%s", remarks[status]);
    }
}
