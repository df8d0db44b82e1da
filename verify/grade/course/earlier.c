#include "grade/course/earlier.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/record.h"
#include "base/text.h"

#define STUDENT_FORMAT "vxstall-student"
#define STUDENT_VERSION 2
#define COURSE_FORMAT "vxstall-course"

static void read_fingerprints(GArray *fingerprints, const json_t *object)
{
    const json_t *stored = json_object_get(object, "prints");
    for (size_t i = 0; i < json_array_size(stored); i++) {
        guint32 print = (guint32)json_integer_value(json_array_get(stored, i));
        g_array_append_val(fingerprints, print);
    }
}

static const struct field receipt_fields[] = {
    {"digest", FIELD_TEXT, MEMBER(struct earlier_receipt, work)},
    {"origin", FIELD_TEXT, MEMBER(struct earlier_receipt, origin)},
    {"system", FIELD_TEXT, MEMBER(struct earlier_receipt, system)},
    {"time", FIELD_TEXT, MEMBER(struct earlier_receipt, time)},
    {"order", FIELD_INTEGER, MEMBER(struct earlier_receipt, order)},
    {"late", FIELD_FLAG, MEMBER(struct earlier_receipt, late)},
    {"as_is", FIELD_FLAG, MEMBER(struct earlier_receipt, as_is)},
    {"attachment", FIELD_TEXT, MEMBER(struct earlier_receipt, attachment_number), .required = true},
    {"attachment_name", FIELD_TEXT, MEMBER(struct earlier_receipt, attachment_name)},
    {"earlier", FIELD_TEXTS, MEMBER(struct earlier_receipt, replaced_work)},
    {"earlier_time", FIELD_TEXT, MEMBER(struct earlier_receipt, replaced_time)},
    {"rival_digest", FIELD_TEXT, MEMBER(struct earlier_receipt, conflicting_work)},
    {"rival", FIELD_TEXT, MEMBER(struct earlier_receipt, conflicting_origin), .required = true},
};
static const struct schema receipt_schema = {FIELDS(struct earlier_receipt, receipt_fields)};

static const struct field mark_fields[] = {
    {"name", FIELD_TEXT, MEMBER(struct earlier_mark, name)},
    {"value", FIELD_TEXT, MEMBER(struct earlier_mark, value), .required = true},
    {"stale", FIELD_FLAG, MEMBER(struct earlier_mark, stale)},
};
static const struct schema mark_schema = {FIELDS(struct earlier_mark, mark_fields)};

/* The causes go on unchanged, as the grounds of an export. */
static void read_causes(void *record, const json_t *object)
{
    struct earlier_export *export = record;
    const json_t *causes = json_object_get(object, "causes");
    export->work = g_strdup(json_string_value(json_object_get(causes, "work")));
    export->grounds = json_dumps(causes, JSON_COMPACT);
}

static const struct field export_fields[] = {
    {"time", FIELD_TEXT, MEMBER(struct earlier_export, time), .required = true},
    {"score", FIELD_TEXT, MEMBER(struct earlier_export, score), .required = true},
    {"why", FIELD_TEXT, MEMBER(struct earlier_export, why), .required = true},
    {"causes", FIELD_CUSTOM, .read = read_causes},
};
static const struct schema export_schema = {FIELDS(struct earlier_export, export_fields)};

static const struct field student_fields[] = {
    {"file_name", FIELD_TEXT, MEMBER(struct earlier_student, file_name), .required = true},
    {"receipt", FIELD_RECORD, MEMBER(struct earlier_student, receipt), .schema = &receipt_schema},
    {"marks", FIELD_MAP, MEMBER(struct earlier_student, marks), .schema = &mark_schema},
    {"extension", FIELD_TEXT, MEMBER(struct earlier_student, extension)},
    {"history", FIELD_LIST, MEMBER(struct earlier_student, exports), .schema = &export_schema},
};
static const struct schema student_schema = {FIELDS(struct earlier_student, student_fields)};

/* All that version 1 has of a receipt. */
static const struct field first_receipt_fields[] = {
    {"attachment", FIELD_TEXT, MEMBER(struct earlier_receipt, attachment_number)},
    {"late", FIELD_FLAG, MEMBER(struct earlier_receipt, late)},
};
static const struct schema first_receipt_schema = {
    FIELDS(struct earlier_receipt, first_receipt_fields)};

/* NULL if it is damaged. */
static struct assessment *read_assessment(const struct assignment *assignment, const json_t *object)
{
    g_autoptr(evidence_t) a = evidence_from_json(assignment, json_object_get(object, "a"));
    g_autoptr(evidence_t) b = evidence_from_json(assignment, json_object_get(object, "b"));
    if (!a || !b)
        return NULL;
    struct evidence *const evidence[PART_COUNT] = {a, b};
    struct assessment *assessment = assessment_from_json(assignment, object, evidence);
    for (enum part part = 0; part < PART_COUNT; part++)
        evidence[part]->by_run = assessment->basis == BASIS_LOGS;
    assessment->diff = g_strdup(json_string_value(json_object_get(object, "diff")));
    read_fingerprints(assessment->fingerprints, object);
    return assessment;
}

static void derive_keys(struct identity *identity)
{
    g_autofree char *email = identity->email ? g_ascii_strdown(identity->email, -1) : NULL;
    identity_add_key(identity, "canvas", identity->canvas_id);
    identity_add_key(identity, "email", email);
    identity_add_key(identity, "sis", identity->sis_id);
}

static void read_first_receipt(struct earlier_receipt *receipt, const json_t *object)
{
    struct earlier_receipt first = {0};
    record_read(&first_receipt_schema, &first, object);
    receipt->late = first.late;
    if (first.attachment_number) {
        text_replace(&receipt->system, g_strdup(layout_names[LAYOUT_CANVAS]));
        receipt->order = g_ascii_strtoll(first.attachment_number, NULL, 10);
    }
    record_clear(&first_receipt_schema, &first);
}

/*
 * Version 1 has the members of the identity, the receipt and the assessment side by side. This and
 * the next return false if the assessment is damaged.
 */
static bool read_version_1(struct earlier_student *student, const struct assignment *assignment,
                           const json_t *object)
{
    student->identity = identity_from_json(object);
    derive_keys(student->identity);
    read_first_receipt(&student->receipt, object);
    student->assessment = read_assessment(assignment, object);
    if (!student->assessment)
        return false;
    for (enum part part = 0; part < PART_COUNT; part++) {
        g_autofree char *flag = g_strdup_printf("Part %c equals the reference", 'A' + part);
        student->assessment->parts[part].is_reference = text_in(student->assessment->flags, flag);
    }
    return true;
}

static bool read_version_2(struct earlier_student *student, const struct assignment *assignment,
                           const json_t *object)
{
    student->identity = identity_from_json(json_object_get(object, "identity"));
    const json_t *assessment = json_object_get(object, "assessment");
    if (json_is_null(assessment))
        return true;
    student->assessment = read_assessment(assignment, assessment);
    return student->assessment != NULL;
}

struct earlier_student *earlier_student_load(const struct assignment *assignment, const char *path,
                                             GError **err)
{
    g_autoptr(json_t) object = stored_load(path, STUDENT_FORMAT, STUDENT_VERSION, err);
    if (!object)
        return NULL;
    g_autoptr(earlier_student_t) student = record_new(&student_schema, object);
    bool whole;
    if (json_get_int(object, "version") == 1)
        whole = read_version_1(student, assignment, object);
    else
        whole = read_version_2(student, assignment, object);
    if (!whole || !*student->file_name) {
        error_set(err, ERROR_REFUSED, "%s is damaged; remove it, and grade that student again",
                  path);
        return NULL;
    }
    return g_steal_pointer(&student);
}

void earlier_student_free(struct earlier_student *student)
{
    for (guint i = 0; i < student->exports->len; i++) {
        struct earlier_export *export = student->exports->pdata[i];
        g_free(export->work);
        g_free(export->grounds);
    }
    identity_free(student->identity);
    g_clear_pointer(&student->assessment, assessment_unref);
    record_free(&student_schema, student);
}

/* In the order of their names. */
static GPtrArray *list_student_files(const char *folder)
{
    g_autofree char *class = g_build_filename(folder, EARLIER_STUDENTS_FOLDER, NULL);
    g_autoptr(GPtrArray) names = file_list(class, NULL);
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; names && i < names->len; i++)
        if (g_str_has_suffix(names->pdata[i], ".json"))
            g_ptr_array_add(paths, g_build_filename(class, names->pdata[i], NULL));
    return paths;
}

struct student_file {
    int64_t number; /* the student's place in the class */
    const char *path;
};

static const struct field student_file_fields[] = {
    {"number", FIELD_INTEGER, MEMBER(struct student_file, number)},
};
static const struct schema student_file_schema = {FIELDS(struct student_file, student_file_fields),
                                                  .format = STUDENT_FORMAT,
                                                  .version = STUDENT_VERSION};

static int by_number(const void *a, const void *b)
{
    const struct student_file *first = a;
    const struct student_file *second = b;
    return (first->number > second->number) - (first->number < second->number);
}

/* Each record is read here and again later, so that a large class is never in memory at once. */
GPtrArray *earlier_student_paths(const char *folder, GError **err)
{
    g_autoptr(GPtrArray) paths = list_student_files(folder);
    g_autoptr(GArray) files = g_array_new(false, false, sizeof(struct student_file));
    for (guint i = 0; i < paths->len; i++) {
        struct student_file file = {.path = paths->pdata[i]};
        if (!record_load(&student_file_schema, &file, file.path, err))
            return NULL;
        g_array_append_val(files, file);
    }
    g_array_sort(files, by_number);
    GPtrArray *sorted = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < files->len; i++)
        g_ptr_array_add(sorted, g_strdup(g_array_index(files, struct student_file, i).path));
    return sorted;
}

static bool names_format(const char *path, const char *format)
{
    g_autofree char *text = file_read_in(path, NULL);
    if (!text)
        return false;
    g_autofree char *found = text_capture("^\\{\\s*\"format\": *\"([-a-z]+)\"", text);
    return !g_strcmp0(found, format);
}

bool earlier_has_records(const char *folder)
{
    g_autofree char *course = g_build_filename(folder, EARLIER_COURSE_FILE, NULL);
    if (names_format(course, COURSE_FORMAT))
        return true;
    g_autoptr(GPtrArray) students = list_student_files(folder);
    return students->len && names_format(students->pdata[0], STUDENT_FORMAT);
}

static void setting_free(void *data)
{
    struct earlier_setting *setting = data;
    g_free(setting->name);
    g_free(setting->value);
    g_free(setting);
}

/* A setting is a text, a number or a list of texts. */
static char *setting_text(const json_t *settings, const char *name)
{
    const json_t *value = json_object_get(settings, name);
    if (json_is_string(value))
        return g_strdup(json_string_value(value));
    if (json_is_integer(value))
        return g_strdup_printf("%" JSON_INTEGER_FORMAT, json_integer_value(value));
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    json_get_texts(settings, name, texts);
    return text_join(texts, "\n");
}

static void read_settings(void *record, const json_t *object)
{
    struct earlier_course *course = record;
    course->settings = g_ptr_array_new_with_free_func(setting_free);
    json_t *settings = json_object_get(object, "settings");
    const char *name;
    json_t *value;
    json_object_foreach (settings, name, value) {
        struct earlier_setting setting = {.name = g_strdup(name),
                                          .value = setting_text(settings, name)};
        g_ptr_array_add(course->settings, g_memdup2(&setting, sizeof setting));
    }
}

static void cell_free(void *data)
{
    struct earlier_cell *cell = data;
    g_free(cell->table);
    g_free(cell->column);
    g_free(cell->value);
    g_free(cell);
}

static void read_row(struct earlier_course *course, const char *table, const char *student,
                     json_t *row)
{
    GPtrArray *cells = g_hash_table_lookup(course->cells, student);
    if (!cells) {
        cells = g_ptr_array_new_with_free_func(cell_free);
        g_hash_table_insert(course->cells, g_strdup(student), cells);
    }
    const char *column;
    json_t *value;
    json_object_foreach (row, column, value) {
        struct earlier_cell cell = {.table = g_strdup(table),
                                    .column = g_strdup(column),
                                    .value = g_strdup(text_or_empty(json_string_value(value)))};
        g_ptr_array_add(cells, g_memdup2(&cell, sizeof cell));
    }
}

/* Cells are stored by the table's path, then by the student, and then by the column. */
static void read_tables(void *record, const json_t *object)
{
    struct earlier_course *course = record;
    json_t *tables = json_object_get(object, "tables");
    course->has_tables = json_object_size(tables) > 0;
    course->cells =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    const char *path;
    json_t *table;
    json_object_foreach (tables, path, table) {
        const char *student;
        json_t *row;
        json_object_foreach (table, student, row)
            read_row(course, path, student, row);
    }
}

static const struct field course_fields[] = {
    {"settings", FIELD_CUSTOM, .read = read_settings},
    {"questions", FIELD_INTEGER, MEMBER(struct earlier_course, questions)},
    {"tables", FIELD_CUSTOM, .read = read_tables},
    {"strays", FIELD_TEXTS, MEMBER(struct earlier_course, unmatched_files)},
    {"unsettled", FIELD_TEXTS, MEMBER(struct earlier_course, ambiguous_files)},
};
static const struct schema course_schema = {FIELDS(struct earlier_course, course_fields),
                                            .format = COURSE_FORMAT, .version = 1};

static void read_solution_prints(void *record, const json_t *object)
{
    struct earlier_solution *solution = record;
    solution->fingerprints = g_array_new(false, false, sizeof(guint32));
    read_fingerprints(solution->fingerprints, object);
}

static const struct field solution_fields[] = {
    {"key", FIELD_TEXT, MEMBER(struct earlier_solution, key)},
    {"label", FIELD_TEXT, MEMBER(struct earlier_solution, label), .required = true},
    {"a", FIELD_TEXT, MEMBER(struct earlier_solution, normal_digests[PART_A])},
    {"b", FIELD_TEXT, MEMBER(struct earlier_solution, normal_digests[PART_B])},
    {"prints", FIELD_CUSTOM, .read = read_solution_prints},
};
static const struct schema solution_schema = {FIELDS(struct earlier_solution, solution_fields)};

static const struct field solutions_fields[] = {
    {"solutions", FIELD_MAP, MEMBER(struct earlier_course, solutions), .schema = &solution_schema},
};
static const struct schema solutions_schema = {FIELDS(struct earlier_course, solutions_fields),
                                               .format = "vxstall-known", .version = 1};

/* A file that is not there is read as an empty record. */
static bool load_if_present(const struct schema *schema, void *record, const char *folder,
                            const char *name, GError **err)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    if (file_exists_in(path, NULL))
        return record_load(schema, record, path, err);
    record_read(schema, record, NULL);
    return true;
}

struct earlier_course *earlier_course_load(const char *folder, GError **err)
{
    g_autoptr(earlier_course_t) course = new_zeroed(1, sizeof *course);
    course->recorded = file_exists_in(folder, EARLIER_COURSE_FILE);
    if (!load_if_present(&course_schema, course, folder, EARLIER_COURSE_FILE, err))
        return NULL;
    if (!load_if_present(&solutions_schema, course, folder, EARLIER_SOLUTIONS_FILE, err))
        return NULL;
    return g_steal_pointer(&course);
}

void earlier_course_free(struct earlier_course *course)
{
    for (guint i = 0; course->solutions && i < course->solutions->len; i++) {
        struct earlier_solution *solution = course->solutions->pdata[i];
        g_array_unref(solution->fingerprints);
    }
    record_clear(&solutions_schema, course);
    g_ptr_array_unref(course->settings);
    g_hash_table_unref(course->cells);
    record_free(&course_schema, course);
}
