#include "grade/roll.h"

#include "base/file.h"
#include "base/json.h"
#include "run/command.h"

#define ROLL_FORMAT "vxstall-student"
#define ROLL_VERSION 1

struct member {
    const char *name;
    size_t offset;
};
#define MEMBER(name)                          \
    {                                         \
#name, offsetof(struct student, name) \
    }

static const struct member texts[] = {
    MEMBER(id),    MEMBER(file_name),  MEMBER(canvas_id), MEMBER(name), MEMBER(sis_id),
    MEMBER(email), MEMBER(attachment), MEMBER(group),     MEMBER(diff),
};

static json_t *part_to_json(const struct student *student, enum part part)
{
    const struct sheet *sheet = student->sheets[part];
    json_t *results = json_array();
    json_t *findings = json_array();
    for (guint i = 0; i < sheet->results->len; i++) {
        const struct result *result = sheet_result(sheet, i);
        json_array_append_new(results, json_pack("[oisbo]", json_text(result->test), result->aspect,
                                                 outcome_names[result->outcome], result->proves,
                                                 json_text(result->detail)));
    }
    for (guint i = 0; i < sheet->findings->len; i++)
        json_array_append_new(findings, json_pack("[so]", sheet_finding(sheet, i)->mistake->id,
                                                  json_text(sheet_finding(sheet, i)->evidence)));
    return json_pack("{sb sb ss? so so}", "graded", student->graded[part], "pending",
                     student->pending[part], "likeness", student->likeness[part], "findings",
                     findings, "results", results);
}

bool roll_save(const char *out, const struct student *student, GError **err)
{
    g_autoptr(json_t) record = stored_new(ROLL_FORMAT, ROLL_VERSION);
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        json_object_set_new(record, texts[i].name,
                            json_text(G_STRUCT_MEMBER(char *const, student, texts[i].offset)));
    json_t *prints = json_array();
    for (guint i = 0; i < student->prints->len; i++)
        json_array_append_new(prints, json_integer(g_array_index(student->prints, guint32, i)));
    json_object_update_new(
        record, json_pack("{si sb sb si si so so so so so}", "number", student->number, "late",
                          student->late, "anonymous", student->anonymous, "basis", student->basis,
                          "refusal", student->refusal, "notes", json_texts(student->notes), "flags",
                          json_texts(student->flags), "prints", prints, "a",
                          part_to_json(student, PART_A), "b", part_to_json(student, PART_B)));
    g_autofree char *name = g_strconcat("class/", student->file_name, ".json", NULL);
    g_autofree char *text = json_dumps(record, JSON_COMPACT);
    return file_update_in(out, name, text, err);
}

static bool part_from_json(struct student *student, enum part part, json_t *object)
{
    struct sheet *sheet = student->sheets[part];
    const json_t *results = json_object_get(object, "results");
    const json_t *findings = json_object_get(object, "findings");
    student->graded[part] = json_is_true(json_object_get(object, "graded"));
    student->pending[part] = json_is_true(json_object_get(object, "pending"));
    student->likeness[part] = g_strdup(json_string_value(json_object_get(object, "likeness")));
    sheet->by_run = student->basis == BASIS_LOGS;
    for (size_t i = 0; i < json_array_size(results); i++) {
        const char *test;
        const char *outcome;
        int aspect;
        int proves;
        json_t *detail;
        if (json_unpack(json_array_get(results, i), "[sisbo]", &test, &aspect, &outcome, &proves,
                        &detail) != 0)
            return false;
        sheet_add(sheet, test, (enum aspect)aspect, outcome_find(outcome), proves,
                  json_string_value(detail));
    }
    for (size_t i = 0; i < json_array_size(findings); i++) {
        const char *id;
        const char *evidence;
        if (json_unpack(json_array_get(findings, i), "[ss]", &id, &evidence) != 0 ||
            !mistake_find(id))
            return false;
        sheet_name(sheet, id, "%s", evidence);
    }
    return results != NULL;
}

static bool load_student(const char *path, GPtrArray *students, GError **err)
{
    g_autoptr(json_t) record = stored_load(path, ROLL_FORMAT, ROLL_VERSION, err);
    if (!record)
        return false;
    struct student *student = student_new(NULL);
    g_ptr_array_add(students, student);
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        G_STRUCT_MEMBER(char *, student, texts[i].offset) =
            g_strdup(json_string_value(json_object_get(record, texts[i].name)));
    student->earlier = true;
    student->number = (guint)json_get_int(record, "number");
    student->late = json_is_true(json_object_get(record, "late"));
    student->anonymous = json_is_true(json_object_get(record, "anonymous"));
    student->basis = (enum basis)CLAMP(json_get_int(record, "basis"), 0, BASIS_SOURCE);
    student->refusal = (enum refusal)CLAMP(json_get_int(record, "refusal"), 0, REFUSAL_COUNT - 1);
    json_get_texts(record, "notes", student->notes);
    json_get_texts(record, "flags", student->flags);
    const json_t *prints = json_object_get(record, "prints");
    for (size_t i = 0; i < json_array_size(prints); i++)
        g_array_append_vals(student->prints,
                            &(guint32){(guint32)json_integer_value(json_array_get(prints, i))}, 1);
    return (student->id && student->file_name && !strchr(student->file_name, '/') &&
            part_from_json(student, PART_A, json_object_get(record, "a")) &&
            part_from_json(student, PART_B, json_object_get(record, "b"))) ||
           REFUSE(err, "%s is damaged; remove it, and grade that student again", path);
}

/* Release 1.0.0 kept no evidence, so its rows cannot be carried on. They are not lost, though. */
static bool keep_released_grades(const char *out, GError **err)
{
    g_autofree char *grades = file_read_in(out, "grades.csv");
    if (!grades || !strchr(grades, '\n') || !strchr(grades, '\n')[1] ||
        file_exists_in(out, "grades-1.0.0.csv"))
        return true;
    progress("The earlier grades in %s are kept as grades-1.0.0.csv. Grade those submissions again "
             "to add them to the class.",
             out);
    return file_write_in(out, "grades-1.0.0.csv", grades, err);
}

static int by_number(const void *a, const void *b)
{
    guint first = (*(const struct student *const *)a)->number;
    guint second = (*(const struct student *const *)b)->number;
    return (first > second) - (first < second);
}

bool roll_load(const char *out, GPtrArray *students, GError **err)
{
    g_autofree char *folder = g_build_filename(out, "class", NULL);
    if (!file_is_folder(folder))
        return keep_released_grades(out, err);
    g_autoptr(GPtrArray) names = file_list(folder, err);
    for (guint i = 0; names && i < names->len; i++) {
        g_autofree char *path = g_build_filename(folder, names->pdata[i], NULL);
        if (g_str_has_suffix(path, ".json") && !load_student(path, students, err))
            return false;
    }
    g_ptr_array_sort(students, by_number);
    return names != NULL;
}
