#include "vortex/run/matrix.h"

#include "base/file.h"
#include "base/text.h"
#include "vortex/job/command.h"
#include "vortex/job/outcome.h"
#include "vortex/log/log.h"
#include "vortex/run/record.h"
#include "vortex/run/sweep.h"

#include <stdio.h>
#include <unistd.h>

/* A folder of logs while it is filled. It outlasts the matrix that it was planned from. */
struct session {
    const struct assignment *assignment;
    const struct build *build;
    char *folder;
    struct run_record record;
    GPtrArray *planned;
    bool must_show_settings;
    matrix_finisher *finish;
};

/* One run of a matrix. */
struct planned_run {
    char *driver;
    char *app;
    int cores;
    char *log;
    struct session *session;
};

static void planned_free(void *data)
{
    struct planned_run *one = data;
    g_free(one->driver);
    g_free(one->app);
    g_free(one->log);
    g_free(one);
}

static void session_free(void *data)
{
    struct session *session = data;
    g_free(session->folder);
    run_record_clear(&session->record);
    g_ptr_array_unref(session->planned);
    g_free(session);
}

static bool check_names(const char *option, const char *list, GError **err)
{
    if (list && !text_matches("^\\w[\\w.-]*(,\\w[\\w.-]*)*\\z", list))
        return FAIL(err, "--%s takes names with commas between them, not '%s'", option, list);
    return true;
}

/* Vortex's launcher hands its arguments to eval. */
static bool check_plain(const char *option, const char *text, const char *pattern, GError **err)
{
    if (text && !text_matches(pattern, text))
        return FAIL(err, "--%s takes letters, digits and plain punctuation, not '%s'", option,
                    text);
    return true;
}

static bool check_texts(const struct matrix *matrix, GError **err)
{
    if (!check_names("drivers", matrix->drivers, err))
        return false;
    if (!check_names("cores", matrix->cores, err))
        return false;
    if (matrix->apps && !strchr(matrix->apps, '/') && !check_names("apps", matrix->apps, err))
        return false;
    if (!check_plain("args", matrix->arguments, "^[\\w =.,+/:-]+\\z", err))
        return false;
    if (!check_plain("label", matrix->label, "^[\\w.-]{1,80}\\z", err))
        return false;
    if (matrix->defines && !text_matches("^ *(-D[\\w=.+-]+ *)*\\z", matrix->defines))
        return FAIL(err, "--configs takes -DNAME=VALUE words, not '%s'", matrix->defines);
    return true;
}

/* Folders become absolute, since the launcher runs in the build folder. */
static GStrv list_apps(const char *list, GError **err)
{
    g_auto(GStrv) apps = list ? g_strsplit(list, ",", -1) : g_strdupv((char **)handout_apps);
    for (char **app = apps; *app; app++) {
        bool is_folder = strchr(*app, '/');
        if (is_folder)
            text_replace(app, file_expand(*app, NULL));
        if (!check_plain("apps", *app, "^[\\w/][\\w./+-]*\\z", err))
            return NULL;
        if (is_folder && !file_exists_in(*app, "Makefile")) {
            error_set(err, ERROR_OTHER, "--apps: %s has no Makefile", *app);
            return NULL;
        }
    }
    return g_steal_pointer(&apps);
}

static struct planned_run *find_planned(const GPtrArray *planned, const char *log)
{
    for (guint i = 0; i < planned->len; i++)
        if (g_str_equal(((struct planned_run *)planned->pdata[i])->log, log))
            return planned->pdata[i];
    return NULL;
}

static bool add_runs(const struct matrix *matrix, GPtrArray *planned, const char *driver,
                     const char *count, char *const *apps, GError **err)
{
    gint64 cores;
    if (!g_ascii_string_to_signed(count, 10, 1, RUN_MAX_CORES, &cores, err)) {
        g_prefix_error(err, "--cores: ");
        return false;
    }
    for (; *apps; apps++) {
        g_autofree char *name = g_path_get_basename(*apps);
        g_autofree char *log = g_strdup_printf("%s_%s_c%d.log", driver, name, (int)cores);
        const struct planned_run *same = find_planned(planned, log);
        if (same && !g_str_equal(same->app, *apps))
            return FAIL(err, "--apps: %s and %s would share a log", same->app, *apps);
        if (same || (matrix->wanted && !matrix->wanted(*apps, (int)cores)))
            continue;
        struct planned_run *one = g_new(struct planned_run, 1);
        *one = (struct planned_run){.driver = g_strdup(driver),
                                    .app = g_strdup(*apps),
                                    .cores = (int)cores,
                                    .log = g_steal_pointer(&log)};
        g_ptr_array_add(planned, one);
    }
    return true;
}

static GPtrArray *list_runs(const struct matrix *matrix, GError **err)
{
    if (!check_texts(matrix, err))
        return NULL;
    g_auto(GStrv) apps = list_apps(matrix->apps, err);
    if (!apps)
        return NULL;
    g_auto(GStrv) drivers = g_strsplit(matrix->drivers ? matrix->drivers : BOTH_MODELS, ",", -1);
    g_auto(GStrv) cores = g_strsplit(matrix->cores ? matrix->cores : "1,4", ",", -1);
    g_autoptr(GPtrArray) planned = g_ptr_array_new_with_free_func(planned_free);
    for (char **driver = drivers; *driver; driver++)
        for (char **count = cores; *count; count++)
            if (!add_runs(matrix, planned, *driver, *count, apps, err))
                return NULL;
    return g_steal_pointer(&planned);
}

bool matrix_check(const struct matrix *matrix, const struct build *build, GError **err)
{
    g_autoptr(GPtrArray) planned = list_runs(matrix, err);
    if (!planned)
        return false;
    for (guint i = 0; build && i < planned->len; i++) {
        const struct planned_run *one = planned->pdata[i];
        if (!sweep_check_names(build, matrix->defines ? matrix->defines : "", matrix->sweeps,
                               one->driver, one->app, err))
            return false;
    }
    return true;
}

/* Whether the log's run came to its end, whatever its figures are worth. */
static bool read_whole(const struct session *session, const char *path, GPtrArray *runs)
{
    return log_read(session->assignment, path, runs, NULL) && runs->len == 1 &&
           outcome_of_run(runs->pdata[0]) == OUTCOME_PASSED;
}

static const char *arguments_of(const struct session *session)
{
    return *session->record.args ? session->record.args : NULL;
}

/* A log that is none of this matrix's cannot be compared, and goes with its folder. */
static struct difference app_difference(const struct session *session,
                                        const struct log_entry *entry)
{
    const struct planned_run *one = find_planned(session->planned, entry->name);
    if (!one)
        return (struct difference){0};
    g_auto(rebuild_t) rebuild;
    rebuild_init(&rebuild, session->build, one->app, arguments_of(session));
    for (guint i = 0; i < entry->includes->len; i++)
        inputs_add_file(rebuild.inputs, entry->includes->pdata[i]);
    g_autofree char *digest = inputs_digest(rebuild.inputs, SCOPE_APPS);
    if (!g_strcmp0(entry->app_sources, digest))
        return (struct difference){0};
    return (struct difference){.field = "app_sources", .absent = !entry->app_sources};
}

static bool check_no_strange_logs(const struct session *session, GError **err)
{
    for (guint i = 0; i < session->planned->len; i++)
        if (file_exists_in(session->folder,
                           ((struct planned_run *)session->planned->pdata[i])->log))
            return FAIL(err,
                        "%s holds logs of unknown origin; name another folder, or replace them "
                        "with --fresh",
                        session->folder);
    return true;
}

/* Enters the logs of an earlier record that still stand, and removes those that are replaced. */
static bool resume(struct session *session, enum keeping keeping, GError **err)
{
    if (!file_exists_in(session->folder, RUN_RECORD)) {
        if (keeping == KEEP_NONE)
            return true;
        return check_no_strange_logs(session, err);
    }
    g_auto(run_record_t) earlier = {0};
    if (!run_record_load(&earlier, session->folder, err))
        return false;
    struct difference of_folder = record_difference(&run_record_schema, &earlier, &session->record);
    for (guint i = 0; i < earlier.logs->len; i++) {
        const struct log_entry *entry = earlier.logs->pdata[i];
        if (strchr(entry->name, '/'))
            continue;
        g_autofree char *log = g_build_filename(session->folder, entry->name, NULL);
        struct difference difference = of_folder.field ? of_folder : app_difference(session, entry);
        g_autoptr(GPtrArray) runs = run_array_new();
        bool whole = read_whole(session, log, runs);
        if (whole && keeping == KEEP_ALL && !provenance_allow_replacing(difference, log, err))
            return false;
        if (difference.field || keeping == KEEP_NONE)
            unlink(log);
        else if (whole)
            g_ptr_array_add(session->record.logs, g_steal_pointer(&earlier.logs->pdata[i]));
    }
    return true;
}

/* A log without a verdict could have been cut short, so it is told that the app came to its end. */
static bool annotate(const struct session *session, const char *log, const struct process_end *end,
                     GError **err)
{
    g_autoptr(GPtrArray) runs = run_array_new();
    if (process_succeeded(end))
        log_read(session->assignment, log, runs, NULL);
    bool silent = runs->len && !((struct run *)runs->pdata[runs->len - 1])->passed_line;
    if (silent && !command_note(log, LOG_ENDED, err))
        return false;
    if (!*session->record.label)
        return true;
    g_autofree char *note = g_strconcat(LOG_LABEL, session->record.label, NULL);
    return command_note(log, note, err);
}

static bool enter(struct session *session, const struct planned_run *one,
                  const struct launched *launched, GError **err)
{
    const struct log_entry entry = {.name = one->log,
                                    .exit = launched->end.status,
                                    .app_sources = launched->app_sources,
                                    .includes = launched->includes};
    struct log_entry *copy = g_new0(struct log_entry, 1);
    record_copy(&log_entry_schema, copy, &entry);
    copy->app = source_app_digest(session->build->source, one->app);
    g_ptr_array_add(session->record.logs, copy);
    return run_record_save(&session->record, session->folder, err);
}

/* A log that does not show its settings stays under a name that nothing reads as a result. */
static bool take_log(const struct launch_report *report, void *data, GError **err)
{
    const struct planned_run *one = data;
    struct session *session = one->session;
    const struct process_end *end = &report->launched->end;
    g_autofree char *log = g_build_filename(session->folder, one->log, NULL);
    g_autofree char *part = g_strconcat(log, ".part", NULL);
    if (rename(report->log, part) != 0)
        return FAIL_ERRNO(err, part);
    if (!annotate(session, part, end, err))
        return false;
    g_autoptr(GPtrArray) runs = run_array_new();
    bool whole = read_whole(session, part, runs);
    if (whole && !sweep_check_log(part, session->record.configs, arguments_of(session),
                                  session->must_show_settings, err))
        return false;
    if (rename(part, log) != 0)
        return FAIL_ERRNO(err, log);

    if (!whole) {
        g_autofree char *reason = command_failure(session->assignment, log);
        progress("      %s failed after %.0f s: %s", log, end->seconds, reason);
        return enter(session, one, report->launched, err);
    }
    progress("      %s took %.0f s", log, end->seconds);
    struct run *run = runs->pdata[0];
    text_replace(&run->path, g_strdup(log));
    if (session->finish && !session->finish(run, session->build, report->kernels, err))
        return false;
    return enter(session, one, report->launched, err);
}

/* Vortex's Makefiles add to VX_CFLAGS. A kernel lists its headers, and may get a line table. */
static GPtrArray *list_variables(const struct matrix *matrix)
{
    bool profiled = matrix->defines && strstr(matrix->defines, PROFILE_DEFINE);
    GPtrArray *variables = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(variables, g_strjoin(" ", profiled ? "VX_CFLAGS=-g -MMD" : "VX_CFLAGS=-MMD",
                                         g_getenv("VX_CFLAGS"), NULL));
    g_ptr_array_add(variables, g_strdup("VX_SCRB_IDEAL=none"));
    g_ptr_array_add(variables, g_strconcat("VX_SCRB_WINDOW=", matrix->window, NULL));
    if (matrix->variables)
        text_add_all(variables, matrix->variables);
    return variables;
}

static struct run_record record_of(const struct matrix *matrix, const struct provenance *provenance)
{
    struct run_record record = {.maker = g_strdup(matrix->maker),
                                .configs = g_strdup(text_or_empty(matrix->defines)),
                                .args = g_strdup(text_or_empty(matrix->arguments)),
                                .label = g_strdup(text_or_empty(matrix->label)),
                                .window = g_strdup(text_or_empty(matrix->window)),
                                .logs = g_ptr_array_new()};
    record_copy(&provenance_schema, &record.provenance, provenance);
    if (matrix->maker) {
        text_replace(&record.provenance.revision, g_strdup(matrix->revision));
        text_replace(&record.provenance.series, g_strdup(matrix->series));
    }
    return record;
}

bool matrix_plan(const struct assignment *assignment, const struct matrix *matrix,
                 const struct build *build, const char *folder, struct job_list *jobs,
                 GPtrArray *logs, GError **err)
{
    GPtrArray *planned = list_runs(matrix, err);
    if (!planned)
        return false;
    struct session *session = g_new(struct session, 1);
    *session = (struct session){.assignment = assignment,
                                .build = build,
                                .folder = g_strdup(folder),
                                .record = record_of(matrix, job_list_provenance(jobs, build)),
                                .planned = planned,
                                .must_show_settings = matrix->must_show_settings,
                                .finish = matrix->finish};
    job_list_keep(jobs, session, session_free);
    g_auto(rebuild_t) rebuild;
    rebuild_init(&rebuild, build, NULL, NULL);
    if (!rebuild_check_configured(&rebuild, err))
        return false;
    if (!resume(session, matrix->keeping, err))
        return false;
    if (!run_record_save(&session->record, folder, err))
        return false;

    g_autoptr(GPtrArray) variables = list_variables(matrix);
    for (guint i = 0; i < planned->len; i++) {
        struct planned_run *one = planned->pdata[i];
        g_autofree char *log = g_build_filename(folder, one->log, NULL);
        if (logs)
            g_ptr_array_add(logs, g_strdup(log));
        if (record_find(session->record.logs, one->log)) {
            progress("%s is already done", log);
            continue;
        }
        const struct configuration configuration = {
            .driver = one->driver, .cores = one->cores, .defines = session->record.configs};
        const struct launch launch = {.app = one->app,
                                      .arguments = (char *)matrix->arguments,
                                      .variables = variables,
                                      .keeps_kernels = matrix->finish != NULL};
        one->session = session;
        job_list_add(jobs, build, &configuration, &launch, take_log, one);
    }
    return true;
}
