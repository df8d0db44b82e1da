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

/* Refuses a folder with files that are not ours. */
static bool check_own_folder(const char *folder, GError **err)
{
    if (!file_is_folder(folder))
        return true;
    g_autoptr(GPtrArray) names = file_list(folder, err);
    if (!names)
        return false;
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        if (text_matches("^(\\.vxstall-.*|\\.DS_Store|lost\\+found)$", name))
            continue;
        if (folder_has_course(folder) || holds_builds(folder))
            return true;
        return FAIL(
            err,
            "%s has files that vxstall did not write, such as %s; give --out a new or empty folder",
            folder, name);
    }
    return true;
}

static bool lock_own_folder(const char *folder, GError **err)
{
    if (!check_own_folder(folder, err))
        return false;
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
    if (facts_load_settings(course, err))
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
    if (*converted) {
        if (!convert_under_own_criteria(folder, database, err)) {
            database_close(database);
            return NULL;
        }
    }
    return load_settings(folder, database, err);
}

/* Converts an earlier release's folder into a database in memory. */
static struct database *convert_in_memory(const struct assignment *assignment, const char *folder,
                                          GError **err)
{
    struct database *database = database_open(NULL, DATABASE_WRITE, err);
    if (!database)
        return NULL;
    facts_create(database);
    if (convert_course(assignment, folder, database, err))
        return database;
    database_close(database);
    return NULL;
}

static struct database *open_for_reading(const struct assignment *assignment, const char *folder,
                                         GError **err)
{
    g_autofree char *path = g_build_filename(folder, FACTS_FILE, NULL);
    if (file_exists_in(path, NULL)) {
        struct database *database = database_open(path, DATABASE_READ, err);
        if (!database)
            return NULL;
        if (!facts_are_absent(database))
            return database;
        database_close(database);
    }
    return convert_in_memory(assignment, folder, err);
}

struct course *course_read(const struct assignment *assignment, const char *folder, GError **err)
{
    g_autofree char *whole = g_canonicalize_filename(folder, NULL);
    struct database *database = open_for_reading(assignment, whole, err);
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
