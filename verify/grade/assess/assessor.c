#include "grade/assess/assessor.h"

#include "base/data.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"
#include "grade/build/private.h"
#include "grade/build/reference.h"
#include "grade/evidence/logs.h"
#include "vortex/job/checkout.h"
#include "vortex/job/command.h"
#include "vortex/source/types.h"

#include <stdlib.h>

static bool has_all_logs(const struct reference *reference, const char *folder, int parts)
{
    g_autofree char *lacking = logs_lacking(reference->runs, parts);
    if (lacking)
        return false;
    g_autofree char *second = g_build_filename(folder, REFERENCE_HANDOUT, NULL);
    if (!file_is_folder(second))
        return true;
    g_autofree char *lacking_second = logs_lacking(reference->handout, 1);
    return !lacking_second;
}

/* For a folder that the grader may write. If it is not whole, it is left to be made. */
static void open_own_reference(struct assessor *assessor, const char *folder)
{
    const struct assessor_request *request = &assessor->request;
    g_autoptr(reference_t) reference = reference_load(request->assignment, folder, NULL);
    if (reference && has_all_logs(reference, folder, request->parts)) {
        assessor->reference = g_steal_pointer(&reference);
        return;
    }
    assessor->reference_to_make = g_strdup(folder);
    assessor->reference = reference_load(request->assignment, NULL, NULL);
}

static bool open_reference(struct assessor *assessor, GError **err)
{
    const struct assessor_request *request = &assessor->request;
    g_autofree char *usual = g_build_filename(request->out, "reference", NULL);
    const char *folder = request->reference;
    if (!folder && !request->from)
        folder = usual;
    if (request->checkout && folder && reference_logs_are_ours(folder)) {
        open_own_reference(assessor, folder);
        return true;
    }
    assessor->reference = reference_load(request->assignment, folder, err);
    if (!assessor->reference)
        return false;
    if (!folder || !request->logs_count)
        return true;
    g_autofree char *lacking = logs_lacking(assessor->reference->runs, request->parts);
    if (!lacking)
        return true;
    bool has_part_a = !strstr(lacking, model_names[MODEL_SIMX]);
    return FAIL(err, "the reference in %s lacks %s, so logs cannot be graded against it%s", folder,
                lacking, has_part_a ? "; for Part A alone, add --part a" : "");
}

static void add_existing(GPtrArray *list, const char *path)
{
    if (!path)
        return;
    char *real = realpath(path, NULL);
    if (real)
        g_ptr_array_add(list, real);
}

static struct store *open_store(const struct assessor_request *request, const struct base *base,
                                GError **err)
{
    g_auto(mirror_t) mirror = {0};
    const struct mirror_request wanted = {.checkout = request->checkout,
                                          .build = request->build,
                                          .prepare = request->prepare,
                                          .launcher = request->launcher};
    if (!mirror_init(&mirror, wanted, err))
        return NULL;
    for (char *const *path = request->exposed; path && *path; path++) {
        if (!g_file_test(*path, G_FILE_TEST_EXISTS)) {
            error_set(err, ERROR_OTHER, "--expose %s: no such file or folder", *path);
            return NULL;
        }
        g_ptr_array_add(mirror.needs, g_canonicalize_filename(*path, NULL));
    }
    g_autoptr(GPtrArray) hidden = g_ptr_array_new_with_free_func(free);
    g_autofree char *data = data_home();
    const char *const secrets[] = {data,           request->reference, request->out,
                                   request->build, request->checkout,  request->assignment->folder};
    for (size_t i = 0; i < G_N_ELEMENTS(secrets); i++)
        add_existing(hidden, secrets[i]);
    for (guint i = 0; request->secrets && i < request->secrets->len; i++)
        add_existing(hidden, request->secrets->pdata[i]);
    const struct setup setup = {
        .base = base->digest,
        .revision = base->revision,
        .layout = mirror.layout,
        .sandbox = request->sandbox,
        .limits = {.timeout = request->timeout, .memory = request->memory, .exposed = mirror.needs},
        .hidden = hidden,
        .jobs = request->size.slurm ? 1 : request->size.jobs,
        .seed = request->seed};
    return store_create(request->assignment, request->out, &setup, err);
}

static void warn_of_second_reference(const struct assessor *assessor)
{
    bool is_given = assessor->request.reference && !assessor->reference_to_make;
    if (is_given && !assessor->reference->handout->len &&
        vortex_reads_freed_owner(assessor->base->folder))
        progress(
            "On this revision, logs made in the handout's way differ from those in %s. Without "
            "--reference, the grader makes both kinds, and accepts either.",
            assessor->request.reference);
}

static bool open_checkout(struct assessor *assessor, GError **err)
{
    const struct assessor_request *request = &assessor->request;
    g_autofree char *work = g_build_filename(request->out, "work", NULL);
    assessor->base = base_open(request->assignment, request->checkout, request->from, work, err);
    if (!assessor->base)
        return false;
    const char *revision = assessor->base->revision;
    const char *wanted = assessor->reference->revision;
    if (wanted && !g_str_equal(revision, "unknown") && !g_str_equal(revision, wanted))
        return FAIL(err, "the reference was measured on %.9s, and %s is taken at %.9s", wanted,
                    request->checkout, revision);
    struct store *store = open_store(request, assessor->base, err);
    if (!store)
        return false;
    assessor->queue.store = store;
    assessor->queue.size = request->size;
    assessor->queue.flags_logs = request->flags_logs;
    if (!request->size.slurm) {
        if (!private_probe(store, err))
            return false;
    }
    warn_of_second_reference(assessor);
    return baseline_plan(&assessor->baseline, store, request->parts, !request->from, err);
}

struct assessor *assessor_open(const struct assessor_request *request, GError **err)
{
    g_autoptr(assessor_t) assessor = new_zeroed(1, sizeof *assessor);
    assessor->request = *request;
    assessor->scratch = g_build_filename(request->out, "work/uploads", NULL);
    assessor->baseline.assignment = request->assignment;
    queue_init(&assessor->queue, &assessor->baseline);
    if (!open_reference(assessor, err))
        return NULL;
    if (request->checkout) {
        if (!open_checkout(assessor, err))
            return NULL;
    }
    return g_steal_pointer(&assessor);
}

void assessor_free(struct assessor *assessor)
{
    file_remove_tree(assessor->scratch);
    g_free(assessor->scratch);
    g_free(assessor->reference_to_make);
    queue_clear(&assessor->queue);
    baseline_clear(&assessor->baseline);
    g_clear_pointer(&assessor->queue.store, store_free);
    g_clear_pointer(&assessor->base, base_free);
    g_clear_pointer(&assessor->reference, reference_free);
    g_free(assessor);
}

struct change *assessor_read(const struct assessor *assessor, const struct handin *handin,
                             GError **err)
{
    return change_read(assessor->request.assignment, handin, assessor->base,
                       assessor->request.parts, err);
}

struct entry *assessor_take(struct assessor *assessor, const struct change *change,
                            struct assess_choices choices, GError **err)
{
    const struct assess_policy policy = {.parts = assessor->request.parts,
                                         .logs_count = assessor->request.logs_count,
                                         .as_is = choices.as_is};
    g_autoptr(assessment_t) assessment = assess_change(change, assessor->base, policy, err);
    if (!assessment)
        return NULL;
    g_autoptr(entry_t) entry = entry_new(assessment, change);
    if (assessment->refusal == REFUSAL_EMPTY && assessor->request.from)
        text_add_once(assessment->notes, "--from takes the commit that you started from, and not "
                                         "one that holds your change");
    if (!assessment->refusal && assessment->basis == BASIS_LOGS && !assessor->reference_to_make)
        assess_logs(assessment, &entry->summary, assessor->reference);
    if (assessment->basis == BASIS_SOURCE) {
        if (!queue_plan(&assessor->queue, entry, change->tree, choices.again, err))
            return NULL;
    }
    return g_steal_pointer(&entry);
}

struct assessment *assessor_fault(const struct assessor *assessor)
{
    struct assessment *assessment =
        assessment_new(assessor->request.assignment, assessor->request.parts);
    assessment_refuse(assessment, REFUSAL_MACHINE_FAULT, NULL);
    return assessment;
}

void assessor_add(struct assessor *assessor, struct entry *entry)
{
    queue_add(&assessor->queue, entry);
}

/* Unless --reference asks for them, the logs are made only for a hand-in that has logs. */
static bool lacks_reference(const struct assessor *assessor)
{
    if (!assessor->reference_to_make)
        return false;
    const GPtrArray *entries = assessor->queue.entries;
    for (guint i = 0; i < entries->len; i++) {
        const struct entry *entry = entries->pdata[i];
        bool are_read = entry->assessment->basis == BASIS_LOGS || assessor->request.flags_logs;
        if (entry->summary.runs->len && are_read)
            return true;
    }
    return assessor->request.reference != NULL;
}

char *assessor_estimate(const struct assessor *assessor)
{
    g_autofree char *builds = queue_estimate(&assessor->queue);
    if (!lacks_reference(assessor))
        return g_steal_pointer(&builds);
    return g_strconcat(builds, "The reference's logs are missing, and will be made first.\n", NULL);
}

static bool make_reference(struct assessor *assessor, GError **err)
{
    const struct queue *queue = &assessor->queue;
    if (!reference_logs_make(queue->store, queue->size, assessor->request.parts,
                             assessor->reference_to_make, err))
        return false;
    struct reference *made =
        reference_load(assessor->request.assignment, assessor->reference_to_make, err);
    if (!made)
        return false;
    reference_free(assessor->reference);
    assessor->reference = made;
    for (guint i = 0; i < queue->entries->len; i++) {
        struct entry *entry = queue->entries->pdata[i];
        if (entry->assessment->basis != BASIS_LOGS)
            continue;
        assess_logs(entry->assessment, &entry->summary, made);
        if (!queue->listener(entry, queue->data, err))
            return false;
    }
    return true;
}

bool assessor_run(struct assessor *assessor, bool warming, queue_listener *listener, void *data,
                  GError **err)
{
    assessor->queue.listener = listener;
    assessor->queue.data = data;
    if (lacks_reference(assessor)) {
        if (!make_reference(assessor, err))
            return false;
    }
    assessor->queue.reference = assessor->reference;
    for (enum part part = 0; part < PART_COUNT; part++)
        assessor->baseline.expected.excluded[part] = assessor->reference->excluded[part];
    if (!assessor->base)
        return true;
    for (enum part part = 0; (int)part < assessor->request.parts; part++)
        if (!queue_run(&assessor->queue, part, warming, err))
            return false;
    return true;
}
