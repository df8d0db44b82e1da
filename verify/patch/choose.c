#include "patch/choose.h"

#include "base/text.h"
#include "patch/anchor.h"
#include "patch/scope.h"

#define MAX_TOKENS 7 /* of a line, the longest */
#define MAX_USED 3
#define MAX_DISTANCE 200
#define FURTHER 2 /* lines beyond the nearest anchor are looked at too */

/* Of two candidates, the better has the greater merit in the first place where they differ. */
enum merit {
    MERIT_VERSIONS,
    MERIT_NEAR,
    MERIT_CODE,
    MERIT_NAMED,
    MERIT_FEW,
    MERIT_LONG,
    MERIT_COUNT
};

struct search {
    struct hunk *best;
    int merits[MERIT_COUNT];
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
    return found == 1 && anchor_follow(hunk, lines, &index, NULL);
}

static void keep_if_better(struct search *search, const struct hunk *hunk, const char *line)
{
    g_autofree char *words = text_join(hunk->tokens, " ");
    int merits[MERIT_COUNT] = {1,
                               -ABS(hunk->offset),
                               !text_matches("^\\s*(//|/?\\*|# )", line),
                               text_matches("\\w_\\w|\\w{8}| ", words),
                               -(int)hunk->tokens->len,
                               (int)strlen(words)};
    for (guint v = 0; v < search->versions.earlier->len; v++)
        merits[MERIT_VERSIONS] += places_in(hunk, search->versions.earlier->pdata[v]);
    enum merit merit = 0;
    while (merit < MERIT_LONG && merits[merit] == search->merits[merit])
        merit++;
    if (merits[merit] <= search->merits[merit])
        return;
    static const char *const verbs[] = {
        [HUNK_BEFORE] = "@before ", [HUNK_AFTER] = "@after ", [HUNK_DELETE] = "@delete "};
    memcpy(search->merits, merits, sizeof merits);
    text_replace(&search->best->marker, g_strconcat(verbs[hunk->action], words, NULL));
    text_replace(&search->best->conditions,
                 hunk->between ? g_strdup_printf("-@offset %+d %s", hunk->offset, hunk->between)
                               : g_strdup(""));
}

/* Tries each few of the tokens of the line at anchor, for a hunk that acts on the line at own. */
static void try_line(struct search *search, enum hunk_action action, int64_t anchor, int64_t own)
{
    const GPtrArray *lines = search->versions.present;
    if (MIN(anchor, own) < 0 || MAX(anchor, own) >= lines->len)
        return;
    g_autoptr(GPtrArray) tokens = tokens_of(lines->pdata[anchor]);
    /* A line that is deleted must still be the one that the user saw. */
    g_autofree char *between = anchor != own || action == HUNK_DELETE
                                   ? anchor_digest(lines, (guint)anchor, (guint)own)
                                   : NULL;
    for (unsigned set = 1; set < 1U << tokens->len; set++) {
        g_autoptr(GPtrArray) used = g_ptr_array_new();
        for (guint t = 0; t < tokens->len; t++)
            if (set >> t & 1)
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
    g_autofree char *added = text_join(hunk->lines, "\n");
    g_autofree char *code = text_substitute("//.*|\"[^\"\n]*\"", "", added);
    g_autoptr(GPtrArray) names = text_captures("(?<![\\w.>:`])([a-z]\\w*_\\w*)(?<!_t)\\b", code);
    for (guint i = 0; i < names->len && text_matches("\\.(c|cpp|h|sv)$", hunk->path); i++)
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
    for (int distance = 0, left = FURTHER; distance <= MAX_DISTANCE && left >= 0; distance++) {
        bool deletes = hunk->action == HUNK_DELETE;
        int64_t above = deletes ? own : own - 1;
        try_line(&search, deletes ? HUNK_DELETE : HUNK_AFTER, above - distance, above);
        try_line(&search, deletes ? HUNK_DELETE : HUNK_BEFORE, own + distance, own);
        left -= hunk->marker != NULL;
    }
    if (hunk->marker)
        add_needs(hunk, versions.present, line);
    return hunk->marker != NULL;
}
