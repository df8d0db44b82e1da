#include "patch/anchor.h"

#include "base/text.h"

#define MAX_CANDIDATES 3

static bool is_token_char(char c)
{
    return g_ascii_isalnum(c) || c == '_';
}

const char *anchor_find_token(const char *text, const char *token)
{
    size_t length = strlen(token);
    for (const char *at = text; (at = strstr(at, token)); at++)
        if ((at == text || !is_token_char(at[-1])) && !is_token_char(at[length]))
            return at;
    return NULL;
}

bool anchor_matches(const struct hunk *hunk, const char *line)
{
    for (guint t = 0; t < hunk->tokens->len; t++)
        if (!anchor_find_token(line, hunk->tokens->pdata[t]))
            return false;
    return true;
}

/* Counts the anchor's runs of four characters that the line holds, so a renamed token is near. */
static guint likeness(const struct hunk *hunk, const char *line)
{
    guint score = 0;
    for (guint t = 0; t < hunk->tokens->len; t++) {
        const char *token = hunk->tokens->pdata[t];
        for (size_t i = 0; i + 4 <= strlen(token); i++)
            score += memmem(line, strlen(line), token + i, 4) != NULL;
    }
    return score;
}

static void append_line(GString *out, const GPtrArray *lines, guint index)
{
    const char *line = lines->pdata[index];
    g_string_append_printf(out, "\n  line %u: %.120s", index + 1, line + strspn(line, " \t"));
}

static void append_nearest(GString *out, const struct hunk *hunk, const GPtrArray *lines)
{
    g_autoptr(GArray) scores = g_array_new(false, false, sizeof(guint));
    for (guint i = 0; i < lines->len; i++) {
        guint score = likeness(hunk, lines->pdata[i]);
        g_array_append_val(scores, score);
    }
    guint *score = (guint *)(void *)scores->data;
    for (int shown = 0; shown < MAX_CANDIDATES && lines->len; shown++) {
        guint best = 0;
        for (guint i = 0; i < lines->len; i++)
            best = score[i] > score[best] ? i : best;
        if (!score[best])
            break;
        g_string_append(out, shown ? "" : "; the nearest candidates are");
        append_line(out, lines, best);
        score[best] = 0;
    }
}

bool anchor_locate(const struct hunk *hunk, const GPtrArray *lines, guint *index, GError **err)
{
    g_autoptr(GString) shown = g_string_new("");
    guint count = 0;
    for (guint i = 0; i < lines->len; i++) {
        if (!anchor_matches(hunk, lines->pdata[i]))
            continue;
        *index = i;
        if (count++ < MAX_CANDIDATES)
            append_line(shown, lines, i);
    }
    if (count == 1)
        return true;
    if (count)
        return REFUSE(err, "anchor '%s' matches %u lines, and must match one%s", hunk->marker,
                      count, shown->str);
    append_nearest(shown, hunk, lines);
    return REFUSE(err, "anchor '%s' matches no line%s", hunk->marker, shown->str);
}

char *anchor_digest(const GPtrArray *lines, guint first, guint last)
{
    g_autoptr(GString) all = g_string_new("");
    for (guint i = MIN(first, last); i <= MAX(first, last); i++) {
        for (const char *at = lines->pdata[i]; *at; at++)
            g_string_append_len(all, at, !g_ascii_isspace(*at));
        g_string_append_c(all, '\n');
    }
    char *digest = text_digest(all->str);
    digest[8] = '\0';
    return digest;
}

bool anchor_follow(const struct hunk *hunk, const GPtrArray *lines, guint *index, GError **err)
{
    if (!hunk->between)
        return true;
    guint anchor = *index;
    *index += (guint)hunk->offset;
    g_autofree char *digest = *index < lines->len ? anchor_digest(lines, anchor, *index) : NULL;
    if (g_strcmp0(digest, hunk->between))
        return REFUSE(
            err, "the lines at anchor '%s', on line %u, are not those that the hunk was made for",
            hunk->marker, anchor + 1);
    return true;
}

char *anchor_capture(const struct hunk *hunk, const char *line)
{
    const char *previous = hunk->tokens->pdata[hunk->capture_after];
    const char *start = anchor_find_token(line, previous) + strlen(previous);
    while (*start && !is_token_char(*start))
        start++;
    size_t length = 0;
    while (is_token_char(start[length]))
        length++;
    return length ? g_strndup(start, length) : NULL;
}
