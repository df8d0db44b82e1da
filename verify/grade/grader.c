#include "grade/grader.h"

#include "base/file.h"
#include "base/input.h"
#include "base/text.h"
#include "grade/change.h"
#include "grade/diagnose.h"
#include "grade/logs.h"
#include "log/log.h"
#include "micro/runner.h"
#include "place/resolve.h"
#include "place/survey.h"

struct grading {
    struct grader *grader;
    json_t *unpatched[PART_COUNT];
    char *our_key[PART_COUNT];
    char *our_likeness[PART_COUNT];
};

static void decline(struct student *student, const char *reason, const char *detail)
{
    if (!student->not_graded && detail)
        g_ptr_array_add(student->notes, g_strdup(detail));
    if (!student->not_graded)
        student->not_graded = g_strdup(reason);
}

static GPtrArray *read_logs(const struct bundle *bundle)
{
    GPtrArray *runs = run_array_new();
    for (guint i = 0; i < bundle->files->len; i++) {
        const struct bundle_file *file = bundle_at(bundle, i);
        /* The upload's number is not the student's name for the file. */
        const char *name = file->path + (strspn(file->path, "0123456789") == 20 ? 21 : 0);
        g_autoptr(input_t) input = input_open_bytes(name, file->bytes, NULL);
        if (input)
            log_read_input(input, name, runs, NULL);
    }
    return runs;
}

static void take_logs(const struct grader *grader, struct student *student, const GPtrArray *runs)
{
    student->basis = BASIS_LOGS;
    for (enum part part = 0; (int)part < grader->parts; part++) {
        student->graded[part] = logs_can_grade(grader->reference->runs, part);
        g_autofree char *foreign = logs_grade(runs, grader->reference->runs, part,
                                              student->findings, &student->coverage[part]);
        if (foreign)
            decline(student, "different revision", foreign);
    }
    if (!student->graded[PART_A] && !student->graded[PART_B])
        decline(student, "the reference has no logs to compare with", NULL);
}

static void examine_addresses(struct student *student, const char *types)
{
    for (size_t i = 0; i < G_N_ELEMENTS(survey_counters); i++) {
        const struct survey_counter *counter = &survey_counters[i];
        int64_t given = survey_lookup(types, "csr_mpm_core", counter->name);
        g_autofree char *owner = survey_slot_owner(types, counter->address);
        if (given >= 0 ? given != counter->address : !owner)
            findings_add(student->findings, PART_A, given >= 0 ? "wrong-address" : "no-address",
                         "%s belongs at 0x%" PRIX64, counter->name, (uint64_t)counter->address);
    }
}

/* Returns whether the submission changes anything. */
static bool take_source(const struct grader *grader, struct student *student,
                        const struct bundle *bundle)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(tree_t) tree = tree_new(file_read_in, grader->course->base);
    if (change_extract(bundle, grader->course, tree, student, &error) && !tree->changed->len)
        return false;
    student->basis = BASIS_SOURCE;
    examine_addresses(student, tree_get(tree, VORTEX_TYPES));
    for (enum part part = 0; (int)part < grader->parts && !error; part++) {
        student->likeness[part] = change_likeness(tree, part);
        if (student->likeness[part])
            student->pending[part] = workshop_submit(grader->pool.workshop, part, tree, &error);
        else
            findings_add(student->findings, part, "absent",
                         "no source file of this part is changed");
    }
    if (error)
        decline(student,
                error_is_refusal(error) ? "different revision" : "a fault of the grading machine",
                error->message);
    return true;
}

static void take_submission(const struct grader *grader, struct student *student)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(bundle_t) bundle = bundle_new();
    for (enum part part = 0; (int)part < grader->parts; part++) {
        student->graded[part] = true;
        student->coverage[part] = 1;
    }
    if (student->missing)
        return;
    for (guint i = 0; i < student->paths->len && !error; i++)
        bundle_add(bundle, student->paths->pdata[i], student->names->pdata[i], &error);
    g_ptr_array_extend(student->notes, bundle->notes, (GCopyFunc)(void (*)(void))g_strdup, NULL);
    if (error) {
        decline(student, "the submission cannot be read", error->message);
        return;
    }
    bool has_source = change_is_present(bundle);
    if (has_source && grader->course && take_source(grader, student, bundle))
        return;
    g_autoptr(GPtrArray) runs = read_logs(bundle);
    if (runs->len)
        take_logs(grader, student, runs);
    else if (has_source && !grader->course)
        decline(student, "source needs --checkout, --prepare and --launcher", NULL);
    else
        decline(student, "no change and no log was found", NULL);
}

static void take_measurement(const struct grading *grading, struct student *student, enum part part,
                             const json_t *result)
{
    const char *problem = json_get_text(result, "problem");
    guint before = student->findings->len;
    if (*problem) {
        const char *mistake = strstr(problem, "in time")    ? "hangs"
                              : strstr(problem, "output")   ? "floods"
                              : strstr(problem, "launcher") ? "crashes"
                                                            : "does-not-build";
        findings_add(student->findings, part, mistake, "%s%s", problem,
                     json_get_text(result, "errors"));
    } else {
        struct evidence_set set = {result, grading->unpatched[part],
                                   grading->grader->reference->excluded[part]};
        diagnose_rule(&set, part, student->findings);
    }
    /* Another revision's files, taken for the student's own edits, fail in just these ways. */
    if (student->foreign && student->findings->len > before &&
        findings_credit(student->findings, part, ITEM_TIMING, 1) == 0)
        decline(student, "different revision",
                "the files differ widely from the course's, and do not behave as those do");
    if (!*problem && part == PART_A)
        diagnose_printer(result, student->findings);
    text_replace(&student->pending[part], NULL);
}

static bool on_measured(const char *key, void *data, GError **err)
{
    const struct grading *grading = data;
    const struct output *output = grading->grader->output;
    g_autoptr(json_t) result = workshop_result(grading->grader->pool.workshop, key);
    g_autofree char *own_key = g_strdup(key);
    for (guint i = 0; result && i < output->students->len; i++) {
        struct student *student = output->students->pdata[i];
        for (enum part part = 0; part < PART_COUNT; part++) {
            if (g_strcmp0(student->pending[part], own_key))
                continue;
            take_measurement(grading, student, part, result);
            if (!output_student(output, student, err))
                return false;
        }
    }
    g_autofree char *summary = NULL;
    return output_class(output, &summary, err);
}

/* Measures what a grade rests on. *trouble is why it cannot be had, which is nobody's mistake. */
static json_t *measure_foundation(const struct grader *grader, const char *key, const char *what,
                                  char **trouble, GError **err)
{
    const struct workshop *workshop = grader->pool.workshop;
    struct pool pool = {workshop, 1, grader->pool.slurm, NULL, NULL};
    g_autoptr(GPtrArray) keys = g_ptr_array_new();
    g_ptr_array_add(keys, (void *)key);
    if (!workshop_has_result(workshop, key))
        progress("Part %c: building %s", g_ascii_toupper(key[0]), what);
    if (!pool_run(&pool, keys, err))
        return NULL;
    g_autoptr(json_t) result = workshop_result(workshop, key);
    const json_t *tests = json_object_get(result, "tests");
    bool whole = json_array_size(tests) > 0;
    for (size_t i = 0; i < json_array_size(tests); i++)
        whole = whole && test_is_measured(json_array_get(tests, i));
    if (whole)
        return g_steal_pointer(&result);
    progress("vxstall: %s does not build and run: %s%s\nThe log is %s/measured/%s.launch. A "
             "toolchain outside /usr needs --expose.",
             what, json_get_text(result, "problem"), json_get_text(result, "errors"), workshop->out,
             key);
    workshop_forget(workshop, key);
    *trouble = g_strconcat(what, " does not build on the grading machine", NULL);
    return NULL;
}

static bool lay_foundation(struct grading *grading, enum part part, char **trouble, GError **err)
{
    const struct grader *grader = grading->grader;
    g_autofree char *key = workshop_baseline_key(grader->pool.workshop, part);
    grading->unpatched[part] = measure_foundation(grader, key, "the unpatched tree", trouble, err);
    if (!grading->unpatched[part] || !grader->with_series)
        return !*err;
    g_autoptr(json_t) ours =
        measure_foundation(grader, grading->our_key[part], "the reference", trouble, err);
    if (ours && reference_exclude_failures(grader->reference, part, ours) <
                    json_array_size(json_object_get(ours, "tests")) / 2)
        *trouble = g_strdup("the reference fails most of the tests");
    return !*err;
}

static bool submit_series(struct grading *grading, GError **err)
{
    const struct grader *grader = grading->grader;
    g_autofree char *data = file_data_path("");
    g_autoptr(GPtrArray) patches =
        series_load(data, (struct selection){grader->parts == 1, false}, err);
    g_autoptr(tree_t) tree = tree_new(file_read_in, grader->course->base);
    g_autoptr(GPtrArray) texts = patches ? resolve_series(patches, tree, err) : NULL;
    for (enum part part = 0; texts && (int)part < grader->parts; part++) {
        grading->our_likeness[part] = change_likeness(tree, part);
        if (!(grading->our_key[part] = workshop_submit(grader->pool.workshop, part, tree, err)))
            return false;
    }
    return texts != NULL;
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
        if (!g_strcmp0(student->likeness[part], grading->our_likeness[part])) {
            g_ptr_array_add(student->flags,
                            g_strdup_printf("Part %c equals the reference", 'A' + part));
        } else if (other) {
            g_ptr_array_add(student->flags,
                            g_strdup_printf("Part %c equals %s", 'A' + part, other->id));
            g_ptr_array_add(other->flags,
                            g_strdup_printf("Part %c equals %s", 'A' + part, student->id));
        } else {
            g_hash_table_insert(first, student->likeness[part], student);
        }
    }
}

static bool grade_part(struct grading *grading, enum part part, GError **err)
{
    struct grader *grader = grading->grader;
    const GPtrArray *students = grader->output->students;
    g_autoptr(GPtrArray) keys = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < students->len; i++) {
        const struct student *student = students->pdata[i];
        if (student->pending[part] && !student->not_graded &&
            !text_in(keys, student->pending[part]))
            g_ptr_array_add(keys, g_strdup(student->pending[part]));
    }
    /* With no submission at all, the foundation is laid for later calls. */
    if (!keys->len && students->len)
        return true;
    g_autofree char *trouble = NULL;
    if (!lay_foundation(grading, part, &trouble, err))
        return false;
    if (trouble && !students->len)
        return FAIL(err, "%s", trouble);
    for (guint i = 0; i < keys->len && !trouble; i++)
        if (workshop_has_result(grader->pool.workshop, keys->pdata[i]) &&
            !on_measured(keys->pdata[i], grading, err))
            return false;
    grader->pool.done = on_measured;
    grader->pool.data = grading;
    if (!trouble && !pool_run(&grader->pool, keys, err))
        return false;
    for (guint i = 0; i < students->len; i++) {
        struct student *student = students->pdata[i];
        if (!student->pending[part] || student->not_graded)
            continue;
        decline(student, trouble ? trouble : "a fault of the grading machine", NULL);
        if (!output_student(grader->output, student, err))
            return false;
    }
    return true;
}

bool grader_run(struct grader *grader, GError **err)
{
    struct grading grading = {.grader = grader};
    const GPtrArray *students = grader->output->students;
    bool going = !grader->course || !grader->with_series || submit_series(&grading, err);
    for (guint i = 0; i < students->len && going; i++) {
        take_submission(grader, students->pdata[i]);
        going = output_student(grader->output, students->pdata[i], err) &&
                (!process_interruption() || FAIL(err, "interrupted; the same command resumes"));
    }
    for (enum part part = 0; (int)part < grader->parts; part++)
        flag_copies(&grading, part);
    for (enum part part = 0; (int)part < grader->parts && going && grader->course; part++)
        going = grade_part(&grading, part, err);
    for (enum part part = 0; part < PART_COUNT; part++) {
        json_decref(grading.unpatched[part]);
        g_free(grading.our_key[part]);
        g_free(grading.our_likeness[part]);
    }
    return going;
}
