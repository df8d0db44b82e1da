#include "grade/variant/keep.h"

#include "base/file.h"
#include "base/text.h"
#include "patch/series.h"

#include <stdio.h>
#include <sys/stat.h>

#define COPY "variant"

bool variant_recall(const char *out, const char *given, bool recall, GError **err)
{
    g_autofree char *copy = g_build_filename(out, COPY, NULL);
    bool own = !given && recall && file_is_folder(copy);
    return assignment_use(own ? copy : given, err) && mistakes_load(err);
}

static bool copy_assignment(const char *copy, GError **err)
{
    g_autoptr(GPtrArray) names = file_walk(assignment->folder, err);
    g_autofree char *next = g_strconcat(copy, ".new", NULL);
    file_remove_tree(next);
    for (guint i = 0; names && i < names->len; i++) {
        if (!text_matches("^([^/]+\\.(ini|patch)|" SERIES_LIST "|" SERIES_PATCHES "/[^/]+)$",
                          names->pdata[i]))
            continue;
        g_autofree char *text = assignment_read(names->pdata[i], NULL, err);
        if (!text || !file_write_in(next, names->pdata[i], text, err))
            return false;
    }
    if (!names || (chmod(next, 0700) != 0 && !FAIL_ERRNO(err, next)))
        return false;
    file_remove_tree(copy);
    return rename(next, copy) == 0 || FAIL_ERRNO(err, copy);
}

bool variant_keep(struct course *course, bool only_check, GError **err)
{
    g_autofree char *copy = g_build_filename(course->folder, COPY, NULL);
    if (course_has_work(course) &&
        !g_str_equal(json_get_text(course->settings, "rule"), assignment->id))
        return FAIL(err, "%s was graded under another rule; give each variant an --out of its own",
                    course->folder);
    if (*assignment->id)
        json_object_set_new(course->settings, "rule", json_string(assignment->id));
    else
        json_object_del(course->settings, "rule");
    if (!assignment->folder && !course->kept && file_exists_in(copy, ASSIGNMENT_FILE))
        file_remove_tree(copy);
    return only_check || !assignment->folder || g_str_equal(assignment->folder, copy) ||
           ((!file_exists_in(copy, NULL) || file_exists_in(copy, ASSIGNMENT_FILE) ||
             FAIL(err, "%s is in the way of the course's copy of its assignment", copy)) &&
            copy_assignment(copy, err));
}
