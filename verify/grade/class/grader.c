#include "grade/class/grader.h"

#include "base/file.h"
#include "base/text.h"
#include "grade/course/facts.h"
#include "grade/course/marks.h"
#include "grade/course/marks_table.h"
#include "grade/course/receive.h"
#include "grade/course/solutions.h"
#include "grade/export/output.h"
#include "grade/export/summary.h"

/* While builds run, writing the results may take this many seconds, and this share of the time. */
#define WRITING_SECONDS 1.0
#define WRITING_SHARE 0.02

struct grader {
    struct grader_request request;
    int seen;      /* the last step before this run */
    bool had_work; /* before this run */
    struct enrolment *enrolment;
    struct receive_request receiving;
    GPtrArray *tables;
    struct output output;
    guint finished; /* of the assessor's entries */
    GTimer *running;
    double writing; /* the seconds spent on writing results so far */
};

static int last_closed_step(const struct course *course)
{
    int steps = (int)course->steps->len;
    return course->step_is_open ? steps - 1 : steps;
}

static struct grader *grader_new(const struct grader_request *request)
{
    struct grader *grader = g_new(struct grader, 1);
    const struct course *course = request->course;
    *grader = (struct grader){
        .request = *request,
        .seen = last_closed_step(course),
        .had_work = course_has_work(course),
        .receiving = {.course = request->course,
                      .assessor = request->assessor,
                      .regrade = g_hash_table_new(NULL, NULL),
                      .latest = g_hash_table_new(NULL, NULL),
                      .as_is = g_hash_table_new(NULL, NULL),
                      .faults = g_hash_table_new_full(NULL, NULL, NULL, g_free)},
        .tables = g_ptr_array_new_with_free_func((GDestroyNotify)marks_table_free),
        .running = g_timer_new(),
    };
    grader->request.settings.extensions = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    return grader;
}

void grader_free(struct grader *grader)
{
    g_hash_table_unref(grader->receiving.regrade);
    g_hash_table_unref(grader->receiving.latest);
    g_hash_table_unref(grader->receiving.as_is);
    g_hash_table_unref(grader->receiving.faults);
    g_hash_table_unref(grader->request.settings.extensions);
    g_clear_pointer(&grader->enrolment, enrolment_free);
    g_ptr_array_unref(grader->tables);
    output_clear(&grader->output);
    g_timer_destroy(grader->running);
    g_free(grader);
}

static bool read_table(struct grader *grader, const char *path, GError **err)
{
    g_autoptr(marks_table_t) table = marks_table_read(grader->request.course, path, err);
    if (!table)
        return false;
    for (guint i = 0; i < grader->tables->len; i++)
        if (g_str_equal(((struct marks_table *)grader->tables->pdata[i])->path, table->path))
            return true;
    if (table->own)
        grader->output.marks = table->csv;
    g_ptr_array_add(grader->tables, g_steal_pointer(&table));
    return true;
}

static bool read_tables(struct grader *grader, GError **err)
{
    g_autofree char *own = g_build_filename(grader->request.course->folder, COURSE_MARKS, NULL);
    grader->output.marks_seen = output_fingerprint(own);
    if (grader->output.marks_seen) {
        if (!read_table(grader, own, err))
            return false;
    }
    for (char *const *path = grader->request.tables; path && *path; path++)
        if (!read_table(grader, *path, err))
            return false;
    return true;
}

static bool drop_students(struct course *course, char *const *names, GError **err)
{
    for (; names && *names; names++) {
        struct student *student = course_find_named(course, *names);
        if (!student)
            return FAIL(err, "--drop %s: that is none of the students", *names);
        facts_add_decision(course, student, DECISION_DROP, NULL, NULL);
        course_remove(course, student);
    }
    return true;
}

/* A new name with other students' work is more likely another assignment, in the wrong folder. */
static bool check_assignment(const struct grader *grader, GError **err)
{
    const struct grader_request *request = &grader->request;
    if (!request->names_assignment || !*request->operands)
        return true;
    const GPtrArray *students = request->course->students;
    for (guint i = 0; i < students->len; i++) {
        const struct student *student = students->pdata[i];
        if (student->uploads->len && !g_hash_table_contains(grader->enrolment->submitters, student))
            return FAIL(err,
                        "%s holds earlier work under the name '" DEFAULT_TITLE
                        "'. Name another --out for '%s', or if it is the same assignment, add "
                        "--rename",
                        request->course->folder, request->settings.title);
    }
    return true;
}

/* Adds the students that an option names to a set. */
static bool find_submitters(const struct grader *grader, const char *option, char *const *names,
                            GHashTable *set, GError **err)
{
    GHashTable *submitters = grader->enrolment->submitters;
    for (; names && *names; names++) {
        struct student *student =
            roster_find_named(grader->request.settings.roster, grader->request.course, *names);
        g_autoptr(GList) named = NULL;
        if (g_hash_table_contains(submitters, student))
            named = g_list_prepend(NULL, student);
        else if (g_str_equal(*names, "all"))
            named = g_hash_table_get_keys(submitters);
        else
            return FAIL(err, "--%s %s: that is none of the submissions", option, *names);
        for (const GList *one = named; one; one = one->next)
            g_hash_table_add(set, one->data);
    }
    return true;
}

/* An extension in the course file holds while it stands there. Any other is added to the facts. */
static bool grant_extension(struct grader *grader, const char *given, bool from_file, GError **err)
{
    struct course *course = grader->request.course;
    const struct gradebook_settings *settings = &grader->request.settings;
    const char *sign = strrchr(given, '=');
    if (!sign)
        return FAIL(err, "expected a student, '=', and days or a date");
    g_autofree char *name = g_strstrip(g_strndup(given, (size_t)(sign - given)));
    g_autofree char *value = g_strstrip(g_strdup(sign + 1));
    struct student *student = roster_find_named(settings->roster, course, name);
    if (!student)
        return FAIL(err, "that is none of the students; one who has handed in nothing yet is known "
                         "only from --gradebook");
    if (!late_check_extension(&settings->rules.late, value, err))
        return false;
    bool for_today = from_file || g_hash_table_contains(settings->extensions, student);
    bool withdraws_stored = for_today || g_str_equal(value, "0");
    const char *kept = withdraws_stored ? NULL : value;
    const struct decision_fact *last = student_decision(student, DECISION_EXTENSION, NULL);
    if (g_strcmp0(last ? last->value : NULL, kept) != 0)
        facts_add_decision(course, student, DECISION_EXTENSION, NULL, kept);
    if (for_today)
        g_hash_table_insert(settings->extensions, student, g_steal_pointer(&value));
    return true;
}

static bool grant_extensions(struct grader *grader, char *const *given, bool from_file,
                             GError **err)
{
    for (; given && *given; given++) {
        if (!grant_extension(grader, *given, from_file, err)) {
            g_prefix_error(err, "the extension '%.80s': ", *given);
            return false;
        }
    }
    return true;
}

/* All that needs only the names of the files, so that bad input is refused before work is done. */
static bool take_names(struct grader *grader, GError **err)
{
    const struct grader_request *request = &grader->request;
    const struct receive_request *receiving = &grader->receiving;
    if (!drop_students(request->course, request->drop, err))
        return false;
    const struct enrol_request wanted = {.operands = request->operands,
                                         .roster = request->settings.roster,
                                         .pattern = request->pattern,
                                         .scratch =
                                             request->assessor ? request->assessor->scratch : NULL};
    grader->enrolment = enrol(request->course, wanted, err);
    grader->receiving.enrolment = grader->enrolment;
    if (!grader->enrolment)
        return false;
    if (!check_assignment(grader, err))
        return false;
    if (!find_submitters(grader, "regrade", request->regrade, receiving->regrade, err))
        return false;
    if (!find_submitters(grader, "latest", request->latest, receiving->latest, err))
        return false;
    if (!find_submitters(grader, "as-is", request->as_is, receiving->as_is, err))
        return false;
    if (!grant_extensions(grader, request->extensions_in_file, true, err))
        return false;
    return grant_extensions(grader, request->extensions, false, err);
}

static bool take_marks(const struct grader *grader, GError **err)
{
    const struct grader_request *request = &grader->request;
    for (guint i = 0; i < grader->tables->len; i++) {
        const struct marks_table *table = grader->tables->pdata[i];
        const struct table_context context = {.roster = request->settings.roster,
                                              .seen = grader->seen,
                                              .current = request->converted && table->own};
        if (!marks_table_take(request->course, table, context, err))
            return false;
    }
    struct rules rules = request->settings.rules;
    rules.questions = marks_questions(request->course);
    return marks_check(request->course, &rules, err);
}

static bool take_all(struct grader *grader, GError **err)
{
    const struct grader_request *request = &grader->request;
    struct course *course = request->course;
    if (!read_tables(grader, err))
        return false;
    if (!take_names(grader, err))
        return false;
    struct base *base = request->assessor ? request->assessor->base : NULL;
    for (char *const *path = request->compare; path && *path; path++)
        if (!solutions_add(course, base, *path, request->keeps_compared, err))
            return false;
    if (*request->operands) {
        if (!receive_all(&grader->receiving, err))
            return false;
    }
    if (request->settings.roster)
        receive_times(course, request->settings.roster);
    if (!take_marks(grader, err))
        return false;
    return database_check(course->database, err);
}

struct grader *grader_take_in(const struct grader_request *request, GError **err)
{
    struct grader *grader = grader_new(request);
    if (take_all(grader, err))
        return grader;
    grader_free(grader);
    return NULL;
}

static struct gradebook *current_gradebook(const struct grader *grader)
{
    struct gradebook *gradebook = gradebook_new(grader->request.course, &grader->request.settings);
    for (guint i = 0; i < gradebook->rows->len; i++) {
        const struct row *row = gradebook_row(gradebook, i);
        const char *fault = g_hash_table_lookup(grader->receiving.faults, row->student);
        if (fault)
            text_add_once(
                row->remarks,
                "this run could not grade it (%s), and has changed nothing of it; run again",
                fault);
    }
    return gradebook;
}

char *grader_announcement(const struct grader *grader)
{
    const struct assessor *assessor = grader->request.assessor;
    g_autoptr(gradebook_t) gradebook = current_gradebook(grader);
    g_autofree char *found = summary_of_intake(gradebook, grader->enrolment->submitters);
    g_autofree char *estimate = assessor ? assessor_estimate(assessor) : NULL;
    g_autofree char *all = g_strconcat(found, estimate, NULL);
    return text_printable(all);
}

/* An instructor can watch the results grow, but a large class is not written after every build. */
static bool write_if_due(struct grader *grader, GError **err)
{
    double start = g_timer_elapsed(grader->running, NULL);
    double expected = grader->request.course->students->len * OUTPUT_SECONDS_A_STUDENT;
    if (grader->writing + expected > WRITING_SECONDS + WRITING_SHARE * start)
        return true;
    g_autoptr(gradebook_t) gradebook = current_gradebook(grader);
    bool written = output_write(&grader->output, gradebook, err);
    grader->writing += g_timer_elapsed(grader->running, NULL) - start;
    return written;
}

static bool on_progress(const struct entry *entry, void *data, GError **err)
{
    struct grader *grader = data;
    if (entry_waits(entry))
        return true;
    receive_result(&grader->receiving, entry);
    if (!facts_commit(grader->request.course, err))
        return false;
    grader->finished++;
    bool was_last = grader->finished == grader->request.assessor->queue.entries->len;
    if (was_last)
        return true;
    return write_if_due(grader, err);
}

static void judge_run(const struct grader *grader, const struct gradebook *gradebook,
                      struct grader_result *result)
{
    const struct enrolment *enrolment = grader->enrolment;
    result->setup_failed = g_hash_table_size(grader->receiving.faults) > 0;
    result->incomplete =
        result->setup_failed || enrolment->has_ambiguous_file || grader->output.marks_unread;
    for (guint i = 0; i < gradebook->rows->len; i++) {
        const struct row *row = gradebook_row(gradebook, i);
        const struct score *score = &row->grade.score;
        bool submitted = g_hash_table_contains(enrolment->submitters, row->student);
        bool concerns_this_run = submitted || !enrolment->batches->len;
        if (concerns_this_run && row->grade.assessment && score->state != SCORE_GRADED)
            result->incomplete = true;
        if (score->state == SCORE_DISPUTED_MARKS)
            result->incomplete = true;
        if (submitted && refusal_is_ours(score->refusal))
            result->setup_failed = true;
    }
}

static char *final_report(const struct grader *grader, const struct gradebook *gradebook)
{
    GString *report = g_string_new("");
    if (grader->had_work) {
        g_autofree char *changes = summary_of_changes(gradebook, grader->seen);
        g_string_append_printf(report, "%s\n", changes);
    }
    g_autofree char *summary = file_read_in(gradebook->course->folder, "summary.txt");
    g_string_append(report, text_or_empty(summary));
    if (grader->output.marks_unread)
        g_string_append(report,
                        "\n" COURSE_MARKS " was saved during this run, and is left as it is. "
                        "These scores lack its new marks; run again.\n");
    return g_string_free(report, false);
}

static bool measure(struct grader *grader, GError **err)
{
    struct assessor *assessor = grader->request.assessor;
    if (assessor->queue.entries->len) {
        if (!write_if_due(grader, err))
            return false;
    }
    bool warming = !*grader->request.operands && !grader->had_work;
    return assessor_run(assessor, warming, on_progress, grader, err);
}

bool grader_finish(struct grader *grader, struct grader_result *result, GError **err)
{
    const struct grader_request *request = &grader->request;
    if (!facts_commit(request->course, err))
        return false;
    if (request->assessor) {
        if (!measure(grader, err))
            return false;
    }
    g_autoptr(gradebook_t) gradebook = current_gradebook(grader);
    if (!output_write(&grader->output, gradebook, err))
        return false;
    judge_run(grader, gradebook, result);
    result->report = final_report(grader, gradebook);
    return true;
}
