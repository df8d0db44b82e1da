#include "grade/course/course.h"

#include "base/file.h"
#include "base/text.h"

#define MAX_FILE_NAME 100 /* bytes */

static void step_clear(void *data)
{
    struct step_fact *step = data;
    g_free(step->time);
    g_free(step->folder);
}

static void setting_free(void *data)
{
    struct setting_fact *setting = data;
    g_free(setting->value);
    g_free(setting);
}

static void upload_free(void *data)
{
    struct upload_fact *upload = data;
    g_free(upload->work);
    g_free(upload->origin);
    g_free(upload->time);
    g_ptr_array_unref(upload->attachments);
    g_free(upload);
}

static void measurement_fact_free(void *data)
{
    struct measurement_fact *measurement = data;
    g_free(measurement->work);
    g_free(measurement->digest);
    assessment_unref(measurement->assessment);
    g_free(measurement);
}

static void mark_free(void *data)
{
    struct mark_fact *mark = data;
    g_free(mark->work);
    g_free(mark->name);
    g_free(mark->value);
    g_free(mark->source);
    g_free(mark);
}

static void decision_free(void *data)
{
    struct decision_fact *decision = data;
    g_free(decision->work);
    g_free(decision->value);
    g_free(decision);
}

static void export_free(void *data)
{
    struct export_fact *export = data;
    g_free(export->time);
    g_free(export->work);
    g_free(export->score);
    g_free(export->why);
    g_free(export->grounds);
    g_free(export);
}

static void solution_free(void *data)
{
    struct solution_fact *solution = data;
    g_free(solution->label);
    assessment_unref(solution->assessment);
    g_free(solution);
}

static struct student *student_new(const char *label)
{
    struct student *student = g_new(struct student, 1);
    *student = (struct student){
        .identity = identity_new(label),
        .names = g_ptr_array_new_with_free_func(g_free),
        .uploads = g_ptr_array_new_with_free_func(upload_free),
        .measurements = g_ptr_array_new_with_free_func(measurement_fact_free),
        .marks = g_ptr_array_new_with_free_func(mark_free),
        .decisions = g_ptr_array_new_with_free_func(decision_free),
        .exports = g_ptr_array_new_with_free_func(export_free),
    };
    return student;
}

static void student_free(void *data)
{
    struct student *student = data;
    g_ptr_array_unref(student->names);
    g_ptr_array_unref(student->uploads);
    g_ptr_array_unref(student->measurements);
    g_ptr_array_unref(student->marks);
    g_ptr_array_unref(student->decisions);
    g_ptr_array_unref(student->exports);
    identity_free(student->identity);
    g_free(student->file_name);
    g_free(student);
}

static int by_name(const void *a, const void *b, void *data G_GNUC_UNUSED)
{
    return strcmp(a, b);
}

struct course *course_new(const struct assignment *assignment, const char *folder,
                          struct database *database)
{
    struct course *course = g_new(struct course, 1);
    *course = (struct course){
        .assignment = assignment,
        .folder = g_strdup(folder),
        .database = database,
        .steps = g_array_new(false, false, sizeof(struct step_fact)),
        .settings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, setting_free),
        .students = g_ptr_array_new_with_free_func(student_free),
        .dropped = g_ptr_array_new_with_free_func(student_free),
        .everyone = student_new(""),
        .solutions = g_ptr_array_new_with_free_func(solution_free),
        .file_matches = g_tree_new_full(by_name, NULL, g_free, NULL),
        .evidence =
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)evidence_unref),
        .by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .file_names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
    g_array_set_clear_func(course->steps, step_clear);
    return course;
}

void course_free(struct course *course)
{
    g_free(course->folder);
    g_array_unref(course->steps);
    g_hash_table_unref(course->settings);
    g_ptr_array_unref(course->students);
    g_ptr_array_unref(course->dropped);
    student_free(course->everyone);
    g_ptr_array_unref(course->solutions);
    g_tree_unref(course->file_matches);
    g_hash_table_unref(course->evidence);
    g_hash_table_unref(course->by_key);
    g_hash_table_unref(course->file_names);
    g_free(course);
}

/* Letters and digits of any script stay. */
static char *safe_name(const char *label)
{
    GString *name = g_string_new("");
    for (const char *at = label; *at && name->len < MAX_FILE_NAME; at = g_utf8_next_char(at)) {
        gunichar c = g_utf8_get_char(at);
        bool safe = g_unichar_isalnum(c) || g_unichar_ismark(c) || c == '-';
        g_string_append_unichar(name, safe ? c : '_');
    }
    return g_string_free(name, false);
}

struct student *course_find(const struct course *course, const char *kind, const char *value)
{
    if (!value)
        return NULL;
    g_autofree char *key = identity_key(kind, value);
    return g_hash_table_lookup(course->by_key, key);
}

struct student *course_find_named(const struct course *course, const char *name)
{
    static const char *const kinds[] = {"id",     "canvas",     "sis",       "email",
                                        "moodle", "blackboard", "classroom", "other"};
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        struct student *student = course_find(course, kinds[i], name);
        if (student)
            return student;
    }
    return NULL;
}

static bool names_another(const struct course *course, const char *label,
                          const struct student *student)
{
    const struct student *named = course_find(course, "id", label);
    return named && named != student;
}

void course_relabel(struct course *course, struct student *student, const char *label)
{
    char *own = g_strdup(label);
    for (int n = 2; names_another(course, own, student); n++)
        text_replace(&own, g_strdup_printf("%s-%d", label, n));
    g_hash_table_insert(course->by_key, identity_key("id", own), student);
    text_replace(&student->identity->label, own);
}

void course_identify(struct course *course, struct student *student,
                     const struct identity *identity)
{
    identity_update(student->identity, identity);
    if (identity->name)
        text_add_once(student->names, "%s", student->identity->name);
    for (guint i = 0; i < identity->keys->len; i++)
        if (!g_hash_table_contains(course->by_key, identity->keys->pdata[i]))
            g_hash_table_insert(course->by_key, g_strdup(identity->keys->pdata[i]), student);
}

/* Reserves a file name, unless a student has it. */
static bool claim_file_name(struct course *course, const char *name)
{
    return g_hash_table_add(course->file_names, g_utf8_casefold(name, -1));
}

struct student *course_add(struct course *course, const char *label, const char *file_name)
{
    struct student *student = student_new(label);
    course_relabel(course, student, student->identity->label);
    g_autofree char *safe = safe_name(file_name ? file_name : student->identity->label);
    bool usable = file_name && !strchr(file_name, '/');
    student->file_name = g_strdup(usable ? file_name : safe);
    for (int n = 2; !claim_file_name(course, student->file_name); n++)
        text_replace(&student->file_name, g_strdup_printf("%s-%d", safe, n));
    student->number = course->students->len;
    g_ptr_array_add(course->students, student);
    return student;
}

static gboolean has_value(void *key G_GNUC_UNUSED, void *value, void *wanted)
{
    return value == wanted;
}

void course_remove(struct course *course, struct student *student)
{
    g_hash_table_foreach_remove(course->by_key, has_value, student);
    g_ptr_array_add(course->dropped, g_ptr_array_steal_index(course->students, student->number));
    for (guint i = student->number; i < course->students->len; i++)
        ((struct student *)course->students->pdata[i])->number = i;
}

bool course_has_work(const struct course *course)
{
    for (guint i = 0; i < course->students->len; i++)
        if (((struct student *)course->students->pdata[i])->uploads->len)
            return true;
    return false;
}

GPtrArray *course_unmatched_files(const struct course *course, enum file_match state)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    for (GTreeNode *node = g_tree_node_first(course->file_matches); node;
         node = g_tree_node_next(node))
        if (GPOINTER_TO_INT(g_tree_node_value(node)) == (int)state)
            g_ptr_array_add(names, g_strdup(g_tree_node_key(node)));
    return names;
}

const char *course_setting(const struct course *course, const char *name)
{
    const struct setting_fact *setting = g_hash_table_lookup(course->settings, name);
    return setting ? setting->value : NULL;
}

const struct step_fact *course_step(const struct course *course, int step)
{
    return &g_array_index(course->steps, struct step_fact, step - 1);
}

char *course_moved_path(const struct course *course, int step, const char *path)
{
    const char *then = course_step(course, step)->folder;
    if (g_str_equal(then, course->folder))
        return g_strdup(path);
    g_autofree char *above = g_strdup(then);
    g_autoptr(GString) relative = g_string_new("./");
    while (!file_below(path, above) && !g_str_equal(above, "/")) {
        text_replace(&above, g_path_get_dirname(above));
        g_string_append(relative, "../");
    }
    const char *below = file_below(path, above);
    g_string_append(relative, below ? below : path);
    return g_canonicalize_filename(relative->str, course->folder);
}

bool course_is_same_path(const struct course *course, int step, const char *then, const char *now)
{
    if (g_str_equal(then, now))
        return true;
    g_autofree char *moved = course_moved_path(course, step, then);
    return g_str_equal(moved, now);
}

const struct decision_fact *student_decision(const struct student *student, enum decision kind,
                                             const char *work)
{
    for (guint i = student->decisions->len; i-- > 0;) {
        const struct decision_fact *decision = student->decisions->pdata[i];
        if (decision->kind == kind && (!work || !g_strcmp0(decision->work, work)))
            return decision;
    }
    return NULL;
}
