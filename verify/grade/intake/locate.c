#include "grade/intake/locate.h"

#include "base/file.h"
#include "base/text.h"
#include "grade/intake/kind.h"
#include "grade/intake/lines.h"
#include "vortex/job/provenance.h"

#define SHARED G_MAXUINT /* the owner of a line that several files have */
#define LEAST_LINES 3    /* distinctive ones, for a file to be told by them */
#define CONTAINED 0.6    /* the share of a source's distinctive lines that a copy of it has */

/* What follows the first slash, or NULL. */
static const char *skip_folder(const char *path)
{
    const char *slash = strchr(path, '/');
    return slash ? slash + 1 : NULL;
}

/* A wrapping folder may itself be called hw, so a later top counts if the course has its folder. */
const char *locate_top(const struct base *base, const char *path)
{
    const char *first = NULL;
    for (const char *at = path; at; at = skip_folder(at)) {
        if (!text_matches("^(sim|sw|hw|tests|ci|docs|perf)/[^/]", at) || strstr(at, ".."))
            continue;
        g_autofree char *second = text_capture("^([^/]+/[^/]+)", at);
        if (file_exists_in(base->folder, second))
            return at;
        if (!first && !text_matches("^(sim|sw|hw)/", at))
            first = at;
    }
    return first;
}

const char *locate_course_path(const struct base *base, const char *path)
{
    const char *top = locate_top(base, path);
    return top ? top : file_base_name(path);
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
        g_autoptr(GPtrArray) own = lines_only_in(text, text_or_empty(original));
        if (own->len < least) {
            best = candidate;
            least = own->len;
        }
    }
    return best;
}

/*
 * A line is distinctive if only one source has it. Lines are known by their hashes. A line's owner
 * is that source's index plus 1, since the table gives 0 for a line that it lacks.
 */
static void index_lines(struct base *base)
{
    base->line_owners = g_hash_table_new(NULL, NULL);
    base->distinctive_counts = g_new0(guint, base->code->len);
    for (guint i = 0; i < base->code->len; i++) {
        g_autofree char *text = base_read(base, base->code->pdata[i]);
        g_autoptr(GPtrArray) lines = lines_squeezed(text_or_empty(text));
        for (guint l = 0; l < lines->len; l++) {
            void *key = GUINT_TO_POINTER(g_str_hash(lines->pdata[l]));
            guint owner = GPOINTER_TO_UINT(g_hash_table_lookup(base->line_owners, key));
            if (!owner) {
                g_hash_table_insert(base->line_owners, key, GUINT_TO_POINTER(i + 1));
                base->distinctive_counts[i]++;
            } else if (owner != i + 1 && owner != SHARED) {
                g_hash_table_insert(base->line_owners, key, GUINT_TO_POINTER(SHARED));
                base->distinctive_counts[owner - 1]--;
            }
        }
    }
}

/* For each source, how many of its distinctive lines text has. */
static guint *count_hits(struct base *base, const char *text)
{
    if (!base->line_owners)
        index_lines(base);
    guint *hits = g_new0(guint, base->code->len);
    g_autoptr(GPtrArray) lines = lines_squeezed(text);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint l = 0; l < lines->len; l++) {
        void *key = GUINT_TO_POINTER(g_str_hash(lines->pdata[l]));
        guint owner = GPOINTER_TO_UINT(g_hash_table_lookup(base->line_owners, key));
        if (!owner || owner == SHARED)
            continue;
        if (g_hash_table_add(seen, key))
            hits[owner - 1]++;
    }
    return hits;
}

const char *locate_by_lines(struct base *base, const char *text)
{
    g_autofree guint *hits = count_hits(base, text);
    const char *best = NULL;
    guint most = 0;
    for (guint i = 0; i < base->code->len; i++) {
        if (hits[i] > most) {
            best = base->code->pdata[i];
            most = hits[i];
        }
    }
    return best;
}

GPtrArray *locate_contained(struct base *base, const char *text)
{
    guint *hits = count_hits(base, text);
    GPtrArray *paths = g_ptr_array_new();
    for (guint i = 0; i < base->code->len; i++) {
        if (hits[i] < LEAST_LINES || hits[i] < CONTAINED * base->distinctive_counts[i])
            continue;
        g_autofree char *original = base_read(base, base->code->pdata[i]);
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
