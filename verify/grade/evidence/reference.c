#include "grade/evidence/reference.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"
#include "vortex/log/log.h"
#include "vortex/micro/judge.h"
#include "vortex/micro/results.h"
#include "vortex/run/record.h"

/* Returns whether the results pass any test. */
static bool exclude_failures(struct reference *reference, enum part part,
                             const struct results *results)
{
    bool passed = false;
    for (guint i = 0; i < results->tests->len; i++) {
        const struct test *test = results->tests->pdata[i];
        g_auto(judgement_t) judgement = judge_test(test, results->margin);
        if (judgement.status == STATUS_FAILED)
            g_hash_table_add(reference->excluded[part], g_strdup(test->name));
        if (judgement.status == STATUS_PASSED)
            passed = true;
    }
    return passed;
}

static void note_revision(struct reference *reference, const struct provenance *provenance)
{
    const char *revision = text_or_empty(provenance->revision);
    if (*revision && !g_str_equal(revision, "unknown"))
        text_replace(&reference->revision, g_strdup(revision));
}

static bool read_logs(const struct assignment *assignment, struct reference *reference,
                      const char *folder, GError **err)
{
    g_autoptr(GPtrArray) unread = g_ptr_array_new_with_free_func(g_free);
    if (!log_gather(assignment, folder, reference->runs, unread, err))
        return false;
    g_autoptr(verdict_t) verdict = verdict_new(reference->runs, unread, NULL);
    const struct check *finding = verdict_first_finding(verdict);
    if (finding) {
        g_autofree char *description = check_describe(finding);
        return FAIL(err, "the reference does not pass 'vxstall verify': %s", description);
    }
    g_autofree char *second = g_build_filename(folder, REFERENCE_HANDOUT, NULL);
    for (guint i = reference->runs->len; i-- > 0;)
        if (file_below(((struct run *)reference->runs->pdata[i])->path, second))
            g_ptr_array_insert(reference->handout, 0, g_ptr_array_steal_index(reference->runs, i));
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < reference->runs->len; i++) {
        const struct run *run = reference->runs->pdata[i];
        if (!g_hash_table_add(seen, run_label(run)))
            return FAIL(err, "%s: the reference has this run twice", run->path);
    }
    return true;
}

static bool read_folder(const struct assignment *assignment, struct reference *reference,
                        const char *folder, GError **err)
{
    g_auto(run_record_t) record = {0};
    run_record_load(&record, folder, NULL);
    note_revision(reference, &record.provenance);
    bool measured = false;
    for (enum part part = 0; part < PART_COUNT; part++) {
        g_autofree char *path = results_path(folder, model_names[part]);
        if (!g_file_test(path, G_FILE_TEST_EXISTS))
            continue;
        g_autoptr(results_t) results = results_load(assignment, path, err);
        if (!results)
            return false;
        note_revision(reference, &results->provenance);
        if (exclude_failures(reference, part, results))
            measured = true;
    }
    if (!read_logs(assignment, reference, folder, err))
        return false;
    if (!measured && !reference->runs->len)
        return FAIL(err, "%s holds no log and no microtest result", folder);
    return true;
}

struct reference *reference_load(const struct assignment *assignment, const char *folder,
                                 GError **err)
{
    g_autoptr(reference_t) reference = new_zeroed(1, sizeof *reference);
    reference->runs = run_array_new();
    reference->handout = run_array_new();
    for (enum part part = 0; part < PART_COUNT; part++)
        reference->excluded[part] = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    if (!folder)
        return g_steal_pointer(&reference);
    if (!read_folder(assignment, reference, folder, err))
        return NULL;
    return g_steal_pointer(&reference);
}

void reference_free(struct reference *reference)
{
    g_ptr_array_unref(reference->runs);
    g_ptr_array_unref(reference->handout);
    g_free(reference->revision);
    for (enum part part = 0; part < PART_COUNT; part++)
        g_hash_table_unref(reference->excluded[part]);
    g_free(reference);
}
