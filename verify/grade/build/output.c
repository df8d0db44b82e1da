#include "grade/build/output.h"

#include "base/text.h"
#include "grade/testbench/scenario.h"
#include "vortex/job/command.h"
#include "vortex/log/log.h"
#include "vortex/log/perf.h"

#define MAX_LINES 1000
#define MAX_LINE 700
#define MAX_ERROR_BYTES (1U << 20) /* of a log that is searched for errors */
#define MAX_ERROR_LINES 8

char *output_figures(const struct plan *plan)
{
    GString *out = g_string_new("");
    for (enum counter counter = 0; counter <= COUNTER_SFU; counter++)
        g_string_append_printf(out, "0x%X ", (unsigned)plan_address(plan, counter));
    for (const struct scenario *scenario = scenarios; scenario->name; scenario++) {
        g_string_append_printf(out, "\n%s %s %d %s %d", scenario->name,
                               scenario->other_class ? scenario->other_class : "1",
                               (int)scenario->how, scenario->other_hardware ? "4 0" : "1 1",
                               scenario->cores);
        for (int core = 0; core < scenario->cores; core++) {
            uint64_t cycles = scenario_cycles(scenario, core);
            g_string_append_printf(out, " %" PRIu64 " %" PRIu64, cycles, cycles / 2);
            for (enum unit unit = 0; unit < UNIT_COUNT; unit++)
                g_string_append_printf(out, " %" PRIu64, scenario_count(scenario, core, (int)unit));
        }
    }
    return g_string_free(g_string_append_c(out, '\n'), false);
}

bool output_is_noise(const char *line)
{
    for (const char *const *word =
             ARGV("PERF: ", "PASSED", "FAILED", "MICRO ", "REPORT ", "COUNTERS ", "***", "rror");
         *word; word++)
        if (strstr(line, *word))
            return false;
    return true;
}

/* The report comes last, so where debugging output looks like it, the earliest lines give way. */
static void keep_lines(struct printout *printout, const char *text)
{
    g_autoptr(GPtrArray) lines = text_lines(text);
    for (guint i = lines->len; i-- > 0 && printout->lines->len < MAX_LINES;) {
        const char *line = lines->pdata[i];
        const char *report = strstr(line, "PERF: ");
        if (report || perf_resembles_attribution(line))
            g_ptr_array_insert(printout->lines, 0, g_strndup(report ? report : line, MAX_LINE));
    }
}

void output_read_counters(struct measurement *measurement, const char *text)
{
    const GPtrArray *tests = measurement->results->tests;
    for (guint t = 0; t < tests->len; t++) {
        const struct test *test = tests->pdata[t];
        if (!test->dump || test_outcome(test) != OUTCOME_PASSED)
            continue;
        struct printout *printout =
            measurement_add_printout(measurement, test->name, OUTCOME_PASSED);
        g_autofree char *opening =
            g_strconcat("\nCOUNTERS ", test_program(test, -1)->digest, " ", NULL);
        for (const char *at = text;
             printout->lines->len < MAX_LINES && (at = strstr(at, opening));) {
            at += strlen(opening);
            g_ptr_array_add(printout->lines, g_strndup(at, MIN(strcspn(at, "\n"), MAX_LINE)));
        }
    }
}

void output_read_reports(struct measurement *measurement, const char *text)
{
    for (const struct scenario *scenario = scenarios; scenario->name; scenario++) {
        struct printout *printout =
            measurement_add_printout(measurement, scenario->name, OUTCOME_CRASHED);
        g_autofree char *opening = g_strconcat("\nREPORT ", scenario->name, "\n", NULL);
        g_autofree char *closing = g_strconcat("\nREPORT ", scenario->name, " ", NULL);
        const char *start = strstr(text, opening);
        const char *end = start ? strstr(start, closing) : NULL;
        if (!end)
            continue;
        g_autofree char *report = g_strndup(start, (size_t)(end - start));
        keep_lines(printout, report);
        end += strlen(closing);
        if (text_skip(&end, "ok"))
            printout->outcome = OUTCOME_PASSED;
        else if (text_skip(&end, "late"))
            printout->outcome = OUTCOME_TIMED_OUT;
    }
}

bool output_read_app(const struct assignment *assignment, struct measurement *measurement,
                     const char *app, const char *log, const struct process_end *end, GError **err)
{
    g_autofree char *text = command_log(log, err);
    if (!text)
        return false;
    g_autoptr(GPtrArray) runs = run_array_new();
    log_read(assignment, log, runs, NULL);
    enum outcome outcome = runs->len == 1 ? outcome_of_run(runs->pdata[0]) : OUTCOME_CRASHED;
    if (end->ending != ENDING_EXITED)
        outcome = outcome_of_process(end);
    struct printout *printout = measurement_add_printout(
        measurement, app, outcome == OUTCOME_NOT_RUN ? OUTCOME_CRASHED : outcome);
    keep_lines(printout, text);
    return true;
}

char *output_errors(const char *reason, const char *text)
{
    g_autofree char *start = g_strndup(text, MIN(strlen(text), MAX_ERROR_BYTES));
    g_autoptr(GPtrArray) lines = text_lines(start);
    GString *errors = g_string_new(reason);
    g_autoptr(GRegex) error =
        g_regex_new(": (fatal )?error: |^%Error|undefined reference|^\\w*Error: |Assertion ",
                    G_REGEX_RAW, 0, NULL);
    int shown = 0;
    for (guint i = 0; i < lines->len && shown < MAX_ERROR_LINES; i++) {
        const char *line = lines->pdata[i];
        if (!g_regex_match(error, line, 0, NULL))
            continue;
        const char *inside = strstr(line, "/source/");
        g_string_append_printf(errors, "\n%.300s", inside ? inside + strlen("/source/") : line);
        shown++;
    }
    g_autofree char *last = shown ? NULL : command_last_lines(start);
    g_string_append(errors, last ? last : "");
    return g_string_free(errors, false);
}
