#include "grade/intake/layout.h"

#include "base/text.h"

#define WRAPPED "^(?:[^/]+/){0,2}?"

static const char *const patterns[LAYOUT_NONE] = {
    [LAYOUT_GRADESCOPE] = WRAPPED "submission_(?<user>\\d+)/(?<file>.*)$",
    [LAYOUT_MOODLE] =
        WRAPPED "(?<name>[^/]+)_(?<user>\\d+)_assignsubmission_[a-z]+_?/?(?<file>.*)$",
    [LAYOUT_BRIGHTSPACE] = WRAPPED "(?<user>\\d+)-\\d+ - (?<name>[^/]+?) - (?<date>[^/]*?\\d[^/]*?)"
                                   "(?:/| - )(?<file>.*)$",
    [LAYOUT_CLASSROOM] = "^(?:[^/]+/)?([^/]+)-submissions/\\1-(?<name>[^/]+)/(?<file>.*)$",
    [LAYOUT_CANVAS] = WRAPPED "(?:(?<late>LATE_)?(?<name>(?<anonymous>anon))_(?<user>[A-Za-z0-9]+)|"
                              "(?<name>[^/]+?)(?<late>_LATE|_late)?_(?<user>\\d+))"
                              "_(?:(?<attachment>\\d+)_(?<file>[^/]+)|(?:text|link)\\.html)$",
};

void upload_clear(struct upload *upload)
{
    g_free(upload->name);
    g_free(upload->user);
    g_free(upload->attachment);
    g_free(upload->file);
}

static char *part(const GMatchInfo *match, const char *name)
{
    char *text = g_match_info_fetch_named(match, name);
    return text ? text : g_strdup("");
}

/* Brightspace writes "Jan 9, 2026 347 PM". Uploads with other dates are taken to be simultaneous.
 */
static uint64_t order_of_date(const char *date)
{
    static const char months[] = "JanFebMarAprMayJunJulAugSepOctNovDec";
    g_auto(GStrv) parts = g_regex_split_simple(
        "^([A-Z][a-z]{2}) (\\d\\d?), (\\d{4}),? (\\d\\d?)[_:]?(\\d\\d) ([AP])M$", date, G_REGEX_RAW,
        0);
    const char *month = g_strv_length(parts) > 6 ? strstr(months, parts[1]) : NULL;
    if (!month)
        return 0;
    uint64_t day = (g_ascii_strtoull(parts[3], NULL, 10) * 36 + (uint64_t)(month - months)) * 32 +
                   g_ascii_strtoull(parts[2], NULL, 10);
    uint64_t hour = g_ascii_strtoull(parts[4], NULL, 10) % 12 + (*parts[6] == 'P' ? 12 : 0);
    return (day * 24 + hour) * 60 + g_ascii_strtoull(parts[5], NULL, 10);
}

bool layout_read(enum layout layout, const char *path, struct upload *upload)
{
    static GRegex *regexes[LAYOUT_NONE];
    if (!regexes[layout])
        regexes[layout] = g_regex_new(patterns[layout], G_REGEX_RAW | G_REGEX_DUPNAMES, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(regexes[layout], path, 0, &match))
        return false;
    g_autofree char *late = part(match, "late");
    g_autofree char *date = part(match, "date");
    g_autofree char *anonymous = part(match, "anonymous");
    *upload = (struct upload){part(match, "name"),
                              part(match, "user"),
                              part(match, "attachment"),
                              part(match, "file"),
                              *late,
                              *anonymous,
                              0};
    upload->order = *date ? order_of_date(date) : g_ascii_strtoull(upload->attachment, NULL, 10);
    return true;
}

/*
 * A student's own notes_2026_11_02.txt fits Canvas's pattern, and a folder submission_2 fits
 * Gradescope's. So those two need more than one fitting file as evidence.
 */
static bool fits(enum layout layout, const GPtrArray *paths)
{
    g_autoptr(GHashTable) users = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    guint fitting = 0;
    bool marked = layout != LAYOUT_GRADESCOPE;
    for (guint i = 0; i < paths->len; i++) {
        g_auto(upload_t) upload = {0};
        const char *path = paths->pdata[i];
        marked = marked || g_str_has_suffix(path, "submission_metadata.yml") ||
                 strstr(path, "_export/submission_");
        if (layout_read(layout, path, &upload)) {
            g_hash_table_add(users, g_steal_pointer(&upload.user));
            fitting++;
        }
    }
    return fitting && marked &&
           (layout != LAYOUT_CANVAS || g_hash_table_size(users) > 1 || 2 * fitting >= paths->len);
}

enum layout layout_detect(const GPtrArray *paths)
{
    enum layout layout = 0;
    while (layout < LAYOUT_NONE && !fits(layout, paths))
        layout++;
    return layout;
}

static void submitter_clear(void *data)
{
    struct submitter *submitter = data;
    g_free(submitter->submission);
    g_free(submitter->name);
    g_free(submitter->sid);
    g_free(submitter->email);
}

static char *unquote(const char *value)
{
    size_t length = strlen(value);
    if (length < 2 || !strchr("'\"", *value))
        return g_strdup(value);
    g_autoptr(GString) inner = g_string_new_len(value + 1, (gssize)length - 2);
    g_string_replace(inner, *value == '"' ? "\\\"" : "''", *value == '"' ? "\"" : "'", 0);
    return g_strdup(inner->str);
}

/* The file also holds earlier submissions and the autograder's output, all indented further. */
GArray *layout_submitters(const char *text)
{
    GArray *all = g_array_new(false, true, sizeof(struct submitter));
    g_array_set_clear_func(all, submitter_clear);
    g_autoptr(GPtrArray) lines = text_lines(text);
    g_autofree char *submission = NULL;
    bool listing = false;
    for (guint i = 0; i < lines->len; i++) {
        const char *line = g_strchomp(lines->pdata[i]);
        if (text_skip(&line, "submission_"))
            text_replace(&submission, g_strndup(line, strspn(line, G_CSET_DIGITS)));
        if (g_str_has_prefix(line, "  :") || *line != ' ')
            listing = submission && g_str_equal(line, "  :submitters:");
        if (listing && text_skip(&line, "  - "))
            g_array_append_vals(all, &(struct submitter){.submission = g_strdup(submission)}, 1);
        else if (!listing || !all->len || !text_skip(&line, "    "))
            continue;
        struct submitter *last = &g_array_index(all, struct submitter, all->len - 1);
        char **field = text_skip(&line, ":name: ")    ? &last->name
                       : text_skip(&line, ":sid: ")   ? &last->sid
                       : text_skip(&line, ":email: ") ? &last->email
                                                      : NULL;
        if (field)
            text_replace(field, unquote(line));
    }
    return all;
}
