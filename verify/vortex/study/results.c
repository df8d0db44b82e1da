#include "vortex/study/results.h"

#include "base/file.h"
#include "base/text.h"
#include "vortex/compare/gather.h"
#include "vortex/log/log.h"
#include "vortex/profile/costs.h"

#include <math.h>

const char *const study_status_names[] = {[STUDY_MEASURED] = "measured",
                                          [STUDY_NOT_RUN] = "not run",
                                          [STUDY_FAILED] = "failed",
                                          [STUDY_OTHER_WORK] = "other work",
                                          [STUDY_NO_BASELINE] = "no baseline"};

static void result_clear(void *result)
{
    g_free(((struct study_result *)result)->remark);
}

void study_results_free(struct study_results *results)
{
    study_free(results->study);
    g_array_unref(results->results);
    g_free(results);
}

static char *log_of(const char *out, const struct study *study, guint app, guint design)
{
    const struct study_app *own = study->apps->pdata[app];
    const struct design *on = study->designs->pdata[design];
    g_autofree char *folder = study_folder(out, on, own);
    return g_strdup_printf("%s/%s_%s_c%s.log", folder, study->driver, file_base_name(own->app),
                           on->cores);
}

/* Why a log has no figures, or NULL. runs gets its run. */
static char *read_log(const struct assignment *assignment, const char *log, GPtrArray *runs)
{
    g_autoptr(GError) error = NULL;
    if (!log_read(assignment, log, runs, &error))
        return g_strdup(error->message);
    if (runs->len != 1)
        return g_strdup_printf("%s holds %u runs", log, runs->len);
    struct run *run = runs->pdata[0];
    char *fault = gather_fault(run);
    if (!fault && !profiles_totals(run->profiles, ALL_LAUNCHES).cycles)
        return g_strdup_printf("%s holds no profile", log);
    return fault;
}

static void add_figures(struct study_result *result, const struct run *run)
{
    struct profile_totals totals = profiles_totals(run->profiles, ALL_LAUNCHES);
    result->cycles = (double)totals.cycles;
    result->instrs = (double)totals.issued;
    for (uint64_t number = 1; number <= profiles_launch_count(run->profiles); number++) {
        g_autoptr(summary_t) summary = summary_new(run, number, COUNTING_FIRST);
        struct launch_profile launch = launch_profile_new(summary, NULL);
        g_autoptr(GArray) costs = costs_of(&launch, VIEW_INSTRUCTIONS);
        struct cost total = costs_total(costs);
        for (enum charge charge = 0; charge < CHARGE_COUNT; charge++)
            result->by[charge] += total.by[charge];
    }
    if (run_is_unchecked(run))
        result->remark = g_strdup("the app gives no verdict, so its result was not checked");
}

/* Both run one program with one set of arguments, so only its instructions can tell them apart. */
static void compare(struct study_result *result, const struct run *run,
                    const struct study_result *base, const struct run *base_run)
{
    if (!base_run) {
        result->status = STUDY_NO_BASELINE;
        return;
    }
    double growth = pairing_growth(result->instrs / base->instrs, run, base_run);
    if (work_is_alike(growth)) {
        result->speedup = base->cycles / result->cycles;
        return;
    }
    result->status = STUDY_OTHER_WORK;
    text_replace(&result->remark,
                 g_strdup_printf("its threads ran %.2f times the baseline's instructions", growth));
}

static void add_app(struct study_results *results, const struct assignment *assignment,
                    const char *out, guint app)
{
    g_autoptr(GPtrArray) base_runs = NULL;
    for (guint design = 0; design < results->study->designs->len; design++) {
        struct study_result result = {
            .status = STUDY_NOT_RUN, .cycles = NAN, .instrs = NAN, .speedup = NAN};
        g_autofree char *log = log_of(out, results->study, app, design);
        g_autoptr(GPtrArray) runs = run_array_new();
        if (file_exists_in(log, NULL)) {
            result.remark = read_log(assignment, log, runs);
            result.status = result.remark ? STUDY_FAILED : STUDY_MEASURED;
        }
        if (result.status == STUDY_MEASURED) {
            add_figures(&result, runs->pdata[0]);
            if (design == 0)
                base_runs = g_ptr_array_ref(runs);
            compare(&result, runs->pdata[0], design ? study_result(results, app, 0) : &result,
                    base_runs ? base_runs->pdata[0] : NULL);
        }
        g_array_append_val(results->results, result);
    }
}

struct study_results *study_results_load(const struct assignment *assignment, const char *folder,
                                         GError **err)
{
    g_autofree char *path = g_build_filename(folder, STUDY_FILE, NULL);
    struct study *study = study_load(path, err);
    if (!study)
        return NULL;
    struct study_results *results = g_new(struct study_results, 1);
    *results = (struct study_results){
        .study = study, .results = g_array_new(false, false, sizeof(struct study_result))};
    g_array_set_clear_func(results->results, result_clear);
    for (guint app = 0; app < study->apps->len; app++)
        add_app(results, assignment, folder, app);
    return results;
}

const struct study_result *study_result(const struct study_results *results, guint app,
                                        guint design)
{
    guint index = app * results->study->designs->len + design;
    return &g_array_index(results->results, struct study_result, index);
}

bool study_app_counts(const struct study_results *results, guint app)
{
    for (guint design = 0; design < results->study->designs->len; design++)
        if (study_result(results, app, design)->status != STUDY_MEASURED)
            return false;
    return true;
}

guint study_counted_apps(const struct study_results *results)
{
    guint count = 0;
    for (guint app = 0; app < results->study->apps->len; app++)
        if (study_app_counts(results, app))
            count++;
    return count;
}

bool study_is_whole(const struct study_results *results)
{
    return study_counted_apps(results) == results->study->apps->len;
}

double study_mean(const struct study_results *results, guint design)
{
    double logarithms = 0;
    for (guint app = 0; app < results->study->apps->len; app++)
        if (study_app_counts(results, app))
            logarithms += log(study_result(results, app, design)->speedup);
    guint count = study_counted_apps(results);
    return count ? exp(logarithms / count) : NAN;
}
