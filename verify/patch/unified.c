/*
 * This is not left to patch, which the single executable may not have beside it, nor to git apply,
 * which refuses a diff whose trailing blanks an editor has removed.
 */
#include "patch/unified.h"

#include "base/text.h"

#define MAX_LOST_BLANK_LINES 3

void diff_section_clear(struct diff_section *section)
{
    g_free(section->path);
    g_string_free(section->hunks, true);
}

char *diff_header_path(const char *line)
{
    g_autofree char *name = g_strchomp(g_strndup(line + 4, strcspn(line + 4, "\t")));
    if (name[0] == '"') {
        text_replace(&name, g_strcompress(name + 1));
        name[strcspn(name, "\"")] = '\0';
    }
    return g_strdelimit(g_steal_pointer(&name), "\\", '/');
}

bool diff_read_header(const char *line, struct hunk_header *header)
{
    *header = (struct hunk_header){.count = {1, 1}};
    for (int side = 0; side < 2; side++)
        if (!text_skip(&line, side ? " +" : "@@ -") || !text_number(&line, &header->start[side]) ||
            (text_skip(&line, ",") && !text_number(&line, &header->count[side])))
            return false;
    return text_skip(&line, " @@");
}

struct diff_section diff_section_of(const char *old, const char *new)
{
    struct diff_section section = {.path = diff_header_path(new), .hunks = g_string_new("")};
    section.deletes = g_str_equal(section.path, "/dev/null");
    if (section.deletes)
        text_replace(&section.path, diff_header_path(old));
    return section;
}

/* Counting a hunk's lines tells a removed "-- " from the next header. */
void diff_read_hunks(const GPtrArray *lines, guint *next, struct diff_section *section)
{
    struct hunk_header header = {0};
    uint64_t *left = header.count;
    for (; *next < lines->len; ++*next) {
        const char *line = lines->pdata[*next];
        /* Editors and mail take the blank from an empty context line, and from before a tab. */
        bool bare = !*line || *line == '\t';
        if (!left[0] && !left[1] && *line != '\\') {
            if (!diff_read_header(line, &header))
                return;
            section->creates = section->creates || (!header.start[0] && !left[0]);
            section->deletes = section->deletes || (!header.start[1] && !left[1]);
        } else if (*line != '\\') {
            if ((!bare && !strchr(" +-", *line)) || (!left[0] && *line != '+') ||
                (!left[1] && *line != '-')) {
                section->damaged = true;
                return;
            }
            left[0] -= *line != '+';
            left[1] -= *line != '-';
        }
        g_string_append_printf(section->hunks, "%s%s\n", bare ? " " : "", line);
    }
    section->damaged = section->damaged || left[0] != left[1] || left[0] > MAX_LOST_BLANK_LINES;
    for (; left[0] && !section->damaged; left[0]--)
        g_string_append(section->hunks, " \n");
}

GArray *diff_split(const char *text)
{
    GArray *sections = g_array_new(false, false, sizeof(struct diff_section));
    g_array_set_clear_func(sections, (GDestroyNotify)diff_section_clear);
    if (!strstr(text, "\n@@ -"))
        return sections;
    g_autoptr(GPtrArray) lines = text_lines(text);
    for (guint i = 0; i + 2 < lines->len;) {
        if (!g_str_has_prefix(lines->pdata[i], "--- ") ||
            !g_str_has_prefix(lines->pdata[i + 1], "+++ ")) {
            i++;
            continue;
        }
        struct diff_section section = diff_section_of(lines->pdata[i], lines->pdata[i + 1]);
        i += 2;
        diff_read_hunks(lines, &i, &section);
        g_array_append_val(sections, section);
    }
    return sections;
}

struct patching {
    const GPtrArray *lines; /* of the text */
    const GPtrArray *rows;  /* of the diff */
    bool loose;
    char added; /* the sign of the rows that the text does not have yet */
    guint done; /* the lines that have been copied or removed */
    GString *out;
    bool open; /* the last line of out has no line feed in the end */
};

static bool same_line(const char *a, const char *b, bool loose)
{
    for (;; a++, b++) {
        a += loose ? strspn(a, " \t\r") : 0;
        b += loose ? strspn(b, " \t\r") : 0;
        if (*a != *b || !*a)
            return *a == *b;
    }
}

static bool is_hunk_row(const GPtrArray *rows, guint row)
{
    return row < rows->len && *(char *)rows->pdata[row] != '@';
}

static bool fits_at(const struct patching *patching, guint row, int64_t line)
{
    const GPtrArray *lines = patching->lines;
    if (line < patching->done || line > lines->len)
        return false;
    for (; is_hunk_row(patching->rows, row); row++) {
        const char *text = patching->rows->pdata[row];
        if (*text != patching->added && *text != '\\' &&
            (line == lines->len || !same_line(text + 1, lines->pdata[line++], patching->loose)))
            return false;
    }
    return true;
}

static void put_line(struct patching *patching, const char *line)
{
    g_string_append_c(g_string_append(patching->out, line), '\n');
    patching->open = false;
}

static void copy_up_to(struct patching *patching, guint line, bool open_end)
{
    while (patching->done < line) {
        put_line(patching, patching->lines->pdata[patching->done++]);
        patching->open = open_end && patching->done == patching->lines->len;
    }
}

/* The nearest line to wanted at which the hunk from row on fits, or -1. */
static int64_t find_place(const struct patching *patching, guint row, int64_t wanted)
{
    wanted = CLAMP(wanted, 0, patching->lines->len);
    for (int64_t distance = 0; distance <= patching->lines->len; distance++) {
        if (fits_at(patching, row, wanted + distance))
            return wanted + distance;
        if (fits_at(patching, row, wanted - distance))
            return wanted - distance;
    }
    return -1;
}

char *diff_apply(const char *text, const struct diff_section *section, unsigned flags)
{
    g_autoptr(GPtrArray) lines = text_lines(text);
    g_autoptr(GPtrArray) rows = text_lines(section->hunks->str);
    g_autoptr(GString) out = g_string_new("");
    int side = flags & DIFF_REVERSE ? 1 : 0;
    struct patching patching = {.lines = lines,
                                .rows = rows,
                                .loose = flags & DIFF_IGNORE_BLANKS,
                                .added = "+-"[side],
                                .out = out};
    bool open_end = !g_str_has_suffix(text, "\n");
    int64_t offset = 0;
    for (guint row = 0; row < rows->len;) {
        struct hunk_header header;
        if (section->damaged || !diff_read_header(rows->pdata[row++], &header))
            return NULL;
        int64_t wanted = (int64_t)MIN(header.start[side], G_MAXINT) - (header.count[side] > 0);
        int64_t place = find_place(&patching, row, wanted + offset);
        if (place < 0)
            return NULL;
        offset = place - wanted;
        copy_up_to(&patching, (guint)place, open_end);
        for (; is_hunk_row(rows, row); row++) {
            const char *line = rows->pdata[row];
            if (*line == patching.added)
                put_line(&patching, line + 1);
            else if (*line == ' ')
                copy_up_to(&patching, patching.done + 1, open_end);
            else if (*line != '\\')
                patching.done++;
            else if (*(char *)rows->pdata[row - 1] == patching.added)
                patching.open = true;
        }
    }
    copy_up_to(&patching, lines->len, open_end);
    return rows->len ? g_strndup(out->str, out->len - patching.open) : NULL;
}
