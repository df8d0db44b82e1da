#include "grade/course/student.h"

struct student *student_new(struct identity *identity)
{
    struct student *student = g_new0(struct student, 1);
    student->identity = identity;
    student->receipt.earlier = g_ptr_array_new_with_free_func(g_free);
    student->history = json_array();
    return student;
}

void student_free(struct student *student)
{
    struct receipt *receipt = &student->receipt;
    char *const texts[] = {student->file_name,   receipt->digest,     receipt->origin,
                           receipt->system,      receipt->attachment, receipt->rival,
                           receipt->rival_digest};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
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
    return score_compute(rules, student->assessment, &student->marks, student->receipt.rival);
}

bool student_has_record(const struct student *student)
{
    bool marked = false;
    for (int mark = 0; mark < MARK_COUNT; mark++)
        marked = marked || student->marks.cells[mark];
    return marked || student->assessment || json_array_size(student->history);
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
    json_t *record = stored_new(STUDENT_FORMAT, STUDENT_VERSION);
    json_object_update_new(
        record,
        json_pack("{so so si s{so so so sI so sb sb so so so} so sO so?}", "identity",
                  identity_to_json(student->identity), "file_name", json_text(student->file_name),
                  "number", student->number, "receipt", "digest", json_text(receipt->digest),
                  "origin", json_text(receipt->origin), "system", json_text(receipt->system),
                  "order", (json_int_t)receipt->order, "attachment", json_text(receipt->attachment),
                  "late", receipt->late, "as_is", receipt->as_is, "rival",
                  json_text(receipt->rival), "rival_digest", json_text(receipt->rival_digest),
                  "earlier", json_texts(receipt->earlier), "marks", marks, "history",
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
    student->receipt = (struct receipt){text_or_null(receipt, "digest"),
                                        text_or_null(receipt, "origin"),
                                        text_or_null(receipt, "system"),
                                        (uint64_t)json_get_int(receipt, "order"),
                                        text_or_null(receipt, "attachment"),
                                        json_is_true(json_object_get(receipt, "late")),
                                        json_is_true(json_object_get(receipt, "as_is")),
                                        text_or_null(receipt, "rival"),
                                        text_or_null(receipt, "rival_digest"),
                                        student->receipt.earlier};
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
