#include "cmd/runs.h"
#include "vortex/job/checkout.h"
#include "vortex/verify/expectation.h"

static int act(const struct assignment *assignment, const struct runs_request *request,
               const char *table, char **operands, GError **err)
{
    if (*operands || !request->out || request->seconds < 1)
        return USAGE(err, "run needs --out, a time limit above 0, and no operand");
    /* A mistyped table should show now, and not after an hour of builds. */
    g_autoptr(expectation_t) expectation = table ? expectation_load(assignment, table, err) : NULL;
    if (table && !expectation)
        return EXIT_TROUBLE;
    if (!runs_check(request, err))
        return EXIT_TROUBLE;
    g_autoptr(build_t) build = checkout_open_build(request->build, err);
    if (!build)
        return EXIT_TROUBLE;
    g_autoptr(job_list_t) jobs = runs_start(request, build, err);
    if (!jobs)
        return EXIT_TROUBLE;
    g_autoptr(GPtrArray) logs = g_ptr_array_new_with_free_func(g_free);
    if (!runs_plan(assignment, request, build, (struct matrix){0}, jobs, logs, err))
        return EXIT_TROUBLE;
    if (!job_list_run(jobs, err))
        return EXIT_TROUBLE;
    g_ptr_array_add(logs, NULL);
    return cmd_verify_paths(assignment, (char **)logs->pdata,
                            (struct verify_request){.table = table}, err);
}

int cmd_run(int argc, char **argv, GError **err)
{
    g_autoptr(assignment_t) assignment = NULL;
    struct runs_request request = RUNS_DEFAULTS;
    char *table = NULL;
    const GOptionEntry options[] = {
        OPTION_DRIVERS(&request.drivers),
        OPTION_CORES(&request.cores),
        OPTION_TEXT("apps", &request.apps, "Names or folders (default: demo,vecadd,sgemm)", "LIST"),
        OPTIONS_OF_RUNS(request),
        OPTION_TEXT("expect", &table, "Verify against this table", "TABLE.csv"),
        {0},
    };
    const struct usage usage = {
        .summary = "Runs a matrix of apps through your launcher, and verifies the logs.",
        .example = "vxstall run --build ~/vortex/build32 --out logs",
        .assignment = &assignment};
    int status = EXIT_TROUBLE;
    if (cmd_parse(&argc, &argv, usage, options, err))
        status = act(assignment, &request, table, argv + 1, err);
    cmd_free_options(options);
    return status;
}
