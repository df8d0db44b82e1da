#include "grade/course/student.h"

#include <math.h>

struct student *student_new(struct identity *identity)
{
    struct student *student = g_new0(struct student, 1);
    student->identity = identity;
    student->receipt.earlier = g_ptr_array_new_with_free_func(g_free);
    student->history = json_array();
    return student;
}

#define TEXT(name)                            \
    {                                         \
#name, offsetof(struct receipt, name) \
    }

static const struct {
    const char *name;
    size_t offset;
} texts[] = {TEXT(digest), TEXT(origin),       TEXT(system),
             TEXT(time),   TEXT(attachment),   TEXT(attachment_name),
             TEXT(rival),  TEXT(rival_digest), TEXT(earlier_time)};

static char **text_of(const struct receipt *receipt, size_t index)
{
    return &G_STRUCT_MEMBER(char *, (void *)receipt, texts[index].offset);
}

void student_free(struct student *student)
{
    struct receipt *receipt = &student->receipt;
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(*text_of(receipt, i));
    g_free(student->file_name);
    g_free(student->extension);
    for (int mark = 0; mark < MARK_COUNT; mark++)
        g_free(student->marks.cells[mark]);
    g_ptr_array_unref(receipt->earlier);
    identity_free(student->identity);
    g_clear_pointer(&student->assessment, assessment_unref);
    json_decref(student->history);
    g_free(student);
}

struct score student_score(const struct student *student, const struct rules *rules)
{
    const struct receipt *receipt = &student->receipt;
    struct timing timing = {receipt->time, !g_strcmp0(receipt->system, "canvas") && !receipt->late,
                            .extension = student->extension};
    struct score score =
        score_compute(rules, student->assessment, &student->marks, receipt->rival, timing);
    score.late = isnan(score.minutes_late) ? receipt->late : score.minutes_late > 0;
    return score;
}

bool student_has_record(const struct student *student)
{
    bool marked = false;
    for (int mark = 0; mark < MARK_COUNT; mark++)
        marked = marked || student->marks.cells[mark];
    return marked || student->assessment || student->extension || json_array_size(student->history);
}

json_t *student_to_json(const struct student *student)
{
    const struct receipt *receipt = &student->receipt;
    json_t *marks = json_object();
    for (int mark = 0; mark < MARK_COUNT; mark++)
        if (student->marks.cells[mark])
            json_object_set_new(marks, mark_name(mark),
                                json_pack("{so sb}", "value", json_text(student->marks.cells[mark]),
                                          "stale", (int)(student->marks.stale >> mark & 1)));
    json_t *stored =
        json_pack("{sI sb sb so}", "order", (json_int_t)receipt->order, "late", receipt->late,
                  "as_is", receipt->as_is, "earlier", json_texts(receipt->earlier));
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        json_object_set_new(stored, texts[i].name, json_text(*text_of(receipt, i)));
    json_t *record = stored_new(STUDENT_FORMAT, STUDENT_VERSION);
    json_object_update_new(
        record,
        json_pack("{so so si so so so sO so?}", "identity", identity_to_json(student->identity),
                  "file_name", json_text(student->file_name), "number", student->number, "receipt",
                  stored, "marks", marks, "extension", json_text(student->extension), "history",
                  student->history, "assessment",
                  student->assessment ? assessment_to_json(student->assessment) : NULL));
    return record;
}

static char *text_or_null(const json_t *object, const char *key)
{
    return g_strdup(json_string_value(json_object_get(object, key)));
}

struct student *student_from_json(const json_t *record)
{
    struct student *student = student_new(identity_from_json(json_object_get(record, "identity")));
    const json_t *receipt = json_object_get(record, "receipt");
    const json_t *assessment = json_object_get(record, "assessment");
    student->file_name = text_or_null(record, "file_name");
    student->number = (guint)json_get_int(record, "number");
    student->extension = text_or_null(record, "extension");
    student->receipt.order = (uint64_t)json_get_int(receipt, "order");
    student->receipt.late = json_is_true(json_object_get(receipt, "late"));
    student->receipt.as_is = json_is_true(json_object_get(receipt, "as_is"));
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        *text_of(&student->receipt, i) = text_or_null(receipt, texts[i].name);
    json_get_texts(receipt, "earlier", student->receipt.earlier);
    for (int mark = 0; mark < MARK_COUNT; mark++) {
        const json_t *given =
            mark_name(mark) ? json_object_get(json_object_get(record, "marks"), mark_name(mark))
                            : NULL;
        student->marks.cells[mark] = text_or_null(given, "value");
        student->marks.stale |= (uint64_t)json_is_true(json_object_get(given, "stale")) << mark;
    }
    json_array_extend(student->history, json_object_get(record, "history"));
    student->assessment = json_is_object(assessment) ? assessment_from_json(assessment) : NULL;
    if (student->file_name && *student->file_name && !strchr(student->file_name, '/') &&
        (student->assessment || json_is_null(assessment)))
        return student;
    student_free(student);
    return NULL;
}
