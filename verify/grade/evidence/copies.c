#include "grade/evidence/copies.h"

#include "base/text.h"

#define WINDOW 6        /* tokens in a fingerprint */
#define LEAST_SHARED 30 /* fingerprints; fewer can agree by chance */
#define LEAST_SHARE 0.6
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

static bool is_dictated(const GPtrArray *tokens, guint start, guint end)
{
    for (guint i = start; i < end; i++)
        for (char **word = assignment->dictated; *word; word++)
            if (strstr(tokens->pdata[i], *word))
                return true;
    return false;
}

void copies_add_prints(GArray *prints, const char *original, const char *diff)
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
        for (guint i = is_dictated(tokens, start, end) ? end : start; i < end; i++) {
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
    if (source->remarks)
        text_add_once(source->remarks, "Part %c equals %s", 'A' + part, other->id);
}

static void remark_equals(const GArray *sources, enum part part)
{
    g_autoptr(GHashTable) first = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < sources->len; i++) {
        const struct source *source = source_at(sources, i);
        const struct part_assessment *own = &source->assessment->parts[part];
        char *likeness = own->is_reference ? NULL : own->likeness;
        const struct source *other = likeness ? g_hash_table_lookup(first, likeness) : NULL;
        if (likeness && !other) {
            g_hash_table_insert(first, likeness, (void *)source);
        } else if (other && !are_partners(source, other)) {
            remark_equal(source, part, other);
            remark_equal(other, part, source);
        }
    }
}

static int by_value(const void *a, const void *b)
{
    return (*(const guint32 *)a > *(const guint32 *)b) -
           (*(const guint32 *)a < *(const guint32 *)b);
}

/* Each student's fingerprints, sorted, once each, and without those that many have. */
static GPtrArray *distinctive_prints(const GArray *sources)
{
    GPtrArray *all = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL);
    guint with_source = 0;
    for (guint s = 0; s < sources->len; s++) {
        GArray *prints = g_array_copy(source_at(sources, s)->assessment->prints);
        g_array_sort(prints, by_value);
        for (guint i = prints->len; i-- > 0;) {
            void *key = GUINT_TO_POINTER(g_array_index(prints, guint32, i));
            if (i && g_array_index(prints, guint32, i - 1) == GPOINTER_TO_UINT(key))
                g_array_remove_index(prints, i);
            else
                g_hash_table_insert(
                    counts, key,
                    GUINT_TO_POINTER(GPOINTER_TO_UINT(g_hash_table_lookup(counts, key)) + 1));
        }
        with_source += prints->len > 0;
        g_ptr_array_add(all, prints);
    }
    for (guint s = 0; s < all->len; s++) {
        GArray *prints = all->pdata[s];
        for (guint i = prints->len; i-- > 0;)
            if (GPOINTER_TO_UINT(g_hash_table_lookup(
                    counts, GUINT_TO_POINTER(g_array_index(prints, guint32, i)))) >
                MAX(LEAST_COMMON, with_source / 5))
                g_array_remove_index(prints, i);
    }
    return all;
}

static guint count_shared(const GArray *a, const GArray *b)
{
    guint shared = 0;
    for (guint i = 0, j = 0; i < a->len && j < b->len;) {
        int order = by_value(&g_array_index(a, guint32, i), &g_array_index(b, guint32, j));
        shared += order == 0;
        i += order <= 0;
        j += order >= 0;
    }
    return shared;
}

static int by_share(const void *a, const void *b)
{
    double first = ((const struct resemblance *)a)->share;
    double second = ((const struct resemblance *)b)->share;
    return (first < second) - (first > second);
}

GArray *copies_find(const GArray *sources)
{
    GArray *found = g_array_new(false, false, sizeof(struct resemblance));
    for (enum part part = 0; part < PART_COUNT; part++)
        remark_equals(sources, part);
    g_autoptr(GPtrArray) prints = distinctive_prints(sources);
    for (guint i = 0; i < sources->len; i++) {
        const GArray *own = prints->pdata[i];
        for (guint j = 0; j < i && own->len && source_at(sources, i)->remarks; j++) {
            const GArray *other = prints->pdata[j];
            const struct source *pair[2] = {source_at(sources, j), source_at(sources, i)};
            guint shared = count_shared(own, other);
            /* Of the smaller, since a copier may take one part, or pad the copy. */
            double share = (double)shared / MAX(MIN(own->len, other->len), 1);
            if (shared < LEAST_SHARED || share < LEAST_SHARE || are_partners(pair[0], pair[1]))
                continue;
            if (pair[0]->remarks)
                g_array_append_vals(
                    found, &(struct resemblance){{pair[0]->number, pair[1]->number}, share}, 1);
            for (int k = 0; k < 2; k++)
                if (pair[k]->remarks && g_strcmp0(pair[0]->assessment->parts[PART_A].likeness,
                                                  pair[1]->assessment->parts[PART_A].likeness) != 0)
                    text_add_once(pair[k]->remarks, "is %.0f%% like %s", 100 * share, pair[!k]->id);
        }
    }
    g_array_sort(found, by_share);
    return found;
}
