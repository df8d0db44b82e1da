#include "grade/student.h"

#include "base/text.h"

struct student *student_new(const char *id)
{
    struct student *student = g_new0(struct student, 1);
    student->id = g_strdup(id);
    student->paths = g_ptr_array_new_with_free_func(g_free);
    student->names = g_ptr_array_new_with_free_func(g_free);
    student->notes = g_ptr_array_new_with_free_func(g_free);
    student->flags = g_ptr_array_new_with_free_func(g_free);
    student->remarks = g_ptr_array_new_with_free_func(g_free);
    student->prints = g_array_new(false, false, sizeof(guint32));
    student->runs = run_array_new();
    for (enum part part = 0; part < PART_COUNT; part++)
        student->sheets[part] = sheet_new();
    return student;
}

void student_free(struct student *student)
{
    char *const strings[] = {
        student->id,         student->file_name, student->canvas_id, student->name,  student->types,
        student->attachment, student->sis_id,    student->email,     student->group, student->diff};
    GPtrArray *const lists[] = {student->paths, student->names, student->notes,
                                student->flags, student->runs,  student->remarks};
    for (size_t i = 0; i < G_N_ELEMENTS(strings); i++)
        g_free(strings[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        g_ptr_array_unref(lists[i]);
    for (enum stage_id stage = 0; stage < STAGE_COUNT; stage++)
        g_free(student->keys[stage]);
    for (enum part part = 0; part < PART_COUNT; part++) {
        g_free(student->likeness[part]);
        sheet_free(student->sheets[part]);
    }
    g_array_unref(student->prints);
    g_free(student);
}

bool student_is_pending(const struct student *student)
{
    return student->pending[PART_A] || student->pending[PART_B];
}

void student_refuse(struct student *student, enum refusal refusal, const char *detail)
{
    if (student->refusal)
        return;
    student->refusal = refusal;
    if (detail)
        g_ptr_array_add(student->notes, g_strdup(detail));
}

G_GNUC_PRINTF(2, 0) static void add_once(GPtrArray *texts, const char *format, va_list args)
{
    g_autofree char *text = g_strdup_vprintf(format, args);
    if (!text_in(texts, text))
        g_ptr_array_add(texts, g_steal_pointer(&text));
}

void student_flag(struct student *student, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    add_once(student->flags, format, args);
    va_end(args);
}

void student_remark(struct student *student, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    add_once(student->remarks, format, args);
    va_end(args);
}
