#include "grade/intake/diff.h"

#include "base/file.h"
#include "base/text.h"
#include "run/process.h"

static void section_clear(void *data)
{
    struct diff_section *section = data;
    g_free(section->path);
    g_string_free(section->hunks, true);
}

static char *header_path(const char *line)
{
    g_autofree char *name = g_strchomp(g_strndup(line + 4, strcspn(line + 4, "\t")));
    if (name[0] == '"') {
        text_replace(&name, g_strcompress(name + 1));
        name[strcspn(name, "\"")] = '\0';
    }
    return g_strdelimit(g_steal_pointer(&name), "\\", '/');
}

static bool read_count(const char **cursor, const char *before, uint64_t *count)
{
    uint64_t start;
    *count = 1;
    return text_skip(cursor, before) && text_number(cursor, &start) &&
           (!text_skip(cursor, ",") || text_number(cursor, count));
}

/* Copies hunks from *next on. Counting their lines tells a removed "-- " from the next header. */
static void read_hunks(const GPtrArray *lines, guint *next, struct diff_section *section)
{
    uint64_t old = 0;
    uint64_t new = 0;
    for (; *next < lines->len; ++*next) {
        const char *line = lines->pdata[*next];
        const char *cursor = line;
        if (!old && !new &&*line != '\\') {
            if (!read_count(&cursor, "@@ -", &old) || !read_count(&cursor, " +", &new))
                return;
            section->creates = section->creates || g_str_has_prefix(line, "@@ -0,0 ");
        } else if (*line != '\\') {
            old -= old && *line != '+';
            new -= new &&*line != '-';
        }
        g_string_append_printf(section->hunks, "%s\n", *line ? line : " ");
    }
}

GArray *diff_split(const char *text)
{
    GArray *sections = g_array_new(false, false, sizeof(struct diff_section));
    g_array_set_clear_func(sections, section_clear);
    if (!strstr(text, "\n@@ -"))
        return sections;
    g_autoptr(GPtrArray) lines = text_lines(text);
    for (guint i = 0; i + 2 < lines->len;) {
        if (!g_str_has_prefix(lines->pdata[i], "--- ") ||
            !g_str_has_prefix(lines->pdata[i + 1], "+++ ")) {
            i++;
            continue;
        }
        struct diff_section section = {.path = header_path(lines->pdata[i + 1]),
                                       .hunks = g_string_new("")};
        section.deletes = g_str_equal(section.path, "/dev/null");
        if (section.deletes)
            text_replace(&section.path, header_path(lines->pdata[i]));
        i += 2;
        read_hunks(lines, &i, &section);
        g_array_append_val(sections, section);
    }
    return sections;
}

char *diff_apply(const char *text, const struct diff_section *section, bool reverse,
                 const char *scratch, GError **err)
{
    /* patch never sees a name that the student chose. */
    g_autofree char *diff = g_strconcat("--- old\n+++ old\n", section->hunks->str, NULL);
    file_remove_tree(scratch);
    if (!file_write_in(scratch, "old", text, err) || !file_write_in(scratch, "diff", diff, err))
        return NULL;
    g_autoptr(GError) error = NULL;
    g_autofree char *said = process_output(scratch,
                                           ARGV("patch", reverse ? "-R" : "-N", "-u", "-f", "-l",
                                                "-F0", "-r-", "-i", "diff", "-o", "new", "old"),
                                           &error);
    if (error && (error->domain != VXSTALL_ERROR || file_disk_is_full(scratch)))
        g_propagate_error(err, g_steal_pointer(&error));
    return said ? file_read_in(scratch, "new") : NULL;
}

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

guint diff_distance(const char *a, const char *b)
{
    g_autoptr(GPtrArray) only_a = diff_own_lines(a, b);
    g_autoptr(GPtrArray) only_b = diff_own_lines(b, a);
    return only_a->len + only_b->len;
}
