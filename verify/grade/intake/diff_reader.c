#include "grade/intake/diff_reader.h"

#include "base/text.h"
#include "base/tidy.h"

#define MAX_ODDITIES 10000

struct reader {
    struct diff_text *diff;
    const GPtrArray *lines;
    guint next;
    struct diff_part *part; /* that a further hunk would belong to, or NULL */
    char *commit;
    char *announced; /* the path of a "diff --git" line that has had no hunk yet */
    char *blobs[2];
    bool fenced;
};

static void part_free(void *data)
{
    struct diff_part *part = data;
    diff_section_clear(&part->section);
    g_free(part->old_path);
    g_free(part->blobs[0]);
    g_free(part->blobs[1]);
    g_free(part->commit);
    g_free(part);
}

static void oddity_clear(void *oddity)
{
    g_free(((struct oddity *)oddity)->detail);
}

void diff_text_free(struct diff_text *diff)
{
    g_ptr_array_unref(diff->parts);
    g_array_unref(diff->oddities);
    g_free(diff);
}

static const char *line_at(const struct reader *reader, guint index)
{
    return index < reader->lines->len ? reader->lines->pdata[index] : "";
}

/* Takes over detail. */
static void add_oddity(struct reader *reader, enum oddity_kind kind, char *detail)
{
    GArray *oddities = reader->diff->oddities;
    if (oddities->len >= MAX_ODDITIES) {
        text_replace(&detail, g_strdup("a diff with thousands of lines outside its hunks"));
        g_array_set_size(oddities, MAX_ODDITIES - 1);
        kind = ODDITY_OTHER_FORM;
    }
    g_array_append_vals(
        oddities, &(struct oddity){.kind = kind, .line = reader->next + 1, .detail = detail}, 1);
}

static void close_part(struct reader *reader)
{
    if (reader->part && !reader->part->section.hunks->len)
        reader->part->section.damaged = true;
    if (reader->announced)
        add_oddity(reader, ODDITY_ONLY_NAMED, g_steal_pointer(&reader->announced));
    reader->part = NULL;
    for (int side = 0; side < 2; side++)
        g_clear_pointer(&reader->blobs[side], g_free);
}

/* old and new are the two lines of its header, or NULL. */
static void open_part(struct reader *reader, const char *old, const char *new)
{
    struct diff_part *part = g_new(struct diff_part, 1);
    *part = (struct diff_part){
        .section = diff_section_of(old ? old : "--- ", new ? new : "+++ "),
        .old_path = diff_header_path(old ? old : "--- "),
        .blobs = {g_steal_pointer(&reader->blobs[0]), g_steal_pointer(&reader->blobs[1])},
        .commit = g_strdup(reader->commit),
        .first_line = reader->next + 1,
        .last_line = reader->next + 2,
        .fenced = reader->fenced,
        .quoted = reader->fenced || !new};
    if (new)
        g_clear_pointer(&reader->announced, g_free);
    close_part(reader);
    g_ptr_array_add(reader->diff->parts, part);
    reader->part = part;
    reader->diff->has_end = false;
}

static void read_mangled(struct reader *reader, const char *line)
{
    g_autofree char *prefix = g_strndup(line, (size_t)(strstr(line, "@@") - line));
    GString *added = g_string_new("");
    for (guint i = reader->next + 1; i < reader->lines->len && !strstr(line_at(reader, i), "@@");
         i++) {
        const char *rest = line_at(reader, i);
        if (text_skip(&rest, prefix) && text_skip(&rest, "+") && !g_str_has_prefix(rest, "++ "))
            g_string_append_printf(added, "%s\n", rest);
    }
    add_oddity(reader, ODDITY_MANGLED, g_string_free(added, false));
}

static const char *other_form(const char *line, const char *next)
{
    if (g_str_has_prefix(line, "***************") &&
        text_matches("^\\*\\*\\* \\d+(,\\d+)? \\*\\*\\*\\*", next))
        return "a context diff, as from diff -c";
    if (g_ascii_isdigit(*line) && text_matches("^\\d+(,\\d+)?[acd]\\d+(,\\d+)? *$", line) &&
        *next && strchr("<>", *next))
        return "a diff without context, as from diff without -u";
    return g_str_has_prefix(line, "@@@ -") ? "the combined diff of a merge" : NULL;
}

/* The lines by which git and diff say what they say besides hunks. Returns whether it is one. */
static bool read_header(struct reader *reader, const char *line)
{
    char *found;
    if ((found =
             text_capture("^(?|(?:commit|From) ([0-9a-f]{7,})\\b|([0-9a-f]{7,40}) \\S)", line))) {
        close_part(reader);
        text_replace(&reader->commit, found);
        reader->diff->is_log = *line != 'F';
    } else if (text_matches("^(diff -|Index: )", line)) {
        close_part(reader);
        reader->announced = text_capture("^diff --git (?:.* )?\"?([^ \"]*)", line);
    } else if ((found = text_capture("^index ([0-9a-f]+)\\.\\.[0-9a-f]", line))) {
        text_replace(&reader->blobs[0], found);
        text_replace(&reader->blobs[1], text_capture("\\.\\.([0-9a-f]+)", line));
        /* git's name for an empty file, which has no hunk. */
        if (strstr(line, "..e69de29"))
            g_clear_pointer(&reader->announced, g_free);
    } else if (g_str_has_prefix(line, "new mode ") &&
               !g_str_has_prefix(line_at(reader, reader->next + 1), "index ")) {
        g_clear_pointer(&reader->announced, g_free);
    } else if ((found = text_capture("^(?:rename|copy) to \"?([^\"]*)", line)) &&
               reader->announced) {
        g_clear_pointer(&reader->announced, g_free);
        add_oddity(reader, ODDITY_MOVED, found);
    } else if (found) {
        g_free(found);
        return false;
    } else if ((found = text_capture(
                    "^(?|Only in (.*: .*)|(?:Binary files|Files) .* and (.*) differ)$", line))) {
        g_autoptr(GString) path = g_string_new(found);
        g_free(found);
        g_string_replace(path, ": ", "/", 1);
        g_clear_pointer(&reader->announced, g_free);
        add_oddity(reader, *line == 'O' ? ODDITY_ONLY_IN : ODDITY_ONLY_NAMED, g_strdup(path->str));
    } else {
        return false;
    }
    return true;
}

static void read_line(struct reader *reader)
{
    const char *line = line_at(reader, reader->next);
    const char *next = line_at(reader, reader->next + 1);
    const char *form = other_form(line, next);
    /* Below a code fence, a list is prose again. */
    bool among_hunks = reader->part && !reader->part->fenced;
    if (tidy_is_fence(line)) {
        reader->fenced = !reader->fenced;
    } else if (form) {
        add_oddity(reader, ODDITY_OTHER_FORM, g_strdup(form));
    } else if (g_str_has_prefix(line, "@@") ||
               (strstr(line, "@@") && text_matches("@@\\W+\\d+(,\\d+)?\\W+\\d", line))) {
        read_mangled(reader, line);
    } else if (text_matches("^-- ?$", line) && reader->commit) {
        close_part(reader);
        reader->diff->has_end = true;
    } else if (reader->part && reader->part->fenced && reader->fenced && *line == '+') {
        /* A quotation is often shortened by hand. */
        reader->part->section.damaged = true;
        g_string_append_printf(reader->part->section.hunks, "%s\n", line);
    } else if (among_hunks && *line == '+') {
        add_oddity(reader, ODDITY_ADDED, g_strdup(line + 1));
    } else if (among_hunks && *line == '-') {
        add_oddity(reader, ODDITY_REMOVED, g_strdup(line + 1));
    } else if (!*line || *line == ' ' || !read_header(reader, line)) {
        reader->diff->other_lines += line[strspn(line, " \t")] != '\0';
    }
    reader->next++;
}

struct diff_text *diff_read(const char *text)
{
    struct diff_text *diff = g_new0(struct diff_text, 1);
    diff->parts = g_ptr_array_new_with_free_func(part_free);
    diff->oddities = g_array_new(false, false, sizeof(struct oddity));
    g_array_set_clear_func(diff->oddities, oddity_clear);
    g_autofree char *plain = tidy_colour(text);
    if (!text_matches("(?m)@@|^(diff -|--- |\\*{15}|Only in |[<>] )| differ$", plain))
        return diff;
    g_autoptr(GPtrArray) lines = text_lines(plain);
    struct reader reader = {.diff = diff, .lines = lines, .next = 0};
    while (reader.next < lines->len) {
        const char *line = line_at(&reader, reader.next);
        const char *next = line_at(&reader, reader.next + 1);
        if (g_str_has_prefix(line, "--- ") && g_str_has_prefix(next, "+++ ")) {
            open_part(&reader, line, next);
            reader.next += 2;
        } else if (diff_read_header(line, &(struct hunk_header){0})) {
            if (!reader.part)
                open_part(&reader, NULL, NULL);
            diff_read_hunks(lines, &reader.next, &reader.part->section);
            reader.part->last_line = reader.next;
            reader.part->open_end = reader.next == lines->len && !g_str_has_suffix(plain, "\n") &&
                                    *line_at(&reader, reader.next - 1) == '+';
        } else {
            read_line(&reader);
        }
    }
    if (reader.announced)
        add_oddity(&reader, ODDITY_OTHER_FORM, g_strdup("a diff that is cut short"));
    close_part(&reader);
    g_free(reader.commit);
    return diff;
}

void diff_part_reverse(struct diff_part *part)
{
    struct diff_section *section = &part->section;
    g_autoptr(GPtrArray) rows = text_lines(section->hunks->str);
    g_string_truncate(section->hunks, 0);
    section->deletes = section->creates;
    section->creates = false;
    for (guint i = 0; i < rows->len; i++) {
        char *row = rows->pdata[i];
        struct hunk_header header;
        if (diff_read_header(row, &header)) {
            g_string_append_printf(
                section->hunks, "@@ -%" PRIu64 ",%" PRIu64 " +%" PRIu64 ",%" PRIu64 " @@\n",
                header.start[1], header.count[1], header.start[0], header.count[0]);
            section->creates |= !header.start[1] && !header.count[1];
        } else {
            g_string_append_printf(section->hunks, "%c%s\n",
                                   *row == '+'   ? '-'
                                   : *row == '-' ? '+'
                                                 : *row,
                                   row + 1);
        }
    }
    char *blob = part->blobs[0];
    part->blobs[0] = part->blobs[1];
    part->blobs[1] = blob;
}

char *diff_part_lines(const struct diff_part *part, const char *signs)
{
    GString *out = g_string_new("");
    for (const char *row = part->section.hunks->str; *row; row = strchr(row, '\n') + 1)
        if (strchr(signs, *row))
            g_string_append_len(out, row + 1, (gssize)strcspn(row, "\n"));
    return g_string_free(out, false);
}
