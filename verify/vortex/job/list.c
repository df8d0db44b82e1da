#include "vortex/job/list.h"

#include "base/file.h"
#include "base/text.h"

#define FOLDER ".vxstall-jobs"

struct client {
    launch_listener *listener;
    void *data;
};

struct listed_job {
    char *key;
    const struct build *build;
    struct job *job;
    GArray *clients; /* one for each launch */
    guint told;      /* of those */
};

struct kept {
    void *data;
    GDestroyNotify destroy;
};

struct job_list {
    struct job_options options;
    char *top;
    char *
        folder; /* in top; it is new each time, since a task of a killed run may still be writing */
    guint folders;
    GPtrArray *jobs;
    GHashTable *provenances; /* by build */
    GArray *kept;
    bool lost; /* a job left no result, and Slurm's output may say why */
};

static void listed_job_free(void *data)
{
    struct listed_job *listed = data;
    g_free(listed->key);
    record_free(&job_schema, listed->job);
    g_array_unref(listed->clients);
    g_free(listed);
}

static void provenance_free(void *provenance)
{
    record_free(&provenance_schema, provenance);
}

struct job_list *job_list_new(const char *out, struct job_options options)
{
    g_autofree char *absolute = g_canonicalize_filename(out, NULL);
    struct job_list *list = g_new(struct job_list, 1);
    *list = (struct job_list){
        .options = options,
        .top = g_build_filename(absolute, FOLDER, NULL),
        .folder = g_strdup_printf("%s/" FOLDER "/%08x", absolute, g_random_int()),
        .jobs = g_ptr_array_new_with_free_func(listed_job_free),
        .provenances = g_hash_table_new_full(NULL, NULL, NULL, provenance_free),
        .kept = g_array_new(false, false, sizeof(struct kept)),
    };
    return list;
}

void job_list_free(struct job_list *list)
{
    if (!list->lost)
        file_remove_tree(list->top);
    for (guint i = 0; i < list->kept->len; i++) {
        const struct kept *kept = &g_array_index(list->kept, struct kept, i);
        kept->destroy(kept->data);
    }
    g_array_unref(list->kept);
    g_hash_table_unref(list->provenances);
    g_ptr_array_unref(list->jobs);
    g_free(list->folder);
    g_free(list->top);
    g_free(list);
}

const struct provenance *job_list_provenance(struct job_list *list, const struct build *build)
{
    if (!g_hash_table_contains(list->provenances, build))
        g_hash_table_insert(list->provenances, (void *)build,
                            provenance_new(build, list->options.launcher));
    return g_hash_table_lookup(list->provenances, build);
}

char *job_list_new_folder(struct job_list *list)
{
    return g_strdup_printf("%s/files-%u", list->folder, list->folders++);
}

void job_list_keep(struct job_list *list, void *data, GDestroyNotify destroy)
{
    const struct kept kept = {.data = data, .destroy = destroy};
    g_array_append_val(list->kept, kept);
}

static bool is_same(const struct configuration *a, const struct configuration *b)
{
    return g_str_equal(a->driver, b->driver) && a->cores == b->cores &&
           g_str_equal(a->defines, b->defines) && a->without_perf == b->without_perf;
}

static struct listed_job *job_for(struct job_list *list, const struct build *build,
                                  const struct configuration *configuration)
{
    for (guint i = 0; i < list->jobs->len; i++) {
        struct listed_job *listed = list->jobs->pdata[i];
        if (listed->build == build && is_same(&listed->job->configuration, configuration))
            return listed;
    }
    const struct job job = {.workspace = {.source = build->source,
                                          .build = build->folder,
                                          .launcher = (char *)list->options.launcher,
                                          .tooldir = (char *)list->options.tooldir},
                            .configuration = *configuration,
                            .seconds = list->options.seconds,
                            .provenance = *job_list_provenance(list, build)};
    struct listed_job *listed = g_new(struct listed_job, 1);
    *listed = (struct listed_job){.key = g_strdup_printf("%u", list->jobs->len),
                                  .build = build,
                                  .job = g_new0(struct job, 1),
                                  .clients = g_array_new(false, false, sizeof(struct client))};
    record_copy(&job_schema, listed->job, &job);
    g_ptr_array_add(list->jobs, listed);
    return listed;
}

void job_list_add(struct job_list *list, const struct build *build,
                  const struct configuration *configuration, const struct launch *launch,
                  launch_listener *listener, void *data)
{
    struct listed_job *listed = job_for(list, build, configuration);
    struct launch *copy = g_new0(struct launch, 1);
    record_copy(&launch_schema, copy, launch);
    g_ptr_array_add(listed->job->launches, copy);
    const struct client client = {.listener = listener, .data = data};
    g_array_append_val(listed->clients, client);
}

static struct listed_job *find(const struct job_list *list, const char *key)
{
    return list->jobs->pdata[g_ascii_strtoull(key, NULL, 10)];
}

static bool perform(const char *key, void *list, GError **err)
{
    return worker_run(find(list, key)->job, ((struct job_list *)list)->folder, key, err);
}

static char *describe(const char *key, void *list)
{
    return configuration_describe(&find(list, key)->job->configuration);
}

static bool tell(const struct job_list *list, struct listed_job *listed,
                 const struct job_result *result, GError **err)
{
    while (listed->told < MIN(result->launched->len, listed->clients->len)) {
        guint index = listed->told++;
        g_autofree char *log = worker_log_path(list->folder, listed->key, index);
        g_autofree char *kernels = worker_kernels_path(list->folder, listed->key, index);
        const struct launch_report report = {
            .launched = result->launched->pdata[index], .log = log, .kernels = kernels};
        const struct client *client = &g_array_index(listed->clients, struct client, index);
        if (!client->listener(&report, client->data, err))
            return false;
    }
    if (result->error)
        return FAIL(err, "%s", result->error);
    return true;
}

static enum job_state collect(const char *key, void *data, GError **err)
{
    const struct job_list *list = data;
    struct listed_job *listed = find(list, key);
    g_autofree char *path = worker_result_path(list->folder, key);
    struct job_result result = {0};
    record_load(&job_result_schema, &result, path, NULL);
    bool told = tell(list, listed, &result, err);
    record_clear(&job_result_schema, &result);
    if (!told)
        return JOB_STOP;
    return listed->told == listed->clients->len ? JOB_DONE : JOB_OPEN;
}

static bool store_job(const struct job_list *list, struct listed_job *listed, GError **err)
{
    struct pool_size size = list->options.size;
    listed->job->in_copy = size.slurm || (size.jobs > 1 && list->jobs->len > 1);
    if (listed->job->in_copy && file_below(listed->build->source, listed->build->folder))
        return FAIL(err, "-j and --slurm need a build folder of its own, and %s holds the sources",
                    listed->build->folder);
    g_autofree char *path = worker_job_path(list->folder, listed->key);
    return record_save(&job_schema, listed->job, path, err);
}

bool job_list_run(struct job_list *list, GError **err)
{
    g_autoptr(GPtrArray) keys = g_ptr_array_new();
    for (guint i = 0; i < list->jobs->len; i++) {
        struct listed_job *listed = list->jobs->pdata[i];
        if (!store_job(list, listed, err))
            return false;
        g_ptr_array_add(keys, listed->key);
    }
    const struct pool pool = {.size = list->options.size,
                              .folder = list->folder,
                              .results = list->folder,
                              .task = ARGV(JOB_LIST_TASK, list->folder),
                              .perform = perform,
                              .describe = describe,
                              .collect = collect,
                              .data = list};
    if (!pool_run(&pool, keys, err))
        return false;
    for (guint i = 0; i < list->jobs->len; i++) {
        const struct listed_job *listed = list->jobs->pdata[i];
        if (listed->told == listed->clients->len)
            continue;
        list->lost = true;
        g_autofree char *what = describe(listed->key, list);
        return FAIL(err,
                    "the job of %s ended without its results; what it left is in %s, and the same "
                    "command resumes",
                    what, list->folder);
    }
    return true;
}
