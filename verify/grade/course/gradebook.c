#include "grade/course/gradebook.h"

#include "base/file.h"
#include "base/text.h"
#include "grade/course/marks.h"
#include "grade/course/marks_table.h"
#include "grade/evidence/copies.h"

#define MAX_NOT_UNDERSTOOD 3 /* among the flags; the feedback has them all */
#define MAX_QUOTED 30        /* characters of a disputed mark */

static void row_clear(void *row)
{
    g_ptr_array_unref(((struct row *)row)->remarks);
}

static const char *extension_of(const struct gradebook_settings *settings,
                                const struct student *student)
{
    if (settings->extensions && g_hash_table_contains(settings->extensions, student))
        return g_hash_table_lookup(settings->extensions, student);
    const struct decision_fact *granted = student_decision(student, DECISION_EXTENSION, NULL);
    return granted ? granted->value : NULL;
}

static void remark_on_listing(const struct row *row)
{
    static const char *const listings[] = {
        [LISTING_ABSENT] = "not in the gradebook",
        [LISTING_EXCUSED] = "is excused in the gradebook, which is left so",
        [LISTING_AMBIGUOUS] =
            "does not match exactly one row of the gradebook alone, and is left out",
    };
    if (row->place.listing == LISTING_OTHER_NAME)
        text_add_once(row->remarks,
                      "has the number of '%s' in the gradebook, and is left out; if that is the "
                      "same person, correct the name there and pass it again",
                      row->place.member->identity->name);
    else if (row->place.listing != LISTING_LISTED)
        text_add_once(row->remarks, "%s", listings[row->place.listing]);
}

static const char *advice_on_lateness(const struct late_rule *rule, struct timing timing)
{
    if (late_lacks_zone(rule, timing.time))
        return "its time has a zone, so give --due one too";
    if (timing.time && !rule->due)
        return "give --due";
    return "enter the days under days_late in " COURSE_MARKS ", or 0";
}

static struct row derive_row(const struct gradebook *gradebook,
                             const struct gradebook_settings *settings, struct student *student)
{
    struct row row = {.student = student,
                      .latest = work_latest(student, STEP_NOW),
                      .marks = marks_of(gradebook->course->assignment, student),
                      .place = roster_place(settings->roster, student),
                      .remarks = g_ptr_array_new_with_free_func(g_free)};
    const char *work = row.latest.upload ? row.latest.upload->work : NULL;
    row.measurement = work_measurement(student, work);

    struct timing timing = work_timing(student, work);
    timing.extension = extension_of(settings, student);
    if (row.place.listing == LISTING_LISTED)
        timing.granted_due = row.place.member->due;

    row.grade.assignment = gradebook->rules.assignment;
    row.grade.label = student->identity->label;
    if (work)
        row.grade.assessment =
            row.measurement ? row.measurement->assessment : gradebook->unmeasured;
    row.grade.score = score_compute(&gradebook->rules, row.grade.assessment, &row.marks,
                                    row.latest.other != NULL, timing);
    if (!row.marks.stale && !row.marks.disputed)
        row.grade.comment = row.marks.cells[MARK_COMMENT];

    if (settings->roster && work)
        remark_on_listing(&row);
    if (row.grade.score.state == SCORE_LATENESS_UNKNOWN)
        text_add_once(row.remarks, "%s", advice_on_lateness(&gradebook->rules.late, timing));
    return row;
}

static GArray *find_copies(const struct gradebook *gradebook)
{
    g_autoptr(GArray) sources = g_array_new(false, false, sizeof(struct source));
    const GPtrArray *solutions = gradebook->course->solutions;
    for (guint i = 0; i < solutions->len; i++) {
        const struct solution_fact *solution = solutions->pdata[i];
        struct source source = {.id = solution->label, .assessment = solution->assessment};
        g_array_append_val(sources, source);
    }
    for (guint i = 0; i < gradebook->rows->len; i++) {
        const struct row *row = gradebook_row(gradebook, i);
        struct source source = {.id = row->grade.label,
                                .group = row->student->identity->group,
                                .assessment = row->grade.assessment,
                                .remarks = row->remarks,
                                .number = i};
        if (source.assessment && source.assessment->basis == BASIS_SOURCE)
            g_array_append_val(sources, source);
    }
    return copies_find(sources);
}

struct gradebook *gradebook_new(struct course *course, const struct gradebook_settings *settings)
{
    struct gradebook *gradebook = g_new(struct gradebook, 1);
    *gradebook =
        (struct gradebook){.course = course,
                           .rules = settings->rules,
                           .roster = settings->roster,
                           .title = settings->title,
                           .rows = g_array_new(false, false, sizeof(struct row)),
                           .unmeasured = assessment_new(course->assignment, settings->rules.parts)};
    g_array_set_clear_func(gradebook->rows, row_clear);
    gradebook->unmeasured->parts[PART_A].pending = true;
    gradebook->rules.questions = marks_questions(course);
    gradebook->maximum = score_maximum(&gradebook->rules);
    for (guint i = 0; i < course->students->len; i++) {
        struct row row = derive_row(gradebook, settings, course->students->pdata[i]);
        g_array_append_val(gradebook->rows, row);
    }
    gradebook->copies = find_copies(gradebook);
    return gradebook;
}

void gradebook_free(struct gradebook *gradebook)
{
    g_array_unref(gradebook->rows);
    g_array_unref(gradebook->copies);
    assessment_unref(gradebook->unmeasured);
    g_free(gradebook);
}

struct row *gradebook_row(const struct gradebook *gradebook, guint index)
{
    return &g_array_index(gradebook->rows, struct row, index);
}

static void add_all(GPtrArray *all, const GPtrArray *texts)
{
    for (guint i = 0; i < texts->len; i++)
        g_ptr_array_add(all, g_strdup(texts->pdata[i]));
}

static void add_files_not_understood(GPtrArray *all, const struct ledger *ledger)
{
    for (guint i = 0; i < ledger->entries->len && all->len < MAX_NOT_UNDERSTOOD; i++) {
        const struct ledger_entry *entry = ledger->entries->pdata[i];
        if (entry->status == FILE_NOT_UNDERSTOOD)
            g_ptr_array_add(all, ledger_describe(entry));
    }
}

static void add_disputes(const struct assignment *assignment, GPtrArray *all,
                         const struct student *student)
{
    for (int mark = 0; mark < MARK_COUNT; mark++) {
        if (!mark_name(assignment, mark))
            continue;
        g_auto(cell_t) cell = cell_at(assignment, student, mark_name(assignment, mark), STEP_NOW);
        g_autoptr(GPtrArray) values = g_ptr_array_new_with_free_func(g_free);
        for (guint i = 0; i < cell.edits->len; i++) {
            const struct mark_fact *edit = cell.edits->pdata[i];
            g_autofree char *value = g_strdelimit(text_shorten(edit->value, MAX_QUOTED), "\n", ' ');
            text_add_once(values, "'%s' in %s", value, file_base_name(edit->source));
        }
        g_autofree char *text = text_join(values, " and ");
        if (cell.edits->len > 1)
            text_add_once(all, "%s is %s; enter the right one in " COURSE_MARKS,
                          mark_name(assignment, mark), text);
    }
}

static void add_conflicting_uploads(GPtrArray *all, const struct row *row)
{
    const struct upload_fact *first = row->latest.upload;
    const struct upload_fact *second = row->latest.other;
    if (first->id > second->id) {
        first = row->latest.other;
        second = row->latest.upload;
    }
    text_add_once(all, "%s and %s have different work; pass the later one again with --latest '%s'",
                  file_base_name(first->origin), file_base_name(second->origin), row->grade.label);
}

char *row_flags(const struct row *row)
{
    const struct assessment *assessment = row->grade.assessment;
    const struct score *score = &row->grade.score;
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func(g_free);
    if (assessment)
        add_files_not_understood(all, assessment->ledger);
    if (score->refusal == REFUSAL_NOT_UNDERSTOOD)
        text_add_once(all, "--as-is '%s' grades what was understood", row->grade.label);
    if (score->refusal == REFUSAL_ONLY_LOGS)
        text_add_once(all, "--accept logs lets logs earn marks");
    if (score->refusal == REFUSAL_UNORDERED)
        text_add_once(all, "pass the later one alone, with --latest '%s'", row->grade.label);
    if (row->latest.other)
        add_conflicting_uploads(all, row);
    if (score->penalty > 0) {
        g_autofree char *late = late_text(score->lateness);
        text_add_once(all, "%g point%s taken off for %s", score->penalty,
                      score->penalty == 1 ? " is" : "s are", late);
    }
    if (row->marks.disputed)
        add_disputes(row->grade.assignment, all, row->student);
    if (row->marks.stale)
        text_add_once(all, "change them in " COURSE_MARKS ", or put yes under " MARKS_CONFIRM);
    if (assessment) {
        add_all(all, assessment->ledger->notes);
        add_all(all, assessment->flags);
    }
    add_all(all, row->remarks);
    return text_join(all, "; ");
}
