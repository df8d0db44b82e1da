#include "grade/course/migrate.h"

#include "base/csv.h"
#include "base/file.h"
#include "base/input.h"
#include "base/settings.h"
#include "base/text.h"
#include "grade/course/history.h"
#include "process/process.h"

#define FIRST_GRADES "grades-1.0.0.csv"

static void add_keys(struct identity *identity)
{
    g_autofree char *email = identity->email ? g_ascii_strdown(identity->email, -1) : NULL;
    identity_add_key(identity, "canvas", identity->canvas_id);
    identity_add_key(identity, "email", email);
    identity_add_key(identity, "sis", identity->sis_id);
    if (!identity->keys->len)
        identity_add_key(identity, KEY_LABEL_ONLY, identity->label);
}

/* Version 1 has the members of the identity and of the assessment side by side. */
json_t *migrate_student(json_t *record)
{
    if (json_get_int(record, "version") > 1)
        return record;
    struct identity *identity = identity_from_json(record);
    const char *attachment = json_string_value(json_object_get(record, "attachment"));
    g_autoptr(GPtrArray) flags = g_ptr_array_new_with_free_func(g_free);
    json_get_texts(record, "flags", flags);
    for (enum part part = 0; part < PART_COUNT; part++) {
        g_autofree char *flag = g_strdup_printf("Part %c equals the reference", 'A' + part);
        json_object_set_new(json_object_get(record, part_names[part]), "is_reference",
                            json_boolean(text_in(flags, flag)));
    }
    add_keys(identity);
    json_object_update_new(
        record, json_pack("{so so s{ss? ss? sI sO?}}", "assessment", json_copy(record), "identity",
                          identity_to_json(identity), "receipt", "attachment", attachment, "system",
                          attachment ? "canvas" : NULL, "order",
                          (json_int_t)g_ascii_strtoll(attachment ? attachment : "", NULL, 10),
                          "late", json_object_get(record, "late")));
    identity_free(identity);
    return record;
}

static struct csv *read_table(const struct course *course, const char *name,
                              const char *const *columns, GError **err)
{
    g_autofree char *path = g_build_filename(course->folder, name, NULL);
    g_autofree char *text = file_exists_in(path, NULL) ? input_read_all(path, err) : NULL;
    return text ? csv_parse(path, text, columns, err) : NULL;
}

static const char *label_in(const struct csv *grades, guint row)
{
    return csv_plain(csv_cell(grades, row, "submission"));
}

/* The first release kept each item's points, and not the results behind them. */
static struct assessment *carried_assessment(const struct course *course, const struct csv *grades,
                                             guint row)
{
    struct assessment *assessment = assessment_new(0);
    const char *basis = csv_cell(grades, row, "basis");
    assessment->basis = g_str_equal(basis, "source") ? BASIS_SOURCE
                        : *basis                     ? BASIS_LOGS
                                                     : BASIS_NONE;
    if (!*csv_cell(grades, row, "score"))
        assessment_refuse(assessment, REFUSAL_CARRIED, csv_cell(grades, row, "status"));
    if (*csv_cell(grades, row, "flags"))
        g_ptr_array_add(assessment->flags, g_strdup(csv_cell(grades, row, "flags")));
    for (int line = 0; line < FIRST_QUESTION; line++) {
        struct part_assessment *part = &assessment->parts[line / MAX_ITEMS];
        double points;
        if (!rubric_line_name(line) ||
            !settings_number(csv_cell(grades, row, rubric_line_name(line)), &points) ||
            course->rules.rubric.points[line] <= 0)
            continue;
        part->graded = true;
        part->evidence->carried =
            part->evidence->carried ? part->evidence->carried : g_new0(double, MAX_ITEMS);
        part->evidence->carried[line % MAX_ITEMS] = points / course->rules.rubric.points[line];
    }
    g_auto(GStrv) named = text_words(csv_cell(grades, row, "mistakes"));
    for (char **id = named; *id; id++)
        if (text_matches("^[ab]:", *id))
            evidence_name(assessment->parts[**id - 'a'].evidence, *id + 2,
                          "found by an earlier release");
    return assessment;
}

static void carry_row(struct course *course, const struct csv *grades, guint row,
                      const struct csv *canvas)
{
    struct identity *identity = identity_new(label_in(grades, row));
    g_autofree char *number = text_capture("_(\\d+)$", identity->label);
    for (guint i = 0; number && canvas && i < canvas->rows->len && !identity->canvas_id; i++)
        if (g_str_equal(csv_cell(canvas, i, "ID"), number))
            identity->canvas_id = g_strdup(number);
    add_keys(identity);
    struct student *student = course_add(course, student_new(identity));
    student->assessment = carried_assessment(course, grades, row);
    student->receipt.late = *csv_cell(grades, row, "late");
    g_autofree char *kept = history_feedback(student, 0);
    text_add_once(student->assessment->notes,
                  "an earlier release graded this; the course keeps its feedback as %s", kept);
}

/* No release stored the marks, but its table has their points, and its feedback says which were the
 * instructor's. */
static void recover_marks(struct course *course, struct student *student, const struct csv *grades,
                          guint row)
{
    g_autofree char *name = g_strconcat("feedback/", student->file_name, ".txt", NULL);
    g_autofree char *read = file_read_in(course->folder, name);
    const char *feedback = read ? read : "";
    char **cells = student->marks.cells;
    for (int line = 0; line < RUBRIC_LINES; line++) {
        const char *cell =
            rubric_line_name(line) ? csv_cell(grades, row, rubric_line_name(line)) : "";
        g_autofree char *sign =
            *cell ? g_strconcat("\n[", rubric_line_name(line), "] was set by the instructor", NULL)
                  : NULL;
        /* An override showed the questions that had no mark as 0. */
        if (sign && (line >= FIRST_QUESTION || strstr(feedback, sign)))
            text_replace(&cells[line], g_strdup(cell));
        if (sign && line >= FIRST_QUESTION)
            course->rules.questions |= 1U << (line - FIRST_QUESTION);
    }
    if (text_matches("^.*, set by the instructor\n", feedback))
        text_replace(&cells[MARK_OVERRIDE], g_strdup(csv_cell(grades, row, "score")));
    text_replace(&cells[MARK_COMMENT],
                 text_capture("(?s)\nFrom the instructor: (.*?)\n\n", feedback));
}

static void recover_settings(struct course *course, const struct csv *canvas)
{
    bool part_b = false;
    bool logs = false;
    for (guint i = 0; i < course->students->len; i++) {
        const struct assessment *assessment =
            ((struct student *)course->students->pdata[i])->assessment;
        part_b = part_b || (assessment && assessment->parts[PART_B].graded);
        logs = logs || (assessment && assessment->basis == BASIS_LOGS);
    }
    if (course_has_work(course) && !part_b)
        json_object_set_new(course->settings, "part", json_string("a"));
    course->rules.parts = part_b ? PART_COUNT : 1;
    course->rules.logs_count = true;
    if (logs && file_exists_in(course->folder, "measured/setup.json"))
        json_object_set_new(course->settings, "accept", json_string("logs"));
    guint last = canvas ? canvas->header->len - 1 : 0;
    const char *column = canvas ? canvas->header->pdata[last] : "";
    /* The first release copied the whole gradebook, with a column of notes at its end. */
    if (*column && !g_str_equal(column, "Notes") && !g_str_equal(column, DEFAULT_ASSIGNMENT))
        json_object_set_new(course->settings, "assignment", json_text(csv_plain(column)));
}

static bool keep_feedback(const struct course *course, const struct student *student, GError **err)
{
    g_autofree char *name = g_strconcat("feedback/", student->file_name, ".txt", NULL);
    g_autofree char *text = file_read_in(course->folder, name);
    g_autofree char *kept = history_feedback(student, 0);
    return !text || file_exists_in(course->folder, kept) ||
           file_write_in(course->folder, kept, text, err);
}

bool migrate_course(struct course *course, GError **err)
{
    g_autoptr(csv_t) canvas = read_table(course, "canvas.csv", ARGV("ID"), NULL);
    for (const char *const *name = ARGV("grades.csv", FIRST_GRADES); *name; name++) {
        bool has_records = course->students->len && g_str_equal(*name, "grades.csv");
        g_autoptr(csv_t) grades =
            read_table(course, *name, ARGV("submission", "score", "status"), err);
        if (*err || (grades && !course_read_rubric(course, NULL, err)))
            return false;
        for (guint row = 0; grades && row < grades->rows->len; row++) {
            bool known = course_find(course, "id", label_in(grades, row));
            /* A row without a record is of a student whom the instructor has dropped. */
            if (known != has_records || g_str_equal(csv_cell(grades, row, "status"), "missing"))
                continue;
            if (!known)
                carry_row(course, grades, row, canvas);
            recover_marks(course, course_find(course, "id", label_in(grades, row)), grades, row);
        }
    }
    recover_settings(course, canvas);
    /* What it gave opens the history, before this run changes anything. */
    for (guint i = 0; i < course->students->len; i++) {
        struct student *student = course->students->pdata[i];
        struct score score = student_score(student, &course->rules);
        history_update(course, student, &score);
        if (json_array_size(student->history) == 1 && !keep_feedback(course, student, err))
            return false;
    }
    return true;
}
