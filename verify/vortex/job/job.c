#include "vortex/job/job.h"

#include "base/file.h"
#include "base/text.h"
#include "vortex/job/command.h"
#include "vortex/log/log.h"

static const struct field workspace_fields[] = {
    {"source", FIELD_TEXT, MEMBER(struct workspace, source)},
    {"build", FIELD_TEXT, MEMBER(struct workspace, build)},
    {"prepare", FIELD_TEXT, MEMBER(struct workspace, prepare)},
    {"launcher", FIELD_TEXT, MEMBER(struct workspace, launcher)},
    {"tooldir", FIELD_TEXT, MEMBER(struct workspace, tooldir)},
};
const struct schema workspace_schema = {FIELDS(struct workspace, workspace_fields)};

static const struct field launch_fields[] = {
    {"app", FIELD_TEXT, MEMBER(struct launch, app)},
    {"arguments", FIELD_TEXT, MEMBER(struct launch, arguments)},
    {"variables", FIELD_TEXTS, MEMBER(struct launch, variables)},
    {"files", FIELD_TEXT, MEMBER(struct launch, files)},
    {"keeps_kernels", FIELD_FLAG, MEMBER(struct launch, keeps_kernels)},
};
const struct schema launch_schema = {FIELDS(struct launch, launch_fields)};

static const struct field job_fields[] = {
    {"workspace", FIELD_RECORD, MEMBER(struct job, workspace), .schema = &workspace_schema},
    {"driver", FIELD_TEXT, MEMBER(struct job, configuration.driver)},
    {"cores", FIELD_INTEGER, MEMBER(struct job, configuration.cores)},
    {"defines", FIELD_TEXT, MEMBER(struct job, configuration.defines)},
    {"without_perf", FIELD_FLAG, MEMBER(struct job, configuration.without_perf)},
    {"launches", FIELD_LIST, MEMBER(struct job, launches), .schema = &launch_schema},
    {"seconds", FIELD_INTEGER, MEMBER(struct job, seconds)},
    {"in_copy", FIELD_FLAG, MEMBER(struct job, in_copy)},
    {"provenance", FIELD_RECORD, MEMBER(struct job, provenance), .schema = &provenance_schema},
};
const struct schema job_schema = {FIELDS(struct job, job_fields), .format = "vxstall-job",
                                  .version = 1};

static void set(GStrv *environment, const char *name, const char *value)
{
    *environment = g_environ_setenv(*environment, name, value, true);
}

/* Ours is taken less what would silently change the run. */
static GStrv environment_of(const struct job *job)
{
    GStrv environment =
        job->confinement ? g_strdupv((char **)job->confinement->environment) : g_get_environ();
    for (const char *const *name = ARGV("CONFIGS", "OPTS", "DEBUG", "PERF", "DESTDIR"); *name;
         name++)
        environment = g_environ_unsetenv(environment, *name);
    const struct workspace *workspace = &job->workspace;
    set(&environment, "VXSTALL_SOURCE", workspace->source);
    set(&environment, "VXSTALL_BUILD", workspace->build);
    set(&environment, "PWD", workspace->build);
    set(&environment, "LC_ALL", "C");
    if (workspace->tooldir && *workspace->tooldir)
        set(&environment, "TOOLDIR", workspace->tooldir);
    return environment;
}

static char *describe_failure(const struct process *process, const struct process_end *end)
{
    if (end->ending == ENDING_TIME_LIMIT)
        return g_strdup_printf(LOG_TIME_LIMIT " of %d s", process->seconds);
    if (end->ending == ENDING_OUTPUT_LIMIT)
        return g_strdup_printf(LOG_COMMAND_FAILED " wrote more than %zu bytes",
                               process->max_output);
    return g_strdup_printf(LOG_COMMAND_FAILED " exited with %d", end->status);
}

/* The arguments reach the command as words, never as shell text. */
static bool run_shell(const struct job *job, const char *const *script_and_arguments,
                      GStrv environment, const char *log, struct process_end *end, GError **err)
{
    struct process process = {
        .folder = job->workspace.build, .environment = environment, .seconds = job->seconds};
    g_autoptr(GPtrArray) argv = g_ptr_array_new_with_free_func(g_free);
    if (job->confinement) {
        for (guint i = 0; i < job->confinement->wrapper->len; i++)
            g_ptr_array_add(argv, g_strdup(job->confinement->wrapper->pdata[i]));
        process.folder = "/";
        process.max_output = job->confinement->max_output;
        process.is_noise = job->confinement->is_noise;
    }
    text_add_all(argv, ARGV("sh", "-c", script_and_arguments[0], "sh"));
    text_add_all(argv, script_and_arguments + 1);
    g_ptr_array_add(argv, NULL);
    process.argv = (const char *const *)argv->pdata;
    if (!process_run(&process, log, end, err))
        return false;
    if (process_succeeded(end))
        return true;
    g_autofree char *note = describe_failure(&process, end);
    return command_note(log, note, err);
}

bool job_prepare(const struct job *job, const char *log, struct process_end *end, GError **err)
{
    g_auto(GStrv) environment = environment_of(job);
    return run_shell(job, ARGV(job->workspace.prepare), environment, log, end, err);
}

bool job_launch(const struct job *job, const struct launch *launch, const char *log,
                struct process_end *end, GError **err)
{
    const struct configuration *configuration = &job->configuration;
    g_autofree char *launcher = g_strchomp(g_strdup(job->workspace.launcher));
    g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(words, g_strconcat(launcher, " \"$@\"", NULL));
    g_ptr_array_add(words, g_strconcat("--driver=", configuration->driver, NULL));
    g_ptr_array_add(words, g_strconcat("--app=", launch->app, NULL));
    g_ptr_array_add(words, g_strdup_printf("--cores=%d", configuration->cores));
    if (!configuration->without_perf)
        g_ptr_array_add(words, g_strdup("--perf=1"));
    if (launch->arguments)
        g_ptr_array_add(words, g_strconcat("--args=", launch->arguments, NULL));
    g_ptr_array_add(words, NULL);

    g_auto(GStrv) environment = environment_of(job);
    /* Vortex spells this folder in two ways, and recompiles SimX each time the spelling changes. */
    g_autofree char *libraries = g_build_filename(job->workspace.build, "sw", "runtime", NULL);
    set(&environment, "DESTDIR", libraries);
    set(&environment, "CONFIGS", configuration->defines);
    for (guint i = 0; launch->variables && i < launch->variables->len; i++) {
        g_auto(GStrv) parts = g_strsplit(launch->variables->pdata[i], "=", 2);
        set(&environment, parts[0], parts[1]);
    }
    return run_shell(job, (const char *const *)words->pdata, environment, log, end, err);
}

struct build *workspace_prepare(const struct workspace *workspace, int seconds, const char *log,
                                GError **err)
{
    file_remove_tree(workspace->build);
    if (!file_make_folder(workspace->build, err))
        return NULL;
    struct process_end end;
    if (!job_prepare(&(struct job){.workspace = *workspace, .seconds = seconds}, log, &end, err))
        return NULL;
    if (process_succeeded(&end) && file_exists_in(workspace->build, "config.mk"))
        return build_open(workspace->build, err);
    g_autofree char *text = command_log(log, err);
    if (!text)
        return NULL;
    g_autofree char *last = command_last_lines(text);
    error_set(err, ERROR_REFUSED, "the prepare command %s: %s%s",
              process_succeeded(&end) ? "left no config.mk in the build folder" : "failed",
              workspace->prepare, last);
    return NULL;
}

struct workspace *workspace_below(const struct workspace *layout, const char *top)
{
    struct workspace *workspace = g_new0(struct workspace, 1);
    record_copy(&workspace_schema, workspace, layout);
    text_replace(&workspace->source, g_canonicalize_filename(layout->source, top));
    text_replace(&workspace->build, g_canonicalize_filename(layout->build, top));
    return workspace;
}

void workspace_free(struct workspace *workspace)
{
    record_free(&workspace_schema, workspace);
}

char *configuration_describe(const struct configuration *configuration)
{
    const char *defines = configuration->defines;
    return g_strdup_printf("%s with %d core%s%s%s", configuration->driver, configuration->cores,
                           text_plural(configuration->cores), *defines ? " and " : "", defines);
}
