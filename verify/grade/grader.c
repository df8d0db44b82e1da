#include "grade/grader.h"

#include "base/file.h"
#include "base/text.h"
#include "grade/foundation.h"
#include "grade/intake/change.h"
#include "grade/score/logs.h"
#include "grade/score/naming.h"
#include "grade/score/printer.h"
#include "place/survey.h"
#include "run/command.h"

struct grading {
    struct grader *grader;
    struct foundation *foundation;
    enum part part; /* the one that is being measured */
};

static void take_logs(const struct grader *grader, struct student *student)
{
    const GPtrArray *reference = grader->reference->runs;
    g_autofree char *foreign = logs_foreign(student->runs, reference);
    student->basis = BASIS_LOGS;
    if (foreign)
        student_refuse(student, REFUSAL_REVISION, foreign);
    for (enum part part = 0; (int)part < grader->parts; part++) {
        student->graded[part] = logs_can_grade(reference, part);
        logs_examine(student->sheets[part], part, student->runs, reference);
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
    struct workshop *workshop = grading->grader->pool.workshop;
    for (enum stage_id stage = 0; stage < STAGE_COUNT; stage++) {
        if (stages[stage].part != part || !foundation->unpatched[stage])
            continue;
        const char *control = foundation->reference[stage];
        const struct order *order = workshop_order(
            workshop, stage, tree, control ? control : foundation->unpatched[stage], err);
        if (!order)
            return false;
        student->keys[stage] = g_strdup(order->key);
        if (g_ptr_array_find((GPtrArray *)grading->grader->regrade, student, NULL))
            workshop_forget(workshop, order->key);
    }
    return student->pending[part] = true;
}

/* Returns whether the submission changes anything. */
static bool take_source(const struct grading *grading, struct student *student,
                        const struct bundle *bundle)
{
    const struct grader *grader = grading->grader;
    g_autoptr(GError) error = NULL;
    g_autoptr(tree_t) tree = tree_new(file_read_in, grader->course->base);
    enum refusal refusal = change_extract(bundle, grader->course, tree, student, &error);
    if (!refusal && !tree->changed->len)
        return false;
    student->basis = BASIS_SOURCE;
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
    g_autoptr(bundle_t) bundle = bundle_new();
    for (enum part part = 0; (int)part < grader->parts; part++)
        student->graded[part] = true;
    if (student->missing)
        return;
    for (guint i = 0; i < student->paths->len && !error; i++)
        bundle_add(bundle, student->paths->pdata[i], student->names->pdata[i], &error);
    g_ptr_array_extend(student->notes, bundle->notes, (GCopyFunc)(void (*)(void))g_strdup, NULL);
    if (error) {
        student_refuse(student, REFUSAL_UNREADABLE, error->message);
        return;
    }
    if (grader->with_series)
        bundle_read_logs(bundle, student->runs);
    bool has_source = change_is_present(bundle);
    if (has_source && grader->course && take_source(grading, student, bundle))
        return;
    if (student->runs->len)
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
        if (!g_strcmp0(((struct run *)student->runs->pdata[i])->driver, part_drivers[part]))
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
        student_flag(student, "has logs of %s, on which its source %s", part_drivers[part],
                     outcome_names[measurement->outcome]);
    for (guint i = 0; i < measurement->printouts->len; i++) {
        struct run *printed = printout_read(measurement->printouts->pdata[i]);
        printed->driver = g_strdup(part_drivers[part]);
        printed->app = g_strdup(printed->path);
        printed->cores = 1;
        flag_difference(student, printed, "its source prints");
        run_free(printed);
    }
    /* Runs on several cores are not made, but a source without a mistake prints the reference's. */
    const GPtrArray *reference = grading->grader->reference->runs;
    for (guint i = 0; i < reference->len; i++) {
        const struct run *run = reference->pdata[i];
        if (run->cores > 1 && !g_strcmp0(run->driver, part_drivers[part]) &&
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
        found[stage] = workshop_result(grading->grader->pool.workshop, student->keys[stage]);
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
    return own && student->pending[grading->part] && !student->refusal;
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
    g_autofree char *summary = NULL;
    return output_class(output, &summary, err);
}

static void flag_copies(const struct grading *grading, enum part part)
{
    const GPtrArray *students = grading->grader->output->students;
    g_autoptr(GHashTable) first = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < students->len; i++) {
        struct student *student = students->pdata[i];
        if (!student->likeness[part])
            continue;
        struct student *other = g_hash_table_lookup(first, student->likeness[part]);
        if (!g_strcmp0(student->likeness[part], grading->foundation->likeness[part])) {
            student_flag(student, "Part %c equals the reference", 'A' + part);
        } else if (other) {
            student_flag(student, "Part %c equals %s", 'A' + part, other->id);
            student_flag(other, "Part %c equals %s", 'A' + part, student->id);
        } else {
            g_hash_table_insert(first, student->likeness[part], student);
        }
    }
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
    if (output->students->len && !is_wanted(NULL, grading))
        return true;
    enum refusal refusal = REFUSAL_NONE;
    if (!foundation_lay(grading->foundation, &grading->grader->pool, grading->part, &refusal, err))
        return false;
    if (refusal && !output->students->len)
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

bool grader_run(struct grader *grader, GError **err)
{
    g_auto(foundation_t) foundation = {0};
    struct grading grading = {grader, &foundation, PART_A};
    const GPtrArray *students = grader->output->students;
    memcpy(foundation.standard.excluded, grader->reference->excluded,
           sizeof foundation.standard.excluded);
    if (grader->course &&
        !foundation_order(&foundation, grader->pool.workshop, grader->course->base, grader->parts,
                          grader->with_series, err))
        return false;
    for (guint i = 0; i < students->len; i++) {
        take_submission(&grading, students->pdata[i]);
        if (!output_student(grader->output, students->pdata[i], err))
            return false;
        if (process_interruption())
            return FAIL(err, "interrupted; the same command resumes");
    }
    for (enum part part = 0; (int)part < grader->parts; part++)
        flag_copies(&grading, part);
    for (; (int)grading.part < grader->parts && grader->course; grading.part++)
        if (!grade_part(&grading, err))
            return false;
    return true;
}
