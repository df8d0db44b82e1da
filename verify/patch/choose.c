#include "patch/choose.h"

#include "base/text.h"
#include "patch/anchor.h"
#include "patch/scope.h"

#define MAX_TOKENS 7 /* only so many of a line's longest tokens are tried */
#define MAX_USED 3   /* tokens in one anchor */
#define MAX_DISTANCE 200
#define EXTRA_DISTANCE 2 /* lines beyond the nearest anchor are looked at too */

/* How good an anchor is. Each member counts only where those before it are equal. */
struct rank {
    int versions;     /* of the file, in which it places */
    int distance;     /* from the hunk's own line */
    bool is_code;     /* its line is no comment */
    bool is_specific; /* it has several tokens, a long one, or one with an underscore */
    guint tokens;
    size_t length;
};

struct search {
    struct hunk *best;
    struct rank best_rank;
    struct versions versions;
};

static int longest_first(const void *a, const void *b)
{
    return (int)strlen(*(char *const *)b) - (int)strlen(*(char *const *)a);
}

static GPtrArray *tokens_of(const char *line)
{
    g_autoptr(GPtrArray) all = text_captures("([A-Za-z0-9_]+)", line);
    GPtrArray *tokens = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < all->len; i++)
        text_add_once(tokens, "%s", (char *)all->pdata[i]);
    g_ptr_array_sort(tokens, longest_first);
    g_ptr_array_set_size(tokens, (gint)MIN(tokens->len, MAX_TOKENS));
    return tokens;
}

static bool places_in(const struct hunk *hunk, const GPtrArray *lines)
{
    guint found = 0;
    guint index = 0;
    for (guint i = 0; i < lines->len && found < 2; i++) {
        if (anchor_matches(hunk, lines->pdata[i])) {
            found++;
            index = i;
        }
    }
    if (found != 1)
        return false;
    return anchor_follow(hunk, lines, &index, NULL);
}

static bool is_better(const struct rank *a, const struct rank *b)
{
    if (a->versions != b->versions)
        return a->versions > b->versions;
    if (a->distance != b->distance)
        return a->distance < b->distance;
    if (a->is_code != b->is_code)
        return a->is_code;
    if (a->is_specific != b->is_specific)
        return a->is_specific;
    if (a->tokens != b->tokens)
        return a->tokens < b->tokens;
    return a->length > b->length;
}

static void keep_if_better(struct search *search, const struct hunk *hunk, const char *line)
{
    static const char *const verbs[] = {
        [HUNK_BEFORE] = "@before ", [HUNK_AFTER] = "@after ", [HUNK_DELETE] = "@delete "};
    g_autofree char *words = text_join(hunk->tokens, " ");
    struct rank rank = {.versions = 1,
                        .distance = ABS(hunk->offset),
                        .is_code = !text_matches("^\\s*(//|/?\\*|# )", line),
                        .is_specific = text_matches("\\w_\\w|\\w{8}| ", words),
                        .tokens = hunk->tokens->len,
                        .length = strlen(words)};
    for (guint v = 0; v < search->versions.earlier->len; v++)
        if (places_in(hunk, search->versions.earlier->pdata[v]))
            rank.versions++;
    if (!is_better(&rank, &search->best_rank))
        return;
    search->best_rank = rank;
    text_replace(&search->best->marker, g_strconcat(verbs[hunk->action], words, NULL));
    text_replace(&search->best->conditions,
                 hunk->between ? g_strdup_printf("-@offset %+d %s", hunk->offset, hunk->between)
                               : g_strdup(""));
}

/* Tries each small subset of the tokens of the line at anchor, for a hunk on the line at own. */
static void try_line(struct search *search, enum hunk_action action, int64_t anchor, int64_t own)
{
    const GPtrArray *lines = search->versions.present;
    if (MIN(anchor, own) < 0 || MAX(anchor, own) >= lines->len)
        return;
    g_autoptr(GPtrArray) tokens = tokens_of(lines->pdata[anchor]);
    g_autofree char *between = NULL;
    /* A line that is deleted must still be the one that the user saw. */
    if (anchor != own || action == HUNK_DELETE)
        between = anchor_digest(lines, (guint)anchor, (guint)own);
    for (unsigned subset = 1; subset < (1U << tokens->len); subset++) {
        g_autoptr(GPtrArray) used = g_ptr_array_new();
        for (guint t = 0; t < tokens->len; t++)
            if (subset & (1U << t))
                g_ptr_array_add(used, tokens->pdata[t]);
        struct hunk hunk = {.action = action,
                            .marker = "",
                            .tokens = used,
                            .offset = (int)(own - anchor),
                            .between = between};
        if (used->len <= MAX_USED && places_in(&hunk, lines))
            keep_if_better(search, &hunk, lines->pdata[anchor]);
    }
}

/* The names that the new lines take from the code around them. Plain words are mostly keywords. */
static void add_needs(struct hunk *hunk, const GPtrArray *lines, guint line)
{
    if (!text_matches("\\.(c|cpp|h|sv)$", hunk->path))
        return;
    g_autofree char *added = text_join(hunk->lines, "\n");
    g_autofree char *code = text_substitute("//.*|\"[^\"\n]*\"", "", added);
    g_autoptr(GPtrArray) names = text_captures("(?<![\\w.>:`])([a-z]\\w*_\\w*)(?<!_t)\\b", code);
    for (guint i = 0; i < names->len; i++)
        if (scope_has(hunk->path, lines, line, names->pdata[i]))
            text_add_once(hunk->needs, "%s", (char *)names->pdata[i]);
    g_autofree char *list = text_join(hunk->needs, " ");
    if (*list)
        text_replace(&hunk->conditions, g_strconcat(hunk->conditions, "-@needs ", list, NULL));
}

bool choose_anchor(struct hunk *hunk, struct versions versions, guint line)
{
    struct search search = {.best = hunk, .versions = versions};
    int64_t own = line;
    int furthest = MAX_DISTANCE;
    for (int distance = 0; distance <= furthest; distance++) {
        if (hunk->action == HUNK_DELETE) {
            try_line(&search, HUNK_DELETE, own - distance, own);
            try_line(&search, HUNK_DELETE, own + distance, own);
        } else {
            try_line(&search, HUNK_AFTER, own - 1 - distance, own - 1);
            try_line(&search, HUNK_BEFORE, own + distance, own);
        }
        if (hunk->marker)
            furthest = MIN(furthest, distance + EXTRA_DISTANCE);
    }
    if (!hunk->marker)
        return false;
    add_needs(hunk, versions.present, line);
    return true;
}
