#include "run/matrix.h"

#include "base/file.h"
#include "base/text.h"
#include "log/log.h"
#include "run/outcome.h"
#include "run/resume.h"

#include <stdio.h>
#include <unistd.h>

struct job {
    char *driver;
    char *app;
    int cores;
    char *log;
};

GStrv matrix_names(const char *option, const char *list, GError **err)
{
    if (g_regex_match_simple("^\\w[\\w.-]*(,\\w[\\w.-]*)*$", list, G_REGEX_RAW, 0))
        return g_strsplit(list, ",", -1);
    error_set(err, ERROR_OTHER, "--%s takes names with commas between them, not '%s'", option,
              list);
    return NULL;
}

static void job_clear(void *data)
{
    struct job *job = data;
    g_free(job->driver);
    g_free(job->app);
    g_free(job->log);
}

/* Vortex's launcher hands its arguments to eval. */
static bool is_plain(const char *option, const char *text, const char *pattern, GError **err)
{
    return !text || g_regex_match_simple(pattern, text, G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0) ||
           FAIL(err, "--%s takes letters, digits and plain punctuation, not '%s'", option, text);
}

/* Folders become absolute, since the launcher runs in the build folder. */
static GStrv list_apps(const char *list, GError **err)
{
    if (!list || !strchr(list, '/'))
        return list ? matrix_names("apps", list, err) : g_strdupv((char **)handout_apps);
    g_auto(GStrv) apps = g_strsplit(list, ",", -1);
    for (char **app = apps; *app; app++) {
        bool is_folder = strchr(*app, '/');
        if (is_folder)
            text_replace(app, file_expand(*app, NULL));
        if (!is_plain("apps", *app, "^[\\w/][\\w./+-]*$", err) ||
            (is_folder && !file_exists_in(*app, "Makefile") &&
             !FAIL(err, "--apps: %s has no Makefile", *app)))
            return NULL;
    }
    return g_steal_pointer(&apps);
}

static const struct job *find_job(const GArray *jobs, const char *log)
{
    for (guint i = 0; i < jobs->len; i++)
        if (g_str_equal(g_array_index(jobs, struct job, i).log, log))
            return &g_array_index(jobs, struct job, i);
    return NULL;
}

/* Apps vary fastest, so that each configuration is built once. */
static GArray *list_jobs(const struct matrix *matrix, GError **err)
{
    g_auto(GStrv) drivers =
        matrix_names("drivers", matrix->drivers ? matrix->drivers : BOTH_MODELS, err);
    g_auto(GStrv) cores =
        drivers ? matrix_names("cores", matrix->cores ? matrix->cores : "1,4", err) : NULL;
    g_auto(GStrv) apps = cores ? list_apps(matrix->apps, err) : NULL;
    if (!apps || !is_plain("args", matrix->arguments, "^[\\w =.,+/:-]+$", err) ||
        !is_plain("label", matrix->label, "^[\\w.-]{1,80}$", err))
        return NULL;
    /* Vortex's launcher hands CONFIGS to eval. */
    if (matrix->defines &&
        !g_regex_match_simple("^ *(-D[\\w=.+-]+ *)*$", matrix->defines, G_REGEX_RAW, 0)) {
        error_set(err, ERROR_OTHER, "--configs takes -DNAME=VALUE words, not '%s'",
                  matrix->defines);
        return NULL;
    }
    g_autoptr(GArray) jobs = g_array_new(false, false, sizeof(struct job));
    g_array_set_clear_func(jobs, job_clear);
    for (char **driver = drivers; *driver; driver++) {
        for (char **count = cores; *count; count++) {
            gint64 number;
            if (!g_ascii_string_to_signed(*count, 10, 1, RUN_MAX_CORES, &number, err)) {
                g_prefix_error(err, "--cores: ");
                return NULL;
            }
            for (char **app = apps; *app; app++) {
                g_autofree char *name = g_path_get_basename(*app);
                g_autofree char *log = g_strdup_printf("%s_%s_c%d.log", *driver, name, (int)number);
                const struct job *twin = find_job(jobs, log);
                if (twin && !g_str_equal(twin->app, *app)) {
                    error_set(err, ERROR_OTHER, "--apps: %s and %s would share a log", twin->app,
                              *app);
                    return NULL;
                }
                struct job job = {g_strdup(*driver), g_strdup(*app), (int)number,
                                  g_steal_pointer(&log)};
                g_array_append_val(jobs, job);
            }
        }
    }
    return g_steal_pointer(&jobs);
}

bool matrix_check(const struct matrix *matrix, GError **err)
{
    g_autoptr(GArray) jobs = list_jobs(matrix, err);
    return jobs != NULL;
}

/* Whether the log's run came to its end, whatever its figures are worth. */
static bool read_whole(const char *path, GPtrArray *runs)
{
    return log_read(path, runs, NULL) && runs->len == 1 &&
           outcome_of_run(runs->pdata[0]) == OUTCOME_PASSED;
}

static json_t *job_identity(const struct job *job, const struct context *context)
{
    g_autofree char *inputs = source_app_inputs(context->source, context->build, job->app);
    return json_pack("{ss}", "app_sources", inputs);
}

/* How an earlier log stands. Its own identity counts once the folder's is known to be ours. */
static struct earlier log_standing(const struct earlier *folder, const json_t *entry,
                                   const struct job *job, const struct context *context)
{
    if (folder->currency != RESUME_CURRENT || !job)
        return (struct earlier){folder->currency, NULL, folder->difference};
    g_autoptr(json_t) identity = job_identity(job, context);
    return resume_compare(entry, identity);
}

/* Fills kept with the entries of an earlier record that stand, and removes what is replaced. */
static bool clear_way(json_t *identity, const GArray *jobs, const struct context *context,
                      const char *folder, bool fresh, json_t *kept, GError **err)
{
    g_autofree char *path = g_build_filename(folder, MATRIX_RECORD, NULL);
    g_auto(earlier_t) earlier = {0};
    if (!resume_read(path, (struct stored_kind){MATRIX_FORMAT, MATRIX_VERSION}, identity, &earlier,
                     err))
        return false;
    for (guint i = 0; i < jobs->len && !fresh && earlier.currency == RESUME_NOTHING; i++)
        if (file_exists_in(folder, g_array_index(jobs, struct job, i).log))
            return FAIL(err,
                        "%s holds logs of unknown origin; name another folder, or replace them "
                        "with --fresh",
                        folder);
    const char *name;
    json_t *entry;
    json_object_foreach (json_object_get(earlier.record, "logs"), name, entry) {
        if (strchr(name, '/'))
            continue;
        g_autofree char *log = g_build_filename(folder, name, NULL);
        const struct job *job = find_job(jobs, name);
        struct earlier standing = log_standing(&earlier, entry, job, context);
        g_autoptr(GPtrArray) runs = run_array_new();
        if (fresh || !read_whole(log, runs)) {
            if (fresh || standing.currency == RESUME_OTHER)
                unlink(log);
        } else if (standing.currency == RESUME_CURRENT ||
                   (standing.currency == RESUME_UNPROVEN && !job)) {
            /* An unproven entry lacks its identity, so it is made again once it is asked for. */
            json_object_set(kept, name, entry);
        } else if (!resume_allow(&standing, log, err)) {
            return false;
        }
    }
    return true;
}

static bool run_job(const struct job *job, const struct matrix *matrix,
                    const struct context *context, const char *log, struct process_end *end,
                    GError **err)
{
    g_autofree char *part = g_strconcat(log, ".part", NULL);
    g_autofree char *label = g_strconcat(LOG_LABEL, matrix->label, NULL);
    unlink(part);
    struct launch launch = {job->driver, job->app, job->cores, matrix->defines,
                            .arguments = matrix->arguments};
    if (!command_launch(context, &launch, part, end, err) ||
        (matrix->label && !command_note(part, label, err)) ||
        (rename(part, log) != 0 && !FAIL_ERRNO(err, log)))
        return false;
    g_autoptr(GPtrArray) runs = run_array_new();
    if (read_whole(log, runs))
        return !matrix->finish || matrix->finish(runs->pdata[0], matrix->build, err);
    progress("        failed after %.0f s", end->seconds);
    return true;
}

bool matrix_run(const struct matrix *matrix, const struct context *context, json_t *provenance,
                const char *folder, bool fresh, GPtrArray *logs, GError **err)
{
    g_autoptr(GArray) jobs = list_jobs(matrix, err);
    g_autofree char *record_path = g_build_filename(folder, MATRIX_RECORD, NULL);
    g_autoptr(json_t) record = stored_new(MATRIX_FORMAT, MATRIX_VERSION);
    json_object_update(record, provenance);
    json_object_set_new(record, "configs", json_text(matrix->defines ? matrix->defines : ""));
    json_object_set_new(record, "args", json_text(matrix->arguments ? matrix->arguments : ""));
    json_object_set_new(record, "label", json_text(matrix->label ? matrix->label : ""));
    g_autoptr(json_t) identity = json_copy(record);
    json_object_del(identity, "date");
    json_t *done = json_object();
    json_object_set_new(record, "logs", done);
    if (!jobs || !clear_way(identity, jobs, context, folder, fresh, done, err) ||
        !stored_save(record_path, record, err))
        return false;
    for (guint i = 0; i < jobs->len; i++) {
        const struct job *job = &g_array_index(jobs, struct job, i);
        char *log = g_build_filename(folder, job->log, NULL);
        g_ptr_array_add(logs, log);
        bool kept = json_object_get(done, job->log);
        progress("[%u/%u] %s%s", i + 1, jobs->len, job->log, kept ? " is already done" : "");
        struct process_end end;
        if (kept)
            continue;
        g_autoptr(json_t) own = job_identity(job, context);
        if (!run_job(job, matrix, context, log, &end, err))
            return false;
        g_autofree char *app = source_app_digest(context->source, job->app);
        json_object_set_new(done, job->log, json_pack("{si ss}", "exit", end.status, "app", app));
        json_object_update(json_object_get(done, job->log), own);
        if (!stored_save(record_path, record, err))
            return false;
    }
    return true;
}
