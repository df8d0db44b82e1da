#include "patch/scope.h"

#include "base/text.h"

#define NOWHERE G_MAXINT

struct scan {
    const char *name;
    bool verilog;
    bool in_comment;
    int depth;
    int parentheses;
    int seen;     /* the outermost open block that has used the name */
    bool heading; /* the name is in parentheses, which may belong to the block that follows */
    int around;   /* the innermost block that is still open since the new line's place */
};

static void take_token(struct scan *scan, const char *token, size_t length, bool member)
{
    const char *opener = scan->verilog ? "begin" : "{";
    const char *closer = scan->verilog ? "end" : "}";
    g_autofree char *word = g_strndup(token, length);
    bool used = !member && g_str_equal(word, scan->name);
    scan->parentheses += (*word == '(') - (*word == ')');
    scan->depth += g_str_equal(word, opener);
    if (used && scan->parentheses > 0)
        scan->heading = true;
    if ((used && scan->parentheses <= 0) ||
        (scan->heading && !scan->parentheses && (*word == ';' || g_str_equal(word, opener)))) {
        scan->seen = MIN(scan->seen, scan->depth <= scan->around ? scan->depth : NOWHERE);
        scan->heading = false;
    }
    if (g_str_equal(word, closer)) {
        scan->seen = scan->seen == scan->depth ? NOWHERE : scan->seen;
        scan->depth--;
        scan->around = scan->around == NOWHERE ? NOWHERE : MIN(scan->around, scan->depth);
    }
}

/* Comments and strings are passed over, and a member or a port is another name. */
static void take_line(struct scan *scan, const char *at)
{
    for (bool member = false; *at;) {
        size_t length = strspn(at, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_");
        if (scan->in_comment) {
            scan->in_comment = !text_skip(&at, "*/");
            at += scan->in_comment;
        } else if (g_str_has_prefix(at, "//")) {
            return;
        } else if (text_skip(&at, "/*")) {
            scan->in_comment = true;
        } else if (*at == '"') {
            while (*++at && *at != '"')
                at += at[0] == '\\' && at[1];
            at += *at != '\0';
        } else if (text_skip(&at, ".") || text_skip(&at, "->")) {
            member = true;
        } else {
            take_token(scan, at, MAX(length, 1), member);
            at += MAX(length, 1);
            member = false;
        }
    }
}

bool scope_has(const char *path, const GPtrArray *lines, guint index, const char *name)
{
    struct scan scan = {
        .name = name, .verilog = g_str_has_suffix(path, ".sv"), .seen = NOWHERE, .around = NOWHERE};
    guint line = 0;
    for (; line < index; line++)
        take_line(&scan, lines->pdata[line]);
    scan.around = scan.depth;
    for (; scan.seen == NOWHERE && line < lines->len && g_str_has_suffix(path, ".h"); line++)
        take_line(&scan, lines->pdata[line]);
    return scan.seen != NOWHERE;
}
