#include "grade/course/open.h"

#include "assignment/marking.h"
#include "base/file.h"
#include "base/text.h"
#include "grade/course/convert.h"
#include "grade/course/facts.h"
#include "process/lock.h"

#define BUILDS_MARK ".vxstall-builds" /* an empty file, in a folder that has no course */

bool folder_has_course(const char *folder)
{
    return file_exists_in(folder, FACTS_FILE) || convert_recognises(folder);
}

static bool holds_builds(const char *folder)
{
    g_autofree char *path = g_build_filename(folder, "measured/setup.json", NULL);
    g_autoptr(json_t) setup = stored_load(path, "vxstall-workshop", G_MAXINT, NULL);
    return setup || file_exists_in(folder, BUILDS_MARK);
}

static bool lock_own_folder(const char *folder, GError **err)
{
    g_autoptr(GPtrArray) names = file_is_folder(folder) ? file_list(folder, err) : NULL;
    if (*err)
        return false;
    const char *foreign = NULL;
    for (guint i = 0; names && i < names->len && !foreign; i++)
        if (!text_matches("^(\\.vxstall-.*|\\.DS_Store|lost\\+found)$", names->pdata[i]))
            foreign = names->pdata[i];
    if (foreign && !folder_has_course(folder) && !holds_builds(folder))
        return FAIL(
            err,
            "%s has files that vxstall did not write, such as %s; give --out a new or empty folder",
            folder, foreign);
    return lock_folder(folder, err) >= 0;
}

bool folder_claim(const char *folder, GError **err)
{
    if (!lock_own_folder(folder, err))
        return false;
    return file_update_in(folder, BUILDS_MARK, "", err);
}

/* Takes over database. */
static struct course *load_settings(const char *folder, struct database *database, GError **err)
{
    struct course *course = course_new(NULL, folder, database);
    if (!*err && facts_load_settings(course, err))
        return course;
    course_close(course);
    return NULL;
}

static bool convert_under_own_criteria(const char *folder, struct database *database, GError **err)
{
    g_autofree char *variant = convert_variant(folder);
    g_autoptr(assignment_t) assignment = assignment_load_marking(variant, err);
    if (!assignment)
        return false;
    return convert_course(assignment, folder, database, err);
}

struct course *course_open(const char *folder, bool *converted, GError **err)
{
    if (!lock_own_folder(folder, err))
        return NULL;
    g_autofree char *path = g_build_filename(folder, FACTS_FILE, NULL);
    struct database *database = database_open(path, DATABASE_WRITE, err);
    if (!database)
        return NULL;
    bool absent = facts_are_absent(database);
    *converted = absent && convert_recognises(folder);
    if (absent)
        facts_create(database);
    if (*converted)
        convert_under_own_criteria(folder, database, err);
    return load_settings(folder, database, err);
}

struct course *course_read(const struct assignment *assignment, const char *folder, GError **err)
{
    g_autofree char *whole = g_canonicalize_filename(folder, NULL);
    g_autofree char *path = g_build_filename(whole, FACTS_FILE, NULL);
    struct database *database =
        file_exists_in(path, NULL) ? database_open(path, DATABASE_READ, err) : NULL;
    if (database && facts_are_absent(database))
        g_clear_pointer(&database, database_close);
    if (!database && !*err && (database = database_open(NULL, DATABASE_WRITE, err))) {
        facts_create(database);
        convert_course(assignment, whole, database, err);
    }
    if (!database)
        return NULL;
    struct course *course = load_settings(whole, database, err);
    if (!course)
        return NULL;
    course->assignment = assignment;
    if (!facts_load_students(course, err))
        g_clear_pointer(&course, course_close);
    return course;
}

void course_close(struct course *course)
{
    database_close(course->database);
    course_free(course);
}
