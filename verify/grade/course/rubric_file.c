#include "grade/course/rubric_file.h"

#include "base/data.h"
#include "base/file.h"
#include "base/tidy.h"
#include "grade/course/facts.h"

#define SHIPPED_RUBRIC "grading/" COURSE_RUBRIC

static bool has_points_of(const struct assignment *assignment, const struct rubric *rubric,
                          const char *text)
{
    struct rubric other;
    if (!text || !rubric_parse(assignment, &other, "", text, NULL) ||
        other.unproven != rubric->unproven)
        return false;
    for (int line = 0; line < RUBRIC_LINES; line++)
        if (other.points[line] != rubric->points[line])
            return false;
    return true;
}

bool rubric_file_read(struct course *course, struct rubric_source source, struct rubric *rubric,
                      char **fresh, GError **err)
{
    const struct assignment *assignment = course->assignment;
    g_autofree char *path = g_strdup(source.path);
    g_autofree char *text = source.text ? g_strdup(source.text)
                                        : assignment_read(assignment, COURSE_RUBRIC, &path, err);
    if (!text)
        return false;
    /* The rubric that ships is noted as "", so that another release's changes no course. */
    const char *noted = source.text || assignment->folder ? text : "";
    g_autofree char *last = g_strdup(course_setting(course, SETTING_RUBRIC_SOURCE));
    facts_add_setting(course, SETTING_RUBRIC_SOURCE, noted);

    g_autofree char *home = g_build_filename(course->folder, COURSE_RUBRIC, NULL);
    if (file_exists_in(home, NULL)) {
        g_autofree char *present = tidy_read(home, err);
        g_autofree char *before = last && !*last ? data_read(SHIPPED_RUBRIC, NULL) : g_strdup(last);
        bool unchanged = !g_strcmp0(last, noted);
        /* A file that was not edited is replaced unread, since its items may have changed too. */
        g_autofree char *filled = before ? tidy_text(before) : NULL;
        if (!present)
            return false;
        if ((unchanged || g_strcmp0(present, filled) != 0) &&
            !rubric_parse(assignment, rubric, home, present, err))
            return false;
        if (unchanged)
            return true;
        if (g_strcmp0(present, filled) != 0 && last && !has_points_of(assignment, rubric, before) &&
            !has_points_of(assignment, rubric, text))
            return FAIL(err,
                        "%s has changed, and %s has edits of its own. The second is the course's "
                        "rubric: give it the same points, or remove it to take the first",
                        path, home);
    }
    *fresh = g_strdup(text);
    return rubric_parse(assignment, rubric, path, text, err);
}
