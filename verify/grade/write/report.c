#include "grade/write/report.h"

#include "base/text.h"

#include <math.h>

const char *const refusal_reasons[REFUSAL_COUNT] = {
    [REFUSAL_UNREADABLE] = "the submission cannot be read",
    [REFUSAL_EMPTY] = "no change and no log was found",
    [REFUSAL_AMBIGUOUS] = "it holds two versions of one file",
    [REFUSAL_SEVERAL] = "it holds the work of several",
    [REFUSAL_REVISION] = "different revision",
    [REFUSAL_NEEDS_CHECKOUT] = "source needs --checkout, --prepare and --launcher",
    [REFUSAL_NO_REFERENCE_LOGS] = "the reference has no logs to compare with",
    [REFUSAL_UNPATCHED_FAILS] = "the unpatched tree does not build on the grading machine",
    [REFUSAL_REFERENCE_FAILS] = "the reference does not build and pass on the grading machine",
    [REFUSAL_MACHINE_FAULT] = "a fault of the grading machine",
};

const char logs_prove_less[] =
    "Graded from logs alone. Logs can be copied, and prove less than source.";

char *output_points(double points)
{
    return isnan(points) ? g_strdup("") : g_strdup_printf("%.10g", round(points * 100) / 100);
}

char *output_status(const struct student *student, const struct score *score)
{
    if (student->refusal)
        return g_strconcat("not graded: ", refusal_reasons[student->refusal], NULL);
    return g_strdup(student->missing              ? "missing"
                    : student_is_pending(student) ? "pending"
                    : score->unmarked             ? "not graded: a question is unmarked"
                                                  : "graded");
}

char *output_mistakes(const struct student *student)
{
    g_autoptr(GPtrArray) named = g_ptr_array_new_with_free_func(g_free);
    for (enum part part = 0; part < PART_COUNT && !student->refusal; part++)
        for (guint i = 0; i < student->sheets[part]->findings->len; i++)
            g_ptr_array_add(named, g_strconcat(part_names[part], ":",
                                               sheet_finding(student->sheets[part], i)->mistake->id,
                                               NULL));
    return text_join(named, " ");
}

char *output_flags(const struct student *student)
{
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    g_ptr_array_extend(all, student->flags, NULL, NULL);
    g_ptr_array_extend(all, student->remarks, NULL, NULL);
    return text_join(all, "; ");
}
