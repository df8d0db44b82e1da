#include "grade/intake/diff.h"

#include "base/file.h"
#include "base/text.h"
#include "run/process.h"

char *diff_write(const char *path, const char *old, const char *new, const char *scratch,
                 GError **err)
{
    const char *script = "diff -au --label \"a/$1\" --label \"b/$1\" old new || [ $? = 1 ]";
    return file_write_in(scratch, "old", old, err) && file_write_in(scratch, "new", new, err)
               ? process_output(scratch, ARGV("sh", "-c", script, "sh", path), err)
               : NULL;
}

static GPtrArray *squeezed_lines(const char *text)
{
    GPtrArray *lines = text_lines(text);
    for (guint i = 0; i < lines->len; i++) {
        char *to = lines->pdata[i];
        for (const char *from = to; *from; from++)
            if (!g_ascii_isspace(*from))
                *to++ = *from;
        *to = '\0';
    }
    return lines;
}

GPtrArray *diff_own_lines(const char *text, const char *other)
{
    g_autoptr(GPtrArray) lines = squeezed_lines(text);
    g_autoptr(GPtrArray) others = squeezed_lines(other);
    g_autoptr(GHashTable) known = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < others->len; i++)
        g_hash_table_add(known, others->pdata[i]);
    GPtrArray *own = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < lines->len; i++)
        if (*(char *)lines->pdata[i] && !g_hash_table_contains(known, lines->pdata[i]))
            g_ptr_array_add(own, g_strdup(lines->pdata[i]));
    return own;
}

guint diff_line_sum(const char *text)
{
    g_autoptr(GPtrArray) lines = squeezed_lines(text);
    guint sum = 0;
    for (guint i = 0; i < lines->len; i++)
        sum += *(char *)lines->pdata[i] ? g_str_hash(lines->pdata[i]) : 0;
    return sum;
}

guint diff_distance(const char *a, const char *b)
{
    g_autoptr(GPtrArray) only_a = diff_own_lines(a, b);
    g_autoptr(GPtrArray) only_b = diff_own_lines(b, a);
    return only_a->len + only_b->len;
}
