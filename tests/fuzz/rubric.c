#include "fuzz.h"

#include "base/tidy.h"
#include "grade/course/marks.h"
#include "grade/intake/diff_reader.h"

/* The grader's own text inputs: a rubric, marks, and a student's diff. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *path = memory_file(data, size);
    g_autofree char *text = tidy_read(path, NULL);
    g_autoptr(GError) error = NULL;
    g_autoptr(course_t) course = course_new(".", false);
    if (!text)
        return 0;
    rubric_parse(&course->rules.rubric, "fuzz", text, NULL);
    g_autoptr(diff_text_t) diff = diff_read(text);
    for (guint i = 0; i < 2 * diff->parts->len; i++) {
        struct diff_part *part = diff->parts->pdata[i / 2];
        g_free(diff_apply("a\nb\n\nc", &part->section, i % 2 ? DIFF_REVERSE : DIFF_IGNORE_BLANKS));
        g_free(diff_part_lines(part, "+"));
        diff_part_reverse(part);
    }
    course_add(course, student_new(identity_new("a")));
    g_autoptr(csv_t) own = NULL;
    marks_read(course, path, &own, &error);
    return 0;
}
