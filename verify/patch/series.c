#include "patch/series.h"

#include "base/file.h"
#include "base/input.h"
#include "base/text.h"

void series_free(struct series *series)
{
    g_free(series->name);
    g_ptr_array_unref(series->patches);
    g_free(series);
}

struct series *series_read(const char *name, series_reader *read, const char *folder,
                           const struct patch_hooks *hooks, GError **err)
{
    g_autofree char *list = read(folder, SERIES_LIST, err);
    if (!list)
        return NULL;
    g_autoptr(GPtrArray) lines = text_lines(list);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_autoptr(GPtrArray) patches = g_ptr_array_new_with_free_func((GDestroyNotify)patch_free);
    for (guint i = 0; i < lines->len; i++) {
        g_auto(GStrv) words = text_words(g_strchomp(lines->pdata[i]));
        if (!words[0] || words[0][0] == '#')
            continue;
        if (strchr(words[0], '/') || text_in(names, words[0]) || g_str_equal(words[0], "state")) {
            error_set(err, ERROR_OTHER,
                      SERIES_LIST ":%u: expected the name of a further file in " SERIES_PATCHES "/",
                      i + 1);
            return NULL;
        }
        g_autofree char *path = g_build_filename(SERIES_PATCHES, words[0], NULL);
        g_autofree char *text = read(folder, path, err);
        if (!text)
            return NULL;
        struct patch *patch = patch_parse(words[0], text, err);
        if (!patch)
            return NULL;
        patch->tags = g_steal_pointer(&words);
        patch->hooks = hooks;
        g_ptr_array_add(names, patch->name);
        g_ptr_array_add(patches, patch);
    }
    if (!patches->len) {
        error_set(err, ERROR_OTHER, "the file " SERIES_LIST " names no patch");
        return NULL;
    }
    struct series *series = g_new(struct series, 1);
    *series = (struct series){.name = g_strdup(name), .patches = g_steal_pointer(&patches)};
    return series;
}

static char *read_from_disk(const char *folder, const char *name, GError **err)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return input_read_all(path, err);
}

struct series *series_open(const char *folder, const struct patch_hooks *hooks, GError **err)
{
    g_autofree char *real = file_real_path(folder);
    g_autofree char *name = g_strconcat("vxstall-", file_base_name(real), NULL);
    return series_read(g_strdelimit(name, " \t\n#", '_'), read_from_disk, folder, hooks, err);
}

bool series_selects(struct selection selection, const struct patch *patch)
{
    if (patch->later_part && selection.first_part_only)
        return false;
    return patch->depth <= selection.depth;
}

GPtrArray *series_select(const GPtrArray *patches, struct selection selection)
{
    GPtrArray *selected = g_ptr_array_new();
    for (guint i = 0; i < patches->len; i++)
        if (series_selects(selection, patches->pdata[i]))
            g_ptr_array_add(selected, patches->pdata[i]);
    return selected;
}

GPtrArray *series_paths(const GPtrArray *patches)
{
    GPtrArray *paths = g_ptr_array_new();
    for (guint p = 0; p < patches->len; p++)
        patch_add_paths(patches->pdata[p], paths);
    return paths;
}

char *series_digest(const GPtrArray *patches)
{
    g_autoptr(GString) all = g_string_new("");
    for (guint p = 0; p < patches->len; p++) {
        const struct patch *patch = patches->pdata[p];
        for (guint h = 0; h < patch->hunks->len; h++) {
            const struct hunk *hunk = patch->hunks->pdata[h];
            g_autofree char *lines = text_join(hunk->lines, "\n");
            g_string_append_printf(all, "%s\n%s%s\n%s\n", hunk->path, text_or_empty(hunk->marker),
                                   hunk->conditions, lines);
        }
    }
    return text_digest(all->str);
}
