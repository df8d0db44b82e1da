#include "grade/export/output.h"

#include "base/file.h"
#include "base/text.h"
#include "grade/course/facts.h"
#include "grade/course/marks_table.h"
#include "grade/export/comments.h"
#include "grade/export/feedback.h"
#include "grade/export/gradescope.h"
#include "grade/export/history.h"
#include "grade/export/import.h"
#include "grade/export/summary.h"
#include "grade/export/tables.h"

#include <stdio.h>
#include <sys/stat.h>

#define RESULTS "results.json"

void output_clear(struct output *output)
{
    g_free(output->marks_seen);
}

char *output_fingerprint(const char *path)
{
    g_autofree char *bytes = NULL;
    gsize size;
    if (!g_file_get_contents(path, &bytes, &size, NULL))
        return file_exists_in(path, NULL) ? g_strdup("unreadable") : NULL;
    return g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)bytes, size);
}

/* The new table is written first, so that no marker can save between the check and the rename. */
static bool write_marks(struct output *output, const struct gradebook *gradebook, GError **err)
{
    g_autofree char *name = g_build_filename(gradebook->course->folder, COURSE_MARKS, NULL);
    g_autofree char *path = file_real_path(name);
    g_autofree char *next = g_strconcat(path, ".new", NULL);
    g_autofree char *text = tables_marks(gradebook, output->marks);
    g_autofree char *fingerprint = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
    if (!g_file_set_contents_full(next, text, -1,
                                  G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE,
                                  0666, err))
        return false;
    struct stat before;
    if (stat(path, &before) == 0)
        chmod(next, before.st_mode & 0777);
    g_autofree char *present = output_fingerprint(path);
    output->marks_unread = present && g_strcmp0(present, output->marks_seen) != 0;
    if (output->marks_unread || !g_strcmp0(present, fingerprint)) {
        file_remove_tree(next);
        return true;
    }
    text_replace(&output->marks_seen, g_steal_pointer(&fingerprint));
    if (rename(next, path) != 0)
        return FAIL_ERRNO(err, path);
    return true;
}

static void remove_in(const struct course *course, const char *name)
{
    g_autofree char *path = g_build_filename(course->folder, name, NULL);
    file_remove_tree(path);
}

static char *results_file(const struct student *student)
{
    return g_strconcat("gradescope/", student->file_name, ".json", NULL);
}

/* known is how many exports the student had before this one was looked at. */
static bool write_history(const struct course *course, const struct student *student, guint known,
                          GError **err)
{
    g_autoptr(GPtrArray) entries = history_entries(student);
    for (guint i = 0; i < entries->len; i++) {
        g_autofree char *name = history_file(student, i);
        bool is_new =
            student->exports->len > known && student->exports->pdata[known] == entries->pdata[i];
        if (!is_new && file_exists_in(course->folder, name))
            continue;
        g_autofree char *text = facts_feedback(course, entries->pdata[i]);
        if (!text)
            continue;
        if (!file_write_in(course->folder, name, text, err))
            return false;
    }
    return true;
}

/* Gradescope's file repeats the feedback, and is written first. So it is up to date if that is. */
static bool write_student(const struct gradebook *gradebook, const struct row *row, bool alone,
                          GHashTable *memo, GError **err)
{
    const struct course *course = gradebook->course;
    const struct student *student = row->student;
    if (!row->grade.assessment && !student->marks->len)
        return true;
    double unproven = gradebook->rules.rubric.unproven;
    g_autofree char *text = feedback_text(&row->grade, unproven, memo);
    guint known = student->exports->len;
    history_record(gradebook, row, text);
    if (!write_history(course, student, known, err))
        return false;
    if (!row->grade.assessment)
        return true;
    g_autofree char *name = feedback_file(student->file_name);
    g_autofree char *present = file_read_in(course->folder, name);
    g_autofree char *results_name = results_file(student);
    if (!alone && !g_strcmp0(present, text) && file_exists_in(course->folder, results_name))
        return true;
    g_autofree char *results = gradescope_results(&row->grade, text, unproven);
    if (alone)
        remove_in(course, results_name);
    if (!file_update_in(course->folder, alone ? RESULTS : results_name, results, err))
        return false;
    return file_update_in(course->folder, name, text, err);
}

static bool write_students(const struct gradebook *gradebook, GError **err)
{
    const struct course *course = gradebook->course;
    guint handins = 0;
    for (guint i = 0; i < gradebook->rows->len; i++)
        if (gradebook_row(gradebook, i)->grade.assessment)
            handins++;
    if (handins != 1)
        remove_in(course, RESULTS);
    for (guint i = 0; i < course->dropped->len; i++) {
        const struct student *student = course->dropped->pdata[i];
        g_autofree char *feedback = feedback_file(student->file_name);
        g_autofree char *results = results_file(student);
        remove_in(course, feedback);
        remove_in(course, results);
    }
    g_autoptr(GHashTable) memo = feedback_memo_new();
    for (guint i = 0; i < gradebook->rows->len; i++)
        if (!write_student(gradebook, gradebook_row(gradebook, i), handins == 1, memo, err))
            return false;
    return true;
}

/* Takes over text. */
static bool write_export(const struct course *course, const char *name, char *text, GError **err)
{
    bool written = file_update_in(course->folder, name, text, err);
    g_free(text);
    return written;
}

bool output_writes(const struct course *course, const struct roster *roster, const char *path)
{
    g_autofree char *folder = file_real_path(course->folder);
    g_autofree char *real = file_real_path(path);
    g_autofree char *import = import_name(roster);
    const char *name = file_below(real, folder);
    return name && g_strv_contains(
                       ARGV(import, "canvas.csv", "grades.csv", "history.csv", COURSE_MARKS), name);
}

bool output_write(struct output *output, const struct gradebook *gradebook, GError **err)
{
    struct course *course = gradebook->course;
    if (!write_students(gradebook, err))
        return false;
    if (!facts_commit(course, err))
        return false;
    g_autoptr(GPtrArray) undelivered = g_ptr_array_new();
    if (!write_marks(output, gradebook, err))
        return false;
    if (!import_write(gradebook, err))
        return false;
    if (!comments_write(gradebook, undelivered, err))
        return false;
    if (!write_export(course, "grades.csv", tables_grades(gradebook), err))
        return false;
    if (!write_export(course, "history.csv", tables_history(gradebook), err))
        return false;
    if (!write_export(course, "summary.txt", summary_text(gradebook, undelivered), err))
        return false;
    return write_export(course, "class.html", summary_html(gradebook, undelivered), err);
}
