#include "grade/course/recover.h"

#include "base/csv.h"
#include "base/file.h"
#include "base/input.h"
#include "base/settings.h"
#include "base/text.h"
#include "grade/course/earlier.h"
#include "grade/course/facts.h"
#include "grade/course/rubric_file.h"
#include "grade/course/work.h"
#include "grade/score/score.h"

#define GRADES "grades.csv"
#define GRADES_HEADING "submission,score,max_score,status,basis,late,mistakes,flags,"

/* 49db346 kept the first release's table under this name. */
#define FIRST_GRADES "grades-1.0.0.csv"

struct recovery {
    struct course *course;
    struct rubric rubric;
    const struct csv *canvas; /* the table for import, or NULL */
};

bool recover_finds_exports(const char *folder)
{
    g_autofree char *grades = file_read_in(folder, GRADES);
    if (!grades || !g_str_has_prefix(grades, GRADES_HEADING))
        return false;
    return file_exists_in(folder, "summary.txt") && file_exists_in(folder, "feedback");
}

static struct csv *read_table(const struct course *course, const char *name,
                              const char *const *columns, GError **err)
{
    g_autofree char *path = g_build_filename(course->folder, name, NULL);
    g_autofree char *text = input_read_all(path, err);
    if (!text)
        return NULL;
    return csv_parse(path, text, columns, err);
}

/* The first release kept each item's points, and not the results behind them. */
static void recover_credits(struct assessment *assessment, const struct rubric *rubric,
                            const struct csv *grades, guint row)
{
    for (int line = 0; line < FIRST_QUESTION; line++) {
        const char *name = rubric_line_name(assessment->assignment, line);
        if (!name || rubric->points[line] <= 0)
            continue;
        double points;
        if (!settings_number(csv_cell(grades, row, name), &points))
            continue;
        struct part_assessment *part = &assessment->parts[line / MAX_ITEMS];
        part->graded = true;
        if (!part->evidence->carried)
            part->evidence->carried = g_new0(double, MAX_ITEMS);
        part->evidence->carried[line % MAX_ITEMS] = points / rubric->points[line];
    }
}

/* The cell has words such as "a:highest-warp". */
static void recover_mistakes(struct assessment *assessment, const char *cell)
{
    g_auto(GStrv) words = text_words(cell);
    for (char **word = words; *word; word++) {
        for (enum part part = 0; part < PART_COUNT; part++) {
            g_autofree char *prefix = g_strconcat(part_names[part], ":", NULL);
            const char *id = *word;
            if (text_skip(&id, prefix))
                evidence_name(assessment->parts[part].evidence, id, "found by an earlier release");
        }
    }
}

static struct assessment *recover_assessment(const struct recovery *recovery,
                                             const struct csv *grades, guint row)
{
    struct assessment *assessment = assessment_new(recovery->course->assignment, 0);
    const char *basis = csv_cell(grades, row, "basis");
    if (*basis)
        assessment->basis = g_str_equal(basis, "source") ? BASIS_SOURCE : BASIS_LOGS;
    if (!*csv_cell(grades, row, "score"))
        assessment_refuse(assessment, REFUSAL_CARRIED, csv_cell(grades, row, "status"));
    if (*csv_cell(grades, row, "flags"))
        g_ptr_array_add(assessment->flags, g_strdup(csv_cell(grades, row, "flags")));
    recover_credits(assessment, &recovery->rubric, grades, row);
    recover_mistakes(assessment, csv_cell(grades, row, "mistakes"));
    return assessment;
}

/* The number at the end of a label, if Canvas's table has it as an id; or NULL. */
static char *canvas_id_in(const char *label, const struct csv *canvas)
{
    g_autofree char *number = text_capture("_(\\d+)$", label);
    if (!number || !canvas)
        return NULL;
    for (guint row = 0; row < canvas->rows->len; row++)
        if (g_str_equal(csv_cell(canvas, row, "ID"), number))
            return g_steal_pointer(&number);
    return NULL;
}

static struct student *recover_student(const struct recovery *recovery, const struct csv *grades,
                                       guint row)
{
    struct course *course = recovery->course;
    g_autoptr(identity_t) identity = identity_new(csv_plain(csv_cell(grades, row, "submission")));
    identity->canvas_id = canvas_id_in(identity->label, recovery->canvas);
    identity_add_key(identity, "canvas", identity->canvas_id);
    struct student *student = course_add(course, identity->label, NULL);
    course_identify(course, student, identity);

    g_autoptr(GPtrArray) attachments = g_ptr_array_new();
    const struct upload_fact upload = {.work = UNKNOWN_WORK,
                                       .origin = EARLIER_RELEASE,
                                       .layout = LAYOUT_NONE,
                                       .late = *csv_cell(grades, row, "late") != '\0',
                                       .attachments = attachments};
    facts_add_upload(course, student, &upload);

    g_autoptr(assessment_t) assessment = recover_assessment(recovery, grades, row);
    text_add_once(
        assessment->notes,
        "an earlier release graded this; the course keeps its feedback as history/%s.1.txt",
        student->file_name);
    facts_add_measurement(course, student, UNKNOWN_WORK, assessment);
    return student;
}

static void recover_mark(struct course *course, struct student *student, int mark,
                         const char *value)
{
    if (!value || !*value)
        return;
    facts_replace_mark(course, student,
                       (struct mark_fact){.work = UNKNOWN_WORK,
                                          .name = (char *)mark_name(course->assignment, mark),
                                          .value = (char *)value,
                                          .source = EARLIER_RELEASE});
}

/* The table has the marks' points, and the feedback says which were the instructor's. */
static void recover_marks(struct course *course, struct student *student, const struct csv *grades,
                          guint row, const char *feedback)
{
    for (int line = 0; line < RUBRIC_LINES; line++) {
        const char *name = rubric_line_name(course->assignment, line);
        if (!name)
            continue;
        g_autofree char *sentence = g_strconcat("\n[", name, "] was set by the instructor", NULL);
        if (line >= FIRST_QUESTION || strstr(feedback, sentence))
            recover_mark(course, student, line, csv_cell(grades, row, name));
    }
    if (text_matches("^.*, set by the instructor\n", feedback))
        recover_mark(course, student, MARK_OVERRIDE, csv_cell(grades, row, "score"));
    g_autofree char *comment = text_capture("(?s)\nFrom the instructor: (.*?)\n\n", feedback);
    recover_mark(course, student, MARK_COMMENT, comment);
}

static char *score_text(const struct csv *grades, guint row)
{
    const char *points = csv_cell(grades, row, "score");
    if (!*points)
        return g_strdup(csv_cell(grades, row, "status"));
    return g_strconcat(points, " of ", csv_cell(grades, row, "max_score"), NULL);
}

static void recover_row(struct course *course, struct student *student, const struct csv *grades,
                        guint row)
{
    g_autofree char *name = g_strconcat("feedback/", student->file_name, ".txt", NULL);
    g_autofree char *feedback = file_read_in(course->folder, name);
    recover_marks(course, student, grades, row, text_or_empty(feedback));
    g_autofree char *score = score_text(grades, row);
    const struct export_fact export = {
        .work = UNKNOWN_WORK, .score = score, .why = "graded by an earlier release"};
    facts_add_export(course, student, &export, text_or_empty(feedback));
}

/* With has_records, the table was written together with a record for each of its students. */
static bool recover_table(const struct recovery *recovery, const char *name, bool has_records,
                          GError **err)
{
    struct course *course = recovery->course;
    if (!file_exists_in(course->folder, name))
        return true;
    g_autoptr(csv_t) grades = read_table(course, name, ARGV("submission", "score", "status"), err);
    if (!grades)
        return false;
    for (guint row = 0; row < grades->rows->len; row++) {
        if (g_str_equal(csv_cell(grades, row, "status"), "missing"))
            continue;
        struct student *student =
            course_find(course, "id", csv_plain(csv_cell(grades, row, "submission")));
        /* A row whose record is gone is of a student whom the instructor has dropped. */
        if (has_records && student)
            recover_row(course, student, grades, row);
        else if (!has_records && !student)
            recover_row(course, recover_student(recovery, grades, row), grades, row);
    }
    return true;
}

static void recover_settings(struct course *course)
{
    bool has_part_b = false;
    bool has_logs = false;
    for (guint i = 0; i < course->students->len; i++) {
        const struct measurement_fact *measurement =
            work_measurement(course->students->pdata[i], UNKNOWN_WORK);
        if (!measurement)
            continue;
        has_part_b |= measurement->assessment->parts[PART_B].graded;
        has_logs |= measurement->assessment->basis == BASIS_LOGS;
    }
    if (course_has_work(course) && !has_part_b)
        facts_add_setting(course, "part", "a");
    if (has_logs && file_exists_in(course->folder, "measured/setup.json"))
        facts_add_setting(course, "accept", "logs");
}

static void recover_title(struct course *course, const struct csv *canvas)
{
    const char *column = canvas->header->pdata[canvas->header->len - 1];
    /* The first release copied the whole gradebook, with a column of notes at its end. */
    if (*column && !g_str_equal(column, "Notes") && !g_str_equal(column, DEFAULT_TITLE))
        facts_add_setting(course, "assignment", csv_plain(column));
}

bool recover_from_exports(struct course *course, const char *rubric_text, GError **err)
{
    g_autoptr(csv_t) canvas = read_table(course, "canvas.csv", ARGV("ID"), NULL);
    struct recovery recovery = {.course = course, .canvas = canvas};
    if (!rubric_parse(course->assignment, &recovery.rubric, COURSE_RUBRIC, rubric_text, err))
        return false;
    if (!recover_table(&recovery, GRADES, course->students->len > 0, err))
        return false;
    if (!recover_table(&recovery, FIRST_GRADES, false, err))
        return false;
    recover_settings(course);
    if (canvas)
        recover_title(course, canvas);
    return true;
}
