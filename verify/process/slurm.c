#include "process/slurm.h"

#include "base/file.h"
#include "base/text.h"
#include "process/process.h"

#define FOLDER "slurm"
#define MAX_TASKS 1000

/* MaxArraySize is one more than the highest index. A site may limit the tasks further. */
static guint most_tasks(void)
{
    g_autofree char *config = process_output(NULL, ARGV("scontrol", "show", "config"), NULL);
    uint64_t most = MAX_TASKS;
    for (const char *const *name = ARGV("\nMaxArraySize", "max_array_tasks"); *name && config;
         name++) {
        const char *at = strstr(config, *name);
        at = at ? at + strcspn(at, "0123456789") : "";
        uint64_t limit;
        if (text_number(&at, &limit))
            most = MIN(most, limit);
    }
    return (guint)MAX(most, 1);
}

static const char script[] = "#!/bin/sh\n"
                             "export OMP_NUM_THREADS=\"${SLURM_CPUS_PER_TASK:-1}\"\n"
                             "exec \"$@\" \"$SLURM_ARRAY_TASK_ID\"\n";

/* A line of keys for each task. */
static char *list_keys(const struct array *array)
{
    GString *lines = g_string_new("");
    for (guint task = 0; task < array->tasks; task++) {
        for (guint i = task; i < array->keys->len; i += array->tasks)
            g_string_append_printf(lines, "%s ", (char *)array->keys->pdata[i]);
        g_string_append_c(lines, '\n');
    }
    return g_string_free(lines, false);
}

static bool submit(struct array *array, GError **err)
{
    g_autofree char *folder = g_build_filename(array->folder, FOLDER, NULL);
    g_autofree char *lines = list_keys(array);
    g_autofree char *list = text_digest(lines);
    if (!file_write_in(folder, list, lines, err))
        return false;
    if (!file_write_in(folder, "task.sh", script, err))
        return false;
    g_autofree char *program = g_file_read_link("/proc/self/exe", err);
    if (!program)
        return false;
    g_autofree char *range = g_strdup_printf("--array=0-%u", array->tasks - 1);
    g_autofree char *share = g_strdup_printf("--cpus-per-task=%d", array->cpus);
    g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);
    text_add_all(words, ARGV("sbatch", "--parsable", "--requeue", "--job-name=vxstall", range,
                             share, "--output=%A_%a.out", "task.sh", program, "task"));
    text_add_all(words, array->task);
    text_add_all(words, ARGV(list));
    g_ptr_array_add(words, NULL);
    array->id = process_output(folder, (const char *const *)words->pdata, err);
    if (!array->id)
        return false;
    g_strdelimit(array->id, ";", '\0');
    return true;
}

/* MaxSubmitJobs counts each task, and the user's other jobs too, so only a try shows what is left.
 */
bool slurm_submit(struct array *array, const GPtrArray *keys, GError **err)
{
    guint most = most_tasks();
    array->keys = g_ptr_array_copy((GPtrArray *)keys, NULL, NULL);
    for (array->tasks = MIN(keys->len, most); array->tasks > 1; array->tasks /= 2)
        if (submit(array, NULL))
            return true;
    return submit(array, err);
}

void array_clear(struct array *array)
{
    g_free(array->id);
    g_ptr_array_unref(array->keys);
}

/* A controller that does not answer may only be busy, and still have the job. */
bool slurm_is_queued(const struct array *array)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *arrays = process_output(
        NULL, ARGV("squeue", "--all", "--noheader", "--name=vxstall", "--format=%F"), &error);
    g_autoptr(GPtrArray) ids = text_lines(arrays ? arrays : "");
    return arrays ? text_in(ids, array->id) : error->domain == VXSTALL_ERROR;
}

void slurm_cancel(const struct array *array)
{
    g_free(process_output(NULL, ARGV("scancel", array->id), NULL));
}

bool slurm_may_deliver(const struct array *array, const GPtrArray *keys)
{
    g_autofree char *answer = process_output(
        NULL,
        ARGV("squeue", "--all", "--noheader", "--array", "--name=vxstall", "--format=%F_%K",
             "--states=CANCELLED,FAILED,TIMEOUT,NODE_FAIL,OUT_OF_MEMORY,PREEMPTED"),
        NULL);
    g_autoptr(GPtrArray) failed = text_lines(answer ? answer : "");
    for (guint i = 0; i < array->keys->len; i++) {
        g_autofree char *task = g_strdup_printf("%s_%u", array->id, i % array->tasks);
        if (text_in(keys, array->keys->pdata[i]) && !text_in(failed, task))
            return true;
    }
    return false;
}

GStrv slurm_task_keys(const char *pool_folder, const char *list, int task, GError **err)
{
    g_autofree char *folder = g_build_filename(pool_folder, FOLDER, NULL);
    g_autofree char *text = NULL;
    for (int waited = 0; !(text = file_read_in(folder, list)) && waited < SLURM_LATE_SECONDS &&
                         !process_interruption();
         waited++)
        g_usleep(G_USEC_PER_SEC);
    g_autoptr(GPtrArray) lines = text_lines(text ? text : "");
    if ((guint)task < lines->len)
        return text_words(lines->pdata[task]);
    error_set(err, ERROR_OTHER,
              "%s/%s does not show this task; is the folder shared with the nodes?", folder, list);
    return NULL;
}
