#include "base/file.h"
#include "cmd/runs.h"
#include "process/lock.h"
#include "vortex/job/checkout.h"
#include "vortex/job/command.h"
#include "vortex/study/report.h"
#include "vortex/study/runner.h"
#include "vortex/verify/expectation.h"

static bool run_study(const struct assignment *assignment, const struct runs_request *request,
                      const char *path, GError **err)
{
    if (!cmd_check_pool(request->size, err))
        return false;
    g_autoptr(study_t) study = study_load(path, err);
    if (!study)
        return false;
    g_autoptr(build_t) build = checkout_open_build(request->build, err);
    if (!build)
        return false;
    g_autofree char *out = file_real_path(request->out);
    if (file_below(out, build->source) && !file_below(out, build->folder))
        return FAIL(
            err,
            "a study copies the checkout, so --out must lie outside it, or in its build folder");
    if (lock_folder(request->out, err) < 0)
        return false;
    process_catch_signals();
    const struct study_runner runner = {.assignment = assignment,
                                        .study = study,
                                        .build = build,
                                        .out = request->out,
                                        .options = runs_job_options(request),
                                        .fresh = request->fresh};
    return study_run(&runner, err);
}

static int act_on_study(const struct assignment *assignment, const struct runs_request *request,
                        const char *path, GError **err)
{
    if (!run_study(assignment, request, path, err))
        return EXIT_TROUBLE;
    g_autoptr(study_results_t) results = study_results_load(assignment, request->out, err);
    if (!results || !study_write(results, request->out, err))
        return EXIT_TROUBLE;
    progress("The tables and the figure are %s/study.{txt,md,tex,csv,pdf}.", request->out);
    g_autofree char *text = study_document(results, MARKUP_TEXT);
    if (!cmd_output(NULL, text, err))
        return EXIT_TROUBLE;
    return study_is_whole(results) ? EXIT_HOLDS : EXIT_FINDING;
}

static bool chooses_runs(const struct runs_request *request)
{
    return request->drivers || request->cores || request->apps || request->defines ||
           request->arguments || request->label || request->sweeps;
}

static int act(const struct assignment *assignment, const struct runs_request *request,
               const char *table, char **operands, GError **err)
{
    if (!request->out || request->seconds < 1)
        return USAGE(err, "run needs --out, and a time limit above 0");
    if (*operands && (operands[1] || table || chooses_runs(request)))
        return USAGE(err, "run takes one study's file, or else options that say what to run");
    if (*operands)
        return act_on_study(assignment, request, *operands, err);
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
        .operands = "[STUDY]",
        .summary = "Runs a matrix of apps through your launcher, and verifies the logs.\n"
                   "With a study's file, it compares designs over apps, and draws the figure.",
        .example = "vxstall run --build ~/vortex/build32 --out logs",
        .assignment = &assignment};
    int status = EXIT_TROUBLE;
    if (cmd_parse(&argc, &argv, usage, options, err))
        status = act(assignment, &request, table, argv + 1, err);
    cmd_free_options(options);
    return status;
}
