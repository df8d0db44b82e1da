#include "base/file.h"
#include "base/text.h"
#include "cmd/cmd.h"
#include "place/resolve.h"

static bool export_series(const char *folder, const GPtrArray *patches, const GPtrArray *texts,
                          GError **err)
{
    g_autoptr(GString) series = g_string_new("");
    for (guint i = 0; i < patches->len; i++) {
        const struct patch *patch = patches->pdata[i];
        if (!file_write_in(folder, patch->name, texts->pdata[i], err))
            return false;
        g_string_append_printf(series, "%s\n", patch->name);
    }
    return file_write_in(folder, "series", series->str, err);
}

int cmd_place(int argc, char **argv, GError **err)
{
    g_autofree char *part = NULL;
    g_autofree char *out = NULL;
    gboolean extended = false;
    gboolean digest = false;
    const GOptionEntry options[] = {
        OPTION_TEXT("part", &part, "Only SimX and the runtime", "a"),
        OPTION_FLAG("extended", &extended, "With the exact breakdown"),
        OPTION_TEXT("out", &out, "Write the resolved series here", "DIR"),
        OPTION_FLAG("digest", &digest, "Print the series' digest; needs no checkout"),
        {0},
    };
    struct usage usage = {"CHECKOUT",
                          "Resolves the series against a checkout, which it never changes.",
                          "vxstall place --out resolved ~/vortex"};
    if (!cmd_parse(&argc, &argv, usage, options, err))
        return EXIT_TROUBLE;
    if (part && !g_str_equal(part, "a"))
        return USAGE(err, "--part takes only 'a'");
    g_autofree char *data = file_data_path("");
    g_autoptr(GPtrArray) patches =
        series_load(data, (struct selection){part != NULL, extended}, err);
    if (!patches)
        return EXIT_TROUBLE;
    if (digest) {
        g_autofree char *name = series_digest(patches);
        g_autofree char *line = g_strconcat(name, "\n", NULL);
        return cmd_output(NULL, line, err) ? EXIT_HOLDS : EXIT_TROUBLE;
    }
    if (argc != 2 || !file_is_folder(argv[1]))
        return USAGE(err, "place needs the folder of one checkout");
    g_autoptr(tree_t) tree = tree_new(file_read_in, argv[1]);
    g_autoptr(GPtrArray) texts = resolve_series(patches, tree, err);
    if (!texts)
        return EXIT_FINDING;
    return !out || export_series(out, patches, texts, err) ? EXIT_HOLDS : EXIT_TROUBLE;
}
