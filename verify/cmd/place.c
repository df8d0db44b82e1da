#include "base/file.h"
#include "base/text.h"
#include "cmd/cmd.h"
#include "patch/resolve.h"
#include "vortex/source/series.h"

int cmd_place(int argc, char **argv, GError **err)
{
    g_autoptr(assignment_t) assignment = NULL;
    g_autofree char *folder = NULL;
    g_autofree char *part = NULL;
    g_autofree char *out = NULL;
    gboolean extended = false;
    gboolean profile = false;
    gboolean digest = false;
    const GOptionEntry options[] = {
        OPTION_SERIES(&folder),
        OPTION_TEXT("part", &part, "Only SimX and the runtime", "a"),
        OPTION_FLAG("extended", &extended, "With the exact breakdown"),
        OPTION_FLAG("profile", &profile, "With that, and with the profile"),
        OPTION_TEXT("out", &out, "Write the resolved series here", "DIR"),
        OPTION_FLAG("digest", &digest, "Print the series' digest; needs no checkout"),
        {0},
    };
    const struct usage usage = {
        .operands = "CHECKOUT",
        .summary = "Resolves the series against a checkout, which it never changes.",
        .example = "vxstall place --out resolved ~/vortex",
        .assignment = &assignment};
    if (!cmd_parse(&argc, &argv, usage, options, err))
        return EXIT_TROUBLE;
    if (part && !g_str_equal(part, "a"))
        return USAGE(err, "--part takes only 'a'");
    struct selection selection = series_selection(part != NULL, extended, profile);
    g_autoptr(series_t) series = series_load(assignment, folder, err);
    if (!series)
        return EXIT_TROUBLE;
    if (!series_has_depth(series, selection.depth, err))
        return EXIT_TROUBLE;
    g_autoptr(GPtrArray) patches = series_select(series->patches, selection);
    if (digest) {
        g_autofree char *name = series_digest(patches);
        g_autofree char *line = g_strconcat(name, "\n", NULL);
        return cmd_finish(line, err);
    }
    if (argc != 2 || !file_is_folder(argv[1]))
        return USAGE(err, "place needs the folder of one checkout");
    g_autoptr(tree_t) tree = tree_new(file_read_in, argv[1]);
    g_autoptr(GPtrArray) texts = resolve_series(patches, tree, err);
    if (!texts)
        return EXIT_FINDING;
    if (!out)
        return EXIT_HOLDS;
    g_autoptr(tree_t) files = resolve_as_files(patches, texts);
    if (!tree_write(files, out, err))
        return EXIT_TROUBLE;
    return EXIT_HOLDS;
}
