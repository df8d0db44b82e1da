#include "grade/download/layout.h"

#include "base/text.h"
#include "grade/download/date.h"

const char *const layout_names[] = {
    [LAYOUT_GRADESCOPE] = "gradescope",
    [LAYOUT_MOODLE] = "moodle",
    [LAYOUT_BRIGHTSPACE] = "brightspace",
    [LAYOUT_BLACKBOARD] = "blackboard",
    [LAYOUT_CLASSROOM] = "classroom",
    [LAYOUT_CANVAS] = "canvas",
    [LAYOUT_OTHER] = "other",
    [LAYOUT_NONE] = "file",
};

static const char *const patterns[LAYOUT_OTHER] = {
    [LAYOUT_GRADESCOPE] = WRAPPED "submission_(?<user>\\d+)/(?<file>.*)$",
    [LAYOUT_MOODLE] =
        WRAPPED "(?<name>[^/]+)_(?<user>\\d+)_assignsubmission_[a-z]+_?/?(?<file>.*)$",
    [LAYOUT_BRIGHTSPACE] = WRAPPED
    "(?<user>\\d+)-\\d+ - (?:(?<id>[-\\w.]*\\d[-\\w.]*) - (?=[^/]+?- [^/]*\\d{4}[^/]*(?:/| - )))?"
    "(?<name>[^/]+?) ?- (?<date>(?:(?!- )[^/])*?\\d[^/]*?)(?:/| - )(?<file>.*)$",
    /* The title and the user's name may both hold underscores, so handin.c splits them. */
    [LAYOUT_BLACKBOARD] = WRAPPED "(?<user>[^/]+?_[^/]+?)_attempt_(?<stamp>\\d{4}(?:-\\d\\d){5})"
                                  "(?:_(?<file>.+)|\\.txt)$",
    [LAYOUT_CLASSROOM] = "^(?:[^/]+/)?([^/]+)-submissions/\\1-(?<user>[^/]+)/(?<file>.*)$",
    [LAYOUT_CANVAS] = WRAPPED "(?:(?<late>LATE_)?(?<name>(?<anonymous>anon))_(?<user>[A-Za-z0-9]+)|"
                              "(?<name>[^/]+?)(?<late>_LATE|_late)?_(?<user>\\d+))"
                              "_(?:(?<attachment>\\d+)_(?<file>[^/]+)|(?:text|link)\\.html)$",
};

void parsed_name_free(struct parsed_name *parsed)
{
    if (!parsed)
        return;
    g_free(parsed->name);
    g_free(parsed->user);
    g_free(parsed->student_id);
    g_free(parsed->attachment);
    g_free(parsed->file);
    g_free(parsed->time);
    g_free(parsed);
}

static char *captured(const GMatchInfo *match, const char *name)
{
    char *text = g_match_info_fetch_named(match, name);
    return text ? text : g_strdup("");
}

static uint64_t order_of(enum layout layout, const struct parsed_name *parsed, const char *stamp)
{
    if (layout == LAYOUT_GRADESCOPE)
        return date_order(parsed->user);
    if (*stamp)
        return date_order(stamp);
    if (parsed->time)
        return date_order(parsed->time);
    return date_order(parsed->attachment);
}

struct parsed_name *layout_read(enum layout layout, const char *name)
{
    static GRegex *regexes[LAYOUT_OTHER];
    if (!regexes[layout])
        regexes[layout] =
            g_regex_new(patterns[layout], G_REGEX_RAW | G_REGEX_DUPNAMES | G_REGEX_DOTALL, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(regexes[layout], name, 0, &match))
        return NULL;
    g_autofree char *late = captured(match, "late");
    g_autofree char *date = captured(match, "date");
    g_autofree char *stamp = captured(match, "stamp");
    g_autofree char *anonymous = captured(match, "anonymous");
    struct parsed_name parsed = {.name = captured(match, "name"),
                                 .user = captured(match, "user"),
                                 .student_id = captured(match, "id"),
                                 .attachment = captured(match, "attachment"),
                                 .file = captured(match, "file"),
                                 .late = *late,
                                 .anonymous = *anonymous};
    if (*date)
        parsed.time = date_read(date);
    else if (*stamp)
        parsed.time = date_read(stamp);
    parsed.order = order_of(layout, &parsed, stamp);
    return g_memdup2(&parsed, sizeof parsed);
}

struct parsed_name *layout_read_next(const struct parsed_name *parsed)
{
    if (parsed->late || parsed->anonymous || !*parsed->attachment)
        return NULL;
    /* The rest is read under a name of one letter, which is then replaced. */
    g_autofree char *rest = g_strconcat("x_", parsed->attachment, "_", parsed->file, NULL);
    struct parsed_name *next = layout_read(LAYOUT_CANVAS, rest);
    if (next)
        text_replace(&next->name,
                     g_strconcat(parsed->name, "_", parsed->user, next->name + 1, NULL));
    return next;
}

/*
 * A student's own notes_2026_11_02.txt fits Canvas's pattern, and a folder submission_2 fits
 * Gradescope's. So those two need more than one fitting file as evidence.
 */
static bool fits(enum layout layout, const struct download *download)
{
    g_autoptr(GHashTable) users = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    guint fitting = 0;
    bool is_gradescope_export = false;
    for (guint i = 0; i < download->members->len; i++) {
        const char *name = download_member(download, i)->name;
        g_autoptr(parsed_name_t) parsed = layout_read(layout, name);
        if (g_str_has_suffix(name, "submission_metadata.yml") ||
            strstr(name, "_export/submission_"))
            is_gradescope_export = true;
        if (parsed) {
            g_hash_table_add(users, g_strdup(parsed->user));
            fitting++;
        }
    }
    if (!fitting)
        return false;
    if (layout == LAYOUT_GRADESCOPE)
        return is_gradescope_export;
    if (layout == LAYOUT_CANVAS)
        return g_hash_table_size(users) > 1 || 2 * fitting >= download->members->len;
    return true;
}

enum layout layout_detect(const struct download *download)
{
    for (enum layout layout = 0; layout < LAYOUT_OTHER; layout++)
        if (fits(layout, download))
            return layout;
    return LAYOUT_NONE;
}
