#include "grade/intake/diff_reader.h"

#include "base/text.h"
#include "base/tidy.h"

#define MAX_NON_HUNKS 10000
#define EMPTY_BLOB "e69de29" /* git's name for an empty file */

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
    g_free(part->blobs[DIFF_OLD]);
    g_free(part->blobs[DIFF_NEW]);
    g_free(part->commit);
    g_free(part);
}

static void non_hunk_clear(void *non_hunk)
{
    g_free(((struct non_hunk *)non_hunk)->detail);
}

void diff_text_free(struct diff_text *diff)
{
    g_ptr_array_unref(diff->parts);
    g_array_unref(diff->non_hunks);
    g_free(diff);
}

static const char *line_at(const struct reader *reader, guint index)
{
    return index < reader->lines->len ? reader->lines->pdata[index] : "";
}

/* Takes over detail. */
static void add_non_hunk(struct reader *reader, enum non_hunk_kind kind, char *detail)
{
    GArray *non_hunks = reader->diff->non_hunks;
    if (non_hunks->len >= MAX_NON_HUNKS) {
        text_replace(&detail, g_strdup("a diff with thousands of lines outside its hunks"));
        g_array_set_size(non_hunks, MAX_NON_HUNKS - 1);
        kind = NON_HUNK_OTHER_FORM;
    }
    struct non_hunk added = {.kind = kind, .line = reader->next + 1, .detail = detail};
    g_array_append_val(non_hunks, added);
}

static void close_part(struct reader *reader)
{
    if (reader->part && !reader->part->section.hunks->len)
        reader->part->section.damaged = true;
    if (reader->announced)
        add_non_hunk(reader, NON_HUNK_ONLY_NAMED, g_steal_pointer(&reader->announced));
    reader->part = NULL;
    g_clear_pointer(&reader->blobs[DIFF_OLD], g_free);
    g_clear_pointer(&reader->blobs[DIFF_NEW], g_free);
}

/* old and new are the two lines of its header, or NULL. */
static void open_part(struct reader *reader, const char *old, const char *new)
{
    struct diff_part *part = g_new(struct diff_part, 1);
    *part = (struct diff_part){.section = diff_section_of(old ? old : "--- ", new ? new : "+++ "),
                               .old_path = diff_header_path(old ? old : "--- "),
                               .blobs = {g_steal_pointer(&reader->blobs[DIFF_OLD]),
                                         g_steal_pointer(&reader->blobs[DIFF_NEW])},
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

/* Whatever stands before the "@@" of a mangled hunk is taken to stand before each of its lines. */
static void read_mangled(struct reader *reader, const char *header)
{
    g_autofree char *prefix = g_strndup(header, (size_t)(strstr(header, "@@") - header));
    GString *added = g_string_new("");
    for (guint i = reader->next + 1; i < reader->lines->len; i++) {
        const char *line = line_at(reader, i);
        if (strstr(line, "@@"))
            break;
        if (!text_skip(&line, prefix))
            continue;
        if (*line == '+' && !g_str_has_prefix(line, "+++ "))
            g_string_append_printf(added, "%s\n", line + 1);
    }
    add_non_hunk(reader, NON_HUNK_MANGLED, g_string_free(added, false));
}

static bool is_mangled_header(const char *line)
{
    if (g_str_has_prefix(line, "@@"))
        return true;
    return strstr(line, "@@") && text_matches("@@\\W+\\d+(,\\d+)?\\W+\\d", line);
}

/* What two lines start if that is a diff, but no unified one; or NULL. */
static const char *other_form(const char *line, const char *next)
{
    if (g_str_has_prefix(line, "***************") &&
        text_matches("^\\*\\*\\* \\d+(,\\d+)? \\*\\*\\*\\*", next))
        return "a context diff, as from diff -c";
    bool has_arrow = *next == '<' || *next == '>';
    if (has_arrow && text_matches("^\\d+(,\\d+)?[acd]\\d+(,\\d+)? *$", line))
        return "a diff without context, as from diff without -u";
    return g_str_has_prefix(line, "@@@ -") ? "the combined diff of a merge" : NULL;
}

/* Each of these reads one kind of header line, and returns whether the line is of that kind. */

static bool read_commit(struct reader *reader, const char *line)
{
    char *commit =
        text_capture("^(?|(?:commit|From) ([0-9a-f]{7,})\\b|([0-9a-f]{7,40}) \\S)", line);
    if (!commit)
        return false;
    close_part(reader);
    text_replace(&reader->commit, commit);
    reader->diff->is_log = !g_str_has_prefix(line, "From ");
    return true;
}

static bool read_command(struct reader *reader, const char *line)
{
    if (!text_matches("^(diff -|Index: )", line))
        return false;
    close_part(reader);
    reader->announced = text_capture("^diff --git (?:.* )?\"?([^ \"]*)", line);
    return true;
}

static bool read_index(struct reader *reader, const char *line)
{
    char *old = text_capture("^index ([0-9a-f]+)\\.\\.[0-9a-f]", line);
    if (!old)
        return false;
    text_replace(&reader->blobs[DIFF_OLD], old);
    text_replace(&reader->blobs[DIFF_NEW], text_capture("\\.\\.([0-9a-f]+)", line));
    /* An empty file has no hunk. */
    if (strstr(line, ".." EMPTY_BLOB))
        g_clear_pointer(&reader->announced, g_free);
    return true;
}

/* Without an index line after it, only the mode has changed. */
static bool read_mode(struct reader *reader, const char *line)
{
    const char *next = line_at(reader, reader->next + 1);
    if (!g_str_has_prefix(line, "new mode ") || g_str_has_prefix(next, "index "))
        return false;
    g_clear_pointer(&reader->announced, g_free);
    return true;
}

static bool read_move(struct reader *reader, const char *line)
{
    if (!reader->announced)
        return false;
    char *path = text_capture("^(?:rename|copy) to \"?([^\"]*)", line);
    if (!path)
        return false;
    g_clear_pointer(&reader->announced, g_free);
    add_non_hunk(reader, NON_HUNK_MOVED, path);
    return true;
}

static bool read_named_file(struct reader *reader, const char *line)
{
    g_autofree char *found =
        text_capture("^(?|Only in (.*: .*)|(?:Binary files|Files) .* and (.*) differ)$", line);
    if (!found)
        return false;
    GString *path = g_string_new(found);
    g_string_replace(path, ": ", "/", 1);
    g_clear_pointer(&reader->announced, g_free);
    bool only_in = g_str_has_prefix(line, "Only in ");
    add_non_hunk(reader, only_in ? NON_HUNK_ONLY_IN : NON_HUNK_ONLY_NAMED,
                 g_string_free(path, false));
    return true;
}

static void read_header_or_prose(struct reader *reader, const char *line)
{
    static bool (*const header_readers[])(struct reader *, const char *) = {
        read_commit, read_command, read_index, read_mode, read_move, read_named_file};
    if (!line[strspn(line, " \t")])
        return;
    bool indented = *line == ' ';
    for (size_t i = 0; !indented && i < G_N_ELEMENTS(header_readers); i++)
        if (header_readers[i](reader, line))
            return;
    reader->diff->other_lines++;
}

static void read_line(struct reader *reader)
{
    const char *line = line_at(reader, reader->next);
    const char *next = line_at(reader, reader->next + 1);
    const char *form = other_form(line, next);
    /* Below a code fence, a list is prose again. */
    bool among_hunks = reader->part && !reader->part->fenced;
    bool in_fenced_part = reader->part && reader->part->fenced && reader->fenced;
    if (tidy_is_fence(line)) {
        reader->fenced = !reader->fenced;
    } else if (form) {
        add_non_hunk(reader, NON_HUNK_OTHER_FORM, g_strdup(form));
    } else if (is_mangled_header(line)) {
        read_mangled(reader, line);
    } else if (text_matches("^-- ?$", line) && reader->commit) {
        close_part(reader);
        reader->diff->has_end = true;
    } else if (in_fenced_part && *line == '+') {
        /* A quotation is often shortened by hand. */
        reader->part->section.damaged = true;
        g_string_append_printf(reader->part->section.hunks, "%s\n", line);
    } else if (among_hunks && *line == '+') {
        add_non_hunk(reader, NON_HUNK_ADDED, g_strdup(line + 1));
    } else if (among_hunks && *line == '-') {
        add_non_hunk(reader, NON_HUNK_REMOVED, g_strdup(line + 1));
    } else {
        read_header_or_prose(reader, line);
    }
    reader->next++;
}

/* terminated: the text ends in a line feed. */
static void read_hunks(struct reader *reader, bool terminated)
{
    if (!reader->part)
        open_part(reader, NULL, NULL);
    diff_read_hunks(reader->lines, &reader->next, &reader->part->section);
    bool at_end = reader->next == reader->lines->len;
    bool last_is_added = *line_at(reader, reader->next - 1) == '+';
    reader->part->last_line = reader->next;
    reader->part->open_end = at_end && last_is_added && !terminated;
}

struct diff_text *diff_read(const char *text)
{
    struct diff_text *diff = g_new0(struct diff_text, 1);
    diff->parts = g_ptr_array_new_with_free_func(part_free);
    diff->non_hunks = g_array_new(false, false, sizeof(struct non_hunk));
    g_array_set_clear_func(diff->non_hunks, non_hunk_clear);
    g_autofree char *plain = tidy_colour(text);
    if (!text_matches("(?m)@@|^(diff -|--- |\\*{15}|Only in |[<>] )| differ$", plain))
        return diff;
    g_autoptr(GPtrArray) lines = text_lines(plain);
    bool terminated = g_str_has_suffix(plain, "\n");
    struct reader reader = {.diff = diff, .lines = lines};
    while (reader.next < lines->len) {
        const char *line = line_at(&reader, reader.next);
        const char *next = line_at(&reader, reader.next + 1);
        if (g_str_has_prefix(line, "--- ") && g_str_has_prefix(next, "+++ ")) {
            open_part(&reader, line, next);
            reader.next += 2;
        } else if (diff_read_header(line, &(struct hunk_header){0})) {
            read_hunks(&reader, terminated);
        } else {
            read_line(&reader);
        }
    }
    if (reader.announced)
        add_non_hunk(&reader, NON_HUNK_OTHER_FORM, g_strdup("a diff that is cut short"));
    close_part(&reader);
    g_free(reader.commit);
    return diff;
}

static char reversed_sign(char sign)
{
    if (sign == '+')
        return '-';
    if (sign == '-')
        return '+';
    return sign;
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
            g_string_append_printf(section->hunks,
                                   "@@ -%" PRIu64 ",%" PRIu64 " +%" PRIu64 ",%" PRIu64 " @@\n",
                                   header.start[DIFF_NEW], header.count[DIFF_NEW],
                                   header.start[DIFF_OLD], header.count[DIFF_OLD]);
            if (!header.start[DIFF_NEW] && !header.count[DIFF_NEW])
                section->creates = true;
        } else {
            g_string_append_printf(section->hunks, "%c%s\n", reversed_sign(*row), row + 1);
        }
    }
    char *blob = part->blobs[DIFF_OLD];
    part->blobs[DIFF_OLD] = part->blobs[DIFF_NEW];
    part->blobs[DIFF_NEW] = blob;
}

char *diff_part_lines(const struct diff_part *part, const char *signs)
{
    GString *out = g_string_new("");
    for (const char *row = part->section.hunks->str; *row; row = strchr(row, '\n') + 1)
        if (strchr(signs, *row))
            g_string_append_len(out, row + 1, (gssize)strcspn(row, "\n"));
    return g_string_free(out, false);
}
