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
    const char *start = line + strlen("--- ");
    g_autofree char *name = g_strchomp(g_strndup(start, strcspn(start, "\t")));
    if (name[0] == '"') {
        text_replace(&name, g_strcompress(name + 1));
        name[strcspn(name, "\"")] = '\0';
    }
    return g_strdelimit(g_steal_pointer(&name), "\\", '/');
}

/* Reads "START,COUNT", or "START" for one line. */
static bool read_range(const char **cursor, struct hunk_header *header, enum diff_side side)
{
    if (!text_number(cursor, &header->start[side]))
        return false;
    if (!text_skip(cursor, ","))
        return true;
    return text_number(cursor, &header->count[side]);
}

bool diff_read_header(const char *line, struct hunk_header *header)
{
    *header = (struct hunk_header){.count = {[DIFF_OLD] = 1, [DIFF_NEW] = 1}};
    if (!text_skip(&line, "@@ -"))
        return false;
    if (!read_range(&line, header, DIFF_OLD))
        return false;
    if (!text_skip(&line, " +"))
        return false;
    if (!read_range(&line, header, DIFF_NEW))
        return false;
    return text_skip(&line, " @@");
}

void diff_append_header(GString *out, const guint before[DIFF_SIDES], const guint count[DIFF_SIDES])
{
    guint start[DIFF_SIDES];
    for (enum diff_side side = 0; side < DIFF_SIDES; side++)
        start[side] = count[side] ? before[side] + 1 : before[side];
    g_string_append_printf(out, "@@ -%u,%u +%u,%u @@\n", start[DIFF_OLD], count[DIFF_OLD],
                           start[DIFF_NEW], count[DIFF_NEW]);
}

struct diff_section diff_section_of(const char *old, const char *new)
{
    struct diff_section section = {.path = diff_header_path(new), .hunks = g_string_new("")};
    section.deletes = g_str_equal(section.path, "/dev/null");
    if (section.deletes)
        text_replace(&section.path, diff_header_path(old));
    return section;
}

/* Editors and mail take the blank from an empty context line, and from before a tab. */
static bool has_lost_blank(const char *line)
{
    return !*line || *line == '\t';
}

/* Takes a line from those that its hunk has left. False if it cannot belong to the hunk. */
static bool count_line(const char *line, uint64_t left[DIFF_SIDES])
{
    bool is_context = *line == ' ' || has_lost_blank(line);
    bool in_old = is_context || *line == '-';
    bool in_new = is_context || *line == '+';
    if (!in_old && !in_new)
        return false;
    if ((in_old && !left[DIFF_OLD]) || (in_new && !left[DIFF_NEW]))
        return false;
    if (in_old)
        left[DIFF_OLD]--;
    if (in_new)
        left[DIFF_NEW]--;
    return true;
}

/* Where the text ends within a hunk, a few empty context lines may have been trimmed from it. */
static void restore_lost_lines(struct diff_section *section, const uint64_t left[DIFF_SIDES])
{
    if (left[DIFF_OLD] != left[DIFF_NEW] || left[DIFF_OLD] > MAX_LOST_BLANK_LINES)
        section->damaged = true;
    if (section->damaged)
        return;
    for (uint64_t i = 0; i < left[DIFF_OLD]; i++)
        g_string_append(section->hunks, " \n");
}

/* Counting a hunk's lines tells a removed "-- " from the next header. */
void diff_read_hunks(const GPtrArray *lines, guint *next, struct diff_section *section)
{
    struct hunk_header header = {0};
    uint64_t *left = header.count;
    for (; *next < lines->len; ++*next) {
        const char *line = lines->pdata[*next];
        if (*line == '\\') {
            /* "\ No newline at end of file" counts on neither side. */
        } else if (!left[DIFF_OLD] && !left[DIFF_NEW]) {
            if (!diff_read_header(line, &header))
                return;
            if (!header.start[DIFF_OLD] && !header.count[DIFF_OLD])
                section->creates = true;
            if (!header.start[DIFF_NEW] && !header.count[DIFF_NEW])
                section->deletes = true;
        } else if (!count_line(line, left)) {
            section->damaged = true;
            return;
        }
        g_string_append_printf(section->hunks, "%s%s\n", has_lost_blank(line) ? " " : "", line);
    }
    restore_lost_lines(section, left);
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
    bool text_unterminated; /* its last line has no line feed */
    bool ignore_blanks;
    char added; /* the sign of the rows that the text does not have yet */
    guint done; /* the lines that have been copied or removed */
    GString *out;
    bool out_unterminated; /* its last line feed is to be dropped */
};

static bool same_line(const char *a, const char *b, bool ignore_blanks)
{
    for (;; a++, b++) {
        if (ignore_blanks) {
            a += strspn(a, " \t\r");
            b += strspn(b, " \t\r");
        }
        if (*a != *b)
            return false;
        if (!*a)
            return true;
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
        if (*text == patching->added || *text == '\\')
            continue;
        if (line == lines->len || !same_line(text + 1, lines->pdata[line], patching->ignore_blanks))
            return false;
        line++;
    }
    return true;
}

static void put_line(struct patching *patching, const char *line)
{
    g_string_append(patching->out, line);
    g_string_append_c(patching->out, '\n');
    patching->out_unterminated = false;
}

static void copy_up_to(struct patching *patching, guint line)
{
    while (patching->done < line) {
        put_line(patching, patching->lines->pdata[patching->done]);
        patching->done++;
        if (patching->done == patching->lines->len)
            patching->out_unterminated = patching->text_unterminated;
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

/* Applies the hunk from row on, and returns the row that follows it. */
static guint apply_rows(struct patching *patching, guint row)
{
    for (; is_hunk_row(patching->rows, row); row++) {
        const char *line = patching->rows->pdata[row];
        const char *previous = patching->rows->pdata[row - 1];
        if (*line == patching->added)
            put_line(patching, line + 1);
        else if (*line == ' ')
            copy_up_to(patching, patching->done + 1);
        else if (*line != '\\')
            patching->done++;
        else if (*previous == patching->added)
            patching->out_unterminated = true;
    }
    return row;
}

char *diff_apply(const char *text, const struct diff_section *section, unsigned flags)
{
    if (section->damaged || !section->hunks->len)
        return NULL;
    g_autoptr(GPtrArray) lines = text_lines(text);
    g_autoptr(GPtrArray) rows = text_lines(section->hunks->str);
    g_autoptr(GString) out = g_string_new("");
    bool reverse = flags & DIFF_REVERSE;
    enum diff_side side = reverse ? DIFF_NEW : DIFF_OLD;
    struct patching patching = {.lines = lines,
                                .rows = rows,
                                .text_unterminated = !g_str_has_suffix(text, "\n"),
                                .ignore_blanks = flags & DIFF_IGNORE_BLANKS,
                                .added = reverse ? '-' : '+',
                                .out = out};
    int64_t offset = 0;
    for (guint row = 0; row < rows->len;) {
        struct hunk_header header;
        if (!diff_read_header(rows->pdata[row], &header))
            return NULL;
        int64_t wanted = (int64_t)MIN(header.start[side], G_MAXINT);
        if (header.count[side] > 0)
            wanted--;
        int64_t place = find_place(&patching, row + 1, wanted + offset);
        if (place < 0)
            return NULL;
        offset = place - wanted;
        copy_up_to(&patching, (guint)place);
        row = apply_rows(&patching, row + 1);
    }
    copy_up_to(&patching, lines->len);
    if (patching.out_unterminated)
        g_string_truncate(out, out->len - 1);
    return g_string_free(g_steal_pointer(&out), false);
}
