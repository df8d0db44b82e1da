#include "fuzz.h"

#include "base/tidy.h"
#include "grade/score/rubric.h"
#include "place/unified.h"

/* The grader's own text inputs: a rubric, marks, and a student's diff. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *path = memory_file(data, size);
    g_autofree char *text = tidy_read(path, NULL);
    g_autoptr(GPtrArray) students = g_ptr_array_new();
    struct rubric rubric;
    if (!text)
        return 0;
    rubric_parse(&rubric, "fuzz", text, NULL);
    g_autoptr(GArray) sections = diff_split(text);
    for (guint i = 0; i < 2 * sections->len; i++)
        g_free(diff_apply("a\nb\n\nc", &g_array_index(sections, struct diff_section, i / 2),
                          i % 2 ? DIFF_REVERSE : DIFF_IGNORE_BLANKS));
    struct marks *marks = marks_load(path, &rubric, students, NULL);
    if (marks)
        marks_free(marks);
    return 0;
}
