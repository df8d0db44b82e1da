#include "patch/scope.h"

#include "base/text.h"

#define NOWHERE G_MAXINT

struct scan {
    const char *name;
    bool verilog;
    bool in_comment;
    int depth;
    int parentheses;
    int use_depth;    /* of the outermost open block that has used the name */
    bool use_pending; /* the name is in parentheses, which may belong to the block that follows */
    int place_depth;  /* of the innermost block that is still open since the new line's place */
};

/* A use counts unless it is in a block that was opened after the new line's place. */
static void note_use(struct scan *scan)
{
    if (scan->depth <= scan->place_depth)
        scan->use_depth = MIN(scan->use_depth, scan->depth);
    scan->use_pending = false;
}

static void close_block(struct scan *scan)
{
    if (scan->use_depth == scan->depth)
        scan->use_depth = NOWHERE;
    scan->depth--;
    if (scan->place_depth != NOWHERE)
        scan->place_depth = MIN(scan->place_depth, scan->depth);
}

static void take_token(struct scan *scan, const char *token, size_t length, bool member)
{
    g_autofree char *word = g_strndup(token, length);
    bool opens = g_str_equal(word, scan->verilog ? "begin" : "{");
    bool closes = g_str_equal(word, scan->verilog ? "end" : "}");
    if (*word == '(')
        scan->parentheses++;
    else if (*word == ')')
        scan->parentheses--;
    if (opens)
        scan->depth++;
    if (!member && g_str_equal(word, scan->name)) {
        if (scan->parentheses > 0)
            scan->use_pending = true;
        else
            note_use(scan);
    }
    bool ends_heading = scan->parentheses == 0 && (*word == ';' || opens);
    if (scan->use_pending && ends_heading)
        note_use(scan);
    if (closes)
        close_block(scan);
}

static bool skip_member_operator(const char **at)
{
    if (text_skip(at, "."))
        return true;
    return text_skip(at, "->");
}

/* at is the opening quote. */
static const char *after_string(const char *at)
{
    for (at++; *at; at++) {
        if (*at == '"')
            return at + 1;
        if (at[0] == '\\' && at[1])
            at++;
    }
    return at;
}

/* Comments and strings are passed over, and a member or a port is another name. */
static void take_line(struct scan *scan, const char *at)
{
    bool member = false;
    while (*at) {
        if (scan->in_comment) {
            if (text_skip(&at, "*/"))
                scan->in_comment = false;
            else
                at++;
        } else if (g_str_has_prefix(at, "//")) {
            return;
        } else if (text_skip(&at, "/*")) {
            scan->in_comment = true;
        } else if (*at == '"') {
            at = after_string(at);
        } else if (skip_member_operator(&at)) {
            member = true;
        } else {
            size_t word_length = strspn(at, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_");
            size_t length = MAX(word_length, 1);
            take_token(scan, at, length, member);
            at += length;
            member = false;
        }
    }
}

bool scope_has(const char *path, const GPtrArray *lines, guint index, const char *name)
{
    struct scan scan = {.name = name,
                        .verilog = g_str_has_suffix(path, ".sv"),
                        .use_depth = NOWHERE,
                        .place_depth = NOWHERE};
    for (guint line = 0; line < index; line++)
        take_line(&scan, lines->pdata[line]);
    scan.place_depth = scan.depth;
    if (g_str_has_suffix(path, ".h"))
        for (guint line = index; line < lines->len && scan.use_depth == NOWHERE; line++)
            take_line(&scan, lines->pdata[line]);
    return scan.use_depth != NOWHERE;
}
