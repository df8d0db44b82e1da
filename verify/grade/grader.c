#include "grade/grader.h"

#include "base/file.h"
#include "base/text.h"
#include "grade/build/reference_runs.h"
#include "grade/foundation.h"
#include "grade/intake/change.h"
#include "grade/intake/diff.h"
#include "grade/score/copies.h"
#include "grade/score/logs.h"
#include "grade/score/naming.h"
#include "grade/score/printer.h"
#include "grade/write/summary.h"
#include "place/vortex.h"
#include "run/command.h"

#include <stdio.h>

#define MAX_SHOWN_DIFF 100000 /* bytes for one file */

#define FOUNDATION_BUILDS 4 /* the unpatched tree, with its empty cache, counts for three */

static const long guessed_seconds[PART_COUNT] = {25, 90};

struct grading {
    struct grader *grader;
    struct foundation *foundation;
    enum part part;       /* the one that is being measured */
    GPtrArray *with_logs; /* the students whose logs wait for the reference */
};

static double credit_of(const struct sheet *sheet)
{
    double credit = 0;
    for (enum item item = 0; item < ITEM_COUNT; item++)
        credit += sheet_item_credit(sheet, item, 0);
    return credit;
}

/* Either reference is right, so the one that the logs are closer to counts. */
static void try_handout(const struct grader *grader, struct student *student)
{
    g_autoptr(sheet_t) sheet = sheet_new();
    logs_examine(sheet, PART_A, student->runs, grader->reference->handout);
    if (credit_of(sheet) > credit_of(student->sheets[PART_A])) {
        sheet_free(student->sheets[PART_A]);
        student->sheets[PART_A] = g_steal_pointer(&sheet);
    }
}

static void take_logs(const struct grader *grader, struct student *student)
{
    const GPtrArray *reference = grader->reference->runs;
    g_autofree char *foreign = logs_foreign(student->runs, reference);
    guint sets = logs_count_sets(student->runs, reference);
    g_autofree char *several =
        g_strdup_printf("it has %u complete sets of logs. If they are several students', give each "
                        "a submission of their own",
                        sets);
    if (sets > 1)
        student_refuse(student, REFUSAL_SEVERAL, several);
    if (foreign)
        student_refuse(student, REFUSAL_REVISION, foreign);
    for (enum part part = 0; (int)part < grader->parts; part++) {
        student->graded[part] = logs_can_grade(reference, part);
        logs_examine(student->sheets[part], part, student->runs, reference);
        if (part == PART_A && grader->reference->handout->len)
            try_handout(grader, student);
        naming_add_findings(student->sheets[part]);
    }
    if (!student->graded[PART_A] && !student->graded[PART_B])
        student_refuse(student, REFUSAL_NO_REFERENCE_LOGS, NULL);
    g_ptr_array_set_size(student->runs, 0);
}

static struct sheet *start_sheet(const struct student *student, enum part part)
{
    struct sheet *sheet = sheet_new();
    if (part == PART_A)
        source_examine_addresses(sheet, student->types);
    return sheet;
}

static void finish_sheet(struct student *student, enum part part, struct sheet *sheet)
{
    naming_add_findings(sheet);
    sheet_free(student->sheets[part]);
    student->sheets[part] = sheet;
    student->pending[part] = false;
}

static bool order_part(const struct grading *grading, struct student *student, enum part part,
                       struct tree *tree, GError **err)
{
    const struct foundation *foundation = grading->foundation;
    struct store *store = grading->grader->pool.store;
    for (enum stage_id stage = 0; stage < STAGE_COUNT; stage++) {
        if (stages[stage].part != part || !foundation->unpatched[stage])
            continue;
        const char *control = foundation->reference[stage];
        const struct order *order =
            store_order(store, stage, tree, control ? control : foundation->unpatched[stage], err);
        if (!order)
            return false;
        student->keys[stage] = g_strdup(order->key);
        if (!grading->grader->dry_run &&
            g_ptr_array_find((GPtrArray *)grading->grader->regrade, student, NULL))
            store_forget(store, order->key);
    }
    return student->pending[part] = true;
}

static bool describe_change(const struct course *course, struct student *student, struct tree *tree,
                            GError **err)
{
    g_autoptr(GString) all = g_string_new("");
    text_sort(tree->changed);
    for (guint i = 0; i < tree->changed->len; i++) {
        const char *path = tree->changed->pdata[i];
        g_autofree char *original = file_read_in(course->base, path);
        g_autofree char *diff =
            diff_write(path, original ? original : "", tree_get(tree, path), course->scratch, err);
        if (!diff)
            return false;
        g_string_append_printf(all, "%.*s\n", MAX_SHOWN_DIFF, diff);
        if (!g_str_equal(path, VORTEX_TYPES) && strlen(diff) <= MAX_SHOWN_DIFF)
            copies_add_prints(student->prints, original ? original : "", diff);
    }
    student->diff = g_strdup(all->str);
    return true;
}

/* Returns whether the submission changes anything. */
static bool take_source(const struct grading *grading, struct student *student,
                        const struct upload *upload)
{
    const struct grader *grader = grading->grader;
    g_autoptr(GError) error = NULL;
    g_autoptr(tree_t) tree = tree_new(file_read_in, grader->course->base);
    enum refusal refusal = change_extract(upload, grader->course, tree, student, &error);
    if (!refusal && !tree->changed->len)
        return false;
    student->basis = BASIS_SOURCE;
    if (!refusal && !describe_change(grader->course, student, tree, &error))
        refusal = REFUSAL_MACHINE_FAULT;
    student->types = g_strdup(tree_get(tree, VORTEX_TYPES));
    for (enum part part = 0; (int)part < grader->parts && !refusal; part++) {
        if (!(student->likeness[part] = change_likeness(tree, part))) {
            finish_sheet(student, part, start_sheet(student, part));
            sheet_name(student->sheets[part], "absent", "no source file of this part is changed");
        } else if (!order_part(grading, student, part, tree, &error)) {
            refusal = REFUSAL_MACHINE_FAULT;
        }
    }
    if (refusal)
        student_refuse(student, refusal, error->message);
    return true;
}

static void take_submission(const struct grading *grading, struct student *student)
{
    const struct grader *grader = grading->grader;
    g_autoptr(GError) error = NULL;
    g_autoptr(upload_t) upload = upload_new();
    for (enum part part = 0; (int)part < grader->parts; part++)
        student->graded[part] = true;
    if (student->missing || student->refusal)
        return;
    for (guint i = 0; i < student->paths->len && !error; i++)
        upload_add(upload, student->paths->pdata[i], student->names->pdata[i], &error);
    g_ptr_array_extend(student->notes, upload->notes, (GCopyFunc)(void (*)(void))g_strdup, NULL);
    for (guint i = 0; i < upload->notes->len; i++)
        student_flag(student, "%s", (char *)upload->notes->pdata[i]);
    if (error) {
        student_refuse(student, REFUSAL_UNREADABLE, error->message);
        return;
    }
    if (grader->with_series)
        upload_read_logs(upload, student->runs);
    bool has_source = change_is_present(upload);
    if (has_source && grader->course && take_source(grading, student, upload))
        return;
    if (student->runs->len)
        student->basis = BASIS_LOGS;
    if (student->runs->len && grader->reference_to_make)
        g_ptr_array_add(grading->with_logs, student);
    else if (student->runs->len)
        take_logs(grader, student);
    else
        student_refuse(student,
                       has_source && !grader->course ? REFUSAL_NEEDS_CHECKOUT : REFUSAL_EMPTY,
                       grader->with_series ? NULL
                                           : "--self-check takes the commit that you started from, "
                                             "and not one that holds your change");
}

static bool has_logs_of(const struct student *student, enum part part)
{
    for (guint i = 0; i < student->runs->len; i++)
        if (!g_strcmp0(((struct run *)student->runs->pdata[i])->driver, model_names[part]))
            return true;
    return false;
}

static void flag_difference(struct student *student, const struct run *printed, const char *whose)
{
    const struct run *log = logs_find(student->runs, printed);
    if (!log || !run_report(log) || logs_agree(log, printed))
        return;
    g_autofree char *given = printer_figures(&run_report(log)->total);
    g_autofree char *measured = printer_figures(&run_report(printed)->total);
    student_flag(student, "%s has %s, and %s %s", log->path, given, whose, measured);
}

/* Logs beside the source earn nothing, but they should be that source's. */
static void compare_logs(const struct grading *grading, struct student *student,
                         const struct measurement *measurement)
{
    enum part part = grading->part;
    if (measurement->outcome != OUTCOME_PASSED)
        student_flag(student, "has logs of %s, on which its source %s", model_names[part],
                     outcome_names[measurement->outcome]);
    for (guint i = 0; i < measurement->printouts->len; i++) {
        struct run *printed = printout_read(measurement->printouts->pdata[i]);
        printed->driver = g_strdup(model_names[part]);
        printed->app = g_strdup(printed->path);
        printed->cores = 1;
        flag_difference(student, printed, "its source prints");
        run_free(printed);
    }
    /* Runs on several cores are not made, but a source without a mistake prints the reference's. */
    const GPtrArray *reference = grading->grader->reference->runs;
    for (guint i = 0; i < reference->len; i++) {
        const struct run *run = reference->pdata[i];
        const struct run *second = logs_find(grading->grader->reference->handout, run);
        const struct run *log = logs_find(student->runs, run);
        if (second && log && run_report(log) && logs_agree(log, second))
            continue;
        if (run->cores > 1 && !g_strcmp0(run->driver, model_names[part]) &&
            !student->sheets[PART_A]->findings->len && !student->sheets[part]->findings->len)
            flag_difference(student, run, "a right source such as its own prints");
    }
}

/* Makes the student's sheet, if all that it needs has been measured. */
static void examine(const struct grading *grading, struct student *student)
{
    enum part part = grading->part;
    const struct foundation *foundation = grading->foundation;
    struct measurement *found[STAGE_COUNT] = {0};
    const struct measurement *apps = NULL;
    bool waiting = false;
    for (enum stage_id stage = 0; stage < STAGE_COUNT; stage++) {
        if (stages[stage].part != part || !student->keys[stage])
            continue;
        found[stage] = store_result(grading->grader->pool.store, student->keys[stage]);
        if (stages[stage].apps && has_logs_of(student, part))
            waiting = !(apps = found[stage]);
    }
    g_autoptr(sheet_t) sheet = start_sheet(student, part);
    if (source_examine(sheet, part, &foundation->standard, found,
                       part == PART_A ? NULL : student->sheets[PART_A]) == STAGE_COUNT &&
        !waiting) {
        /* Another revision's files, taken for the student's own edits, fail in just these ways. */
        if (student->foreign && sheet_credit(sheet, CRITERION_CYCLES, 1) == 0)
            student_refuse(
                student, REFUSAL_REVISION,
                "the files differ widely from the course's, and do not behave as those do");
        finish_sheet(student, part, g_steal_pointer(&sheet));
        if (apps)
            compare_logs(grading, student, apps);
        for (guint i = 0; i < foundation->gaps[part]->len; i++)
            student_flag(student, "Part %c was not tested on %s, where the reference fails here",
                         'A' + part, (char *)foundation->gaps[part]->pdata[i]);
    }
    for (enum stage_id stage = 0; stage < STAGE_COUNT; stage++)
        g_clear_pointer(&found[stage], measurement_free);
}

static bool waits_for(const struct grading *grading, const struct student *student, const char *key)
{
    bool own = !key;
    for (enum stage_id stage = 0; stage < STAGE_COUNT; stage++)
        own = own || !g_strcmp0(student->keys[stage], key);
    return own && student->pending[grading->part] && !student->refusal && !student->earlier;
}

static bool is_wanted(const char *key, void *data)
{
    const struct grading *grading = data;
    const GPtrArray *students = grading->grader->output->students;
    for (guint i = 0; i < students->len; i++)
        if (waits_for(grading, students->pdata[i], key))
            return true;
    return false;
}

/* With no key, for all who wait. */
static bool on_measured(const char *key, void *data, GError **err)
{
    const struct grading *grading = data;
    const struct output *output = grading->grader->output;
    for (guint i = 0; i < output->students->len; i++) {
        struct student *student = output->students->pdata[i];
        if (!waits_for(grading, student, key))
            continue;
        examine(grading, student);
        if (!output_student(output, student, err))
            return false;
    }
    return output_class(output, err);
}

/* Stage by stage, since the first one's result often makes the later ones pointless. */
static bool measure_class(struct grading *grading, GError **err)
{
    struct pool pool = grading->grader->pool;
    const GPtrArray *students = grading->grader->output->students;
    g_autoptr(GPtrArray) keys = g_ptr_array_new();
    for (enum stage_id stage = 0; stage < STAGE_COUNT; stage++)
        for (guint i = 0; i < students->len && stages[stage].part == grading->part; i++)
            if (((struct student *)students->pdata[i])->keys[stage] &&
                grading->foundation->standard.unpatched[stage])
                g_ptr_array_add(keys, ((struct student *)students->pdata[i])->keys[stage]);
    pool.wanted = is_wanted;
    pool.done = on_measured;
    pool.data = grading;
    return on_measured(NULL, grading, err) && pool_run(&pool, keys, err);
}

static bool grade_part(struct grading *grading, GError **err)
{
    const struct output *output = grading->grader->output;
    /* With no submission at all, the foundation is laid for later calls. */
    if (!grading->grader->warming && !is_wanted(NULL, grading))
        return true;
    enum refusal refusal = REFUSAL_NONE;
    if (!foundation_lay(grading->foundation, &grading->grader->pool, grading->part, &refusal, err))
        return false;
    if (refusal && grading->grader->warming)
        return FAIL(err, "%s", refusal_reasons[refusal]);
    if (!refusal && !measure_class(grading, err))
        return false;
    for (guint i = 0; i < output->students->len; i++) {
        struct student *student = output->students->pdata[i];
        if (!waits_for(grading, student, NULL))
            continue;
        student_refuse(student, refusal ? refusal : REFUSAL_MACHINE_FAULT, NULL);
        if (!output_student(output, student, err))
            return false;
    }
    return true;
}

/* From the reference's own times, or before it has any, from those of a small machine. */
static char *estimate(const struct grading *grading)
{
    const struct grader *grader = grading->grader;
    const GPtrArray *students = grader->output->students;
    struct store *store = grader->pool.store;
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    long builds = 0;
    long seconds = 0;
    for (enum stage_id stage = 0; stage < STAGE_COUNT; stage++) {
        const char *control = grading->foundation->reference[stage];
        g_autoptr(measurement_t) known = control ? store_result(store, control) : NULL;
        long own = 0;
        for (guint i = 0; i < students->len; i++) {
            const struct student *student = students->pdata[i];
            char *key = student->refusal ? NULL : student->keys[stage];
            own += key && g_hash_table_add(seen, key) && !store_has_result(store, key);
        }
        builds += own;
        seconds += known
                       ? own * known->seconds
                       : (own ? own + FOUNDATION_BUILDS : 0) * guessed_seconds[stages[stage].part];
    }
    return builds ? g_strdup_printf(
                        "At most %ld builds are to be made, which will take about %ld minutes.\n",
                        builds, seconds / grader->pool.jobs / 60 + 1)
                  : g_strdup("Nothing needs building.\n");
}

static bool lacks_reference(const struct grader *grader)
{
    const GPtrArray *students = grader->output->students;
    bool wanted = !grader->reference_is_optional;
    for (guint i = 0; i < students->len; i++)
        wanted = wanted || ((struct student *)students->pdata[i])->runs->len;
    return grader->reference_to_make && wanted;
}

static bool make_reference(const struct grading *grading, GError **err)
{
    struct grader *grader = grading->grader;
    g_autoptr(reference_t) made =
        reference_runs_make(grader->pool.store, grader->parts, grader->reference_to_make, err)
            ? reference_load(grader->reference_to_make, err)
            : NULL;
    if (!made)
        return false;
    struct reference none = *grader->reference;
    *grader->reference = *made;
    *made = none;
    for (guint i = 0; i < grading->with_logs->len; i++)
        take_logs(grader, grading->with_logs->pdata[i]);
    return true;
}

/* Says what was found, and what it will take. A dry run ends with that. */
static void announce(const struct grading *grading)
{
    g_autofree char *found = summary_of_intake(grading->grader->output);
    g_autofree char *time = estimate(grading);
    g_autofree char *all =
        g_strconcat(found, time,
                    lacks_reference(grading->grader)
                        ? "The reference's logs are missing, and will be made first.\n"
                        : "",
                    NULL);
    g_autofree char *text = text_printable(all);
    (void)fputs(text, grading->grader->dry_run ? stdout : stderr);
}

bool grader_run(struct grader *grader, GError **err)
{
    g_auto(foundation_t) foundation = {0};
    g_autoptr(GPtrArray) with_logs = g_ptr_array_new();
    struct grading grading = {grader, &foundation, PART_A, with_logs};
    const GPtrArray *students = grader->output->students;
    if (grader->course && !foundation_order(&foundation, grader->pool.store, grader->course->base,
                                            grader->parts, grader->with_series, err))
        return false;
    for (guint i = 0; i < students->len; i++) {
        if (!((struct student *)students->pdata[i])->earlier)
            take_submission(&grading, students->pdata[i]);
        if (process_interruption())
            return FAIL(err, "interrupted; the same command resumes");
    }
    announce(&grading);
    if (grader->dry_run)
        return true;
    if (lacks_reference(grader) && !make_reference(&grading, err))
        return false;
    memcpy(foundation.standard.excluded, grader->reference->excluded,
           sizeof foundation.standard.excluded);
    grader->output->copies = copies_find(students, foundation.likeness);
    for (guint i = 0; i < students->len; i++)
        if (!output_student(grader->output, students->pdata[i], err))
            return false;
    for (; (int)grading.part < grader->parts && grader->course; grading.part++)
        if (!grade_part(&grading, err))
            return false;
    return true;
}
