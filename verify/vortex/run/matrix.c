#include "vortex/run/matrix.h"

#include "base/file.h"
#include "base/text.h"
#include "vortex/job/outcome.h"
#include "vortex/job/resume.h"
#include "vortex/log/log.h"
#include "vortex/run/sweep.h"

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

bool matrix_check(const struct matrix *matrix, const struct build *build, GError **err)
{
    g_autoptr(GArray) jobs = list_jobs(matrix, err);
    for (guint i = 0; jobs && build && i < jobs->len; i++) {
        const struct job *job = &g_array_index(jobs, struct job, i);
        if (!sweep_check_names(build, matrix->defines ? matrix->defines : "", matrix->sweeps,
                               job->driver, job->app, err))
            return false;
    }
    return jobs != NULL;
}

/* Whether the log's run came to its end, whatever its figures are worth. */
static bool read_whole(const struct assignment *assignment, const char *path, GPtrArray *runs)
{
    return log_read(assignment, path, runs, NULL) && runs->len == 1 &&
           outcome_of_run(runs->pdata[0]) == OUTCOME_PASSED;
}

/* A matrix while it is run into one folder. */
struct session {
    const struct matrix *matrix;
    const struct context *context;
    const struct build *build;
    const char *folder;
    json_t *record;
};

static json_t *identity_of_app(json_t *inputs)
{
    g_autofree char *digest = inputs_digest(inputs, SCOPE_APPS);
    return json_pack("{ss}", "app_sources", digest);
}

/* How an earlier log stands. Its own identity counts once the folder's is known to be ours. */
static struct earlier log_standing(const struct session *session, const struct earlier *folder,
                                   const json_t *entry, const struct job *job)
{
    if (folder->currency != RESUME_CURRENT || !job)
        return (struct earlier){folder->currency, NULL, folder->difference};
    g_auto(rebuild_t) rebuild;
    rebuild_init(&rebuild, session->build, job->app, session->matrix->arguments);
    g_autoptr(json_t) identity = identity_of_app(rebuild.inputs);
    return resume_compare(entry, identity);
}

/* Enters the logs of an earlier record that stand, and removes those that are replaced. */
static bool clear_way(const struct assignment *assignment, const struct session *session,
                      const GArray *jobs, enum keeping keeping, GError **err)
{
    g_autofree char *path = g_build_filename(session->folder, MATRIX_RECORD, NULL);
    g_autoptr(json_t) identity = json_copy(session->record);
    for (const char *const *key = ARGV("date", "edits", "logs"); *key; key++)
        json_object_del(identity, *key);
    g_auto(earlier_t) earlier = {0};
    if (!resume_read(path, (struct stored_kind){MATRIX_FORMAT, MATRIX_VERSION}, identity, &earlier,
                     err))
        return false;
    for (guint i = 0; i < jobs->len && keeping != KEEP_NONE && !earlier.record; i++)
        if (file_exists_in(session->folder, g_array_index(jobs, struct job, i).log))
            return FAIL(err,
                        "%s holds logs of unknown origin; name another folder, or replace them "
                        "with --fresh",
                        session->folder);
    const char *name;
    json_t *entry;
    json_object_foreach (json_object_get(earlier.record, "logs"), name, entry) {
        if (strchr(name, '/'))
            continue;
        g_autofree char *log = g_build_filename(session->folder, name, NULL);
        struct earlier standing = log_standing(session, &earlier, entry, find_job(jobs, name));
        g_autoptr(GPtrArray) runs = run_array_new();
        bool current = standing.currency == RESUME_CURRENT && keeping != KEEP_NONE;
        bool whole = read_whole(assignment, log, runs);
        if (whole && keeping == KEEP_ALL && !resume_allow(&standing, log, err))
            return false;
        if (!current)
            unlink(log);
        else if (whole)
            json_object_set(json_object_get(session->record, "logs"), name, entry);
    }
    return true;
}

/* A log without a verdict could have been cut short, so it is told that the app came to its end. */
static bool annotate(const struct assignment *assignment, const char *log, const char *label,
                     const struct process_end *end, GError **err)
{
    g_autoptr(GPtrArray) runs = run_array_new();
    g_autofree char *note = g_strconcat(LOG_LABEL, label, NULL);
    bool silent = command_succeeded(end) && log_read(assignment, log, runs, NULL) && runs->len &&
                  !((struct run *)runs->pdata[runs->len - 1])->passed_line;
    return (!silent || command_note(log, LOG_ENDED, err)) &&
           (!label || command_note(log, note, err));
}

/* Vortex's Makefiles add to VX_CFLAGS. A kernel lists its headers, and may get a line table. */
static GStrv list_variables(const struct matrix *matrix)
{
    bool profiled = matrix->defines && strstr(matrix->defines, PROFILE_DEFINE);
    g_autofree char *flags =
        g_strjoin(" ", profiled ? "-g -MMD" : "-MMD", g_getenv("VX_CFLAGS"), NULL);
    GStrv variables =
        g_environ_setenv(g_strdupv((char **)matrix->variables), "VX_CFLAGS", flags, true);
    variables = g_environ_setenv(variables, "VX_SCRB_IDEAL", "none", false);
    return g_environ_setenv(variables, "VX_SCRB_WINDOW", matrix->window ? matrix->window : "",
                            true);
}

/* Returns the log's entry for the record. */
static json_t *run_job(const struct assignment *assignment, const struct session *session,
                       const struct job *job, const char *log, GError **err)
{
    const struct matrix *matrix = session->matrix;
    g_autofree char *part = g_strconcat(log, ".part", NULL);
    g_auto(GStrv) variables = list_variables(matrix);
    struct launch launch = {job->driver,       job->app,
                            job->cores,        matrix->defines,
                            matrix->arguments, .variables = (const char *const *)variables};
    struct process_end end;
    g_autoptr(GPtrArray) runs = run_array_new();
    g_auto(rebuild_t) rebuild;
    rebuild_init(&rebuild, session->build, job->app, matrix->arguments);
    unlink(part);
    if (!provenance_holds(session->record, rebuild.inputs, err) || !rebuild_begin(&rebuild, err) ||
        !command_launch(session->context, &launch, part, &end, err) ||
        !rebuild_end(&rebuild, err) || !annotate(assignment, part, matrix->label, &end, err))
        return NULL;
    bool whole = read_whole(assignment, part, runs);
    if ((whole && matrix->sweeps &&
         !sweep_check_log(part, matrix->defines, matrix->arguments, err)) ||
        (rename(part, log) != 0 && !FAIL_ERRNO(err, log)))
        return NULL;
    if (whole) {
        text_replace(&((struct run *)runs->pdata[0])->path, g_strdup(log));
    } else {
        g_autofree char *reason = command_failure(assignment, log);
        progress("        failed after %.0f s: %s", end.seconds, reason);
    }
    if (whole && matrix->finish && !matrix->finish(runs->pdata[0], matrix->data, err))
        return NULL;
    g_autofree char *app = source_app_digest(session->build->source, job->app);
    json_t *entry = json_pack("{si ss}", "exit", end.status, "app", app);
    json_object_update_new(entry, identity_of_app(rebuild.inputs));
    return entry;
}

bool matrix_run(const struct assignment *assignment, const struct matrix *matrix,
                const struct context *context, const struct build *build, json_t *provenance,
                const char *folder, enum keeping keeping, GPtrArray *logs, GError **err)
{
    g_autoptr(GArray) jobs = list_jobs(matrix, err);
    g_autofree char *record_path = g_build_filename(folder, MATRIX_RECORD, NULL);
    g_autoptr(json_t) record = stored_new(MATRIX_FORMAT, MATRIX_VERSION);
    json_object_update(record, provenance);
    json_object_set_new(record, "configs", json_text(matrix->defines ? matrix->defines : ""));
    json_object_set_new(record, "args", json_text(matrix->arguments ? matrix->arguments : ""));
    json_object_set_new(record, "label", json_text(matrix->label ? matrix->label : ""));
    json_object_set_new(record, "window", json_text(matrix->window ? matrix->window : ""));
    json_t *done = json_object();
    json_object_set_new(record, "logs", done);
    struct session session = {matrix, context, build, folder, record};
    g_auto(rebuild_t) rebuild;
    rebuild_init(&rebuild, build, NULL, NULL);
    if (!jobs || !rebuild_check_configured(&rebuild, err) ||
        !clear_way(assignment, &session, jobs, keeping, err) ||
        !stored_save(record_path, record, err))
        return false;
    for (guint i = 0; i < jobs->len; i++) {
        const struct job *job = &g_array_index(jobs, struct job, i);
        char *log = g_build_filename(folder, job->log, NULL);
        g_ptr_array_add(logs, log);
        bool kept = json_object_get(done, job->log);
        progress("[%u/%u] %s%s", i + 1, jobs->len, job->log, kept ? " is already done" : "");
        if (!kept && (json_object_set_new(done, job->log,
                                          run_job(assignment, &session, job, log, err)) != 0 ||
                      !stored_save(record_path, record, err)))
            return false;
    }
    return true;
}
