#include "grade/evidence/copies.h"

#include "base/text.h"

#define WINDOW 6        /* tokens in a fingerprint */
#define LEAST_SHARED 30 /* fingerprints; fewer can agree by chance */
#define LEAST_SHARE 0.6
#define MAX_EQUALS                                                                                \
    20                /* named beside the first of many equal ones, each of which names the first \
                       */
#define MAX_REMARKS 3 /* on one student; the closest pairs come first */
#define LEAST_COMMON                                                             \
    4 /* students; code that a fifth of the class has is taken for the handout's \
       */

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

void copies_add_prints(const struct assignment *assignment, GArray *prints, const char *original,
                       const char *diff)
{
    g_autoptr(GPtrArray) lines = text_lines(diff);
    g_autoptr(GString) added = g_string_new("");
    for (guint i = 2; i < lines->len; i++)
        if (*(char *)lines->pdata[i] == '+')
            g_string_append_printf(added, "%s\n", (char *)lines->pdata[i] + 1);
    g_autoptr(GPtrArray) known = tokens_of(original);
    g_autoptr(GHashTable) vocabulary = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < known->len; i++)
        g_hash_table_add(vocabulary, known->pdata[i]);
    g_autoptr(GPtrArray) tokens = tokens_of(added->str);
    g_autoptr(GArray) hashes = g_array_new(false, false, sizeof(guint32));
    for (guint start = 0, end = 1; end <= tokens->len; end++) {
        if (end < tokens->len && !strchr(";{}", *(char *)tokens->pdata[end - 1]))
            continue;
        for (guint i = is_dictated(assignment, tokens, start, end) ? end : start; i < end; i++) {
            const char *token = tokens->pdata[i];
            bool own = (g_ascii_isalpha(*token) || *token == '_') &&
                       !g_hash_table_contains(vocabulary, token);
            /* Braces come and go with a style. */
            if (*token != '{' && *token != '}')
                g_array_append_vals(hashes, &(guint32){own ? 1 : g_str_hash(token)}, 1);
        }
        start = end;
    }
    for (guint i = 0; i + WINDOW <= hashes->len; i++) {
        guint32 print = 0;
        for (guint k = 0; k < WINDOW; k++)
            print = (print ^ g_array_index(hashes, guint32, i + k)) * 16777619U;
        g_array_append_val(prints, print);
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
        char *normal_digest = own->is_reference ? NULL : own->normal_digest;
        const struct source *other =
            normal_digest ? g_hash_table_lookup(first, normal_digest) : NULL;
        if (normal_digest && !other) {
            g_hash_table_insert(first, normal_digest, (void *)source);
        } else if (other && !are_partners(source, other)) {
            remark_equal(source, part, other);
            remark_equal(other, part, source);
        }
    }
}

static guint32 print_at(const struct source *source, guint index)
{
    return g_array_index(source->assessment->prints, guint32, index);
}

/* A fingerprint -> the indices of the sources that have it, in order. Common ones are left out. */
static GHashTable *index_prints(const GArray *sources)
{
    GHashTable *owners = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    guint with_source = 0;
    for (guint s = 0; s < sources->len; s++) {
        const struct source *source = source_at(sources, s);
        with_source += source->assessment->prints->len > 0;
        for (guint i = 0; i < source->assessment->prints->len; i++) {
            void *key = GUINT_TO_POINTER(print_at(source, i));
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
        if (((GArray *)list)->len > MAX(LEAST_COMMON, with_source / 5))
            g_hash_table_iter_remove(&iter);
    return owners;
}

/* Counts what a source shares with each one before it, and returns how many prints it has itself.
 */
static guint count_shared(const struct source *source, guint index, GHashTable *owners,
                          guint *shared)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    memset(shared, 0, index * sizeof *shared);
    for (guint i = 0; i < source->assessment->prints->len; i++) {
        GArray *list = g_hash_table_lookup(owners, GUINT_TO_POINTER(print_at(source, i)));
        if (!list || !g_hash_table_add(seen, list))
            continue;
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
    g_autoptr(GHashTable) owners = index_prints(sources);
    guint *sizes = g_new(guint, sources->len + 1);
    guint *shared = g_new(guint, sources->len + 1);
    for (guint i = 0; i < sources->len; i++) {
        sizes[i] = count_shared(source_at(sources, i), i, owners, shared);
        for (guint j = 0; j < i && source_at(sources, i)->remarks; j++) {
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

GArray *copies_find(const GArray *sources)
{
    for (enum part part = 0; part < PART_COUNT; part++)
        remark_equals(sources, part);
    GArray *found = g_array_new(false, false, sizeof(struct resemblance));
    g_autoptr(GArray) pairs = find_pairs(sources);
    guint *remarked = g_new0(guint, sources->len + 1);
    for (guint p = 0; p < pairs->len; p++) {
        const struct resemblance *pair = &g_array_index(pairs, struct resemblance, p);
        const struct source *both[2] = {source_at(sources, pair->numbers[0]),
                                        source_at(sources, pair->numbers[1])};
        struct resemblance named = {.numbers = {both[0]->number, both[1]->number},
                                    .share = pair->share};
        if (both[0]->remarks)
            g_array_append_val(found, named);
        bool equal = !g_strcmp0(both[0]->assessment->parts[PART_A].normal_digest,
                                both[1]->assessment->parts[PART_A].normal_digest);
        for (int k = 0; k < 2 && !equal; k++)
            if (both[k]->remarks && remarked[pair->numbers[k]]++ < MAX_REMARKS)
                text_add_once(both[k]->remarks, "is %.0f%% like %s", 100 * pair->share,
                              both[!k]->id);
    }
    g_free(remarked);
    return found;
}
