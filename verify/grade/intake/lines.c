#include "grade/intake/lines.h"

#include "base/file.h"
#include "base/text.h"
#include "process/process.h"

char *lines_diff(const char *path, const char *old, const char *new, const char *scratch,
                 GError **err)
{
    const char *script = "diff -au --label \"a/$1\" --label \"b/$1\" old new || [ $? = 1 ]";
    if (!file_write_in(scratch, "old", old, err))
        return NULL;
    if (!file_write_in(scratch, "new", new, err))
        return NULL;
    return process_output(scratch, ARGV("sh", "-c", script, "sh", path), err);
}

/* Removes the white space from line, in place. */
static char *squeeze(char *line)
{
    char *to = line;
    for (const char *from = line; *from; from++)
        if (!g_ascii_isspace(*from))
            *to++ = *from;
    *to = '\0';
    return line;
}

GPtrArray *lines_squeezed(const char *text)
{
    g_autoptr(GPtrArray) lines = text_lines(text);
    GPtrArray *kept = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < lines->len; i++) {
        const char *line = squeeze(lines->pdata[i]);
        if (*line)
            g_ptr_array_add(kept, g_steal_pointer(&lines->pdata[i]));
    }
    return kept;
}

char *lines_added(const char *text, const char *other)
{
    g_autoptr(GPtrArray) lines = text_lines(text);
    g_autoptr(GPtrArray) others = lines_squeezed(other);
    g_autoptr(GHashTable) known = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < others->len; i++)
        g_hash_table_add(known, others->pdata[i]);
    GString *own = g_string_new("");
    for (guint i = 0; i < lines->len; i++) {
        g_autofree char *squeezed = squeeze(g_strdup(lines->pdata[i]));
        if (*squeezed && !g_hash_table_contains(known, squeezed))
            g_string_append_c(g_string_append(own, lines->pdata[i]), '\n');
    }
    return g_string_free(own, false);
}

GPtrArray *lines_only_in(const char *text, const char *other)
{
    g_autofree char *own = lines_added(text, other);
    return lines_squeezed(own);
}

bool lines_same(const char *a, const char *b)
{
    if (g_str_equal(a, b))
        return true;
    g_autoptr(GPtrArray) first = lines_squeezed(a);
    g_autoptr(GPtrArray) second = lines_squeezed(b);
    if (first->len != second->len)
        return false;
    for (guint i = 0; i < first->len; i++)
        if (!g_str_equal(first->pdata[i], second->pdata[i]))
            return false;
    return true;
}

guint lines_sum(const char *text)
{
    g_autoptr(GPtrArray) lines = lines_squeezed(text);
    guint sum = 0;
    for (guint i = 0; i < lines->len; i++)
        sum += g_str_hash(lines->pdata[i]);
    return sum;
}

guint lines_distance(const char *a, const char *b)
{
    g_autoptr(GPtrArray) only_a = lines_only_in(a, b);
    g_autoptr(GPtrArray) only_b = lines_only_in(b, a);
    return only_a->len + only_b->len;
}
