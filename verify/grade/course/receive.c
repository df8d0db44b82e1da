#include "grade/course/receive.h"

#include "base/text.h"
#include "grade/course/convert.h"
#include "grade/course/facts.h"
#include "grade/course/marks.h"
#include "grade/course/work.h"
#include "grade/download/deliver.h"
#include "vortex/job/command.h"

struct receiving {
    const struct reception *reception;
    GHashTable *chosen; /* a student -> the uploads of this run that are to count */
    GPtrArray *entries; /* that wait for a measurement */
};

/* The particulars are the instructor's alone. */
static void note_fault(const struct reception *reception, struct student *student,
                       const char *message)
{
    progress("vxstall: %s was not graded: %s", student->identity->label, message);
    g_hash_table_insert(reception->faults, student, g_strdup(message));
}

/* A score stays until the same work has been measured to the end again. */
static void add_measurement(const struct reception *reception, struct student *student,
                            const char *work, const struct assessment *assessment)
{
    const struct measurement_fact *last = work_measurement(student, work);
    bool inconclusive = assessment->refusal ? refusal_is_ours(assessment->refusal) ||
                                                  assessment->refusal == REFUSAL_ONLY_LOGS
                                            : assessment_is_pending(assessment);
    if (!inconclusive || !last || !assessment_is_scored(last->assessment))
        facts_add_measurement(reception->course, student, work, assessment);
    else if (refusal_is_ours(assessment->refusal) &&
             !g_hash_table_contains(reception->faults, student))
        note_fault(reception, student, refusal_reasons[assessment->refusal]);
}

void receive_result(const struct reception *reception, const struct entry *entry)
{
    if (entry->assessment->refusal || !assessment_is_pending(entry->assessment))
        add_measurement(reception, entry->owner, entry->work, entry->assessment);
}

static const struct upload_fact *last_from(const struct course *course,
                                           const struct student *student, const char *origin)
{
    for (guint i = student->uploads->len; i-- > 0;) {
        const struct upload_fact *upload = student->uploads->pdata[i];
        if (course_is_same_path(course, upload->step, upload->origin, origin))
            return upload;
    }
    return NULL;
}

/* Whether the course system shows that the student has uploaded since. */
static bool is_outdated(const struct student *student, const struct upload_fact *upload)
{
    for (guint i = 0; i < student->uploads->len; i++)
        if (upload_follows(student->uploads->pdata[i], upload))
            return true;
    return false;
}

static bool repeats(const struct upload_fact *upload, const struct upload_fact *last)
{
    return last && g_str_equal(last->work, upload->work) && last->layout == upload->layout &&
           last->order == upload->order && last->late == upload->late &&
           !g_strcmp0(last->time, upload->time) && g_str_equal(last->origin, upload->origin) &&
           last->attachments->len == upload->attachments->len;
}

static void choose(const struct receiving *receiving, struct student *student, int upload)
{
    if (!g_hash_table_contains(receiving->chosen, student))
        g_hash_table_insert(receiving->chosen, student, g_array_new(false, false, sizeof upload));
    GArray *uploads = g_hash_table_lookup(receiving->chosen, student);
    g_array_append_val(uploads, upload);
}

/* Returns whether the upload may count. */
static bool add_upload(const struct receiving *receiving, struct student *student,
                       const struct batch *batch, const struct upload_fact *upload)
{
    const struct reception *reception = receiving->reception;
    const struct upload_fact *last = last_from(reception->course, student, upload->origin);
    int id =
        repeats(upload, last) ? last->id : facts_add_upload(reception->course, student, upload);
    /* What a folder holds now is later than what it held before. */
    bool changed_in_place = last && !batch->download->is_zip && last->order == upload->order &&
                            !g_str_equal(last->work, upload->work);
    bool chosen = batch->layout == LAYOUT_NONE || changed_in_place ||
                  g_hash_table_contains(reception->latest, student);
    if (chosen)
        choose(receiving, student, id);
    return chosen || !is_outdated(student, upload);
}

/* Marks for work whose contents the course did not know go on, if this is that work. */
static void confirm_if_same(struct course *course, struct student *student,
                            const struct measurement_fact *before, const struct entry *entry,
                            const char *origin)
{
    const struct mark_fact mark = {.work = entry->work,
                                   .name = MARKS_CONFIRM,
                                   .value = MARKS_CONFIRMED,
                                   .source = (char *)origin,
                                   .version = -1};
    if (before && student->marks->len && convert_is_same_work(course, before, entry->assessment))
        facts_add_mark(course, student, &mark);
}

static void add_fault(const struct reception *reception, struct student *student, const char *work,
                      const char *message)
{
    g_autoptr(assessment_t) assessment = assessor_fault(reception->assessor);
    note_fault(reception, student, message);
    add_measurement(reception, student, work, assessment);
}

/* That it came is a fact even where it could not be read, if the names show it to be new. */
static void take_unread(const struct receiving *receiving, struct student *student,
                        struct upload_fact *upload, const char *message)
{
    const struct reception *reception = receiving->reception;
    bool is_new = true;
    for (guint i = 0; i < student->uploads->len; i++)
        is_new &= upload_follows(upload, student->uploads->pdata[i]);
    if (!is_new) {
        note_fault(reception, student, message);
        return;
    }
    g_autofree char *work = g_strdup_printf(UNKNOWN_WORK "-%d", facts_step(reception->course));
    upload->work = work;
    facts_add_upload(reception->course, student, upload);
    upload->work = NULL;
    add_fault(reception, student, work, message);
}

static void take_change(const struct receiving *receiving, struct student *student,
                        const struct batch *batch, struct upload_fact *upload,
                        struct change *change)
{
    const struct reception *reception = receiving->reception;
    struct course *course = reception->course;
    const struct measurement_fact *before =
        marks_of(receiving->reception->course->assignment, student).stale
            ? NULL
            : work_measurement(student, work_at(student, STEP_NOW));
    upload->work = change->digest;
    upload->damaged = ledger_refusal(change->ledger, false) == REFUSAL_UNREADABLE;
    if (!add_upload(receiving, student, batch, upload))
        return;
    if (g_hash_table_contains(reception->as_is, student) &&
        !student_decision(student, DECISION_AS_IS, upload->work))
        facts_add_decision(course, student, DECISION_AS_IS, upload->work, NULL);
    const struct assess_choices choices = {
        .as_is = student_decision(student, DECISION_AS_IS, upload->work) != NULL,
        .again = g_hash_table_contains(reception->regrade, student)};
    g_autoptr(GError) error = NULL;
    g_autoptr(entry_t) entry = assessor_take(reception->assessor, change, choices, &error);
    if (!entry) {
        if (!process_interruption())
            add_fault(reception, student, upload->work, error->message);
        return;
    }
    entry->owner = student;
    confirm_if_same(course, student, before, entry, upload->origin);
    add_measurement(reception, student, upload->work, entry->assessment);
    if (entry_waits(entry))
        g_ptr_array_add(receiving->entries, g_steal_pointer(&entry));
}

static bool on_handin(const struct batch *batch, const struct handin *handin, const GError *fault,
                      void *data, GError **err)
{
    const struct receiving *receiving = data;
    const struct reception *reception = receiving->reception;
    g_autofree char *origin = g_utf8_make_valid(batch->download->path, -1);
    for (guint p = 0; p < handin->people->len && !process_interruption(); p++) {
        struct student *student =
            g_hash_table_lookup(reception->enrolment->students, handin->people->pdata[p]);
        struct upload_fact upload = {.origin = origin,
                                     .layout = batch->layout,
                                     .order = handin->order,
                                     .time = handin->time,
                                     .late = handin->late,
                                     .attachments = handin->attachments};
        g_autoptr(GError) error = fault ? g_error_copy(fault) : NULL;
        g_autoptr(change_t) change =
            error ? NULL : assessor_read(reception->assessor, handin, &error);
        if (change)
            take_change(receiving, student, batch, &upload, change);
        else if (!process_interruption())
            take_unread(receiving, student, &upload, error->message);
    }
    if (!process_goes_on(err))
        return false;
    return database_check(reception->course->database, err);
}

static const struct upload_fact *upload_by_id(const struct student *student, int id)
{
    for (guint i = 0; i < student->uploads->len; i++)
        if (((struct upload_fact *)student->uploads->pdata[i])->id == id)
            return student->uploads->pdata[i];
    return NULL;
}

/* A choice is a fact only where other work would count without it. */
static void add_choices(struct course *course, struct student *student, const GArray *ids)
{
    struct latest latest = work_latest(student, STEP_NOW);
    bool matters = latest.other != NULL;
    for (guint i = 0; i < ids->len; i++)
        matters |= !g_str_equal(upload_by_id(student, g_array_index(ids, int, i))->work,
                                latest.upload->work);
    for (guint i = 0; i < ids->len && matters; i++) {
        const struct upload_fact *upload = upload_by_id(student, g_array_index(ids, int, i));
        g_autofree char *id = g_strdup_printf("%d", upload->id);
        facts_add_decision(course, student, DECISION_LATEST, upload->work, id);
    }
}

bool receive_all(const struct reception *reception, GError **err)
{
    g_autoptr(GHashTable) chosen =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    g_autoptr(GPtrArray) entries = g_ptr_array_new_with_free_func((GDestroyNotify)entry_free);
    struct receiving receiving = {.reception = reception, .chosen = chosen, .entries = entries};
    const GPtrArray *batches = reception->enrolment->batches;
    for (guint i = 0; i < batches->len; i++)
        if (!batch_deliver(batches->pdata[i], reception->assessor->scratch, on_handin, &receiving,
                           err))
            return false;
    const GPtrArray *students = reception->course->students;
    for (guint i = 0; i < students->len; i++)
        if (g_hash_table_contains(chosen, students->pdata[i]))
            add_choices(reception->course, students->pdata[i],
                        g_hash_table_lookup(chosen, students->pdata[i]));
    g_ptr_array_set_free_func(entries, NULL);
    for (guint i = 0; i < entries->len; i++) {
        struct entry *entry = entries->pdata[i];
        struct latest latest = work_latest(entry->owner, STEP_NOW);
        if (!latest.other && g_str_equal(latest.upload->work, entry->work))
            assessor_add(reception->assessor, entry);
        else
            entry_free(entry);
    }
    return true;
}

/* The latest time that the course has for any of the student's work, or NULL. */
static const char *last_time(const struct student *student)
{
    const char *last = NULL;
    for (guint i = 0; i < student->uploads->len; i++) {
        const char *time = ((struct upload_fact *)student->uploads->pdata[i])->time;
        last = g_strcmp0(time, last) > 0 ? time : last;
    }
    const struct decision_fact *shown = student_decision(student, DECISION_TIME, NULL);
    return shown && g_strcmp0(shown->value, last) > 0 ? shown->value : last;
}

void receive_times(struct course *course, const struct roster *roster)
{
    for (guint i = 0; i < roster->members->len; i++) {
        const struct member_row *member = roster->members->pdata[i];
        struct student *student = member->student;
        struct latest latest = work_latest(student, STEP_NOW);
        if (!latest.upload || latest.other || latest.upload->layout != LAYOUT_MOODLE ||
            roster_place(roster, student).listing != LISTING_LISTED)
            continue;
        /* A worksheet that still has the time of the work before is older than this one. */
        if (!work_timing(student, latest.upload->work).time &&
            g_strcmp0(member->time, last_time(student)) > 0)
            facts_add_decision(course, student, DECISION_TIME, latest.upload->work, member->time);
    }
}
