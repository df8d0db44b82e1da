#include "grade/course/course.h"

#include "base/file.h"
#include "base/text.h"
#include "base/tidy.h"
#include "process/process.h"

#define MAX_FILE_NAME 100 /* bytes */

/* Letters and digits of any script stay. */
static char *safe_name(const char *label)
{
    GString *name = g_string_new("");
    for (const char *at = label; *at && name->len < MAX_FILE_NAME; at = g_utf8_next_char(at)) {
        gunichar c = g_utf8_get_char(at);
        g_string_append_unichar(name,
                                g_unichar_isalnum(c) || g_unichar_ismark(c) || c == '-' ? c : '_');
    }
    return g_string_free(name, false);
}

struct student *course_find(const struct course *course, const char *kind, const char *value)
{
    g_autofree char *key = value ? identity_key(kind, value) : NULL;
    return key ? g_hash_table_lookup(course->by_key, key) : NULL;
}

struct student *course_find_named(const struct course *course, const char *name)
{
    struct student *student = NULL;
    for (const char *const *kind =
             ARGV("id", "canvas", "sis", "email", "moodle", "blackboard", "classroom", "other");
         *kind && !student; kind++)
        student = course_find(course, *kind, name);
    return student;
}

void course_relabel(struct course *course, struct student *student, const char *label)
{
    char *own = g_strdup(label);
    for (int n = 2; course_find(course, "id", own) && course_find(course, "id", own) != student;
         n++)
        text_replace(&own, g_strdup_printf("%s-%d", label, n));
    g_hash_table_insert(course->by_key, identity_key("id", own), student);
    text_replace(&student->identity->label, own);
}

static void index_keys(struct course *course, struct student *student)
{
    const GPtrArray *keys = student->identity->keys;
    for (guint i = 0; i < keys->len; i++)
        if (!g_hash_table_contains(course->by_key, keys->pdata[i]))
            g_hash_table_insert(course->by_key, g_strdup(keys->pdata[i]), student);
}

void course_identify(struct course *course, struct student *student,
                     const struct identity *identity)
{
    identity_update(student->identity, identity);
    index_keys(course, student);
}

struct student *course_add(struct course *course, struct student *student)
{
    course_relabel(course, student, student->identity->label);
    index_keys(course, student);
    g_autofree char *plain =
        student->file_name ? g_strdup(student->file_name) : safe_name(student->identity->label);
    text_replace(&student->file_name, g_strdup(plain));
    for (int n = 2; !g_hash_table_add(course->file_names, g_utf8_casefold(student->file_name, -1));
         n++)
        text_replace(&student->file_name, g_strdup_printf("%s-%d", plain, n));
    const GPtrArray *students = course->students;
    guint next =
        students->len ? ((struct student *)students->pdata[students->len - 1])->number + 1 : 0;
    student->number = MAX(student->number, next);
    g_ptr_array_add(course->students, student);
    return student;
}

bool course_has_work(const struct course *course)
{
    for (guint i = 0; i < course->students->len; i++)
        if (((struct student *)course->students->pdata[i])->assessment)
            return true;
    return false;
}

struct course *course_new(const char *folder, bool kept)
{
    struct course *course = g_new(struct course, 1);
    *course =
        (struct course){g_strdup(folder),
                        kept,
                        json_object(),
                        json_object(),
                        .strays = g_ptr_array_new_with_free_func(g_free),
                        .unsettled = g_ptr_array_new_with_free_func(g_free),
                        .known = json_object(),
                        .students = g_ptr_array_new_with_free_func((GDestroyNotify)student_free),
                        .by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                        .file_names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    return course;
}

void course_free(struct course *course)
{
    g_free(course->folder);
    g_free(course->rubric_text);
    json_decref(course->settings);
    json_decref(course->tables);
    json_decref(course->known);
    g_ptr_array_unref(course->strays);
    g_ptr_array_unref(course->unsettled);
    g_ptr_array_unref(course->students);
    g_hash_table_unref(course->by_key);
    g_hash_table_unref(course->file_names);
    g_free(course);
}

bool course_read_rubric(struct course *course, const char *path, GError **err)
{
    g_autofree char *own = g_build_filename(course->folder, COURSE_RUBRIC, NULL);
    bool has_own = file_exists_in(own, NULL);
    g_autofree char *text = path || has_own ? tidy_read(path ? path : own, err)
                                            : assignment_read(COURSE_RUBRIC, NULL, err);
    /* The course's own copy is the instructor's to edit, and is left as it was saved. */
    g_autofree char *present = path && has_own ? tidy_read(own, NULL) : NULL;
    text_replace(&course->rubric_text,
                 (path ? g_strcmp0(text, present) != 0 : !has_own) ? g_strdup(text) : NULL);
    return text && rubric_parse(&course->rules.rubric, path ? path : own, text, err);
}

bool course_save_student(const struct course *course, const struct student *student, GError **err)
{
    if (!course->kept || !student_has_record(student))
        return true;
    g_autoptr(json_t) record = student_to_json(student);
    g_autofree char *name = g_strconcat("class/", student->file_name, ".json", NULL);
    g_autofree char *text = json_dumps(record, JSON_COMPACT);
    return file_update_in(course->folder, name, text, err);
}

/* A rubric that another replaces may have the instructor's edits. */
static bool save_rubric(const struct course *course, GError **err)
{
    g_autofree char *before = file_read_in(course->folder, COURSE_RUBRIC);
    if (!course->rubric_text || !g_strcmp0(before, course->rubric_text) ||
        (before && !course->kept))
        return true;
    g_autofree char *digest = before ? text_digest(before) : NULL;
    g_autofree char *name = before ? g_strconcat("history/rubric-", digest, ".ini", NULL) : NULL;
    g_autofree char *from = g_build_filename(course->folder, COURSE_RUBRIC, NULL);
    g_autofree char *text = before ? tidy_read(from, NULL) : NULL;
    return (!text || file_write_in(course->folder, name, text, err)) &&
           file_write(from, course->rubric_text, err);
}

static bool save_known(const struct course *course, GError **err)
{
    g_autoptr(json_t) record = stored_new(KNOWN_FORMAT, KNOWN_VERSION);
    json_object_set(record, "solutions", course->known);
    g_autofree char *text = json_dumps(record, JSON_COMPACT);
    return !json_object_size(course->known) ||
           file_update_in(course->folder, COURSE_KNOWN, text, err);
}

bool course_save(const struct course *course, GError **err)
{
    g_autoptr(json_t) record = stored_new(COURSE_FORMAT, COURSE_VERSION);
    json_object_update_new(
        record, json_pack("{sO si so so sO}", "settings", course->settings, "questions",
                          course->rules.questions, "strays", json_texts(course->strays),
                          "unsettled", json_texts(course->unsettled), "tables", course->tables));
    g_autofree char *text = stored_text(record);
    return !course->kept || (save_rubric(course, err) && save_known(course, err) &&
                             file_update_in(course->folder, COURSE_RECORD, text, err));
}
