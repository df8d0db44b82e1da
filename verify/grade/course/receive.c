#include "grade/course/receive.h"

#include "base/text.h"
#include "grade/course/convert.h"
#include "grade/course/facts.h"
#include "grade/course/marks.h"
#include "grade/course/work.h"
#include "grade/download/deliver.h"
#include "vortex/job/command.h"

struct receiver {
    const struct receive_request *request;
    GHashTable *chosen; /* a student -> the uploads of this run that are to count */
    GPtrArray *entries; /* that wait for a measurement */
};

/* Only the instructor is told the message. */
static void note_fault(const struct receive_request *request, struct student *student,
                       const char *message)
{
    progress("vxstall: %s was not graded: %s", student->identity->label, message);
    g_hash_table_insert(request->faults, student, g_strdup(message));
}

static bool is_inconclusive(const struct assessment *assessment)
{
    if (!assessment->refusal)
        return assessment_is_pending(assessment);
    return refusal_is_ours(assessment->refusal) || assessment->refusal == REFUSAL_ONLY_LOGS;
}

/* A score stays until the same work has been measured to the end again. */
static void add_measurement(const struct receive_request *request, struct student *student,
                            const char *work, const struct assessment *assessment)
{
    const struct measurement_fact *last = work_measurement(student, work);
    bool has_score = last && assessment_is_scored(last->assessment);
    if (!has_score || !is_inconclusive(assessment)) {
        facts_add_measurement(request->course, student, work, assessment);
        return;
    }
    if (refusal_is_ours(assessment->refusal) && !g_hash_table_contains(request->faults, student))
        note_fault(request, student, refusal_reasons[assessment->refusal]);
}

void receive_result(const struct receive_request *request, const struct entry *entry)
{
    if (entry->assessment->refusal || !assessment_is_pending(entry->assessment))
        add_measurement(request, entry->owner, entry->work, entry->assessment);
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
    if (!last)
        return false;
    bool same_files =
        g_str_equal(last->work, upload->work) && last->attachments->len == upload->attachments->len;
    bool same_source = last->layout == upload->layout && g_str_equal(last->origin, upload->origin);
    bool same_time = last->order == upload->order && last->late == upload->late &&
                     !g_strcmp0(last->time, upload->time);
    return same_files && same_source && same_time;
}

static void choose(const struct receiver *receiver, struct student *student, int upload)
{
    if (!g_hash_table_contains(receiver->chosen, student))
        g_hash_table_insert(receiver->chosen, student, g_array_new(false, false, sizeof upload));
    GArray *uploads = g_hash_table_lookup(receiver->chosen, student);
    g_array_append_val(uploads, upload);
}

/* Returns whether the upload may count. */
static bool add_upload(const struct receiver *receiver, struct student *student,
                       const struct batch *batch, const struct upload_fact *upload)
{
    const struct receive_request *request = receiver->request;
    const struct upload_fact *last = last_from(request->course, student, upload->origin);
    int id;
    if (repeats(upload, last))
        id = last->id;
    else
        id = facts_add_upload(request->course, student, upload);
    /* What a folder holds now is later than what it held before. */
    bool changed_in_place = last && !batch->download->is_zip && last->order == upload->order &&
                            !g_str_equal(last->work, upload->work);
    bool chosen = batch->layout == LAYOUT_NONE || changed_in_place ||
                  g_hash_table_contains(request->latest, student);
    if (chosen)
        choose(receiver, student, id);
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
                                   .version = NO_VERSION};
    if (before && student->marks->len && convert_is_same_work(course, before, entry->assessment))
        facts_add_mark(course, student, &mark);
}

static void add_fault(const struct receive_request *request, struct student *student,
                      const char *work, const char *message)
{
    g_autoptr(assessment_t) assessment = assessor_fault(request->assessor);
    note_fault(request, student, message);
    add_measurement(request, student, work, assessment);
}

/* An upload that could not be read is still recorded, if its name shows that it is new. */
static void take_unread(const struct receiver *receiver, struct student *student,
                        struct upload_fact *upload, const char *message)
{
    const struct receive_request *request = receiver->request;
    bool is_new = true;
    for (guint i = 0; i < student->uploads->len; i++)
        is_new &= upload_follows(upload, student->uploads->pdata[i]);
    if (!is_new) {
        note_fault(request, student, message);
        return;
    }
    g_autofree char *work = g_strdup_printf(UNKNOWN_WORK "-%d", facts_step(request->course));
    upload->work = work;
    facts_add_upload(request->course, student, upload);
    upload->work = NULL;
    add_fault(request, student, work, message);
}

static void take_change(const struct receiver *receiver, struct student *student,
                        const struct batch *batch, struct upload_fact *upload,
                        struct change *change)
{
    const struct receive_request *request = receiver->request;
    struct course *course = request->course;
    const struct measurement_fact *before = NULL;
    if (!marks_of(course->assignment, student).stale)
        before = work_measurement(student, work_at(student, STEP_NOW));
    upload->work = change->digest;
    upload->damaged = ledger_refusal(change->ledger, false) == REFUSAL_UNREADABLE;
    if (!add_upload(receiver, student, batch, upload))
        return;
    if (g_hash_table_contains(request->as_is, student) &&
        !student_decision(student, DECISION_AS_IS, upload->work))
        facts_add_decision(course, student, DECISION_AS_IS, upload->work, NULL);
    const struct assess_choices choices = {
        .as_is = student_decision(student, DECISION_AS_IS, upload->work) != NULL,
        .again = g_hash_table_contains(request->regrade, student)};
    g_autoptr(GError) error = NULL;
    g_autoptr(entry_t) entry = assessor_take(request->assessor, change, choices, &error);
    if (!entry) {
        if (!process_interruption())
            add_fault(request, student, upload->work, error->message);
        return;
    }
    entry->owner = student;
    confirm_if_same(course, student, before, entry, upload->origin);
    add_measurement(request, student, upload->work, entry->assessment);
    if (entry_waits(entry))
        g_ptr_array_add(receiver->entries, g_steal_pointer(&entry));
}

static void read_and_take(const struct receiver *receiver, struct student *student,
                          const struct batch *batch, const struct handin *handin,
                          struct upload_fact *upload)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(change_t) change = assessor_read(receiver->request->assessor, handin, &error);
    if (change)
        take_change(receiver, student, batch, upload, change);
    else if (!process_interruption())
        take_unread(receiver, student, upload, error->message);
}

static bool on_handin(const struct batch *batch, const struct handin *handin, const GError *fault,
                      void *data, GError **err)
{
    const struct receiver *receiver = data;
    const struct receive_request *request = receiver->request;
    g_autofree char *origin = g_utf8_make_valid(batch->download->path, -1);
    for (guint p = 0; p < handin->people->len && !process_interruption(); p++) {
        struct student *student =
            g_hash_table_lookup(request->enrolment->students, handin->people->pdata[p]);
        struct upload_fact upload = {.origin = origin,
                                     .layout = batch->layout,
                                     .order = handin->order,
                                     .time = handin->time,
                                     .late = handin->late,
                                     .attachments = handin->attachments};
        if (fault)
            take_unread(receiver, student, &upload, fault->message);
        else
            read_and_take(receiver, student, batch, handin, &upload);
    }
    if (!process_goes_on(err))
        return false;
    return database_check(request->course->database, err);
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
    for (guint i = 0; i < ids->len; i++) {
        const struct upload_fact *upload = upload_by_id(student, g_array_index(ids, int, i));
        if (!g_str_equal(upload->work, latest.upload->work))
            matters = true;
    }
    if (!matters)
        return;
    for (guint i = 0; i < ids->len; i++) {
        const struct upload_fact *upload = upload_by_id(student, g_array_index(ids, int, i));
        g_autofree char *id = g_strdup_printf("%d", upload->id);
        facts_add_decision(course, student, DECISION_LATEST, upload->work, id);
    }
}

/* Takes over the entries, and gives the assessor those whose work is its student's latest. */
static void queue_latest_work(struct assessor *assessor, GPtrArray *entries)
{
    g_ptr_array_set_free_func(entries, NULL);
    for (guint i = 0; i < entries->len; i++) {
        struct entry *entry = entries->pdata[i];
        struct latest latest = work_latest(entry->owner, STEP_NOW);
        if (!latest.other && g_str_equal(latest.upload->work, entry->work))
            assessor_add(assessor, entry);
        else
            entry_free(entry);
    }
}

bool receive_all(const struct receive_request *request, GError **err)
{
    g_autoptr(GHashTable) chosen =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    g_autoptr(GPtrArray) entries = g_ptr_array_new_with_free_func((GDestroyNotify)entry_free);
    struct receiver receiver = {.request = request, .chosen = chosen, .entries = entries};
    const GPtrArray *batches = request->enrolment->batches;
    for (guint i = 0; i < batches->len; i++)
        if (!batch_deliver(batches->pdata[i], request->assessor->scratch, on_handin, &receiver,
                           err))
            return false;
    const GPtrArray *students = request->course->students;
    for (guint i = 0; i < students->len; i++)
        if (g_hash_table_contains(chosen, students->pdata[i]))
            add_choices(request->course, students->pdata[i],
                        g_hash_table_lookup(chosen, students->pdata[i]));
    queue_latest_work(request->assessor, entries);
    return true;
}

/* The latest time that the course has for any of the student's work, or NULL. */
static const char *last_time(const struct student *student)
{
    const char *last = NULL;
    for (guint i = 0; i < student->uploads->len; i++) {
        const char *time = ((struct upload_fact *)student->uploads->pdata[i])->time;
        if (g_strcmp0(time, last) > 0)
            last = time;
    }
    const struct decision_fact *shown = student_decision(student, DECISION_TIME, NULL);
    if (shown && g_strcmp0(shown->value, last) > 0)
        return shown->value;
    return last;
}

void receive_times(struct course *course, const struct roster *roster)
{
    for (guint i = 0; i < roster->members->len; i++) {
        const struct member_row *member = roster->members->pdata[i];
        struct student *student = member->student;
        struct latest latest = work_latest(student, STEP_NOW);
        bool from_moodle = latest.upload && latest.upload->layout == LAYOUT_MOODLE;
        if (!from_moodle || latest.other || roster_place(roster, student).listing != LISTING_LISTED)
            continue;
        /* A worksheet that still has the time of the work before is older than this one. */
        if (!work_timing(student, latest.upload->work).time &&
            g_strcmp0(member->time, last_time(student)) > 0)
            facts_add_decision(course, student, DECISION_TIME, latest.upload->work, member->time);
    }
}
