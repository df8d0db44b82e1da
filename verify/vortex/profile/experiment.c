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
    {.name = "fpu",
     .sentence = "every FP instruction took one cycle",
     .setting = NULL,
     .factor = 0},
    {.name = "memory", .sentence = "main memory answered at once", .setting = NULL, .factor = 0},
    {.name = "fetch",
     .sentence = "a fetch skipped the instruction cache",
     .setting = NULL,
     .factor = 0},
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
    g_auto(GStrv) names = g_strsplit(list, ",", -1);
    g_autoptr(GPtrArray) chosen = g_ptr_array_new();
    bool all = g_str_equal(list, "all");
    for (const struct experiment *experiment = experiments; experiment->name; experiment++)
        if (all || g_strv_contains((const char *const *)names, experiment->name))
            g_ptr_array_add(chosen, (void *)experiment);
    if (all || (chosen->len && chosen->len == g_strv_length(names)))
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
    int64_t value = vortex_lookup(settings ? settings : "", NULL, experiment->setting);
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

/* A log's record, less the setting that the experiment changes. Returns its app's digest, or NULL.
 */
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

enum finding { FOUND_NOTHING, FOUND_RESULT, FOUND_STALE, FOUND_FAILED, FOUND_OTHER_WORK };

static enum finding measure(const struct assignment *assignment, const struct summary *summary,
                            const struct experiment *experiment, double *cycles)
{
    const struct run *base = summary->run;
    g_autofree char *folder = g_path_get_dirname(base->path);
    g_autofree char *log = g_build_filename(folder, PROFILE_EXPERIMENTS, experiment->name,
                                            file_base_name(base->path), NULL);
    if (!file_exists_in(log, NULL))
        return FOUND_NOTHING;
    if (!have_same_inputs(base->path, log, experiment))
        return FOUND_STALE;
    g_autoptr(GPtrArray) runs = run_array_new();
    g_autoptr(verdict_t) verdict = log_read(assignment, log, runs, NULL) && runs->len == 1
                                       ? verdict_new(runs, NULL, NULL)
                                       : NULL;
    const struct run *run = verdict && !verdict_first_broken_law(verdict) ? runs->pdata[0] : NULL;
    if (!run || !run->profiles->len ||
        g_strcmp0(((const struct core_profile *)run->profiles->pdata[0])->ideal,
                  experiment->setting ? NULL : experiment->name) != 0)
        return FOUND_FAILED;
    struct profile_totals totals = profiles_totals(run->profiles, summary->launch);
    if (profiles_launches(run->profiles, G_MAXLONG) !=
            profiles_launches(base->profiles, G_MAXLONG) ||
        !work_is_alike((double)totals.issued / (double)summary->totals.issued))
        return FOUND_OTHER_WORK;
    *cycles = (double)totals.cycles;
    return FOUND_RESULT;
}

void experiments_write(const struct assignment *assignment, struct document *document,
                       const struct summary *summary)
{
    static const char *const remarks[] = {
        [FOUND_RESULT] = "",
        [FOUND_STALE] = "it was measured on other inputs",
        [FOUND_FAILED] = "that run failed",
        [FOUND_OTHER_WORK] = "the app then does other work",
    };
    bool opened = false;
    for (const struct experiment *experiment = experiments; experiment->name; experiment++) {
        double cycles = NAN;
        enum finding finding = measure(assignment, summary, experiment, &cycles);
        if (finding == FOUND_NOTHING)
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
        document_cell(document, "%s", remarks[finding]);
    }
}
