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
    if (!text)
        return false;
    if (!rubric_parse(assignment, &other, "", text, NULL))
        return false;
    if (other.unproven != rubric->unproven)
        return false;
    for (int line = 0; line < RUBRIC_LINES; line++)
        if (other.points[line] != rubric->points[line])
            return false;
    return true;
}

/* The text that a value of SETTING_RUBRIC_SOURCE stands for, or NULL. */
static char *text_of_setting(const char *setting)
{
    if (setting && !*setting)
        return data_read(SHIPPED_RUBRIC, NULL);
    return g_strdup(setting);
}

/*
 * Refuses to replace a file that has been edited to other points than those of the source, before
 * or now. last is the setting that stands for the source before, and may be NULL.
 */
static bool check_replaceable(const struct assignment *assignment, const char *file,
                              const char *last, struct rubric_source source, GError **err)
{
    g_autofree char *present = tidy_read(file, err);
    if (!present)
        return false;
    g_autofree char *before = text_of_setting(last);
    g_autofree char *unedited = before ? tidy_text(before) : NULL;
    /* A file that was not edited is replaced unread, since its items may have changed too. */
    if (!g_strcmp0(present, unedited))
        return true;
    struct rubric edited;
    if (!rubric_parse(assignment, &edited, file, present, err))
        return false;
    if (!last || has_points_of(assignment, &edited, before) ||
        has_points_of(assignment, &edited, source.text))
        return true;
    return FAIL(err,
                "%s has changed, and %s has edits of its own. The second is the course's "
                "rubric: give it the same points, or remove it to take the first",
                source.path, file);
}

bool rubric_file_load(const struct assignment *assignment, const char *path, struct rubric *rubric,
                      GError **err)
{
    g_autofree char *read_from = g_strdup(path);
    g_autofree char *text = NULL;
    if (path)
        text = tidy_read(path, err);
    else
        text = assignment_read(assignment, COURSE_RUBRIC, &read_from, err);
    if (!text)
        return false;
    return rubric_parse(assignment, rubric, read_from, text, err);
}

bool rubric_file_read(struct course *course, struct rubric_source source, struct rubric *rubric,
                      char **fresh, GError **err)
{
    const struct assignment *assignment = course->assignment;
    bool is_shipped = !source.text && !assignment->folder;
    g_autofree char *assignment_path = NULL;
    g_autofree char *assignment_text = NULL;
    if (!source.text) {
        assignment_text = assignment_read(assignment, COURSE_RUBRIC, &assignment_path, err);
        if (!assignment_text)
            return false;
        source = (struct rubric_source){.path = assignment_path, .text = assignment_text};
    }
    /* The rubric that ships is noted as "", so that another release's changes no course. */
    const char *noted = is_shipped ? "" : source.text;
    g_autofree char *last = g_strdup(course_setting(course, SETTING_RUBRIC_SOURCE));
    facts_add_setting(course, SETTING_RUBRIC_SOURCE, noted);

    g_autofree char *file = g_build_filename(course->folder, COURSE_RUBRIC, NULL);
    if (file_exists_in(file, NULL)) {
        bool source_is_unchanged = !g_strcmp0(last, noted);
        if (source_is_unchanged)
            return rubric_file_load(assignment, file, rubric, err);
        if (!check_replaceable(assignment, file, last, source, err))
            return false;
    }
    *fresh = g_strdup(source.text);
    return rubric_parse(assignment, rubric, source.path, source.text, err);
}
