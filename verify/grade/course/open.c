#include "grade/course/open.h"

#include "base/file.h"
#include "grade/course/migrate.h"

static int by_number(const void *a, const void *b)
{
    guint first = (*(const struct student *const *)a)->number;
    guint second = (*(const struct student *const *)b)->number;
    return (first > second) - (first < second);
}

static bool load_students(struct course *course, GError **err)
{
    g_autofree char *folder = g_build_filename(course->folder, "class", NULL);
    g_autoptr(GPtrArray) names =
        file_is_folder(folder) ? file_list(folder, err) : g_ptr_array_new();
    g_autoptr(GPtrArray) students = g_ptr_array_new();
    for (guint i = 0; names && i < names->len && !*err; i++) {
        g_autofree char *path = g_build_filename(folder, names->pdata[i], NULL);
        g_autoptr(json_t) record = g_str_has_suffix(path, ".json")
                                       ? stored_load(path, STUDENT_FORMAT, STUDENT_VERSION, err)
                                       : NULL;
        struct student *student = record ? student_from_json(migrate_student(record)) : NULL;
        if (student)
            g_ptr_array_add(students, student);
        else if (record)
            error_set(err, ERROR_REFUSED, "%s is damaged; remove it, and grade that student again",
                      path);
    }
    g_ptr_array_sort(students, by_number);
    for (guint i = 0; i < students->len; i++)
        course_add(course, students->pdata[i]);
    return !*err;
}

static bool load_record(struct course *course, GError **err)
{
    g_autofree char *path = g_build_filename(course->folder, COURSE_RECORD, NULL);
    g_autoptr(json_t) record = stored_load(path, COURSE_FORMAT, COURSE_VERSION, err);
    json_object_update(course->settings, json_object_get(record, "settings"));
    json_object_update(course->tables, json_object_get(record, "tables"));
    json_get_texts(record, "strays", course->strays);
    json_get_texts(record, "unsettled", course->unsettled);
    course->rules.questions = (unsigned)json_get_int(record, "questions");
    g_autofree char *others = g_build_filename(course->folder, COURSE_KNOWN, NULL);
    g_autoptr(json_t) known = record && file_exists_in(others, NULL)
                                  ? stored_load(others, KNOWN_FORMAT, KNOWN_VERSION, err)
                                  : NULL;
    json_object_update(course->known, json_object_get(known, "solutions"));
    return !*err;
}

struct course *course_open_students(const char *folder, GError **err)
{
    g_autoptr(course_t) course = course_new(folder, true);
    return load_students(course, err) ? g_steal_pointer(&course) : NULL;
}

struct course *course_open(const char *folder, bool kept, GError **err)
{
    g_autoptr(course_t) course =
        kept ? course_open_students(folder, err) : course_new(folder, false);
    bool opened =
        course && (!kept || (file_exists_in(folder, COURSE_RECORD) ? load_record(course, err)
                                                                   : migrate_course(course, err)));
    return opened ? g_steal_pointer(&course) : NULL;
}
