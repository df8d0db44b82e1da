#include "grade/course/convert.h"

#include "base/csv.h"
#include "base/file.h"
#include "base/record.h"
#include "base/text.h"
#include "base/tidy.h"
#include "grade/course/earlier.h"
#include "grade/course/facts.h"
#include "grade/course/marks.h"
#include "grade/course/recover.h"
#include "grade/course/rubric_file.h"
#include "grade/course/work.h"
#include "grade/download/attachment.h"

#include <stdio.h>

#define ROSTER_COPY "roster.csv"
#define ARCHIVE_FOLDER "history/earlier-release"
#define EARLIER_WORK "earlier" /* to which a stale mark was given */

bool convert_recognises(const char *folder)
{
    return earlier_has_records(folder) || recover_finds_exports(folder);
}

char *convert_variant(const char *folder)
{
    if (!file_exists_in(folder, "variant/" ASSIGNMENT_FILE))
        return NULL;
    return g_build_filename(folder, "variant", NULL);
}

/* Drops the keys that are no longer used. Returns the anonymous uploads that they numbered. */
static GPtrArray *remove_old_keys(struct identity *identity)
{
    GPtrArray *attachments = g_ptr_array_new_with_free_func(g_free);
    for (guint i = identity->keys->len; i-- > 0;) {
        const char *key = identity->keys->pdata[i];
        bool numbers_upload = text_skip(&key, "upload:");
        if (numbers_upload)
            g_ptr_array_add(attachments, attachment_new(key, "?.?"));
        if (numbers_upload || g_str_has_prefix(key, "label:"))
            g_ptr_array_remove_index(identity->keys, i);
    }
    return attachments;
}

static enum layout layout_of(const struct earlier_receipt *receipt)
{
    int layout = text_index(layout_names, LAYOUT_NONE, receipt->system);
    return layout < 0 ? LAYOUT_NONE : (enum layout)layout;
}

static void add_other_upload(struct course *course, struct student *student, enum layout layout,
                             char *work, char *origin)
{
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    const struct upload_fact upload = {
        .work = work, .origin = origin, .layout = layout, .attachments = none};
    facts_add_upload(course, student, &upload);
}

/* Returns the work that counts. */
static const char *add_uploads(struct course *course, struct student *student,
                               const struct earlier_receipt *receipt, GPtrArray *attachments)
{
    for (guint i = 0; i < receipt->replaced_work->len; i++)
        add_other_upload(course, student, layout_of(receipt), receipt->replaced_work->pdata[i],
                         EARLIER_RELEASE);
    if (receipt->replaced_time)
        facts_add_decision(course, student, DECISION_TIME, EARLIER_WORK, receipt->replaced_time);
    if (receipt->attachment_name)
        g_ptr_array_add(attachments,
                        attachment_new(receipt->attachment_number, receipt->attachment_name));
    const struct upload_fact upload = {.work = receipt->work ? receipt->work : UNKNOWN_WORK,
                                       .origin =
                                           receipt->origin ? receipt->origin : EARLIER_RELEASE,
                                       .layout = layout_of(receipt),
                                       .order = (uint64_t)receipt->order,
                                       .time = receipt->time,
                                       .late = receipt->late,
                                       .attachments = attachments};
    int id = facts_add_upload(course, student, &upload);
    g_autofree char *chosen = g_strdup_printf("%d", id);
    if (receipt->replaced_work->len)
        facts_add_decision(course, student, DECISION_LATEST, upload.work, chosen);
    if (receipt->as_is)
        facts_add_decision(course, student, DECISION_AS_IS, upload.work, NULL);
    return upload.work;
}

/* cells may be NULL. */
static void add_table_cells(struct course *course, struct student *student, const GPtrArray *cells)
{
    for (guint i = 0; cells && i < cells->len; i++) {
        const struct earlier_cell *cell = cells->pdata[i];
        const char *value = csv_plain(cell->value);
        if (g_str_equal(cell->column, MARKS_CONFIRM))
            value = marks_confirmation(value);
        facts_replace_mark(course, student,
                           (struct mark_fact){.work = EARLIER_WORK,
                                              .name = cell->column,
                                              .value = (char *)value,
                                              .source = cell->table});
    }
}

/* The marks in force replace what the tables held, and erase it where there is none. */
static void add_marks(struct course *course, struct student *student, const GPtrArray *marks)
{
    for (int mark = 0; mark < MARK_COUNT; mark++) {
        const char *name = mark_name(course->assignment, mark);
        if (!name)
            continue;
        const struct earlier_mark *given = record_find(marks, name);
        g_autofree char *present = cell_text(course->assignment, student, name, STEP_NOW);
        if (!given && !*present)
            continue;
        bool stale = given && given->stale;
        const char *work = stale ? EARLIER_WORK : work_at(student, STEP_NOW);
        facts_replace_mark(course, student,
                           (struct mark_fact){.work = (char *)work,
                                              .name = (char *)name,
                                              .value = given ? given->value : "",
                                              .source = EARLIER_RELEASE});
    }
}

static void add_exports(struct course *course, struct student *student, const GPtrArray *exports)
{
    for (guint i = 0; i < exports->len; i++) {
        const struct earlier_export *earlier = exports->pdata[i];
        g_autofree char *name = g_strdup_printf("history/%s.%u.txt", student->file_name, i + 1);
        g_autofree char *feedback = file_read_in(course->folder, name);
        struct export_fact export = {.time = earlier->time,
                                     .work = earlier->work,
                                     .score = earlier->score,
                                     .why = earlier->why,
                                     .grounds = earlier->grounds};
        if (!export.work && student->uploads->len)
            export.work = UNKNOWN_WORK;
        facts_add_export(course, student, &export, text_or_empty(feedback));
    }
}

static void add_student(struct course *course, struct earlier_student *record, GHashTable *cells)
{
    g_autoptr(GPtrArray) attachments = remove_old_keys(record->identity);
    struct student *student = course_add(course, record->identity->label, record->file_name);
    course_identify(course, student, record->identity);
    facts_add_identity(course, student);
    if (record->assessment) {
        const char *work = add_uploads(course, student, &record->receipt, attachments);
        facts_add_measurement(course, student, work, record->assessment);
    }
    add_table_cells(course, student, g_hash_table_lookup(cells, student->file_name));
    add_marks(course, student, record->marks);
    if (record->extension)
        facts_add_decision(course, student, DECISION_EXTENSION, NULL, record->extension);
    add_exports(course, student, record->exports);
}

/* Work whose order was in doubt came after all that was settled, so it has a step of its own. */
static void add_conflicting_uploads(struct course *course, const GPtrArray *records)
{
    facts_end_step(course);
    for (guint i = 0; i < records->len; i++) {
        const struct earlier_student *record = records->pdata[i];
        const struct earlier_receipt *receipt = &record->receipt;
        if (receipt->conflicting_work)
            add_other_upload(course, course->students->pdata[i], layout_of(receipt),
                             receipt->conflicting_work, receipt->conflicting_origin);
    }
}

static bool add_students(struct course *course, const struct earlier_course *earlier, GError **err)
{
    g_autoptr(GPtrArray) paths = earlier_student_paths(course->folder, err);
    if (!paths)
        return false;
    g_autoptr(GPtrArray) records =
        g_ptr_array_new_with_free_func((GDestroyNotify)earlier_student_free);
    for (guint i = 0; i < paths->len; i++) {
        struct earlier_student *record =
            earlier_student_load(course->assignment, paths->pdata[i], err);
        if (!record)
            return false;
        add_student(course, record, earlier->cells);
        /* The assessments of a large class are too much to keep in memory. */
        g_clear_pointer(&record->assessment, assessment_unref);
        g_ptr_array_add(records, record);
    }
    add_conflicting_uploads(course, records);
    return true;
}

static void add_questions(struct course *course, int64_t questions)
{
    for (int question = 0; question < RUBRIC_QUESTIONS; question++) {
        const char *name = mark_name(course->assignment, FIRST_QUESTION + question);
        if (questions & (1 << question))
            facts_replace_mark(course, course->everyone,
                               (struct mark_fact){.name = (char *)name,
                                                  .value = MARKS_COLUMN,
                                                  .source = EARLIER_RELEASE});
    }
}

static void add_solution(struct course *course, const struct earlier_solution *solution)
{
    g_autoptr(assessment_t) assessment = assessment_new(course->assignment, 0);
    g_array_append_vals(assessment->fingerprints, solution->fingerprints->data,
                        solution->fingerprints->len);
    for (enum part part = 0; part < PART_COUNT; part++)
        assessment->parts[part].normal_digest = g_strdup(solution->normal_digests[part]);
    facts_add_solution(course, solution->label, assessment, true);
}

static void add_course_record(struct course *course, const struct earlier_course *earlier)
{
    for (guint i = 0; i < earlier->settings->len; i++) {
        const struct earlier_setting *setting = earlier->settings->pdata[i];
        facts_add_setting(course, setting->name, setting->value);
    }
    /* Only a table from elsewhere made a question count that nobody has a mark for. */
    if (earlier->has_tables)
        add_questions(course, earlier->questions);
    for (guint i = 0; i < earlier->unmatched_files->len; i++)
        facts_add_file_match(course, earlier->unmatched_files->pdata[i], MATCHES_NO_ONE);
    for (guint i = 0; i < earlier->ambiguous_files->len; i++)
        facts_add_file_match(course, earlier->ambiguous_files->pdata[i], MATCHES_SEVERAL);
    for (guint i = 0; i < earlier->solutions->len; i++)
        add_solution(course, earlier->solutions->pdata[i]);
}

/* The folder's rubric, roster and variant go on as if each had been named on the command line. */
static bool add_files(struct course *course, const char *rubric, GError **err)
{
    g_autofree char *variant = convert_variant(course->folder);
    if (variant) {
        g_autofree char *source = assignment_read(course->assignment, COURSE_RUBRIC, NULL, err);
        if (!source)
            return false;
        facts_add_setting(course, "variant", SETTING_KEPT);
        facts_add_setting(course, "rubric", NULL);
        facts_add_setting(course, SETTING_RUBRIC_SOURCE, source);
    } else {
        facts_add_setting(course, "variant", NULL);
        facts_add_setting(course, "rubric", rubric);
        facts_add_setting(course, SETTING_RUBRIC_SOURCE, rubric);
    }
    g_autofree char *roster = file_read_in(course->folder, ROSTER_COPY);
    g_autofree char *valid = roster ? g_utf8_make_valid(roster, -1) : NULL;
    facts_add_setting(course, "gradebook", valid);
    facts_add_setting(course, SETTING_TITLE, course_setting(course, "assignment"));
    facts_add_setting(course, SETTING_PARTS, course_setting(course, "part"));
    return true;
}

static char *read_rubric(const struct course *course, GError **err)
{
    g_autofree char *path = g_build_filename(course->folder, COURSE_RUBRIC, NULL);
    if (file_exists_in(path, NULL))
        return tidy_read(path, err);
    return assignment_read(course->assignment, COURSE_RUBRIC, NULL, err);
}

bool convert_course(const struct assignment *assignment, const char *folder,
                    struct database *database, GError **err)
{
    g_autoptr(course_t) course = course_new(assignment, folder, database);
    g_autoptr(earlier_course_t) earlier = earlier_course_load(folder, err);
    if (!earlier)
        return false;
    g_autofree char *rubric = read_rubric(course, err);
    if (!rubric)
        return false;
    if (!add_students(course, earlier, err))
        return false;
    if (earlier->recorded)
        add_course_record(course, earlier);
    else if (!recover_from_exports(course, rubric, err))
        return false;
    if (!add_files(course, rubric, err))
        return false;
    return database_check(database, err);
}

bool convert_put_away(const char *folder, GError **err)
{
    static const char *const names[] = {EARLIER_STUDENTS_FOLDER, EARLIER_COURSE_FILE,
                                        EARLIER_SOLUTIONS_FILE, ROSTER_COPY};
    g_autofree char *archive = g_build_filename(folder, ARCHIVE_FOLDER, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *from = g_build_filename(folder, names[i], NULL);
        g_autofree char *to = g_build_filename(archive, names[i], NULL);
        if (!file_exists_in(from, NULL) || file_exists_in(to, NULL))
            continue;
        if (!file_make_folder(archive, err))
            return false;
        if (rename(from, to) != 0)
            return FAIL_ERRNO(err, from);
    }
    return true;
}

/* The diff of source, or the credits of logs. */
static char *comparable_text(const struct assessment *assessment, const char *diff)
{
    GString *out = g_string_new(diff);
    if (assessment->basis != BASIS_LOGS)
        return g_string_free(out, false);
    for (enum part part = 0; part < PART_COUNT; part++)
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
    g_autofree char *old = comparable_text(before->assessment, diff);
    g_autofree char *new = comparable_text(now, now->diff);
    return g_str_equal(old, new);
}
