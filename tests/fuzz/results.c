#include "fuzz.h"

#include "grade/diagnose.h"
#include "micro/judge.h"
#include "micro/runner.h"

/* Stored microtest results, and the host's output that they are made from. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(json_t) results = results_load(memory_file(data, size), NULL);
    g_autoptr(GHashTable) excluded = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GArray) findings = findings_new();
    const json_t *tests = json_object_get(results, "tests");
    for (size_t i = 0; i < json_array_size(tests); i++) {
        struct judgement judgement = judge_test(json_array_get(tests, i), results_margin(results));
        judgement_clear(&judgement);
    }
    diagnose_rule(&(struct evidence_set){results, results, excluded}, PART_A, findings);
    diagnose_printer(results, findings);

    g_autoptr(json_t) planned =
        json_pack("[{s[{ss si}]}]", "programs", "digest", "d", "iterations", 4);
    g_autofree char *log = g_strndup(size ? (const char *)data : "", size);
    plan_read(&(struct plan){.tests = planned}, log);
    return 0;
}
