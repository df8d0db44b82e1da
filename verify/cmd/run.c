#include "check/expectation.h"
#include "cmd/cmd.h"
#include "run/checkout.h"
#include "run/matrix.h"

int cmd_run(int argc, char **argv, GError **err)
{
    g_autofree char *launcher = NULL;
    g_autofree char *folder = NULL;
    g_autofree char *out = NULL;
    g_autofree char *drivers = NULL;
    g_autofree char *cores = NULL;
    g_autofree char *apps = NULL;
    g_autofree char *defines = NULL;
    g_autofree char *table = NULL;
    int seconds = CMD_DEFAULT_SECONDS;
    gboolean fresh = false;
    const GOptionEntry options[] = {
        OPTION_LAUNCHER(&launcher),
        OPTION_BUILD(&folder),
        OPTION_TEXT("out", &out, "Where the logs go", "DIR"),
        OPTION_DRIVERS(&drivers),
        OPTION_CORES(&cores),
        OPTION_APPS(&apps),
        OPTION_TEXT("configs", &defines, "More hardware settings, as -DNAME=VALUE", "DEFINES"),
        OPTION_TEXT("expect", &table, "Verify against this table", "TABLE.csv"),
        OPTION_INT("timeout", &seconds, "The limit for each run, with its build (default: 3600)",
                   "SECONDS"),
        OPTION_FLAG("fresh", &fresh, "Run again what is already done"),
        {0},
    };
    struct usage usage = {NULL,
                          "Runs a matrix of apps through your launcher, and verifies the logs.",
                          "vxstall run --build ~/vortex/build32 --out logs"};
    if (!cmd_parse(&argc, &argv, usage, options, err))
        return EXIT_TROUBLE;
    if (argc != 1 || !out || seconds < 1)
        return USAGE(err, "run needs --out, a time limit above 0, and no operand");
    if (!launcher)
        launcher = g_strdup(CHECKOUT_LAUNCHER);
    struct matrix matrix = {drivers, cores, apps, defines};
    /* A mistyped table should show now, and not after an hour of builds. */
    g_autoptr(expectation_t) expectation = table ? expectation_load(table, err) : NULL;
    if ((table && !expectation) || !matrix_check(&matrix, err))
        return EXIT_TROUBLE;
    g_autoptr(build_t) build = checkout_open_build(folder, err);
    if (!build || process_lock(out, err) < 0)
        return EXIT_TROUBLE;
    g_autoptr(json_t) provenance = build_provenance(build, launcher);
    struct site site = {
        .launcher = launcher, .source = build->source, .build = build->folder, .seconds = seconds};
    g_autoptr(GPtrArray) logs = g_ptr_array_new_with_free_func(g_free);
    process_catch_signals();
    if (!matrix_run(&matrix, &site, provenance, out, fresh, logs, err))
        return EXIT_TROUBLE;
    g_ptr_array_add(logs, NULL);
    return cmd_verify_paths((char **)logs->pdata, table, NULL, NULL, err);
}
