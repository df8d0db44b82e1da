#include "patch/apply.h"

#include "base/file.h"
#include "base/text.h"
#include "cmd/cmd.h"
#include "vortex/source/series.h"

#define REBUILD "be reconfigured and rebuilt: in its build folder, run configure, then make.\n"

struct request {
    char *series;
    char *part;
    char *export;
    gboolean extended;
    gboolean profile;
    gboolean check;
    gboolean undo;
};

static char *export(const char *checkout, const struct series *series, struct selection selection,
                    const char *folder, GError **err)
{
    g_autoptr(tree_t) files = apply_export(checkout, series, selection, err);
    if (!files)
        return NULL;
    g_autoptr(GPtrArray) names = file_list(folder, NULL);
    for (guint i = 0; names && i < names->len; i++) {
        g_autofree char *text = file_read_in(folder, names->pdata[i]);
        if (!text || g_strcmp0(text, tree_get(files, names->pdata[i])) != 0) {
            error_set(err, ERROR_OTHER, "%s is not empty; name a new or empty folder", folder);
            return NULL;
        }
    }
    if (!tree_write(files, folder, err))
        return NULL;
    return g_strdup_printf("Wrote the resolved series to %s.\n", folder);
}

static char *undo(const char *checkout, const struct series *series, GError **err)
{
    int removed = apply_undo(checkout, series, err);
    if (removed < 0)
        return NULL;
    if (!removed)
        return g_strdup_printf("The series is not applied to %s; nothing to undo.\n", checkout);
    return g_strdup_printf("Took the series out of %s.\nVortex must now " REBUILD, checkout);
}

static char *apply(const char *checkout, const struct series *series, struct selection selection,
                   bool only_check, GError **err)
{
    int count;
    if (only_check)
        count = apply_check(checkout, series, selection, err);
    else
        count = apply_series(checkout, series, selection, err);
    if (count < 0)
        return NULL;
    if (count == 0)
        return g_strdup_printf("The series is already applied to %s; nothing changed.\n"
                               "If that was not done yet, Vortex must " REBUILD,
                               checkout);
    if (only_check)
        return g_strdup_printf("The series applies to %s; nothing changed.\n", checkout);
    return g_strdup_printf("Applied %d patch%s to %s.\nVortex must now " REBUILD, count,
                           count > 1 ? "es" : "", checkout);
}

/* Returns what to tell the user. */
static char *perform(const struct assignment *assignment, const struct request *request,
                     const char *checkout, GError **err)
{
    g_autoptr(series_t) series = series_load(assignment, request->series, err);
    if (!series)
        return NULL;
    if (request->undo)
        return undo(checkout, series, err);
    struct selection selection =
        series_selection(request->part != NULL, request->extended, request->profile);
    if (!series_has_depth(series, selection.depth, err))
        return NULL;
    if (request->export) {
        g_autofree char *folder = file_real_path(request->export);
        return export(checkout, series, selection, folder, err);
    }
    return apply(checkout, series, selection, request->check, err);
}

static int act(const struct assignment *assignment, const struct request *request, int argc,
               char **argv, GError **err)
{
    int modes = request->check + request->undo + (request->export != NULL);
    bool selects = request->part || request->extended || request->profile;
    if (modes > 1)
        return USAGE(err, "choose one of --check, --export and --undo");
    if (request->part && g_ascii_strcasecmp(request->part, "a") != 0)
        return USAGE(err, "--part takes only 'a'");
    if (request->export && !*request->export)
        return USAGE(err, "--export needs a folder");
    if (request->undo && selects)
        return USAGE(err, "--undo takes out the whole series");
    if (request->series && selects)
        return USAGE(err, "--series takes all of that series");
    if (argc != 2)
        return USAGE(err, "name one checkout; see 'vxstall apply --help'");
    if (!file_is_folder(argv[1]))
        return USAGE(err, "%s: no such folder", argv[1]);
    g_autofree char *text = perform(assignment, request, argv[1], err);
    if (text)
        return cmd_finish(text, err);
    g_prefix_error(err, "%s is unchanged: ", argv[1]);
    return cmd_error_status(*err);
}

int cmd_apply(int argc, char **argv, GError **err)
{
    g_autoptr(assignment_t) assignment = NULL;
    struct request request = {0};
    const GOptionEntry options[] = {
        OPTION_SERIES(&request.series),
        OPTION_TEXT("part", &request.part, "Only SimX and the runtime", "a"),
        OPTION_FLAG("extended", &request.extended, "With the exact breakdown"),
        OPTION_FLAG("profile", &request.profile, "With that, and with the profile"),
        OPTION_FLAG("check", &request.check,
                    "Say whether the series would apply, and change nothing"),
        OPTION_TEXT("export", &request.export, "Write the resolved series here, and change nothing",
                    "DIR"),
        OPTION_FLAG("undo", &request.undo, "Take the series out again"),
        {0},
    };
    const struct usage usage = {
        .operands = "CHECKOUT",
        .summary = "Applies the series to a Vortex v3.0 checkout, as a quilt series.\n"
                   "Exit code: 0 done, 1 the checkout was refused, 2 wrong usage or a fault.",
        .example = "vxstall apply ~/vortex",
        .assignment = &assignment};
    int status = EXIT_TROUBLE;
    if (cmd_parse(&argc, &argv, usage, options, err))
        status = act(assignment, &request, argc, argv, err);
    cmd_free_options(options);
    return status;
}
