#include "grade/evidence/copies.h"

#include "base/text.h"

#define WINDOW 6        /* tokens in a fingerprint */
#define LEAST_SHARED 30 /* fingerprints; fewer can agree by chance */
#define LEAST_SHARE 0.6
#define MAX_REMARKS 3 /* on one student; the closest pairs come first */
#define FNV_PRIME 16777619U
#define OWN_NAME_HASH 1 /* stands for any name that the original file lacks */
#define DIFF_HEADER_LINES 2

/* Each of many equal sources names the first, and the first names at most so many of them. */
#define MAX_EQUALS 20

/* Code is taken for the handout's if more than a fifth of the class has it, and more than four. */
#define COMMON_ONE_IN 5
#define LEAST_COMMON 4

static GPtrArray *tokens_of(const char *code)
{
    static GRegex *regex;
    if (!regex)
        regex = g_regex_new("//[^\\n]*|/\\*.*?\\*/|(\"(?:\\\\.|[^\"\\n])*\"|\\w+|\\S)",
                            G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL);
    GPtrArray *tokens = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(regex, code, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL))
        if (g_match_info_get_match_count(match) > 1)
            g_ptr_array_add(tokens, g_match_info_fetch(match, 1));
    return tokens;
}

static bool is_dictated(const struct assignment *assignment, const GPtrArray *tokens, guint start,
                        guint end)
{
    for (guint i = start; i < end; i++)
        for (char **word = assignment->dictated; *word; word++)
            if (strstr(tokens->pdata[i], *word))
                return true;
    return false;
}

static GPtrArray *added_tokens(const char *diff)
{
    g_autoptr(GPtrArray) lines = text_lines(diff);
    g_autoptr(GString) added = g_string_new("");
    for (guint i = DIFF_HEADER_LINES; i < lines->len; i++) {
        const char *line = lines->pdata[i];
        if (*line == '+')
            g_string_append_printf(added, "%s\n", line + 1);
    }
    return tokens_of(added->str);
}

/* The index after the last token of the statement that begins at start. */
static guint statement_end(const GPtrArray *tokens, guint start)
{
    for (guint i = start; i < tokens->len; i++)
        if (strchr(";{}", *(char *)tokens->pdata[i]))
            return i + 1;
    return tokens->len;
}

/* vocabulary has the tokens of the original file. */
static void add_hash(GArray *hashes, const char *token, GHashTable *vocabulary)
{
    /* Braces come and go with a style. */
    if (*token == '{' || *token == '}')
        return;
    bool is_name = g_ascii_isalpha(*token) || *token == '_';
    bool is_own_name = is_name && !g_hash_table_contains(vocabulary, token);
    guint32 hash = is_own_name ? OWN_NAME_HASH : g_str_hash(token);
    g_array_append_val(hashes, hash);
}

/* A hash for each token of the added statements that the handout does not dictate. */
static GArray *hash_added_code(const struct assignment *assignment, const char *original,
                               const char *diff)
{
    g_autoptr(GPtrArray) known = tokens_of(original);
    g_autoptr(GHashTable) vocabulary = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < known->len; i++)
        g_hash_table_add(vocabulary, known->pdata[i]);
    g_autoptr(GPtrArray) tokens = added_tokens(diff);
    GArray *hashes = g_array_new(false, false, sizeof(guint32));
    guint start = 0;
    while (start < tokens->len) {
        guint end = statement_end(tokens, start);
        if (!is_dictated(assignment, tokens, start, end))
            for (guint i = start; i < end; i++)
                add_hash(hashes, tokens->pdata[i], vocabulary);
        start = end;
    }
    return hashes;
}

void copies_add_fingerprints(const struct assignment *assignment, GArray *fingerprints,
                             const char *original, const char *diff)
{
    g_autoptr(GArray) hashes = hash_added_code(assignment, original, diff);
    for (guint i = 0; i + WINDOW <= hashes->len; i++) {
        guint32 fingerprint = 0;
        for (guint k = 0; k < WINDOW; k++)
            fingerprint = (fingerprint ^ g_array_index(hashes, guint32, i + k)) * FNV_PRIME;
        g_array_append_val(fingerprints, fingerprint);
    }
}

static const struct source *source_at(const GArray *sources, guint index)
{
    return &g_array_index(sources, struct source, index);
}

static bool are_partners(const struct source *a, const struct source *b)
{
    return a->group && !g_strcmp0(a->group, b->group);
}

static void remark_equal(const struct source *source, enum part part, const struct source *other)
{
    if (source->remarks && source->remarks->len < MAX_EQUALS)
        text_add_once(source->remarks, "Part %c equals %s", 'A' + part, other->id);
}

static void remark_equals(const GArray *sources, enum part part)
{
    g_autoptr(GHashTable) first = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < sources->len; i++) {
        const struct source *source = source_at(sources, i);
        const struct part_assessment *own = &source->assessment->parts[part];
        if (!own->normal_digest || own->is_reference)
            continue;
        const struct source *other = g_hash_table_lookup(first, own->normal_digest);
        if (!other) {
            g_hash_table_insert(first, own->normal_digest, (void *)source);
        } else if (!are_partners(source, other)) {
            remark_equal(source, part, other);
            remark_equal(other, part, source);
        }
    }
}

static guint32 fingerprint_at(const struct source *source, guint index)
{
    return g_array_index(source->assessment->fingerprints, guint32, index);
}

/* A fingerprint -> the indices of the sources that have it, in order. Common ones are left out. */
static GHashTable *index_fingerprints(const GArray *sources)
{
    GHashTable *owners = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    guint with_source = 0;
    for (guint s = 0; s < sources->len; s++) {
        const struct source *source = source_at(sources, s);
        if (source->assessment->fingerprints->len)
            with_source++;
        for (guint i = 0; i < source->assessment->fingerprints->len; i++) {
            void *key = GUINT_TO_POINTER(fingerprint_at(source, i));
            GArray *list = g_hash_table_lookup(owners, key);
            if (!list) {
                list = g_array_new(false, false, sizeof s);
                g_hash_table_insert(owners, key, list);
            }
            if (!list->len || g_array_index(list, guint, list->len - 1) != s)
                g_array_append_val(list, s);
        }
    }
    GHashTableIter iter;
    void *list;
    for (g_hash_table_iter_init(&iter, owners); g_hash_table_iter_next(&iter, NULL, &list);)
        if (((GArray *)list)->len > MAX(LEAST_COMMON, with_source / COMMON_ONE_IN))
            g_hash_table_iter_remove(&iter);
    return owners;
}

/* Counts the fingerprints that a source shares with each one before it. Returns how many it has. */
static guint count_shared(const struct source *source, guint index, GHashTable *owners,
                          guint *shared)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    memset(shared, 0, index * sizeof *shared);
    for (guint i = 0; i < source->assessment->fingerprints->len; i++) {
        GArray *list = g_hash_table_lookup(owners, GUINT_TO_POINTER(fingerprint_at(source, i)));
        if (!list || g_hash_table_contains(seen, list))
            continue;
        g_hash_table_add(seen, list);
        for (guint k = 0; g_array_index(list, guint, k) < index; k++)
            shared[g_array_index(list, guint, k)]++;
    }
    return g_hash_table_size(seen);
}

static int by_share(const void *a, const void *b)
{
    double first = ((const struct resemblance *)a)->share;
    double second = ((const struct resemblance *)b)->share;
    return (first < second) - (first > second);
}

/* Their numbers are indices of sources. */
static GArray *find_pairs(const GArray *sources)
{
    GArray *pairs = g_array_new(false, false, sizeof(struct resemblance));
    g_autoptr(GHashTable) owners = index_fingerprints(sources);
    guint *sizes = g_new(guint, sources->len + 1);
    guint *shared = g_new(guint, sources->len + 1);
    for (guint i = 0; i < sources->len; i++) {
        sizes[i] = count_shared(source_at(sources, i), i, owners, shared);
        if (!source_at(sources, i)->remarks)
            continue;
        for (guint j = 0; j < i; j++) {
            if (shared[j] < LEAST_SHARED)
                continue;
            /* Of the smaller, since a copier may take one part, or pad the copy. */
            struct resemblance pair = {.numbers = {j, i},
                                       .share = (double)shared[j] / MIN(sizes[i], sizes[j])};
            if (pair.share >= LEAST_SHARE &&
                !are_partners(source_at(sources, j), source_at(sources, i)))
                g_array_append_val(pairs, pair);
        }
    }
    g_free(sizes);
    g_free(shared);
    g_array_sort(pairs, by_share);
    return pairs;
}

/* *count is how many resemblances the source has had so far. */
static void remark_resemblance(const struct source *source, guint *count,
                               const struct source *other, double share)
{
    if (!source->remarks || *count >= MAX_REMARKS)
        return;
    text_add_once(source->remarks, "is %.0f%% like %s", 100 * share, other->id);
    (*count)++;
}

GArray *copies_find(const GArray *sources)
{
    for (enum part part = 0; part < PART_COUNT; part++)
        remark_equals(sources, part);
    GArray *found = g_array_new(false, false, sizeof(struct resemblance));
    g_autoptr(GArray) pairs = find_pairs(sources);
    guint *counts = g_new0(guint, sources->len + 1);
    for (guint p = 0; p < pairs->len; p++) {
        const struct resemblance *pair = &g_array_index(pairs, struct resemblance, p);
        const struct source *first = source_at(sources, pair->numbers[0]);
        const struct source *second = source_at(sources, pair->numbers[1]);
        struct resemblance named = {.numbers = {first->number, second->number},
                                    .share = pair->share};
        if (first->remarks)
            g_array_append_val(found, named);
        if (g_strcmp0(first->assessment->parts[PART_A].normal_digest,
                      second->assessment->parts[PART_A].normal_digest) == 0)
            continue;
        remark_resemblance(first, &counts[pair->numbers[0]], second, pair->share);
        remark_resemblance(second, &counts[pair->numbers[1]], first, pair->share);
    }
    g_free(counts);
    return found;
}
