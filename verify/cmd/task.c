#include "cmd/cmd.h"
#include "grade/build/pool.h"
#include "process/process.h"

int cmd_task(int argc, char **argv, GError **err)
{
    g_autoptr(assignment_t) assignment = NULL;
    const struct usage usage = {.operands = "OUT LIST NUMBER",
                                .summary =
                                    "One task of the job array that 'grade --slurm' submits.",
                                .example = "vxstall grade --slurm submissions.zip",
                                .assignment = &assignment};
    gint64 task;
    if (!cmd_parse(&argc, &argv, usage, (const GOptionEntry[]){{0}}, err))
        return EXIT_TROUBLE;
    if (argc != 4 || !g_ascii_string_to_signed(argv[3], 10, 0, G_MAXINT, &task, NULL))
        return USAGE(err, "task is for the jobs that 'grade --slurm' submits");
    process_catch_signals();
    return pool_task(assignment, argv[1], argv[2], (int)task, err) ? EXIT_HOLDS : EXIT_TROUBLE;
}
