#include "patch/patch.h"

#include "base/text.h"
#include "patch/unified.h"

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
    g_free(hunk->between);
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
    g_strfreev(patch->tags);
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
        bool may_capture = !hunk->capture && hunk->tokens->len > 0;
        if (text_matches("^[A-Za-z0-9_]+$", *word)) {
            g_ptr_array_add(hunk->tokens, g_strdup(*word));
        } else if (may_capture && text_matches("^@[a-z]+@$", *word)) {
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

/* Sets what a condition's line says. False if it is none, or this hunk may not have it. */
static bool set_condition(struct hunk *hunk, const char *line, bool first_of_file)
{
    if (g_str_equal(line, "-@or")) {
        hunk->otherwise = true;
        return !first_of_file;
    }
    if (g_str_equal(line, "-@every")) {
        hunk->every = true;
        return true;
    }
    if (g_str_equal(line, "-@optional")) {
        hunk->optional = true;
        return first_of_file;
    }
    if (text_skip(&line, "-@moved ")) {
        if (!first_of_file || hunk->moved || !is_inside(line))
            return false;
        hunk->moved = g_strdup(line);
        return true;
    }
    if (text_skip(&line, "-@offset ")) {
        if (hunk->between || hunk->capture || !text_matches("^[-+]?\\d{1,4} [0-9a-f]{8}$", line))
            return false;
        hunk->offset = (int)g_ascii_strtoll(line, NULL, 10);
        hunk->between = g_strdup(strchr(line, ' ') + 1);
        return true;
    }
    if (text_skip(&line, "-@needs ")) {
        g_auto(GStrv) words = text_words(line);
        text_add_all(hunk->needs, (const char *const *)words);
        return true;
    }
    return false;
}

/* One of the removed lines after the marker. */
static bool parse_condition(struct parser *parser, struct hunk *hunk, bool first_of_file)
{
    if (!set_condition(hunk, peek(parser), first_of_file))
        return malformed(parser,
                         "expected -@needs, -@offset or -@every; in a file's first hunk -@moved or "
                         "-@optional, and in a later one -@or");
    text_replace(&hunk->conditions, g_strconcat(hunk->conditions, peek(parser), NULL));
    parser->next++;
    return true;
}

static bool parse_hunk(struct parser *parser, struct hunk *hunk, bool creates, bool first_of_file)
{
    struct hunk_header header;
    if (!diff_read_header(peek(parser), &header))
        return malformed(parser, "expected a hunk header");
    uint64_t removed = header.count[DIFF_OLD];
    uint64_t added = header.count[DIFF_NEW];
    if (creates != (removed == 0))
        return malformed(parser, "a hunk removes its marker and nothing else");
    parser->next++;
    if (creates)
        hunk->action = HUNK_CREATE;
    else if (!parse_marker(parser, hunk))
        return false;
    for (uint64_t i = 1; i < removed; i++)
        if (!parse_condition(parser, hunk, first_of_file))
            return false;
    for (; peek(parser)[0] == '+'; parser->next++)
        g_ptr_array_add(hunk->lines, g_strdup(peek(parser) + 1));
    if (hunk->lines->len != added)
        return malformed(parser, "the hunk that ends here has not as many lines as it announces");
    if (hunk->action == HUNK_CAPTURE && (added || !hunk->capture))
        return malformed(parser, "a @capture has a @name@, and adds no line");
    if (!added && hunk_only_adds(hunk))
        return malformed(parser, "the hunk that ends here adds nothing");
    return true;
}

struct hunk *patch_add_hunk(struct patch *patch, const char *path)
{
    struct hunk *hunk = g_new0(struct hunk, 1);
    hunk->path = g_strdup(path);
    hunk->tokens = g_ptr_array_new_with_free_func(g_free);
    hunk->lines = g_ptr_array_new_with_free_func(g_free);
    hunk->needs = g_ptr_array_new_with_free_func(g_free);
    hunk->conditions = g_strdup("");
    g_ptr_array_add(patch->hunks, hunk);
    return hunk;
}

struct patch *patch_new(const char *name, const char *header)
{
    struct patch *patch = g_new(struct patch, 1);
    *patch = (struct patch){.name = g_strdup(name),
                            .header = g_strdup(header),
                            .hunks = g_ptr_array_new_with_free_func(hunk_free)};
    return patch;
}

static bool parse_file(struct parser *parser, struct patch *patch)
{
    bool creates = g_str_equal(peek(parser), "--- /dev/null");
    if (!g_str_has_prefix(peek(parser), "--- "))
        return malformed(parser, "expected an added line, a hunk or the next file");
    parser->next++;
    const char *path = peek(parser);
    bool has_prefix = text_skip(&path, "+++ b/");
    if (!has_prefix || !is_inside(path))
        return malformed(parser, "expected +++ b/ and a path inside the tree");
    for (guint i = 0; i < patch->hunks->len; i++)
        if (g_str_equal(((struct hunk *)patch->hunks->pdata[i])->path, path))
            return malformed(parser, "the patch names this file twice");
    parser->next++;
    bool first_of_file = true;
    do {
        struct hunk *hunk = patch_add_hunk(patch, path);
        if (!parse_hunk(parser, hunk, creates, first_of_file))
            return false;
        first_of_file = false;
    } while (!creates && g_str_has_prefix(peek(parser), "@@"));
    return true;
}

struct patch *patch_parse(const char *name, const char *text, GError **err)
{
    g_autoptr(GPtrArray) lines = text_lines(text);
    struct parser parser = {.name = name, .lines = lines, .next = 0, .err = err};
    g_autoptr(GString) header = g_string_new("");
    for (; parser.next < lines->len && !g_str_has_prefix(peek(&parser), "--- "); parser.next++)
        g_string_append_printf(header, "%s\n", peek(&parser));
    struct patch *patch = patch_new(name, header->str);
    do {
        if (!parse_file(&parser, patch)) {
            patch_free(patch);
            return NULL;
        }
    } while (parser.next < lines->len);
    return patch;
}

/* The removed lines of a hunk: its marker, and then its conditions. */
static char *marker_lines(const struct hunk *hunk)
{
    if (!hunk->marker)
        return g_strdup("");
    g_autofree char *conditions = text_substitute("(?=-@)", "\n", hunk->conditions);
    return g_strconcat("-", hunk->marker, conditions, "\n", NULL);
}

/* written counts the lines of the file's earlier hunks, on each side. */
static void append_hunk(GString *out, const struct hunk *hunk, guint written[DIFF_SIDES])
{
    g_autofree char *markers = marker_lines(hunk);
    g_autoptr(GPtrArray) removed = text_lines(markers);
    const guint counts[DIFF_SIDES] = {[DIFF_OLD] = removed->len, [DIFF_NEW] = hunk->lines->len};
    diff_append_header(out, written, counts);
    g_string_append(out, markers);
    for (guint i = 0; i < hunk->lines->len; i++)
        g_string_append_printf(out, "+%s\n", (char *)hunk->lines->pdata[i]);
    written[DIFF_OLD] += counts[DIFF_OLD];
    written[DIFF_NEW] += counts[DIFF_NEW];
}

char *patch_text(const struct patch *patch)
{
    GString *out = g_string_new(patch->header);
    const char *path = "";
    guint written[DIFF_SIDES] = {0};
    for (guint h = 0; h < patch->hunks->len; h++) {
        const struct hunk *hunk = patch->hunks->pdata[h];
        if (!g_str_equal(path, hunk->path)) {
            path = hunk->path;
            written[DIFF_OLD] = 0;
            written[DIFF_NEW] = 0;
            if (hunk->marker)
                g_string_append_printf(out, "--- a/%s\n", path);
            else
                g_string_append(out, "--- /dev/null\n");
            g_string_append_printf(out, "+++ b/%s\n", path);
        }
        append_hunk(out, hunk, written);
    }
    return g_string_free(out, false);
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
