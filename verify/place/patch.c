#include "place/patch.h"

#include "base/data.h"
#include "base/text.h"
#include "place/unified.h"

struct parser {
    const char *name;
    GPtrArray *lines;
    guint next;
    GError **err;
};

static void hunk_free(void *data)
{
    struct hunk *hunk = data;
    g_free(hunk->path);
    g_free(hunk->marker);
    g_free(hunk->capture);
    g_free(hunk->moved);
    g_free(hunk->conditions);
    g_ptr_array_unref(hunk->needs);
    g_ptr_array_unref(hunk->tokens);
    g_ptr_array_unref(hunk->lines);
    g_free(hunk);
}

void patch_free(struct patch *patch)
{
    g_free(patch->name);
    g_free(patch->header);
    g_ptr_array_unref(patch->hunks);
    g_free(patch);
}

static const char *peek(const struct parser *parser)
{
    return parser->next < parser->lines->len ? parser->lines->pdata[parser->next] : "";
}

static bool malformed(const struct parser *parser, const char *problem)
{
    return FAIL(parser->err, "%s:%u: %s", parser->name, parser->next + 1, problem);
}

static bool parse_marker(struct parser *parser, struct hunk *hunk)
{
    const char *rest = peek(parser);
    if (text_skip(&rest, "-@before "))
        hunk->action = HUNK_BEFORE;
    else if (text_skip(&rest, "-@after "))
        hunk->action = HUNK_AFTER;
    else if (text_skip(&rest, "-@delete "))
        hunk->action = HUNK_DELETE;
    else if (text_skip(&rest, "-@capture "))
        hunk->action = HUNK_CAPTURE;
    else
        return malformed(parser, "a hunk must open with -@before, -@after, -@delete or -@capture");
    hunk->marker = g_strdup(peek(parser) + 1);
    g_auto(GStrv) words = text_words(rest);
    for (char **word = words; *word; word++) {
        if (g_regex_match_simple("^[A-Za-z0-9_]+$", *word, G_REGEX_RAW, 0)) {
            g_ptr_array_add(hunk->tokens, g_strdup(*word));
        } else if (g_regex_match_simple("^@[a-z]+@$", *word, G_REGEX_RAW, 0) && !hunk->capture &&
                   hunk->tokens->len) {
            hunk->capture = g_strdup(*word);
            hunk->capture_after = hunk->tokens->len - 1;
        } else {
            return malformed(parser, "an anchor holds whole tokens, and at most one @name@");
        }
    }
    if (!hunk->tokens->len)
        return malformed(parser, "the anchor names no token");
    parser->next++;
    return true;
}

static bool is_inside(const char *path)
{
    return *path && *path != '/' && !strstr(path, "..");
}

/* One of the removed lines after the marker. */
static bool parse_condition(struct parser *parser, struct hunk *hunk, bool first)
{
    const char *rest = peek(parser);
    if (g_str_equal(rest, "-@or") && !first) {
        hunk->otherwise = true;
    } else if (g_str_equal(rest, "-@every")) {
        hunk->every = true;
    } else if (g_str_equal(rest, "-@optional") && first) {
        hunk->optional = true;
    } else if (text_skip(&rest, "-@moved ") && first && is_inside(rest) && !hunk->moved) {
        hunk->moved = g_strdup(rest);
    } else if (g_str_has_prefix(peek(parser), "-@needs ")) {
        g_auto(GStrv) words = text_words(peek(parser));
        for (char **word = words + 1; *word; word++)
            g_ptr_array_add(hunk->needs, g_strdup(*word));
    } else {
        return malformed(parser, "expected -@needs or -@every; in a file's first hunk -@moved or "
                                 "-@optional, and in a later one -@or");
    }
    text_replace(&hunk->conditions, g_strconcat(hunk->conditions, peek(parser), NULL));
    parser->next++;
    return true;
}

static bool parse_hunk(struct parser *parser, struct hunk *hunk, bool creates, bool first)
{
    struct hunk_header header;
    if (!diff_read_header(peek(parser), &header))
        return malformed(parser, "expected a hunk header");
    uint64_t added = header.count[1];
    if (creates != (header.count[0] == 0))
        return malformed(parser, "a hunk removes its marker and nothing else");
    parser->next++;
    hunk->action = HUNK_CREATE;
    if (!creates && !parse_marker(parser, hunk))
        return false;
    for (uint64_t i = 1; i < header.count[0]; i++)
        if (!parse_condition(parser, hunk, first))
            return false;
    for (; peek(parser)[0] == '+'; parser->next++)
        g_ptr_array_add(hunk->lines, g_strdup(peek(parser) + 1));
    if (hunk->lines->len != added)
        return malformed(parser, "the hunk that ends here has not as many lines as it announces");
    if (hunk->action == HUNK_CAPTURE && (added || !hunk->capture))
        return malformed(parser, "a @capture has a @name@, and adds no line");
    if (!added && hunk->action < HUNK_DELETE)
        return malformed(parser, "the hunk that ends here adds nothing");
    return true;
}

static bool parse_file(struct parser *parser, struct patch *patch)
{
    bool creates = g_str_equal(peek(parser), "--- /dev/null");
    if (!g_str_has_prefix(peek(parser), "--- "))
        return malformed(parser, "expected an added line, a hunk or the next file");
    parser->next++;
    const char *path = peek(parser);
    if (!text_skip(&path, "+++ b/") || !is_inside(path))
        return malformed(parser, "expected +++ b/ and a path inside the tree");
    for (guint i = 0; i < patch->hunks->len; i++)
        if (g_str_equal(((struct hunk *)patch->hunks->pdata[i])->path, path))
            return malformed(parser, "the patch names this file twice");
    parser->next++;
    guint first = patch->hunks->len;
    do {
        struct hunk *hunk = g_new0(struct hunk, 1);
        hunk->path = g_strdup(path);
        hunk->tokens = g_ptr_array_new_with_free_func(g_free);
        hunk->lines = g_ptr_array_new_with_free_func(g_free);
        hunk->needs = g_ptr_array_new_with_free_func(g_free);
        hunk->conditions = g_strdup("");
        g_ptr_array_add(patch->hunks, hunk);
        if (!parse_hunk(parser, hunk, creates, patch->hunks->len == first + 1))
            return false;
    } while (!creates && g_str_has_prefix(peek(parser), "@@"));
    return true;
}

struct patch *patch_parse(const char *name, const char *text, GError **err)
{
    g_autoptr(GPtrArray) lines = text_lines(text);
    struct parser parser = {name, lines, 0, err};
    GString *header = g_string_new("");
    for (; parser.next < lines->len && !g_str_has_prefix(peek(&parser), "--- "); parser.next++)
        g_string_append_printf(header, "%s\n", peek(&parser));
    struct patch *patch = g_new0(struct patch, 1);
    patch->name = g_strdup(name);
    patch->header = g_string_free(header, false);
    patch->hunks = g_ptr_array_new_with_free_func(hunk_free);
    do {
        if (!parse_file(&parser, patch)) {
            patch_free(patch);
            return NULL;
        }
    } while (parser.next < lines->len);
    return patch;
}

bool series_selects(struct selection selection, const struct patch *patch)
{
    return (patch->of_part_a || !selection.part_a_only) && patch->depth <= selection.depth;
}

GPtrArray *series_load(struct selection selection, GError **err)
{
    g_autofree char *list = data_read("series", err);
    if (!list)
        return NULL;
    g_autoptr(GPtrArray) lines = text_lines(list);
    g_autoptr(GPtrArray) patches = g_ptr_array_new_with_free_func((GDestroyNotify)patch_free);
    for (guint i = 0; i < lines->len; i++) {
        g_auto(GStrv) words = text_words(lines->pdata[i]);
        const char *const *tags = (const char *const *)words;
        if (!words[0] || words[0][0] == '#')
            continue;
        struct patch tagged = {.of_part_a = g_strv_contains(tags, "a"),
                               .depth = g_strv_contains(tags, "profile")    ? DEPTH_PROFILE
                                        : g_strv_contains(tags, "extended") ? DEPTH_EXTENDED
                                                                            : DEPTH_HANDOUT};
        if (!series_selects(selection, &tagged))
            continue;
        g_autofree char *path = g_build_filename("patches", words[0], NULL);
        g_autofree char *text = data_read(path, err);
        struct patch *patch = text ? patch_parse(words[0], text, err) : NULL;
        if (!patch)
            return NULL;
        patch->of_part_a = tagged.of_part_a;
        patch->depth = tagged.depth;
        g_ptr_array_add(patches, patch);
    }
    return g_steal_pointer(&patches);
}

void patch_add_paths(const struct patch *patch, GPtrArray *paths)
{
    for (guint h = 0; h < patch->hunks->len; h++) {
        const struct hunk *hunk = patch->hunks->pdata[h];
        if (!text_in(paths, hunk->path))
            g_ptr_array_add(paths, hunk->path);
        if (hunk->moved && !text_in(paths, hunk->moved))
            g_ptr_array_add(paths, hunk->moved);
    }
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
            g_string_append_printf(all, "%s\n%s%s\n%s\n", hunk->path,
                                   hunk->marker ? hunk->marker : "", hunk->conditions, lines);
        }
    }
    return text_digest(all->str);
}
