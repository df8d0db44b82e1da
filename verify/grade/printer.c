#include "base/text.h"
#include "check/rounding.h"
#include "grade/diagnose.h"
#include "log/perf.h"
#include "micro/judge.h"
#include "micro/runner.h"

const char *diagnose_check(const struct check *check)
{
    static const char *const mistakes[][2] = {
        {"form", "wrong-form"},
        {"place", "misplaced"},
        {"per-core", "no-per-core"},
        {"core-sums", "totals-not-summed"},
        {"core-shares", "totals-not-summed"},
    };
    if (g_str_equal(check->rule, "present"))
        return strstr(check->message, "for the total") ? "totals-not-summed" : "no-line";
    for (size_t i = 0; i < G_N_ELEMENTS(mistakes); i++)
        if (g_str_equal(check->rule, mistakes[i][0]))
            return mistakes[i][1];
    return NULL;
}

static struct run *parse_printed(const json_t *printed, const struct config *config)
{
    struct run *run = run_new("the report of attribution/mixed", 1);
    run->cores = (uint64_t)config->cores;
    run->issue_width = (uint64_t)config->slices;
    run->passed_line = 1;
    run_add_report(run, 1);
    for (size_t i = 0; i < json_array_size(printed); i++) {
        const char *line = json_string_value(json_array_get(printed, i));
        if (line && text_skip(&line, "PERF: "))
            perf_read_line(run, line, (long)i + 1, (long)i);
    }
    return run;
}

/* False for NaN too, which stands for a counter that was not read. */
static bool is_count(double value)
{
    return value >= 0 && value < 0x1p64;
}

/* Whether the section shows the counts of a core (-1: of all) as shares of whole. */
static bool shows(const struct section *section, const json_t *test, int core, double whole)
{
    const json_t *program = test_program(test, -1);
    double total = program_total(test, program, core, "stalls");
    double counts[UNIT_COUNT] = {total};
    for (enum unit unit = UNIT_FPU; unit < UNIT_COUNT; unit++) {
        counts[unit] = program_total(test, program, core, unit_names[unit]);
        counts[UNIT_ALU] -= counts[unit];
    }
    /* Counts above the total are the rule's mistake, and have no right share. */
    for (enum unit unit = 0; unit < UNIT_COUNT && counts[UNIT_ALU] >= 0; unit++)
        if (!is_count(counts[unit]) || !is_count(whole) ||
            !rounding_allows(section->share[unit], (uint64_t)counts[unit], (uint64_t)whole))
            return false;
    return (double)section->stalls == total;
}

/* NULL if the section is absent or right. */
static const char *examine_section(const struct section *section, const json_t *test, int core,
                                   int slices)
{
    const json_t *program = test_program(test, -1);
    double cycles = program_total(test, program, core, "cycles");
    if (!section->line || shows(section, test, core, program_total(test, program, core, "stalls")))
        return NULL;
    return shows(section, test, core, cycles) || shows(section, test, core, cycles * slices)
               ? "shares-of-cycles"
               : "wrong-shares";
}

static const char *printed_line(const json_t *printed, long line)
{
    const char *text = json_string_value(json_array_get(printed, (size_t)line - 1));
    return text ? text : "";
}

void diagnose_printer(const json_t *student, GArray *findings)
{
    const json_t *test = results_find(student, "attribution/mixed");
    const struct config *config = config_find(json_get_text(test, "config"));
    if (!config || !test_is_measured(test))
        return;
    const json_t *printed = json_object_get(test, "printed");
    g_autoptr(GPtrArray) runs = run_array_new();
    g_ptr_array_add(runs, parse_printed(printed, config));
    g_autoptr(verdict_t) verdict = verdict_new(runs, NULL, NULL);
    for (guint i = 0; i < verdict->checks->len; i++) {
        const struct check *check = verdict_check(verdict, i);
        const char *mistake = check->status == STATUS_FAILED ? diagnose_check(check) : NULL;
        if (check->status == STATUS_FAILED && g_str_equal(check->rule, "complete"))
            mistake = "no-line";
        if (mistake)
            findings_add(findings, PART_A, mistake, "attribution/mixed: %s", check->message);
    }
    const struct report *report = run_report(runs->pdata[0]);
    bool cores_right = false;
    for (int index = 0; index <= (int)report->cores->len; index++) {
        int core = index < (int)report->cores->len ? index : -1;
        const struct section *section =
            core < 0 ? &report->total : report_core(report, (guint)core);
        const char *mistake = examine_section(section, test, core, config->slices);
        if (mistake) {
            findings_add(findings, PART_A, core < 0 && cores_right ? "totals-not-summed" : mistake,
                         "attribution/mixed printed '%.200s'",
                         printed_line(printed, section->line));
            return;
        }
        cores_right = cores_right || section->line;
    }
    /* Wrong counts stop verify's rules before they reach this one. */
    if (report->total.line && config->cores > 1 && !cores_right)
        findings_add(findings, PART_A, "no-per-core", "attribution/mixed printed only the total");
}
