#include "grade/intake/locate.h"

#include "base/file.h"
#include "base/text.h"
#include "grade/intake/kind.h"
#include "grade/intake/lines.h"
#include "vortex/job/provenance.h"

#define SHARED G_MAXUINT /* the owner of a line that several files have */
#define LEAST_LINES 3    /* distinctive ones, for a file to be told by them */
#define CONTAINED 0.6

/* A wrapping folder may itself be called hw, so a later top counts if the course has its folder. */
const char *locate_top(const struct base *base, const char *path)
{
    const char *first = NULL;
    for (const char *at = path; at; at = strchr(at, '/') ? strchr(at, '/') + 1 : NULL) {
        if (!text_matches("^(sim|sw|hw|tests|ci|docs|perf)/[^/]", at) || strstr(at, ".."))
            continue;
        g_autofree char *second = text_capture("^([^/]+/[^/]+)", at);
        if (file_exists_in(base->folder, second))
            return at;
        first = first || *at == 'h' || *at == 's' ? first : at;
    }
    return first;
}

const char *locate_by_name(const struct base *base, const char *path, const char *text)
{
    g_autofree char *name = name_plain(path);
    const char *best = NULL;
    guint least = G_MAXUINT;
    for (guint i = 0; i < base->code->len; i++) {
        const char *candidate = base->code->pdata[i];
        if (g_ascii_strcasecmp(file_base_name(candidate), name) != 0)
            continue;
        g_autofree char *original = base_read(base, candidate);
        g_autoptr(GPtrArray) own = lines_only_in(text, original ? original : "");
        best = own->len < least ? candidate : best;
        least = MIN(least, own->len);
    }
    return best;
}

/* A line is distinctive if only one source has it. Lines are known by their hashes. */
static void index_lines(struct base *base)
{
    base->owners = g_hash_table_new(NULL, NULL);
    base->sizes = g_new0(guint, base->code->len);
    for (guint i = 0; i < base->code->len; i++) {
        g_autofree char *text = base_read(base, base->code->pdata[i]);
        g_autoptr(GPtrArray) lines = lines_squeezed(text ? text : "");
        for (guint l = 0; l < lines->len; l++) {
            void *key = GUINT_TO_POINTER(g_str_hash(lines->pdata[l]));
            guint owner = GPOINTER_TO_UINT(g_hash_table_lookup(base->owners, key));
            if (owner == i + 1 || owner == SHARED)
                continue;
            g_hash_table_insert(base->owners, key, GUINT_TO_POINTER(owner ? SHARED : i + 1));
            if (owner)
                base->sizes[owner - 1]--;
            else
                base->sizes[i]++;
        }
    }
}

/* For each source, how many of its distinctive lines text has. */
static guint *count_hits(struct base *base, const char *text)
{
    if (!base->owners)
        index_lines(base);
    guint *hits = g_new0(guint, base->code->len + 1);
    g_autoptr(GPtrArray) lines = lines_squeezed(text);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint l = 0; l < lines->len; l++) {
        void *key = GUINT_TO_POINTER(g_str_hash(lines->pdata[l]));
        guint owner = GPOINTER_TO_UINT(g_hash_table_lookup(base->owners, key));
        if (owner && owner != SHARED && g_hash_table_add(seen, key))
            hits[owner - 1]++;
    }
    return hits;
}

const char *locate_by_lines(struct base *base, const char *text)
{
    g_autofree guint *hits = count_hits(base, text);
    guint best = base->code->len;
    for (guint i = 0; i < base->code->len; i++)
        best = hits[i] > hits[best] ? i : best;
    return hits[best] ? base->code->pdata[best] : NULL;
}

GPtrArray *locate_contained(struct base *base, const char *text)
{
    guint *hits = count_hits(base, text);
    GPtrArray *paths = g_ptr_array_new();
    for (guint i = 0; i < base->code->len; i++) {
        g_autofree char *original = hits[i] >= LEAST_LINES && hits[i] >= CONTAINED * base->sizes[i]
                                        ? base_read(base, base->code->pdata[i])
                                        : NULL;
        if (original && locate_resembles(text, original))
            g_ptr_array_add(paths, base->code->pdata[i]);
    }
    g_free(hits);
    return paths;
}

bool locate_resembles(const char *text, const char *original)
{
    g_autoptr(GPtrArray) all = lines_squeezed(original);
    g_autoptr(GPtrArray) lacking = lines_only_in(original, text);
    return 2 * lacking->len <= all->len;
}
