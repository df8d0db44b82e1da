#include "place/resolve.h"

#include "base/text.h"
#include "place/anchor.h"
#include "place/survey.h"

#define CONTEXT 3

/* A line of the whole-file diff: kept (' '), removed ('-') or added ('+'). */
struct row {
    char sign;
    char *text;
    bool unterminated;
};

static void row_clear(void *row)
{
    g_free(((struct row *)row)->text);
}

static struct row *row_at(const GArray *rows, guint i)
{
    return &g_array_index(rows, struct row, i);
}

static void add_row(GArray *rows, char sign, char *text)
{
    struct row row = {.sign = sign};
    row.text = text;
    g_array_append_val(rows, row);
}

/* Added lines end as the anchor's line does, so that a CRLF checkout stays one. */
static void add_hunk(GArray *rows, const struct hunk *hunk, const char *anchor_line,
                     const GPtrArray *names)
{
    for (guint i = 0; i < hunk->lines->len; i++) {
        GString *line = g_string_new(hunk->lines->pdata[i]);
        for (guint n = 0; n < names->len; n += 2)
            g_string_replace(line, names->pdata[n], names->pdata[n + 1], 0);
        if (g_str_has_suffix(anchor_line, "\r"))
            g_string_append_c(line, '\r');
        add_row(rows, '+', g_string_free(line, false));
    }
}

/* names holds each placeholder, and then what it stands for. */
static bool capture(GPtrArray *names, const struct hunk *hunk, const char *line, GError **err)
{
    char *name = anchor_capture(hunk, line);
    if (!name)
        return REFUSE(err, "%s: anchor '%s' finds no name to capture", hunk->path, hunk->marker);
    g_ptr_array_add(names, g_strdup(hunk->capture));
    g_ptr_array_add(names, name);
    return true;
}

static bool edit_rows(GArray *rows, const char *contents, struct hunk *const *hunks, guint count,
                      GPtrArray *names, GError **err)
{
    g_autoptr(GPtrArray) lines = text_lines(contents);
    g_autoptr(GArray) places = g_array_new(false, false, sizeof(guint));
    for (guint h = 0; h < count; h++) {
        guint index;
        if (!anchor_locate(hunks[h], lines, &index, err) ||
            (hunks[h]->capture && !capture(names, hunks[h], lines->pdata[index], err)))
            return false;
        if (index + 1 == lines->len && !g_str_has_suffix(contents, "\n"))
            return REFUSE(err, "%s: anchor '%s' is on a last line that has no line ending",
                          hunks[h]->path, hunks[h]->marker);
        g_array_append_val(places, index);
    }
    for (guint i = 0; i < lines->len; i++) {
        char sign = ' ';
        for (guint h = 0; h < count; h++) {
            if (g_array_index(places, guint, h) != i)
                continue;
            if (hunks[h]->action == HUNK_DELETE)
                sign = '-';
            if (hunks[h]->action == HUNK_BEFORE)
                add_hunk(rows, hunks[h], lines->pdata[i], names);
        }
        add_row(rows, sign, g_strdup(lines->pdata[i]));
        for (guint h = 0; h < count; h++)
            if (g_array_index(places, guint, h) == i && hunks[h]->action != HUNK_BEFORE)
                add_hunk(rows, hunks[h], lines->pdata[i], names);
    }
    row_at(rows, rows->len - 1)->unterminated = !g_str_has_suffix(contents, "\n");
    return true;
}

static guint count_rows(const GArray *rows, guint from, guint to, char except)
{
    guint count = 0;
    for (guint i = from; i < to; i++)
        count += row_at(rows, i)->sign != except;
    return count;
}

static void append_range(GString *out, const GArray *rows, guint from, guint to, char except)
{
    guint count = count_rows(rows, from, to, except);
    g_string_append_printf(out, "%u,%u", count_rows(rows, 0, from, except) + (count > 0), count);
}

static void append_hunks(GString *out, const GArray *rows)
{
    for (guint first = 0; first < rows->len; first++) {
        if (row_at(rows, first)->sign == ' ')
            continue;
        guint last = first;
        for (guint i = first; i < rows->len && i <= last + 2 * CONTEXT + 1; i++)
            last = row_at(rows, i)->sign == ' ' ? last : i;
        guint from = first - MIN(first, CONTEXT);
        guint to = MIN(rows->len, last + CONTEXT + 1);
        append_range(g_string_append(out, "@@ -"), rows, from, to, '+');
        append_range(g_string_append(out, " +"), rows, from, to, '-');
        g_string_append(out, " @@\n");
        for (guint i = from; i < to; i++) {
            const struct row *row = row_at(rows, i);
            g_string_append_printf(out, "%c%s\n%s", row->sign, row->text,
                                   row->unterminated ? "\\ No newline at end of file\n" : "");
        }
        first = last;
    }
}

static char *new_contents(const GArray *rows)
{
    GString *out = g_string_new("");
    for (guint i = 0; i < rows->len; i++) {
        const struct row *row = row_at(rows, i);
        if (row->sign != '-')
            g_string_append(g_string_append(out, row->text), row->unterminated ? "" : "\n");
    }
    return g_string_free(out, false);
}

static bool resolve_file(GString *out, struct hunk *const *hunks, guint count, struct tree *tree,
                         GError **err)
{
    const char *path = hunks[0]->path;
    const char *contents = tree_get(tree, path);
    g_autoptr(GArray) rows = g_array_new(false, false, sizeof(struct row));
    g_array_set_clear_func(rows, row_clear);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    if (contents && g_str_equal(path, VORTEX_TYPES)) {
        g_ptr_array_add(names, g_strdup("@class@"));
        g_ptr_array_add(names, g_strdup_printf("%d", survey_free_class(contents)));
    }
    if (hunks[0]->action == HUNK_CREATE) {
        if (contents)
            return REFUSE(err, "%s: the file exists already, and the patch would create it", path);
        add_hunk(rows, hunks[0], "", names);
        g_string_append(out, "--- /dev/null\n");
    } else {
        if (!contents)
            return REFUSE(err, "%s: the file is missing or cannot be read", path);
        if (!edit_rows(rows, contents, hunks, count, names, err))
            return false;
        g_string_append_printf(out, "--- a/%s\n", path);
    }
    g_string_append_printf(out, "+++ b/%s\n", path);
    append_hunks(out, rows);
    tree_set(tree, path, new_contents(rows));
    return true;
}

char *resolve_patch(const struct patch *patch, struct tree *tree, GError **err)
{
    g_autoptr(GString) out = g_string_new(patch->header);
    struct hunk *const *hunks = (struct hunk *const *)patch->hunks->pdata;
    for (guint first = 0, end = 0; first < patch->hunks->len; first = end) {
        while (end < patch->hunks->len && g_str_equal(hunks[end]->path, hunks[first]->path))
            end++;
        if (!resolve_file(out, hunks + first, end - first, tree, err)) {
            g_prefix_error(err, "%s: ", patch->name);
            return NULL;
        }
    }
    return g_string_free(g_steal_pointer(&out), false);
}

GPtrArray *resolve_series(const GPtrArray *patches, struct tree *tree, GError **err)
{
    if (!survey_tree(tree, patches, err))
        return NULL;
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < patches->len; i++) {
        char *text = resolve_patch(patches->pdata[i], tree, err);
        if (!text)
            return NULL;
        g_ptr_array_add(texts, text);
    }
    return g_steal_pointer(&texts);
}

struct tree *resolve_as_files(const GPtrArray *patches, const GPtrArray *texts)
{
    struct tree *files = tree_new(NULL, NULL);
    GString *series = g_string_new("");
    for (guint i = 0; i < patches->len; i++) {
        const struct patch *patch = patches->pdata[i];
        tree_set(files, patch->name, g_strdup(texts->pdata[i]));
        g_string_append_printf(series, "%s\n", patch->name);
    }
    tree_set(files, "series", g_string_free(series, false));
    return files;
}
