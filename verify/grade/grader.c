#include "grade/grader.h"

#include "base/file.h"
#include "base/text.h"
#include "grade/build/reference_runs.h"
#include "grade/course/extension.h"
#include "grade/course/known.h"
#include "grade/course/marks.h"
#include "grade/course/receive.h"
#include "grade/download/deliver.h"
#include "grade/export/output.h"
#include "grade/export/summary.h"
#include "grade/queue.h"
#include "vortex/run/command.h"

#include <stdio.h>

typedef struct grading {
    struct grader *grader;
    struct grader_result *result;
    char *scratch;
    GPtrArray *batches;
    GHashTable *students; /* an identity of a hand-in -> its student */
    GHashTable *arrived;  /* the students of those */
    GHashTable *remarks;  /* a student -> what to tell the instructor about this run */
    GHashTable *entries;  /* a student -> their entry in the queue */
    struct baseline baseline;
    struct queue queue;
    struct output output;
    struct csv *marks;
} grading_t;

static void grading_clear(struct grading *grading)
{
    file_remove_tree(grading->scratch);
    g_free(grading->scratch);
    g_ptr_array_unref(grading->batches);
    g_ptr_array_unref(grading->queue.entries);
    GHashTable *const tables[] = {grading->students, grading->arrived, grading->remarks,
                                  grading->entries};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        g_hash_table_unref(tables[i]);
    baseline_clear(&grading->baseline);
    g_clear_pointer(&grading->output.gradebook, gradebook_free);
    g_clear_pointer(&grading->marks, csv_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(grading_t, grading_clear)

static GHashTable *known_users(const struct grader *grader)
{
    GHashTable *users = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; grader->roster && i < grader->roster->members->len; i++) {
        const struct member_row *member = grader->roster->members->pdata[i];
        if (member->identity->canvas_id)
            g_hash_table_add(users, member->identity->canvas_id);
    }
    for (guint i = 0; i < grader->course->students->len; i++)
        if (((struct student *)grader->course->students->pdata[i])->identity->canvas_id)
            g_hash_table_add(
                users, ((struct student *)grader->course->students->pdata[i])->identity->canvas_id);
    return users;
}

static const char *find_login(const char *id, void *logins)
{
    g_autofree char *token = roster_token(TOKEN_LOGIN, id);
    return token ? g_hash_table_lookup(logins, token) : NULL;
}

/* Finds out whose hand-ins there are. Only names are read, so that bad input is refused before any
 * work is done. */
static bool enrol(struct grading *grading, char *const *operands, GError **err)
{
    struct course *course = grading->grader->course;
    g_autoptr(GHashTable) users = known_users(grading->grader);
    g_autoptr(GHashTable) rows = roster_index(grading->grader->roster, course);
    g_autoptr(GHashTable) logins = roster_logins(grading->grader->roster);
    for (char *const *operand = operands; *operand; operand++) {
        struct batch *batch =
            batch_open(*operand,
                       (struct batch_request){!course->kept, users, grading->scratch,
                                              grading->grader->pattern, find_login, logins},
                       err);
        if (!batch)
            return false;
        g_ptr_array_add(grading->batches, batch);
    }
    for (guint b = 0; b < grading->batches->len; b++) {
        const struct batch *batch = grading->batches->pdata[b];
        receive_strays(course, batch);
        grading->result->incomplete |= batch->unsettled->len > 0;
        for (guint h = 0; h < batch->handins->len; h++) {
            struct handin *handin = batch->handins->pdata[h];
            const GPtrArray *people = handin->people;
            if (grading->grader->time)
                text_replace(&handin->time, g_strdup(grading->grader->time));
            for (guint p = 0; p < people->len; p++) {
                struct student *student = receive_student(course, batch, people->pdata[p], rows);
                g_hash_table_insert(grading->students, people->pdata[p], student);
                g_hash_table_add(grading->arrived, student);
            }
        }
    }
    if (grading->grader->roster)
        roster_match(grading->grader->roster, course);
    return true;
}

/* A new name with other students' work is more likely another assignment, put into the wrong
 * folder. */
static bool check_assignment(const struct grading *grading, GError **err)
{
    const struct grader *grader = grading->grader;
    const GPtrArray *students = grader->course->students;
    for (guint i = 0; i < students->len && grader->names_assignment && grading->batches->len; i++)
        if (((struct student *)students->pdata[i])->assessment &&
            !g_hash_table_contains(grading->arrived, students->pdata[i]))
            return FAIL(err,
                        "%s holds earlier work under the name '" DEFAULT_ASSIGNMENT
                        "'. Name another --out for '%s', or if it is "
                        "the same assignment, pass --assignment once with no submission",
                        grader->course->folder, grader->title);
    return true;
}

static bool is_named(const struct course *course, char *const *names, const struct student *student)
{
    for (; names && *names; names++)
        if (course_find_named(course, *names) == student ||
            (!course_find_named(course, *names) && g_str_equal(*names, "all")))
            return true;
    return false;
}

static bool check_names(const struct grading *grading, const char *option, char *const *names,
                        GError **err)
{
    for (; names && *names; names++)
        if (!g_str_equal(*names, "all") &&
            !g_hash_table_contains(grading->arrived,
                                   course_find_named(grading->grader->course, *names)))
            return FAIL(err, "--%s %s: that is none of the submissions", option, *names);
    return true;
}

/* The particulars are the instructor's alone. Work that has been graded keeps its score. */
static void note_fault(struct grading *grading, struct student *student, const char *message)
{
    grading->result->incomplete = grading->result->stuck = true;
    progress("vxstall: %s was not graded: %s", student->identity->label, message);
    g_hash_table_insert(
        grading->remarks, student,
        g_strdup_printf(
            "this run could not grade it (%s), and has changed nothing of it; run again", message));
    if (!student->assessment) {
        student->assessment = assessment_new(grading->grader->course->rules.parts);
        assessment_refuse(student->assessment, REFUSAL_MACHINE_FAULT, NULL);
    }
}

/* A finished assessment of the same work stays until the new one is finished too. */
static void install(struct grading *grading, const struct entry *entry, bool same_work)
{
    struct student *student = entry->student;
    const struct assessment *old = student->assessment;
    struct assessment *new = entry->assessment;
    if (old == new)
        return;
    if (same_work && old && !old->refusal && !assessment_is_pending(old)) {
        if (refusal_is_ours(new->refusal))
            note_fault(grading, student, refusal_reasons[new->refusal]);
        if (refusal_is_ours(new->refusal) || (!new->refusal &&assessment_is_pending(new)))
            return;
    }
    g_clear_pointer(&student->assessment, assessment_unref);
    student->assessment = assessment_ref(new);
}

/* From a change to an entry, as far as that goes without a build. NULL for a fault of this machine.
 */
static struct entry *assess(const struct grading *grading, struct student *student,
                            struct change *change, bool as_is, GError **err)
{
    const struct grader *grader = grading->grader;
    const struct rules *rules = &grader->course->rules;
    g_autoptr(assessment_t) assessment = assess_change(
        change, grader->base, (struct assess_policy){rules->parts, rules->logs_count, as_is}, err);
    if (!assessment)
        return NULL;
    g_autoptr(entry_t) entry = entry_new(student, assessment, change);
    if (assessment->refusal == REFUSAL_EMPTY && !grader->with_series)
        text_add_once(assessment->notes, "--self-check takes the commit that you started from, and "
                                         "not one that holds your change");
    if (!assessment->refusal && assessment->basis == BASIS_LOGS && !grader->reference_to_make)
        assess_logs(assessment, &entry->subject, grader->reference);
    bool again = !grader->dry_run && is_named(grader->course, grader->choices.regrade, student);
    bool ordered = assessment->basis != BASIS_SOURCE ||
                   queue_add(&grading->queue, entry, change->tree, again, err);
    return ordered ? g_steal_pointer(&entry) : NULL;
}

static bool take_in(struct grading *grading, struct student *student, const struct batch *batch,
                    const struct handin *handin, GError **err)
{
    const struct grader *grader = grading->grader;
    g_autoptr(change_t) change =
        change_read(handin, grader->base, grader->course->rules.parts, err);
    if (!change)
        return false;
    bool chosen = is_named(grader->course, grader->choices.latest, student);
    enum arrival arrival = receive_weigh(student, batch, handin, change, chosen);
    bool as_is = is_named(grader->course, grader->choices.as_is, student) ||
                 (arrival == ARRIVAL_SAME && student->receipt.as_is);
    g_autoptr(entry_t) entry =
        arrival <= ARRIVAL_LATER ? assess(grading, student, change, as_is, err) : NULL;
    if (*err)
        return false;
    if (arrival == ARRIVAL_EARLIER)
        progress("%s keeps the later work; %s has an earlier one", student->identity->label,
                 file_base_name(batch->download->path));
    if (entry && student->assessment && !student->receipt.digest)
        receive_compare(student, entry->assessment);
    receive_record(student, batch, handin, change->digest, arrival, chosen);
    if (!entry)
        return true;
    student->receipt.as_is = as_is;
    install(grading, entry, arrival == ARRIVAL_SAME);
    if (g_hash_table_contains(grading->entries, student))
        g_ptr_array_remove(grading->queue.entries, g_hash_table_lookup(grading->entries, student));
    g_hash_table_remove(grading->entries, student);
    if (!entry->assessment->refusal && assessment_is_pending(entry->assessment)) {
        g_hash_table_insert(grading->entries, student, entry);
        g_ptr_array_add(grading->queue.entries, g_steal_pointer(&entry));
    }
    return true;
}

static bool on_handin(const struct batch *batch, const struct handin *handin, const GError *fault,
                      void *data, GError **err)
{
    struct grading *grading = data;
    for (guint p = 0; p < handin->people->len; p++) {
        struct student *student = g_hash_table_lookup(grading->students, handin->people->pdata[p]);
        g_autoptr(GError) error = fault ? g_error_copy(fault) : NULL;
        if ((error || !take_in(grading, student, batch, handin, &error)) && !process_interruption())
            note_fault(grading, student, error->message);
    }
    return !process_interruption() || FAIL(err, "interrupted; the same command resumes");
}

static bool on_progress(struct entry *entry, void *data, GError **err)
{
    struct grading *grading = data;
    grading->result->stuck |= refusal_is_ours(entry->assessment->refusal);
    install(grading, entry, true);
    return output_student(&grading->output, entry->student, err) &&
           output_class(&grading->output, err);
}

static bool lacks_reference(const struct grading *grading)
{
    bool wanted = !grading->grader->reference_is_optional &&
                  (grading->batches->len || !course_has_work(grading->grader->course));
    for (guint i = 0; i < grading->queue.entries->len; i++)
        wanted = wanted || ((struct entry *)grading->queue.entries->pdata[i])->subject.runs->len;
    return grading->grader->reference_to_make && wanted;
}

static bool make_reference(struct grading *grading, GError **err)
{
    const struct grader *grader = grading->grader;
    g_autoptr(reference_t) made =
        reference_runs_make(grader->pool.store, grader->course->rules.parts,
                            grader->reference_to_make, err)
            ? reference_load(grader->reference_to_make, err)
            : NULL;
    if (!made)
        return false;
    struct reference none = *grader->reference;
    *grader->reference = *made;
    *made = none;
    for (guint i = 0; i < grading->queue.entries->len; i++) {
        struct entry *entry = grading->queue.entries->pdata[i];
        if (entry->assessment->basis == BASIS_LOGS) {
            assess_logs(entry->assessment, &entry->subject, grader->reference);
            install(grading, entry, true);
        }
    }
    return true;
}

/* Makes the table of scores anew, with what this run has to remark. */
static void tabulate(struct grading *grading)
{
    const struct grader *grader = grading->grader;
    g_clear_pointer(&grading->output.gradebook, gradebook_free);
    struct gradebook *gradebook = grading->output.gradebook =
        gradebook_new(grader->course, grader->roster, grader->title);
    GHashTableIter iter;
    void *student;
    void *remark;
    for (g_hash_table_iter_init(&iter, grading->remarks);
         g_hash_table_iter_next(&iter, &student, &remark);)
        text_add_once(gradebook_row_of(gradebook, student)->remarks, "%s", (char *)remark);
}

/* What was found, and what it will take. */
static char *announcement(const struct grading *grading)
{
    g_autofree char *found = summary_of_intake(grading->output.gradebook, grading->arrived);
    g_autofree char *time = queue_estimate(&grading->queue);
    g_autofree char *all = g_strconcat(
        found, time,
        lacks_reference(grading) ? "The reference's logs are missing, and will be made first.\n"
                                 : "",
        NULL);
    return text_printable(all);
}

static bool measure(struct grading *grading, bool warming, GError **err)
{
    const struct grader *grader = grading->grader;
    const struct course *course = grader->course;
    if (lacks_reference(grading) && !make_reference(grading, err))
        return false;
    memcpy(grading->baseline.standard.excluded, grader->reference->excluded,
           sizeof grading->baseline.standard.excluded);
    /* Builds take long, so all that is known by now is stored first. */
    for (guint i = 0; i < course->students->len && grading->queue.entries->len; i++)
        if (!output_student(&grading->output, course->students->pdata[i], err))
            return false;
    if (grading->queue.entries->len && !output_class(&grading->output, err))
        return false;
    for (enum part part = 0; (int)part < course->rules.parts && grader->base; part++)
        if (!queue_run(&grading->queue, part, warming, err))
            return false;
    return true;
}

static void conclude(const struct grading *grading, const GPtrArray *changed, bool had_work)
{
    const struct gradebook *gradebook = grading->output.gradebook;
    struct grader_result *result = grading->result;
    for (guint i = 0; i < gradebook->rows->len; i++) {
        const struct row *row = gradebook_row(gradebook, i);
        g_autofree char *named = row_mistakes(row);
        if (!row->student->assessment ||
            (grading->batches->len && !g_hash_table_contains(grading->arrived, row->student)))
            continue;
        result->incomplete |= row->score.state != SCORE_GRADED;
        result->faulty |= *named;
    }
    const struct student *first =
        gradebook->rows->len ? gradebook_row(gradebook, 0)->student : NULL;
    g_autofree char *shown = grading->grader->with_series || !first
                                 ? g_strdup("summary.txt")
                                 : g_strconcat("feedback/", first->file_name, ".txt", NULL);
    g_autofree char *text = file_read_in(gradebook->course->folder, shown);
    g_autofree char *changes = had_work ? summary_of_changes(changed) : NULL;
    result->report = g_strconcat(changes ? changes : "", changes ? "\n" : "", text, NULL);
}

bool grader_run(struct grader *grader, char *const *operands, struct grader_result *result,
                GError **err)
{
    struct course *course = grader->course;
    g_auto(grading_t) grading = {grader,
                                 result,
                                 g_build_filename(course->folder, "work/uploads", NULL),
                                 g_ptr_array_new_with_free_func((GDestroyNotify)batch_free),
                                 g_hash_table_new(NULL, NULL),
                                 g_hash_table_new(NULL, NULL),
                                 g_hash_table_new_full(NULL, NULL, NULL, g_free),
                                 .entries = g_hash_table_new(NULL, NULL)};
    grading.queue = (struct queue){
        grader->pool,      &grading.baseline,
        grader->reference, g_ptr_array_new_with_free_func((GDestroyNotify)entry_free),
        on_progress,       .data = &grading};
    bool had_work = course_has_work(course);
    if (!enrol(&grading, operands, err) || !check_assignment(&grading, err) ||
        !check_names(&grading, "regrade", grader->choices.regrade, err) ||
        !check_names(&grading, "latest", grader->choices.latest, err) ||
        !check_names(&grading, "as-is", grader->choices.as_is, err) ||
        !extension_grant(course, grader->roster, grader->extensions, err) ||
        !marks_read(course, grader->marks, &grading.marks, err) ||
        (grader->base && !baseline_plan(&grading.baseline, grader->pool.store, grader->base->folder,
                                        course->rules.parts, grader->with_series, err)))
        return false;
    for (char **path = grader->compare; path && *path; path++)
        if (!known_add(course, grader->base, *path, err))
            return false;
    grading.output = (struct output){NULL, grading.marks, grader->gradescope};
    for (guint i = 0; i < grading.batches->len; i++)
        if (!batch_deliver(grading.batches->pdata[i], grading.scratch, on_handin, &grading, err))
            return false;
    if (grader->roster)
        roster_date(grader->roster);
    tabulate(&grading);
    result->report = announcement(&grading);
    if (grader->dry_run)
        return true;
    (void)fputs(result->report, stderr);
    g_clear_pointer(&result->report, g_free);
    g_autoptr(GPtrArray) changed = g_ptr_array_new();
    if (!measure(&grading, !*operands && !had_work, err) ||
        (grader->allowance.cpus > 0 && !deadline_check(grader->allowance, &grading.baseline, err)))
        return false;
    tabulate(&grading);
    if (!output_finish(&grading.output, changed, err))
        return false;
    conclude(&grading, changed, had_work);
    return true;
}
