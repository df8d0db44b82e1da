#include "grade/export/output.h"

#include "base/file.h"
#include "grade/course/history.h"
#include "grade/course/marks.h"
#include "grade/export/comments.h"
#include "grade/export/feedback.h"
#include "grade/export/gradescope.h"
#include "grade/export/import.h"
#include "grade/export/summary.h"
#include "grade/export/tables.h"

#define RESULTS "results.json"

static guint count_handins(const struct course *course, guint most)
{
    guint count = 0;
    for (guint i = 0; i < course->students->len && count < most; i++)
        count += ((struct student *)course->students->pdata[i])->assessment != NULL;
    return count;
}

/* With noted, the history has a new entry, and keeps the feedback as it is now. */
static bool write_student(const struct output *output, const struct row *row, bool alone,
                          bool noted, GError **err)
{
    const struct course *course = output->gradebook->course;
    const struct student *student = row->student;
    if (!student_has_record(student))
        return true;
    g_autofree char *text = feedback_text(row, course->rules.rubric.unproven);
    g_autofree char *kept =
        noted ? history_feedback(student, json_array_size(student->history) - 1) : NULL;
    if ((kept && !file_write_in(course->folder, kept, text, err)) ||
        !course_save_student(course, student, err))
        return false;
    if (!student->assessment)
        return true;
    g_autofree char *results = gradescope_results(row, text, course->rules.rubric.unproven);
    g_autofree char *text_name = g_strconcat("feedback/", student->file_name, ".txt", NULL);
    g_autofree char *results_name = g_strconcat("gradescope/", student->file_name, ".json", NULL);
    return file_update_in(course->folder, text_name, text, err) &&
           file_update_in(course->folder, alone ? RESULTS : results_name, results, err) &&
           (!output->gradescope || file_write(output->gradescope, results, err));
}

static struct row *rescore(const struct output *output, const struct student *student)
{
    struct row *row = gradebook_row_of(output->gradebook, student);
    row->score = student_score(student, &output->gradebook->course->rules);
    return row;
}

bool output_student(const struct output *output, const struct student *student, GError **err)
{
    return write_student(output, rescore(output, student),
                         count_handins(output->gradebook->course, 2) == 1, false, err);
}

/* Takes over text. */
static bool put(const struct course *course, const char *name, char *text, GError **err)
{
    bool written = file_update_in(course->folder, name, text, err);
    g_free(text);
    return written;
}

bool output_class(const struct output *output, GError **err)
{
    const struct gradebook *gradebook = output->gradebook;
    const struct course *course = gradebook->course;
    g_autofree char *results = g_build_filename(course->folder, RESULTS, NULL);
    if (count_handins(course, 2) != 1)
        file_remove_tree(results);
    return (!course->kept ||
            ((!gradebook->roster ||
              put(course, COURSE_ROSTER, g_strdup(gradebook->roster->text), err)) &&
             put(course, COURSE_MARKS, tables_marks(gradebook, output->marks), err))) &&
           course_save(course, err) && put(course, "grades.csv", tables_grades(gradebook), err) &&
           import_write(gradebook, err) && put(course, "summary.txt", summary_text(gradebook), err);
}

bool output_finish(const struct output *output, GPtrArray *changed, GError **err)
{
    const struct gradebook *gradebook = output->gradebook;
    const struct course *course = gradebook->course;
    bool alone = count_handins(course, 2) == 1;
    for (guint i = 0; i < course->students->len; i++) {
        struct student *student = course->students->pdata[i];
        const struct row *row = rescore(output, student);
        bool noted = course->kept && history_update(course, student, &row->score);
        if (noted && json_array_size(student->history) > 1)
            g_ptr_array_add(changed, student);
        if (!write_student(output, row, alone, noted, err))
            return false;
    }
    return output_class(output, err) &&
           (!course->kept || put(course, "history.csv", tables_history(gradebook), err)) &&
           put(course, "class.html", summary_html(gradebook), err) &&
           comments_write(gradebook, err);
}
