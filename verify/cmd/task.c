#include "cmd/cmd.h"
#include "grade/build/measure.h"
#include "process/process.h"
#include "process/slurm.h"
#include "vortex/job/list.h"

int cmd_task(int argc, char **argv, GError **err)
{
    g_autoptr(assignment_t) assignment = NULL;
    const struct usage usage = {.operands = "KIND FOLDER LIST NUMBER",
                                .summary = "One task of the job array that --slurm submits.",
                                .example = "vxstall grade --slurm submissions.zip",
                                .assignment = &assignment};
    if (!cmd_parse(&argc, &argv, usage, (const GOptionEntry[]){{0}}, err))
        return EXIT_TROUBLE;
    gint64 task;
    if (argc != 5 || !g_ascii_string_to_signed(argv[4], 10, 0, G_MAXINT, &task, NULL))
        return USAGE(err, "task is for the jobs that --slurm submits");
    process_catch_signals();
    bool of_list = g_str_equal(argv[1], JOB_LIST_TASK);
    g_autofree char *folder = g_build_filename(argv[2], of_list ? NULL : MEASURE_POOL, NULL);
    g_auto(GStrv) keys = slurm_task_keys(folder, argv[3], (int)task, err);
    if (!keys)
        return EXIT_TROUBLE;
    const struct pool pool = {.folder = folder, .perform = worker_run_stored, .data = folder};
    bool done =
        of_list ? pool_task(&pool, keys, err) : measure_task(assignment, argv[2], keys, err);
    return done ? EXIT_HOLDS : EXIT_TROUBLE;
}
