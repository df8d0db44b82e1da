#include "grade/course/extension.h"

#include "base/text.h"

/* A student's submission is renamed when their work arrives, and their name on the roster is not.
 */
static struct student *find_listed(const struct roster *roster, const char *name)
{
    struct student *found = NULL;
    guint count = 0;
    for (guint i = 0; roster && i < roster->members->len; i++) {
        const struct member_row *member = roster->members->pdata[i];
        bool named = g_str_equal(member->identity->label, name);
        found = named ? member->student : found;
        count += named;
    }
    return count == 1 ? found : NULL;
}

static bool grant(struct course *course, const struct roster *roster, const char *given,
                  GError **err)
{
    const char *sign = strrchr(given, '=');
    if (!sign)
        return FAIL(err, "expected a student, '=', and days or a date");
    g_autofree char *name = g_strstrip(g_strndup(given, (size_t)(sign - given)));
    g_autofree char *value = g_strstrip(g_strdup(sign + 1));
    struct student *student = course_find_named(course, name);
    student = student ? student : find_listed(roster, name);
    if (!student)
        return FAIL(err, "that is none of the students; one who has handed in nothing yet is known "
                         "only from --gradebook");
    if (!late_check_extension(&course->rules.late, value, err))
        return false;
    text_replace(&student->extension, g_str_equal(value, "0") ? NULL : g_steal_pointer(&value));
    return true;
}

bool extension_grant(struct course *course, const struct roster *roster, char *const *given,
                     GError **err)
{
    for (; given && *given && !*err; given++)
        if (!grant(course, roster, *given, err))
            g_prefix_error(err, "the extension '%.80s': ", *given);
    return !*err;
}
