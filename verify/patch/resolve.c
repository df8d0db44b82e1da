#include "patch/resolve.h"

#include "base/memory.h"
#include "base/text.h"
#include "patch/anchor.h"
#include "patch/scope.h"
#include "patch/unified.h"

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
                     const GArray *placeholders)
{
    for (guint i = 0; i < hunk->lines->len; i++) {
        GString *line = g_string_new(hunk->lines->pdata[i]);
        for (guint n = 0; n < placeholders->len; n++) {
            const struct placeholder *placeholder =
                &g_array_index(placeholders, struct placeholder, n);
            g_string_replace(line, placeholder->name, placeholder->value, 0);
        }
        if (g_str_has_suffix(anchor_line, "\r"))
            g_string_append_c(line, '\r');
        add_row(rows, '+', g_string_free(line, false));
    }
}

static void placeholder_clear(void *data)
{
    struct placeholder *placeholder = data;
    g_free(placeholder->name);
    g_free(placeholder->value);
}

static bool capture_name(GArray *placeholders, const struct hunk *hunk, const char *line,
                         GError **err)
{
    char *name = anchor_capture(hunk, line);
    if (!name)
        return REFUSE(err, "anchor '%s' finds no name to capture", hunk->marker);
    struct placeholder placeholder = {.name = g_strdup(hunk->capture), .value = name};
    g_array_append_val(placeholders, placeholder);
    return true;
}

/* One file while its hunks are placed. */
struct target {
    struct tree *tree;
    const char *path;
    const char *contents;
    GPtrArray *lines;
    GArray *places;
};

struct place {
    const struct hunk *hunk;
    guint line;
};

static bool check_needs(const struct target *target, struct place place, GError **err)
{
    const struct hunk *hunk = place.hunk;
    guint first_new_line = hunk->action == HUNK_AFTER ? place.line + 1 : place.line;
    const char *other = NULL;
    for (guint i = 0; i < hunk->needs->len; i++) {
        const char *name = hunk->needs->pdata[i];
        if (strchr(name, '/')) {
            other = name;
        } else if (other) {
            const char *text = tree_get(target->tree, other);
            if (!text || !anchor_find_token(text, name))
                return REFUSE(err, "the hunk at '%s' needs %s in %s", hunk->marker, name, other);
        } else if (!scope_has(target->path, target->lines, first_new_line, name)) {
            return REFUSE(err, "the hunk at '%s' needs %s, which is not in scope at line %u",
                          hunk->marker, name, place.line + 1);
        }
    }
    if (place.line + 1 >= target->lines->len && !g_str_has_suffix(target->contents, "\n"))
        return REFUSE(err, "anchor '%s' is on a last line that has no line ending", hunk->marker);
    return true;
}

static bool add_place(const struct target *target, const struct hunk *hunk, guint anchor_line,
                      GError **err)
{
    struct place place = {.hunk = hunk, .line = anchor_line};
    if (!anchor_follow(hunk, target->lines, &place.line, err))
        return false;
    if (!check_needs(target, place, err))
        return false;
    g_array_append_val(target->places, place);
    return true;
}

/* Adds the hunk's places, or none of them. */
static bool find_places(const struct target *target, const struct hunk *hunk, GError **err)
{
    if (!hunk->every) {
        guint line;
        if (!anchor_locate(hunk, target->lines, &line, err))
            return false;
        return add_place(target, hunk, line, err);
    }
    guint before = target->places->len;
    for (guint line = 0; line < target->lines->len; line++) {
        if (!anchor_matches(hunk, target->lines->pdata[line]))
            continue;
        if (!add_place(target, hunk, line, err)) {
            g_array_set_size(target->places, before);
            return false;
        }
    }
    return true;
}

/* Of a hunk and its alternatives, the first that fits is used. If none does, each says why. */
static bool place_alternatives(const struct target *target, struct hunk *const *hunks, guint count,
                               GError **err)
{
    g_autoptr(GString) reasons = g_string_new("");
    for (guint h = 0; h < count; h++) {
        g_autoptr(GError) error = NULL;
        if (find_places(target, hunks[h], &error))
            return true;
        g_string_append_printf(reasons, "%s%s", h > 0 ? "\nor: " : "", error->message);
    }
    return REFUSE(err, "%s", reasons->str);
}

/* Of a hunk and its alternatives, the first that fits is used. If none does, each says why. */
static bool place_hunks(const struct target *target, struct hunk *const *hunks, guint count,
                        GError **err)
{
    guint first = 0;
    while (first < count) {
        guint end = first + 1;
        while (end < count && hunks[end]->otherwise)
            end++;
        if (!place_alternatives(target, hunks + first, end - first, err))
            return false;
        first = end;
    }
    return true;
}

static void add_placed(GArray *rows, const struct target *target, guint line, bool before,
                       const GArray *placeholders)
{
    for (guint p = 0; p < target->places->len; p++) {
        struct place place = g_array_index(target->places, struct place, p);
        bool goes_before = place.hunk->action == HUNK_BEFORE;
        if (place.line == line && goes_before == before)
            add_hunk(rows, place.hunk, target->lines->pdata[line], placeholders);
    }
}

static bool edit_rows(GArray *rows, const struct target *target, GArray *placeholders, GError **err)
{
    const GPtrArray *lines = target->lines;
    const char *contents = target->contents;
    g_autofree bool *deleted = new_zeroed(lines->len, sizeof *deleted);
    for (guint p = 0; p < target->places->len; p++) {
        struct place place = g_array_index(target->places, struct place, p);
        if (place.hunk->action == HUNK_DELETE)
            deleted[place.line] = true;
        if (!place.hunk->capture)
            continue;
        if (!capture_name(placeholders, place.hunk, lines->pdata[place.line], err))
            return false;
    }
    for (guint i = 0; i < lines->len; i++) {
        add_placed(rows, target, i, true, placeholders);
        add_row(rows, deleted[i] ? '-' : ' ', g_strdup(lines->pdata[i]));
        add_placed(rows, target, i, false, placeholders);
    }
    row_at(rows, rows->len - 1)->unterminated = !g_str_has_suffix(contents, "\n");
    return true;
}

/* Counts the rows from one index to before another, on each side of the diff. */
static void count_rows(const GArray *rows, guint from, guint to, guint counts[DIFF_SIDES])
{
    counts[DIFF_OLD] = 0;
    counts[DIFF_NEW] = 0;
    for (guint i = from; i < to; i++) {
        if (row_at(rows, i)->sign != '+')
            counts[DIFF_OLD]++;
        if (row_at(rows, i)->sign != '-')
            counts[DIFF_NEW]++;
    }
}

static void append_hunk(GString *out, const GArray *rows, guint from, guint to)
{
    guint before[DIFF_SIDES];
    guint inside[DIFF_SIDES];
    count_rows(rows, 0, from, before);
    count_rows(rows, from, to, inside);
    diff_append_header(out, before, inside);
    for (guint i = from; i < to; i++) {
        const struct row *row = row_at(rows, i);
        g_string_append_printf(out, "%c%s\n", row->sign, row->text);
        if (row->unterminated)
            g_string_append(out, "\\ No newline at end of file\n");
    }
}

/* The last changed row of the hunk that starts at first. Changes whose contexts touch share one. */
static guint last_change(const GArray *rows, guint first)
{
    guint last = first;
    for (guint i = first; i < rows->len && i <= last + 2 * CONTEXT + 1; i++)
        if (row_at(rows, i)->sign != ' ')
            last = i;
    return last;
}

static void append_hunks(GString *out, const GArray *rows)
{
    guint first = 0;
    while (first < rows->len) {
        if (row_at(rows, first)->sign == ' ') {
            first++;
            continue;
        }
        guint last = last_change(rows, first);
        append_hunk(out, rows, first - MIN(first, CONTEXT), MIN(rows->len, last + CONTEXT + 1));
        first = last + 1;
    }
}

static char *new_contents(const GArray *rows)
{
    GString *out = g_string_new("");
    for (guint i = 0; i < rows->len; i++) {
        const struct row *row = row_at(rows, i);
        if (row->sign == '-')
            continue;
        g_string_append(out, row->text);
        if (!row->unterminated)
            g_string_append_c(out, '\n');
    }
    return g_string_free(out, false);
}

static const char *choose_file(const struct hunk *first, struct tree *tree)
{
    if (!first->moved || !tree_get(tree, first->moved))
        return first->path;
    const char *contents = tree_get(tree, first->path);
    g_autoptr(GPtrArray) lines = text_lines(text_or_empty(contents));
    guint line;
    bool still_here = anchor_locate(first, lines, &line, NULL);
    return still_here ? first->path : first->moved;
}

static bool resolve_file(GString *out, const char *path, struct hunk *const *hunks, guint count,
                         struct tree *tree, GArray *placeholders, GError **err)
{
    const char *contents = tree_get(tree, path);
    g_autoptr(GArray) rows = g_array_new(false, false, sizeof(struct row));
    g_array_set_clear_func(rows, row_clear);
    if (hunks[0]->action == HUNK_CREATE) {
        if (contents)
            return REFUSE(err, "the file exists already, and the patch would create it");
        add_hunk(rows, hunks[0], "", placeholders);
        g_string_append(out, "--- /dev/null\n");
    } else {
        if (!contents) {
            if (!hunks[0]->optional)
                return REFUSE(err, "the file is missing or cannot be read");
            return true;
        }
        g_autoptr(GPtrArray) lines = text_lines(contents);
        g_autoptr(GArray) places = g_array_new(false, false, sizeof(struct place));
        struct target target = {
            .tree = tree, .path = path, .contents = contents, .lines = lines, .places = places};
        if (!place_hunks(&target, hunks, count, err))
            return false;
        if (!places->len)
            return true;
        if (!edit_rows(rows, &target, placeholders, err))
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
    g_autoptr(GArray) placeholders = g_array_new(false, false, sizeof(struct placeholder));
    g_array_set_clear_func(placeholders, placeholder_clear);
    if (patch->hooks) {
        if (!patch->hooks->prepare(patch, tree, placeholders, err))
            return NULL;
    }
    guint prepared = placeholders->len;
    struct hunk *const *hunks = (struct hunk *const *)patch->hunks->pdata;
    guint first = 0;
    while (first < patch->hunks->len) {
        guint end = first + 1;
        while (end < patch->hunks->len && g_str_equal(hunks[end]->path, hunks[first]->path))
            end++;
        const char *path = choose_file(hunks[first], tree);
        if (!resolve_file(out, path, hunks + first, end - first, tree, placeholders, err)) {
            g_prefix_error(err, "%s: %s: ", patch->name, path);
            return NULL;
        }
        /* A captured name holds only in its own file. */
        g_array_set_size(placeholders, prepared);
        first = end;
    }
    return g_string_free(g_steal_pointer(&out), false);
}

bool resolve_finds_lines(const struct hunk *hunk, struct tree *tree)
{
    const char *text = tree_get(tree, hunk->path);
    if (!text)
        return false;
    g_autofree char *added = text_join(hunk->lines, "\n");
    g_autofree char *plain = text_substitute("\r", "", text);
    return strstr(plain, added) != NULL;
}

/* Placing it again would double its lines. One that deletes a line is refused for its anchor. */
static bool is_in_tree(const struct patch *patch, struct tree *tree)
{
    for (guint h = 0; h < patch->hunks->len; h++) {
        const struct hunk *hunk = patch->hunks->pdata[h];
        if (hunk->action == HUNK_DELETE || !resolve_finds_lines(hunk, tree))
            return false;
    }
    return true;
}

bool resolve_admit(const GPtrArray *patches, struct tree *tree, GError **err)
{
    if (!patches->len)
        return true;
    const struct patch *first = patches->pdata[0];
    if (first->hooks && first->hooks->admit)
        return first->hooks->admit(patches, tree, err);
    if (is_in_tree(first, tree))
        return REFUSE(err, "the lines of %s are there already; revert them or use a clean checkout",
                      first->name);
    return true;
}

GPtrArray *resolve_series(const GPtrArray *patches, struct tree *tree, GError **err)
{
    if (!resolve_admit(patches, tree, err))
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
        /* git am takes no patch without an author. */
        const char *from =
            g_str_has_prefix(patch->header, "From") ? "" : "From: " PATCH_NO_AUTHOR "\n";
        tree_set(files, patch->name, g_strconcat(from, texts->pdata[i], NULL));
        g_string_append_printf(series, "%s\n", patch->name);
    }
    tree_set(files, "series", g_string_free(series, false));
    return files;
}
