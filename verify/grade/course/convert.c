/*
 * 10d2863 kept only what it exported. 49db346 added a record of version 1 for each student, in
 * class/. 2c4e0de has records of version 2, with marks and a history, and course.json.
 */
#include "grade/course/convert.h"

#include "base/csv.h"
#include "base/file.h"
#include "base/input.h"
#include "base/settings.h"
#include "base/text.h"
#include "base/tidy.h"
#include "grade/course/facts.h"
#include "grade/course/marks.h"
#include "grade/course/rubric_file.h"
#include "grade/course/work.h"
#include "grade/download/attachment.h"

#include <stdio.h>

#define COURSE_RECORD "course.json"
#define KNOWN_RECORD "known.json"
#define ROSTER_COPY "roster.csv"
#define FIRST_GRADES                                                             \
    "grades-1.0.0.csv" /* 49db346 kept the first release's table under this name \
                        */
#define GRADES_HEADING "submission,score,max_score,status,basis,late,mistakes,flags,"
#define PUT_AWAY "history/earlier-release"
#define SOURCE "an earlier release"
#define EARLIER_WORK "earlier" /* to which a stale mark was given */

static json_t *load_record(const char *folder, const char *name, const char *format, int version,
                           GError **err)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    if (!file_exists_in(path, NULL))
        return NULL;
    return stored_load(path, format, version, err);
}

static bool names_format(const char *folder, const char *name, const char *format)
{
    g_autofree char *text = file_read_in(folder, name);
    g_autofree char *found = text ? text_capture("^\\{\\s*\"format\": *\"([-a-z]+)\"", text) : NULL;
    return !g_strcmp0(found, format);
}

/* The names of the students' records, from the folder. */
static GPtrArray *record_names(const char *folder)
{
    g_autofree char *class = g_build_filename(folder, "class", NULL);
    g_autoptr(GPtrArray) names = file_list(class, NULL);
    GPtrArray *records = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; names && i < names->len; i++)
        if (g_str_has_suffix(names->pdata[i], ".json"))
            g_ptr_array_add(records, g_strconcat("class/", names->pdata[i], NULL));
    return records;
}

bool convert_recognises(const char *folder)
{
    g_autoptr(GPtrArray) records = record_names(folder);
    g_autofree char *grades = file_read_in(folder, "grades.csv");
    return names_format(folder, COURSE_RECORD, "vxstall-course") ||
           (records->len && names_format(folder, records->pdata[0], "vxstall-student")) ||
           (grades && g_str_has_prefix(grades, GRADES_HEADING) &&
            file_exists_in(folder, "summary.txt") && file_exists_in(folder, "feedback"));
}

char *convert_variant(const char *folder)
{
    return file_exists_in(folder, "variant/" ASSIGNMENT_FILE)
               ? g_build_filename(folder, "variant", NULL)
               : NULL;
}

static const char *text_or_null(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

/* Version 1 has the members of the identity and of the assessment side by side. */
static void raise_version(json_t *record)
{
    const char *attachment = text_or_null(record, "attachment");
    g_autoptr(GPtrArray) flags = g_ptr_array_new_with_free_func(g_free);
    json_get_texts(record, "flags", flags);
    for (enum part part = 0; part < PART_COUNT; part++) {
        g_autofree char *flag = g_strdup_printf("Part %c equals the reference", 'A' + part);
        json_object_set_new(json_object_get(record, part_names[part]), "is_reference",
                            json_boolean(text_in(flags, flag)));
    }
    struct identity *identity = identity_from_json(record);
    g_autofree char *email = identity->email ? g_ascii_strdown(identity->email, -1) : NULL;
    identity_add_key(identity, "canvas", identity->canvas_id);
    identity_add_key(identity, "email", email);
    identity_add_key(identity, "sis", identity->sis_id);
    json_t *receipt = json_pack("{ss? sI sO?}", "system", attachment ? "canvas" : NULL, "order",
                                (json_int_t)g_ascii_strtoll(attachment ? attachment : "", NULL, 10),
                                "late", json_object_get(record, "late"));
    json_object_update_new(record,
                           json_pack("{so so so}", "assessment", json_copy(record), "identity",
                                     identity_to_json(identity), "receipt", receipt));
    identity_free(identity);
}

static void read_prints(struct assessment *assessment, const json_t *object)
{
    const json_t *prints = json_object_get(object, "prints");
    for (size_t i = 0; i < json_array_size(prints); i++) {
        guint32 print = (guint32)json_integer_value(json_array_get(prints, i));
        g_array_append_val(assessment->prints, print);
    }
}

/* NULL if it is damaged. */
static struct assessment *read_assessment(const struct assignment *assignment, const json_t *object)
{
    g_autoptr(evidence_t) a = evidence_from_json(assignment, json_object_get(object, "a"));
    g_autoptr(evidence_t) b = evidence_from_json(assignment, json_object_get(object, "b"));
    if (!a || !b)
        return NULL;
    struct assessment *assessment =
        assessment_from_json(assignment, object, (struct evidence *[]){a, b});
    a->by_run = b->by_run = assessment->basis == BASIS_LOGS;
    assessment->diff = g_strdup(text_or_null(object, "diff"));
    read_prints(assessment, object);
    return assessment;
}

/* Moves the numbers of anonymous uploads from the keys to attachments. */
static struct student *add_student(struct course *course, const json_t *record,
                                   GPtrArray *attachments)
{
    struct identity *identity = identity_from_json(json_object_get(record, "identity"));
    for (guint i = identity->keys->len; i-- > 0;) {
        const char *key = identity->keys->pdata[i];
        bool upload = text_skip(&key, "upload:");
        if (upload)
            g_ptr_array_add(attachments, attachment_new(key, "?.?"));
        if (upload || g_str_has_prefix(key, "label:"))
            g_ptr_array_remove_index(identity->keys, i);
    }
    struct student *student =
        course_add(course, identity->label, text_or_null(record, "file_name"));
    course_identify(course, student, identity);
    identity_free(identity);
    facts_add_identity(course, student);
    return student;
}

static enum layout layout_of(const json_t *receipt)
{
    int layout = text_index(layout_names, LAYOUT_NONE, text_or_null(receipt, "system"));
    return layout < 0 ? LAYOUT_NONE : (enum layout)layout;
}

static void add_other_upload(struct course *course, struct student *student, enum layout layout,
                             const char *work, const char *origin)
{
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    const struct upload_fact upload = {
        .work = (char *)work, .origin = (char *)origin, .layout = layout, .attachments = none};
    facts_add_upload(course, student, &upload);
}

/* Returns the work that counts. */
static const char *add_uploads(struct course *course, struct student *student,
                               const json_t *receipt, GPtrArray *attachments)
{
    const json_t *earlier = json_object_get(receipt, "earlier");
    for (size_t i = 0; i < json_array_size(earlier); i++)
        if (json_is_string(json_array_get(earlier, i)))
            add_other_upload(course, student, layout_of(receipt),
                             json_string_value(json_array_get(earlier, i)), SOURCE);
    if (text_or_null(receipt, "earlier_time"))
        facts_add_decision(course, student, DECISION_TIME, EARLIER_WORK,
                           text_or_null(receipt, "earlier_time"));
    if (text_or_null(receipt, "attachment_name"))
        g_ptr_array_add(attachments, attachment_new(json_get_text(receipt, "attachment"),
                                                    json_get_text(receipt, "attachment_name")));
    const char *work = text_or_null(receipt, "digest");
    const char *origin = text_or_null(receipt, "origin");
    const struct upload_fact upload = {.work = (char *)(work ? work : UNKNOWN_WORK),
                                       .origin = (char *)(origin ? origin : SOURCE),
                                       .layout = layout_of(receipt),
                                       .order = (uint64_t)json_get_int(receipt, "order"),
                                       .time = (char *)text_or_null(receipt, "time"),
                                       .late = json_is_true(json_object_get(receipt, "late")),
                                       .attachments = attachments};
    int id = facts_add_upload(course, student, &upload);
    g_autofree char *chosen = g_strdup_printf("%d", id);
    if (json_array_size(earlier))
        facts_add_decision(course, student, DECISION_LATEST, upload.work, chosen);
    if (json_is_true(json_object_get(receipt, "as_is")))
        facts_add_decision(course, student, DECISION_AS_IS, upload.work, NULL);
    return upload.work;
}

static void add_mark(struct course *course, struct student *student, struct mark_fact mark)
{
    const GPtrArray *marks = student->marks;
    mark.version = -1;
    mark.source = mark.source ? mark.source : SOURCE;
    mark.replaces = marks->len ? ((struct mark_fact *)marks->pdata[marks->len - 1])->id : 0;
    facts_add_mark(course, student, &mark);
}

/* What each table held when it was last read comes first, and the marks in force replace it. */
static void add_marks(struct course *course, struct student *student, const json_t *marks,
                      json_t *tables)
{
    const struct assignment *assignment = course->assignment;
    const char *path;
    const char *column;
    json_t *table;
    json_t *cell;
    json_object_foreach (tables, path, table) {
        json_object_foreach (json_object_get(table, student->file_name), column, cell) {
            const char *value = csv_plain(json_is_string(cell) ? json_string_value(cell) : "");
            if (g_str_equal(column, MARKS_CONFIRM))
                value = g_ascii_tolower(*value) == 'y' ? MARKS_CONFIRMED : "";
            add_mark(course, student,
                     (struct mark_fact){.work = EARLIER_WORK,
                                        .name = (char *)column,
                                        .value = (char *)value,
                                        .source = (char *)path});
        }
    }
    for (int mark = 0; mark < MARK_COUNT; mark++) {
        if (!mark_name(assignment, mark))
            continue;
        const json_t *given = json_object_get(marks, mark_name(assignment, mark));
        g_autofree char *present =
            cell_text(assignment, student, mark_name(assignment, mark), STEP_NOW);
        bool stale = json_is_true(json_object_get(given, "stale"));
        if (given || *present)
            add_mark(course, student,
                     (struct mark_fact){
                         .work = (char *)(stale ? EARLIER_WORK : work_at(student, STEP_NOW)),
                         .name = (char *)mark_name(assignment, mark),
                         .value = (char *)json_get_text(given, "value")});
    }
}

static void add_history(struct course *course, struct student *student, const json_t *history)
{
    for (size_t i = 0; i < json_array_size(history); i++) {
        const json_t *entry = json_array_get(history, i);
        const json_t *causes = json_object_get(entry, "causes");
        g_autofree char *name = g_strdup_printf("history/%s.%zu.txt", student->file_name, i + 1);
        g_autofree char *feedback = file_read_in(course->folder, name);
        g_autofree char *grounds = json_dumps(causes, JSON_COMPACT);
        const char *work = text_or_null(causes, "work");
        const struct export_fact export = {
            .time = (char *)json_get_text(entry, "time"),
            .work = (char *)(work || !student->uploads->len ? work : UNKNOWN_WORK),
            .score = (char *)json_get_text(entry, "score"),
            .why = (char *)json_get_text(entry, "why"),
            .grounds = grounds};
        facts_add_export(course, student, &export, feedback ? feedback : "");
    }
}

/* Returns the student, or NULL if the record is damaged. */
static struct student *add_record(struct course *course, const json_t *record, json_t *tables)
{
    const json_t *stored = json_object_get(record, "assessment");
    g_autoptr(assessment_t) assessment =
        json_is_object(stored) ? read_assessment(course->assignment, stored) : NULL;
    if (!*json_get_text(record, "file_name") || (!assessment && !json_is_null(stored)))
        return NULL;
    g_autoptr(GPtrArray) attachments = g_ptr_array_new_with_free_func(g_free);
    struct student *student = add_student(course, record, attachments);
    if (assessment) {
        const char *work =
            add_uploads(course, student, json_object_get(record, "receipt"), attachments);
        facts_add_measurement(course, student, work, assessment);
    }
    add_marks(course, student, json_object_get(record, "marks"), tables);
    if (text_or_null(record, "extension"))
        facts_add_decision(course, student, DECISION_EXTENSION, NULL,
                           text_or_null(record, "extension"));
    add_history(course, student, json_object_get(record, "history"));
    return student;
}

struct numbered {
    int64_t number;
    const char *name;
};

static int by_number(const void *a, const void *b)
{
    int64_t first = ((const struct numbered *)a)->number;
    int64_t second = ((const struct numbered *)b)->number;
    return (first > second) - (first < second);
}

/* Each record is read twice, so that a large class is never in memory at once. */
static bool add_records(struct course *course, json_t *tables, GError **err)
{
    g_autoptr(GPtrArray) names = record_names(course->folder);
    g_autoptr(GArray) order = g_array_new(false, false, sizeof(struct numbered));
    for (guint i = 0; i < names->len; i++) {
        g_autoptr(json_t) record =
            load_record(course->folder, names->pdata[i], "vxstall-student", 2, err);
        if (!record)
            return false;
        struct numbered numbered = {.number = json_get_int(record, "number"),
                                    .name = names->pdata[i]};
        g_array_append_val(order, numbered);
    }
    g_array_sort(order, by_number);
    g_autoptr(json_t) receipts = json_array();
    for (guint i = 0; i < order->len; i++) {
        const char *name = g_array_index(order, struct numbered, i).name;
        g_autoptr(json_t) record = load_record(course->folder, name, "vxstall-student", 2, NULL);
        if (json_get_int(record, "version") == 1)
            raise_version(record);
        if (!add_record(course, record, tables))
            return REFUSE(err, "%s/%s is damaged; remove it, and grade that student again",
                          course->folder, name);
        json_array_append_new(receipts, json_pack("O?", json_object_get(record, "receipt")));
    }
    /* Work whose order was in doubt came after all that was settled. */
    facts_end_step(course);
    for (guint i = 0; i < order->len; i++) {
        const json_t *receipt = json_array_get(receipts, i);
        if (text_or_null(receipt, "rival_digest"))
            add_other_upload(course, course->students->pdata[i], layout_of(receipt),
                             json_get_text(receipt, "rival_digest"),
                             json_get_text(receipt, "rival"));
    }
    return true;
}

static struct csv *read_table(const struct course *course, const char *name,
                              const char *const *columns, GError **err)
{
    g_autofree char *path = g_build_filename(course->folder, name, NULL);
    if (!file_exists_in(path, NULL))
        return NULL;
    g_autofree char *text = input_read_all(path, err);
    if (!text)
        return NULL;
    return csv_parse(path, text, columns, err);
}

/* The first release kept each item's points, and not the results behind them. */
static struct assessment *carried_assessment(const struct assignment *assignment,
                                             const struct rubric *rubric, const struct csv *grades,
                                             guint row)
{
    struct assessment *assessment = assessment_new(assignment, 0);
    const char *basis = csv_cell(grades, row, "basis");
    if (*basis)
        assessment->basis = g_str_equal(basis, "source") ? BASIS_SOURCE : BASIS_LOGS;
    if (!*csv_cell(grades, row, "score"))
        assessment_refuse(assessment, REFUSAL_CARRIED, csv_cell(grades, row, "status"));
    if (*csv_cell(grades, row, "flags"))
        g_ptr_array_add(assessment->flags, g_strdup(csv_cell(grades, row, "flags")));
    for (int line = 0; line < FIRST_QUESTION; line++) {
        struct part_assessment *part = &assessment->parts[line / MAX_ITEMS];
        double points;
        if (!rubric_line_name(assignment, line) || rubric->points[line] <= 0 ||
            !settings_number(csv_cell(grades, row, rubric_line_name(assignment, line)), &points))
            continue;
        part->graded = true;
        if (!part->evidence->carried)
            part->evidence->carried = g_new0(double, MAX_ITEMS);
        part->evidence->carried[line % MAX_ITEMS] = points / rubric->points[line];
    }
    g_auto(GStrv) named = text_words(csv_cell(grades, row, "mistakes"));
    for (char **id = named; *id; id++)
        if (text_matches("^[ab]:", *id))
            evidence_name(assessment->parts[**id - 'a'].evidence, *id + 2,
                          "found by an earlier release");
    return assessment;
}

static struct student *carry_row(struct course *course, const struct rubric *rubric,
                                 const struct csv *grades, guint row, const struct csv *canvas)
{
    struct identity *identity = identity_new(csv_plain(csv_cell(grades, row, "submission")));
    g_autofree char *number = text_capture("_(\\d+)$", identity->label);
    for (guint i = 0; number && canvas && i < canvas->rows->len && !identity->canvas_id; i++)
        if (g_str_equal(csv_cell(canvas, i, "ID"), number))
            identity->canvas_id = g_strdup(number);
    identity_add_key(identity, "canvas", identity->canvas_id);
    struct student *student = course_add(course, identity->label, NULL);
    course_identify(course, student, identity);
    identity_free(identity);

    g_autoptr(GPtrArray) attachments = g_ptr_array_new();
    g_autoptr(json_t) receipt = json_pack("{sb}", "late", *csv_cell(grades, row, "late") != 0);
    g_autoptr(assessment_t) assessment =
        carried_assessment(course->assignment, rubric, grades, row);
    text_add_once(
        assessment->notes,
        "an earlier release graded this; the course keeps its feedback as history/%s.1.txt",
        student->file_name);
    facts_add_measurement(course, student, add_uploads(course, student, receipt, attachments),
                          assessment);
    return student;
}

static void recover_mark(struct course *course, struct student *student, int mark,
                         const char *value)
{
    if (value && *value)
        add_mark(course, student,
                 (struct mark_fact){.work = UNKNOWN_WORK,
                                    .name = (char *)mark_name(course->assignment, mark),
                                    .value = (char *)value});
}

/* The table has the marks' points, and the feedback says which were the instructor's. */
static void recover_row(struct course *course, struct student *student, const struct csv *grades,
                        guint row)
{
    const struct assignment *assignment = course->assignment;
    g_autofree char *name = g_strconcat("feedback/", student->file_name, ".txt", NULL);
    g_autofree char *read = file_read_in(course->folder, name);
    const char *feedback = read ? read : "";
    for (int line = 0; line < RUBRIC_LINES; line++) {
        if (!rubric_line_name(assignment, line))
            continue;
        g_autofree char *sign = g_strconcat("\n[", rubric_line_name(assignment, line),
                                            "] was set by the instructor", NULL);
        if (line >= FIRST_QUESTION || strstr(feedback, sign))
            recover_mark(course, student, line,
                         csv_cell(grades, row, rubric_line_name(assignment, line)));
    }
    const char *points = csv_cell(grades, row, "score");
    if (text_matches("^.*, set by the instructor\n", feedback))
        recover_mark(course, student, MARK_OVERRIDE, points);
    g_autofree char *comment = text_capture("(?s)\nFrom the instructor: (.*?)\n\n", feedback);
    recover_mark(course, student, MARK_COMMENT, comment);

    g_autofree char *score =
        *points ? g_strconcat(points, " of ", csv_cell(grades, row, "max_score"), NULL)
                : g_strdup(csv_cell(grades, row, "status"));
    const struct export_fact export = {
        .work = UNKNOWN_WORK, .score = score, .why = "graded by an earlier release"};
    facts_add_export(course, student, &export, feedback);
}

static void recover_settings(struct course *course, const struct csv *canvas)
{
    bool part_b = false;
    bool logs = false;
    for (guint i = 0; i < course->students->len; i++) {
        const struct measurement_fact *measurement =
            work_measurement(course->students->pdata[i], UNKNOWN_WORK);
        part_b |= measurement && measurement->assessment->parts[PART_B].graded;
        logs |= measurement && measurement->assessment->basis == BASIS_LOGS;
    }
    if (course_has_work(course) && !part_b)
        facts_add_setting(course, "part", "a");
    if (logs && file_exists_in(course->folder, "measured/setup.json"))
        facts_add_setting(course, "accept", "logs");
    const char *column = canvas ? canvas->header->pdata[canvas->header->len - 1] : "";
    /* The first release copied the whole gradebook, with a column of notes at its end. */
    if (*column && !g_str_equal(column, "Notes") && !g_str_equal(column, DEFAULT_TITLE))
        facts_add_setting(course, "assignment", csv_plain(column));
}

/* For a folder without course.json, whose marks and settings show only in what it exported. */
static bool recover_exports(struct course *course, const char *rubric_text, GError **err)
{
    g_autoptr(csv_t) canvas = read_table(course, "canvas.csv", ARGV("ID"), NULL);
    bool has_records = course->students->len;
    struct rubric rubric;
    if (!rubric_parse(course->assignment, &rubric, COURSE_RUBRIC, rubric_text, err))
        return false;
    for (const char *const *name = ARGV("grades.csv", FIRST_GRADES); *name; name++) {
        g_autoptr(csv_t) grades =
            read_table(course, *name, ARGV("submission", "score", "status"), err);
        if (*err)
            return false;
        bool of_records = has_records && g_str_equal(*name, "grades.csv");
        for (guint row = 0; grades && row < grades->rows->len; row++) {
            struct student *student =
                course_find(course, "id", csv_plain(csv_cell(grades, row, "submission")));
            /* A row without a record is of a student whom the instructor has dropped. */
            if ((student != NULL) != of_records ||
                g_str_equal(csv_cell(grades, row, "status"), "missing"))
                continue;
            if (!student)
                student = carry_row(course, &rubric, grades, row, canvas);
            recover_row(course, student, grades, row);
        }
    }
    recover_settings(course, canvas);
    return true;
}

static void add_settings(struct course *course, json_t *settings)
{
    const char *name;
    json_t *value;
    json_object_foreach (settings, name, value) {
        g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);
        json_get_texts(settings, name, words);
        if (json_is_string(value))
            g_ptr_array_add(words, g_strdup(json_string_value(value)));
        if (json_is_integer(value))
            g_ptr_array_add(words,
                            g_strdup_printf("%" JSON_INTEGER_FORMAT, json_integer_value(value)));
        g_autofree char *text = text_join(words, "\n");
        facts_add_setting(course, name, text);
    }
}

static void add_course_record(struct course *course, json_t *record, const json_t *known)
{
    const struct assignment *assignment = course->assignment;
    add_settings(course, json_object_get(record, "settings"));
    /* Only a table from elsewhere made a question count that nobody has a mark for. */
    for (int question = 0; question < RUBRIC_QUESTIONS; question++)
        if (json_get_int(record, "questions") >> question & 1 &&
            json_object_size(json_object_get(record, "tables")))
            add_mark(
                course, course->everyone,
                (struct mark_fact){.name = (char *)mark_name(assignment, FIRST_QUESTION + question),
                                   .value = MARKS_COLUMN});
    const char *const lists[] = {
        [STRAY_FITS_NO_ONE] = "strays", [STRAY_FITS_SEVERAL] = "unsettled"};
    for (enum stray state = 0; state < G_N_ELEMENTS(lists); state++) {
        g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
        json_get_texts(record, lists[state], names);
        for (guint i = 0; i < names->len; i++)
            facts_add_stray(course, names->pdata[i], state);
    }
    const char *key;
    json_t *solution;
    json_object_foreach (json_object_get(known, "solutions"), key, solution) {
        g_autoptr(assessment_t) assessment = assessment_new(assignment, 0);
        read_prints(assessment, solution);
        for (enum part part = 0; part < PART_COUNT; part++)
            assessment->parts[part].normal_digest =
                g_strdup(text_or_null(solution, part_names[part]));
        facts_add_solution(course, json_get_text(solution, "label"), assessment, true);
    }
}

/* The folder's rubric, roster and variant go on as if each had been named on the command line. */
static bool add_files(struct course *course, const char *rubric, GError **err)
{
    g_autofree char *variant = convert_variant(course->folder);
    g_autofree char *source =
        variant ? assignment_read(course->assignment, COURSE_RUBRIC, NULL, err) : g_strdup(rubric);
    g_autofree char *roster = file_read_in(course->folder, ROSTER_COPY);
    g_autofree char *valid = roster ? g_utf8_make_valid(roster, -1) : NULL;
    facts_add_setting(course, "variant", variant ? SETTING_KEPT : NULL);
    facts_add_setting(course, "rubric", variant ? NULL : rubric);
    facts_add_setting(course, SETTING_RUBRIC_SOURCE, source);
    facts_add_setting(course, "gradebook", valid);
    facts_add_setting(course, SETTING_TITLE, course_setting(course, "assignment"));
    facts_add_setting(course, SETTING_PARTS, course_setting(course, "part"));
    return source != NULL;
}

bool convert_course(const struct assignment *assignment, const char *folder,
                    struct database *database, GError **err)
{
    g_autoptr(course_t) course = course_new(assignment, folder, database);
    g_autoptr(json_t) record = load_record(folder, COURSE_RECORD, "vxstall-course", 1, err);
    g_autoptr(json_t) known =
        *err ? NULL : load_record(folder, KNOWN_RECORD, "vxstall-known", 1, err);
    if (*err)
        return false;
    g_autofree char *home = g_build_filename(folder, COURSE_RUBRIC, NULL);
    g_autofree char *rubric = file_exists_in(home, NULL)
                                  ? tidy_read(home, err)
                                  : assignment_read(assignment, COURSE_RUBRIC, NULL, err);
    if (!rubric)
        return false;
    if (!add_records(course, json_object_get(record, "tables"), err))
        return false;
    if (record)
        add_course_record(course, record, known);
    else if (!recover_exports(course, rubric, err))
        return false;
    if (!add_files(course, rubric, err))
        return false;
    return database_check(database, err);
}

bool convert_put_away(const char *folder, GError **err)
{
    for (const char *const *name = ARGV("class", COURSE_RECORD, KNOWN_RECORD, ROSTER_COPY); *name;
         name++) {
        g_autofree char *from = g_build_filename(folder, *name, NULL);
        g_autofree char *place = g_build_filename(folder, PUT_AWAY, NULL);
        g_autofree char *to = g_build_filename(place, *name, NULL);
        if (!file_exists_in(from, NULL) || file_exists_in(to, NULL))
            continue;
        if (!file_make_folder(place, err))
            return false;
        if (rename(from, to) != 0)
            return FAIL_ERRNO(err, from);
    }
    return true;
}

/* The diff of source, or the credits of logs. */
static char *outline(const struct assessment *assessment, const char *diff)
{
    GString *out = g_string_new(diff);
    for (enum part part = 0; part < PART_COUNT && assessment->basis == BASIS_LOGS; part++)
        for (int item = 0; item < assessment->assignment->item_count; item++)
            g_string_append_printf(out, "%.3f ",
                                   evidence_item_credit(assessment->parts[part].evidence, item, 0));
    return g_string_free(out, false);
}

bool convert_is_same_work(const struct course *course, const struct measurement_fact *before,
                          const struct assessment *now)
{
    if (!g_str_equal(before->work, UNKNOWN_WORK))
        return false;
    /* The first release kept nothing to compare with. */
    if (before->assessment->parts[PART_A].evidence->carried)
        return true;
    g_autofree char *diff = facts_diff(course, before);
    g_autofree char *old = outline(before->assessment, diff);
    g_autofree char *new = outline(now, now->diff);
    return g_str_equal(old, new);
}
