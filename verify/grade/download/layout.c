#include "grade/download/layout.h"

#include "base/text.h"
#include "grade/download/date.h"

#define WRAPPED "^(?:[^/]+/){0,2}?"

const char *const layout_names[] = {"gradescope", "moodle", "brightspace", "blackboard",
                                    "classroom",  "canvas", "other",       "file"};

static const char *const patterns[LAYOUT_OTHER] = {
    [LAYOUT_GRADESCOPE] = WRAPPED "submission_(?<user>\\d+)/(?<file>.*)$",
    [LAYOUT_MOODLE] =
        WRAPPED "(?<name>[^/]+)_(?<user>\\d+)_assignsubmission_[a-z]+_?/?(?<file>.*)$",
    [LAYOUT_BRIGHTSPACE] = WRAPPED
    "(?<user>\\d+)-\\d+ - (?:(?<id>[-\\w.]*\\d[-\\w.]*) - (?=[^/]+?- [^/]*\\d{4}[^/]*(?:/| - )))?"
    "(?<name>[^/]+?) ?- (?<date>(?:(?!- )[^/])*?\\d[^/]*?)(?:/| - )(?<file>.*)$",
    /* The assignment's title and the user's name may both hold underscores, so they are parted
       later. */
    [LAYOUT_BLACKBOARD] = WRAPPED "(?<user>[^/]+?_[^/]+?)_attempt_(?<stamp>\\d{4}(?:-\\d\\d){5})"
                                  "(?:_(?<file>.+)|\\.txt)$",
    [LAYOUT_CLASSROOM] = "^(?:[^/]+/)?([^/]+)-submissions/\\1-(?<user>[^/]+)/(?<file>.*)$",
    [LAYOUT_CANVAS] = WRAPPED "(?:(?<late>LATE_)?(?<name>(?<anonymous>anon))_(?<user>[A-Za-z0-9]+)|"
                              "(?<name>[^/]+?)(?<late>_LATE|_late)?_(?<user>\\d+))"
                              "_(?:(?<attachment>\\d+)_(?<file>[^/]+)|(?:text|link)\\.html)$",
};

void label_free(struct label *label)
{
    g_free(label->name);
    g_free(label->user);
    g_free(label->student_id);
    g_free(label->attachment);
    g_free(label->file);
    g_free(label->time);
    g_free(label);
}

static char *part(const GMatchInfo *match, const char *name)
{
    char *text = g_match_info_fetch_named(match, name);
    return text ? text : g_strdup("");
}

struct label *layout_read(enum layout layout, const char *name)
{
    static GRegex *regexes[LAYOUT_OTHER];
    if (!regexes[layout])
        regexes[layout] =
            g_regex_new(patterns[layout], G_REGEX_RAW | G_REGEX_DUPNAMES | G_REGEX_DOTALL, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(regexes[layout], name, 0, &match))
        return NULL;
    g_autofree char *late = part(match, "late");
    g_autofree char *date = part(match, "date");
    g_autofree char *stamp = part(match, "stamp");
    g_autofree char *anonymous = part(match, "anonymous");
    struct label label = {.name = part(match, "name"),
                          .user = part(match, "user"),
                          .student_id = part(match, "id"),
                          .attachment = part(match, "attachment"),
                          .file = part(match, "file"),
                          .late = *late,
                          .anonymous = *anonymous,
                          .time = *date || *stamp ? date_read(*date ? date : stamp) : NULL};
    label.order = date_order(layout == LAYOUT_GRADESCOPE ? label.user
                             : *stamp                    ? stamp
                             : label.time                ? label.time
                                                         : label.attachment);
    return g_memdup2(&label, sizeof label);
}

struct label *layout_read_next(const struct label *label)
{
    if (label->late || label->anonymous || !*label->attachment)
        return NULL;
    g_autofree char *rest = g_strconcat("x_", label->attachment, "_", label->file, NULL);
    struct label *next = layout_read(LAYOUT_CANVAS, rest);
    if (next)
        text_replace(&next->name, g_strconcat(label->name, "_", label->user, next->name + 1, NULL));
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
    bool marked = layout != LAYOUT_GRADESCOPE;
    for (guint i = 0; i < download->members->len; i++) {
        const char *name = download_member(download, i)->name;
        g_autoptr(label_t) label = layout_read(layout, name);
        marked = marked || g_str_has_suffix(name, "submission_metadata.yml") ||
                 strstr(name, "_export/submission_");
        if (label) {
            g_hash_table_add(users, g_strdup(label->user));
            fitting++;
        }
    }
    return fitting && marked &&
           (layout != LAYOUT_CANVAS || g_hash_table_size(users) > 1 ||
            2 * fitting >= download->members->len);
}

enum layout layout_detect(const struct download *download)
{
    enum layout layout = 0;
    while (layout < LAYOUT_OTHER && !fits(layout, download))
        layout++;
    return layout == LAYOUT_OTHER ? LAYOUT_NONE : layout;
}
