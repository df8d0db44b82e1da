#include "base/tidy.h"

#include "base/input.h"
#include "base/text.h"

/* What follows the escape sequence at text; text itself if it starts with none. */
static const char *after_escape(const char *text)
{
    if (text[0] != '\033' || (text[1] != '[' && text[1] != '('))
        return text;
    const char *parameters = text + 2;
    const char *command = parameters + strspn(parameters, "0123456789;:?");
    return *command ? command + 1 : command;
}

static void drop_colour(char *line)
{
    char *to = strchr(line, '\033');
    if (!to)
        return;
    for (const char *from = to; *from;) {
        const char *next = after_escape(from);
        if (next == from)
            *to++ = *from++;
        else
            from = next;
    }
    *to = '\0';
}

char *tidy_colour(const char *text)
{
    char *copy = g_strdup(text);
    drop_colour(copy);
    return copy;
}

/* Passes "12:00:01 ", "[12:00:01.5] ", "2026-01-02T12:00:01Z ", "Jan 02 12:00:01 " and the like. */
static char *after_timestamp(char *line)
{
    char *p = line;
    if (*p == '[')
        p++;
    bool has_month =
        g_ascii_isupper(p[0]) && g_ascii_islower(p[1]) && g_ascii_islower(p[2]) && p[3] == ' ';
    if (has_month)
        p += strlen("Jan ");
    if (!g_ascii_isdigit(*p))
        return line;
    p += strspn(p, "0123456789-/T ");
    if (*p != ':' || !g_ascii_isdigit(p[1]))
        return line;
    p += strspn(p, "0123456789:.,Z+-");
    if (*p == ']')
        p++;
    if (*p == ' ' || *p == '\t')
        return p + 1;
    return *p ? line : p;
}

char *tidy_line(char *line)
{
    drop_colour(line);
    line = after_timestamp(line + strspn(line, " "));
    return g_strchomp(line + strspn(line, " "));
}

bool tidy_is_fence(const char *line)
{
    return g_str_has_prefix(line, "```") || g_str_has_prefix(line, "~~~");
}

/* The length of a "name:" that every line with any text starts with, or 0. */
static size_t common_name(const GPtrArray *lines)
{
    const char *first = NULL;
    size_t length = 0;
    guint count = 0;
    for (guint i = 0; i < lines->len; i++) {
        const char *line = lines->pdata[i];
        if (!*line)
            continue;
        count++;
        if (!first) {
            first = line;
            length = strcspn(line, ":") + 1;
        }
        if (first[length - 1] != ':' || strncmp(line, first, length) != 0)
            return 0;
    }
    return count > 1 ? length : 0;
}

char *tidy_text(const char *text)
{
    g_autoptr(GPtrArray) owned = text_lines(text);
    g_autoptr(GPtrArray) lines = g_ptr_array_new();
    for (guint i = 0; i < owned->len; i++) {
        char *line = tidy_line(owned->pdata[i]);
        g_ptr_array_add(lines, tidy_is_fence(line) ? "" : line);
    }
    size_t name_length = common_name(lines);
    GString *out = g_string_new("");
    for (guint i = 0; i < lines->len; i++) {
        const char *line = lines->pdata[i];
        if (*line)
            g_string_append(out, line + name_length);
        g_string_append_c(out, '\n');
    }
    return g_string_free(out, false);
}

char *tidy_read(const char *path, GError **err)
{
    g_autofree char *text = input_read_all(path, err);
    if (!text)
        return NULL;
    return tidy_text(text);
}
