#include "patch/anchor.h"

#include "base/memory.h"
#include "base/text.h"

#define MAX_CANDIDATES 3
#define FRAGMENT_LENGTH 4
#define DIGEST_LENGTH 8

static bool is_token_char(char c)
{
    return g_ascii_isalnum(c) || c == '_';
}

const char *anchor_find_token(const char *text, const char *token)
{
    size_t length = strlen(token);
    for (const char *at = strstr(text, token); at; at = strstr(at + 1, token)) {
        bool starts_token = at == text || !is_token_char(at[-1]);
        bool ends_token = !is_token_char(at[length]);
        if (starts_token && ends_token)
            return at;
    }
    return NULL;
}

bool anchor_matches(const struct hunk *hunk, const char *line)
{
    for (guint t = 0; t < hunk->tokens->len; t++)
        if (!anchor_find_token(line, hunk->tokens->pdata[t]))
            return false;
    return true;
}

/* Counts the fragments of the tokens that the line holds, so that a renamed token scores too. */
static guint similarity(const struct hunk *hunk, const char *line)
{
    guint score = 0;
    for (guint t = 0; t < hunk->tokens->len; t++) {
        const char *token = hunk->tokens->pdata[t];
        for (size_t i = 0; i + FRAGMENT_LENGTH <= strlen(token); i++)
            if (memmem(line, strlen(line), token + i, FRAGMENT_LENGTH))
                score++;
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
    if (!lines->len)
        return;
    g_autofree guint *scores = new_zeroed(lines->len, sizeof *scores);
    for (guint i = 0; i < lines->len; i++)
        scores[i] = similarity(hunk, lines->pdata[i]);
    for (int shown = 0; shown < MAX_CANDIDATES; shown++) {
        guint best = 0;
        for (guint i = 0; i < lines->len; i++)
            if (scores[i] > scores[best])
                best = i;
        if (scores[best] == 0)
            break;
        if (shown == 0)
            g_string_append(out, "; the nearest candidates are");
        append_line(out, lines, best);
        scores[best] = 0;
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
        count++;
        if (count <= MAX_CANDIDATES)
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
            if (!g_ascii_isspace(*at))
                g_string_append_c(all, *at);
        g_string_append_c(all, '\n');
    }
    char *digest = text_digest(all->str);
    digest[DIGEST_LENGTH] = '\0';
    return digest;
}

bool anchor_follow(const struct hunk *hunk, const GPtrArray *lines, guint *index, GError **err)
{
    if (!hunk->between)
        return true;
    guint anchor = *index;
    *index += (guint)hunk->offset;
    g_autofree char *digest = *index < lines->len ? anchor_digest(lines, anchor, *index) : NULL;
    if (g_strcmp0(digest, hunk->between) != 0)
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
