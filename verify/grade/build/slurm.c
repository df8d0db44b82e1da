#include "grade/build/slurm.h"

#include "assignment/assignment.h"
#include "base/file.h"
#include "base/text.h"
#include "grade/variant/keep.h"
#include "process/process.h"

#define FOLDER "work/changes/slurm"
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

static bool submit(const struct assignment *assignment, struct array *array, const char *out,
                   int cpus, GError **err)
{
    const GPtrArray *keys = array->keys;
    g_autoptr(GString) lines = g_string_new("");
    for (guint task = 0; task < array->tasks; task++) {
        for (guint i = task; i < keys->len; i += array->tasks)
            g_string_append_printf(lines, "%s ", (char *)keys->pdata[i]);
        g_string_append_c(lines, '\n');
    }
    g_autofree char *folder = g_build_filename(out, FOLDER, NULL);
    g_autofree char *list = text_digest(lines->str);
    g_autofree char *program = g_file_read_link("/proc/self/exe", err);
    g_autofree char *range = g_strdup_printf("--array=0-%u", array->tasks - 1);
    g_autofree char *share = g_strdup_printf("--cpus-per-task=%d", cpus);
    if (!program || !file_write_in(folder, list, lines->str, err) ||
        !file_write_in(folder, "task.sh",
                       "#!/bin/sh\nexport OMP_NUM_THREADS=\"${SLURM_CPUS_PER_TASK:-1}\"\n"
                       "exec \"$@\" \"$SLURM_ARRAY_TASK_ID\"\n",
                       err))
        return false;
    g_autofree char *copy = assignment->folder ? variant_copy(out) : NULL;
    g_autofree char *variant = copy ? g_strconcat("--variant=", copy, NULL) : NULL;
    array->id =
        process_output(folder,
                       ARGV("sbatch", "--parsable", "--requeue", "--job-name=vxstall", range, share,
                            "--output=%A_%a.out", "task.sh", program, "task", out, list, variant),
                       err);
    return array->id && g_strdelimit(array->id, ";", '\0');
}

/* MaxSubmitJobs counts each task, and the user's other jobs too, so only a try shows what is left.
 */
bool slurm_submit(const struct assignment *assignment, struct array *array, const char *out,
                  const GPtrArray *keys, int cpus, GError **err)
{
    guint most = most_tasks();
    *array =
        (struct array){NULL, g_ptr_array_copy((GPtrArray *)keys, NULL, NULL), MIN(keys->len, most)};
    for (; array->tasks > 1; array->tasks /= 2)
        if (submit(assignment, array, out, cpus, NULL))
            return true;
    return submit(assignment, array, out, cpus, err);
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

GStrv slurm_task_keys(const char *out, const char *list, int task, GError **err)
{
    g_autofree char *folder = g_build_filename(out, FOLDER, NULL);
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
