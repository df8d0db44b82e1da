#include "fuzz.h"

#include "grade/build/output.h"
#include "grade/evidence/naming.h"
#include "grade/evidence/source.h"
#include "vortex/micro/judge.h"

static void examine(json_t *record)
{
    g_autoptr(measurement_t) measurement = measurement_from_json(assignment, record);
    measurement->outcome = OUTCOME_PASSED;
    for (guint i = 0; i < measurement->results->tests->len; i++) {
        struct judgement judgement =
            judge_test(measurement->results->tests->pdata[i], measurement->results->margin);
        judgement_clear(&judgement);
    }
    struct expected_results expected = {.unpatched = {measurement}, .reference = {measurement}};
    g_autoptr(evidence_t) evidence = evidence_new(assignment);
    source_examine(evidence, PART_A, &expected, expected.reference, NULL);
    naming_add_findings(evidence);
    json_decref(measurement_to_json(measurement));
}

/* Stored measurements, and the output that they are made from. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(json_t) record =
        stored_load(memory_file(data, size), results_schema.format, results_schema.version, NULL);
    if (record)
        examine(record);

    g_autoptr(json_t) planned = json_pack("{s[{ss s[{ss si}]}]}", "tests", "name", "a/b",
                                          "programs", "digest", "d", "iterations", 4);
    g_autoptr(measurement_t) measurement = measurement_from_json(assignment, planned);
    g_autofree char *log = g_strndup(size ? (const char *)data : "", size);
    plan_read(&(struct plan){.tests = measurement->results->tests}, log);
    output_read_reports(measurement, log);
    g_autoptr(json_t) read = measurement_to_json(measurement);
    examine(read);
    return 0;
}
