#include "grade/build/output.h"

#include "base/text.h"
#include "grade/assignment.h"
#include "log/log.h"
#include "log/perf.h"
#include "run/command.h"

#define MAX_LINES 100
#define MAX_LINE 300
#define MAX_ERROR_BYTES (1U << 20) /* of a log that is searched for errors */
#define MAX_ERROR_LINES 8

char *output_figures(const struct plan *plan)
{
    GString *out = g_string_new("");
    for (enum counter counter = 0; counter <= COUNTER_SFU; counter++)
        g_string_append_printf(out, "0x%X ", (unsigned)plan_address(plan, counter));
    for (const struct scenario *scenario = scenarios; scenario->name; scenario++) {
        g_string_append_printf(out, "\n%s %d", scenario->name, scenario->cores);
        for (int core = 0; core < scenario->cores; core++) {
            uint64_t cycles = scenario_cycles(scenario, core);
            g_string_append_printf(out, " %" PRIu64 " %" PRIu64, cycles, cycles / 2);
            for (enum unit unit = 0; unit < UNIT_COUNT; unit++)
                g_string_append_printf(out, " %" PRIu64, scenario->counts[core][unit]);
        }
    }
    return g_string_free(g_string_append_c(out, '\n'), false);
}

/* Debugging output is passed over, as a reader of the log would pass over it. */
static void keep_line(struct printout *printout, const char *line)
{
    if (printout->lines->len < MAX_LINES &&
        (strstr(line, "PERF: ") || perf_resembles_attribution(line)))
        g_ptr_array_add(printout->lines, g_strndup(line, MIN(strlen(line), MAX_LINE)));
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
        g_autoptr(GPtrArray) lines = text_lines(report);
        for (guint i = 0; i < lines->len; i++)
            keep_line(printout, lines->pdata[i]);
        end += strlen(closing);
        printout->outcome = text_skip(&end, "ok")     ? OUTCOME_PASSED
                            : text_skip(&end, "late") ? OUTCOME_TIMED_OUT
                                                      : OUTCOME_CRASHED;
    }
}

bool output_read_app(struct measurement *measurement, const char *app, const char *log,
                     const struct process_end *end, GError **err)
{
    g_autofree char *text = command_log(log, err);
    if (!text)
        return false;
    g_autoptr(GPtrArray) runs = run_array_new();
    log_read(log, runs, NULL);
    enum outcome outcome = runs->len == 1 ? outcome_of_run(runs->pdata[0]) : OUTCOME_CRASHED;
    if (end->ending != ENDING_EXITED)
        outcome = outcome_of_process(end);
    struct printout *printout = measurement_add_printout(
        measurement, app, outcome == OUTCOME_NOT_RUN ? OUTCOME_CRASHED : outcome);
    g_autoptr(GPtrArray) lines = text_lines(text);
    for (guint i = 0; i < lines->len; i++)
        keep_line(printout, lines->pdata[i]);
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
