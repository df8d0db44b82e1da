#include "patch/state.h"

#include "base/text.h"

#define VERSION_LINE "version 1"

bool state_read(struct state *state, const struct quilt *quilt, GError **err)
{
    state->folder = g_build_filename(quilt->patches, quilt->folder, NULL);
    state->path = g_strconcat(state->folder, "state", NULL);
    state->made = g_ptr_array_new_with_free_func(g_free);
    state->digests = g_ptr_array_new_with_free_func(g_free);
    state->names = g_ptr_array_new_with_free_func(g_free);
    state->sums = g_ptr_array_new_with_free_func(g_free);
    const char *text = tree_get(quilt->tree, state->path);
    state->exists = text != NULL;
    g_autoptr(GPtrArray) lines = text_lines(text_or_empty(text));
    for (guint i = 0; i < lines->len; i++) {
        const char *rest = g_strchomp(lines->pdata[i]);
        if (text_skip(&rest, "made ")) {
            g_ptr_array_add(state->made, g_strdup(rest));
        } else if (text_skip(&rest, "covers ")) {
            g_ptr_array_add(state->digests, g_strdup(rest));
        } else if (text_matches("^sum \\w+  [^/]+$", rest)) {
            g_auto(GStrv) sum_and_name = g_strsplit(rest + strlen("sum "), "  ", 2);
            g_ptr_array_add(state->sums, g_strdup(sum_and_name[0]));
            g_ptr_array_add(state->names, g_strdup(sum_and_name[1]));
        }
    }
    if (text && !text_in(lines, VERSION_LINE))
        return REFUSE(err, "%s was written by a newer vxstall, or is damaged", state->path);
    return true;
}

char *state_text(const struct state *state)
{
    GString *out = g_string_new(VERSION_LINE "\n");
    for (guint i = 0; i < state->made->len; i++)
        g_string_append_printf(out, "made %s\n", (char *)state->made->pdata[i]);
    for (guint i = 0; i < state->digests->len; i++)
        g_string_append_printf(out, "covers %s\n", (char *)state->digests->pdata[i]);
    for (guint i = 0; i < state->names->len; i++)
        g_string_append_printf(out, "sum %s  %s\n", (char *)state->sums->pdata[i],
                               (char *)state->names->pdata[i]);
    return g_string_free(out, false);
}

void state_clear(struct state *state)
{
    g_free(state->folder);
    g_free(state->path);
    g_clear_pointer(&state->made, g_ptr_array_unref);
    g_clear_pointer(&state->digests, g_ptr_array_unref);
    g_clear_pointer(&state->names, g_ptr_array_unref);
    g_clear_pointer(&state->sums, g_ptr_array_unref);
}
