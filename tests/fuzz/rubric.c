#include "fuzz.h"

#include "base/tidy.h"
#include "grade/course/facts.h"
#include "grade/course/marks.h"
#include "grade/course/marks_table.h"
#include "grade/intake/diff_reader.h"

static void take_marks(const char *path)
{
    g_autoptr(GError) error = NULL;
    struct database *database = database_open(NULL, DATABASE_WRITE, NULL);
    g_autoptr(course_t) course = course_new(assignment, "/course", database);
    g_autoptr(marks_table_t) table = marks_table_read(course, path, &error);
    if (table) {
        facts_create(database);
        struct student *student = course_add(course, "a", NULL);
        facts_add_identity(course, student);
        marks_table_take(course, table, (struct table_context){.seen = 1}, &error);
        (void)marks_of(assignment, student);
    }
    database_close(database);
}

static void apply_and_reverse(struct diff_part *part, unsigned flags)
{
    g_free(diff_apply("a\nb\n\nc", &part->section, flags));
    g_free(diff_part_lines(part, "+"));
    diff_part_reverse(part);
}

/* The grader's own text inputs: a rubric, marks, and a student's diff. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *path = memory_file(data, size);
    g_autofree char *text = tidy_read(path, NULL);
    if (!text)
        return 0;
    struct rubric rubric;
    rubric_parse(assignment, &rubric, "fuzz", text, NULL);
    g_autoptr(diff_text_t) diff = diff_read(text);
    for (guint i = 0; i < diff->parts->len; i++) {
        apply_and_reverse(diff->parts->pdata[i], DIFF_IGNORE_BLANKS);
        apply_and_reverse(diff->parts->pdata[i], DIFF_REVERSE);
    }
    take_marks(path);
    return 0;
}
