#include "grade/testbench/measurement.h"

#include "base/text.h"
#include "vortex/log/perf.h"

static void printout_free(void *data)
{
    struct printout *printout = data;
    g_free(printout->name);
    g_ptr_array_unref(printout->lines);
    g_free(printout);
}

struct measurement *measurement_new(struct results *results)
{
    struct measurement *measurement = g_new0(struct measurement, 1);
    measurement->results = results;
    measurement->printouts = g_ptr_array_new_with_free_func(printout_free);
    return measurement;
}

void measurement_free(struct measurement *measurement)
{
    g_free(measurement->errors);
    results_free(measurement->results);
    g_ptr_array_unref(measurement->printouts);
    g_free(measurement);
}

struct printout *measurement_add_printout(struct measurement *measurement, const char *name,
                                          enum outcome outcome)
{
    struct printout *printout = g_new(struct printout, 1);
    *printout = (struct printout){g_strdup(name), outcome, g_ptr_array_new_with_free_func(g_free)};
    g_ptr_array_add(measurement->printouts, printout);
    return printout;
}

const struct printout *measurement_printout(const struct measurement *measurement, const char *name)
{
    for (guint i = 0; i < measurement->printouts->len; i++)
        if (g_str_equal(((struct printout *)measurement->printouts->pdata[i])->name, name))
            return measurement->printouts->pdata[i];
    return NULL;
}

enum outcome measurement_worst(const struct measurement *measurement)
{
    enum outcome worst = measurement->outcome;
    for (guint i = 0; i < measurement->results->tests->len; i++)
        worst = MAX(worst, test_outcome(measurement->results->tests->pdata[i]));
    for (guint i = 0; i < measurement->printouts->len; i++)
        worst = MAX(worst, ((struct printout *)measurement->printouts->pdata[i])->outcome);
    return worst;
}

bool measurement_has(const struct measurement *measurement, enum outcome outcome)
{
    for (guint i = 0; i < measurement->printouts->len; i++)
        if (((struct printout *)measurement->printouts->pdata[i])->outcome == outcome)
            return true;
    return measurement->outcome == outcome;
}

json_t *measurement_to_json(const struct measurement *measurement)
{
    json_t *printouts = json_array();
    for (guint i = 0; i < measurement->printouts->len; i++) {
        const struct printout *printout = measurement->printouts->pdata[i];
        json_array_append_new(printouts, json_pack("{ss ss so}", "name", printout->name, "outcome",
                                                   outcome_names[printout->outcome], "lines",
                                                   json_texts(printout->lines)));
    }
    json_t *record = results_to_json(measurement->results);
    json_object_update_new(
        record, json_pack("{ss so si si si si so}", "outcome", outcome_names[measurement->outcome],
                          "errors", json_text(measurement->errors), "seconds", measurement->seconds,
                          "cpu_seconds", measurement->cpu_seconds, "peak_mb", measurement->peak_mb,
                          "slowest_ms", measurement->slowest_ms, "printouts", printouts));
    return record;
}

struct measurement *measurement_from_json(const struct assignment *assignment, json_t *record)
{
    struct measurement *measurement = measurement_new(results_from_json(assignment, record));
    measurement->outcome = outcome_find(json_get_text(record, "outcome"));
    measurement->errors = g_strdup(json_get_text(record, "errors"));
    measurement->seconds = (int)CLAMP(json_get_int(record, "seconds"), 0, 1000000);
    measurement->cpu_seconds = (int)CLAMP(json_get_int(record, "cpu_seconds"), 0, 1000000);
    measurement->peak_mb = (int)CLAMP(json_get_int(record, "peak_mb"), 0, 1000000);
    measurement->slowest_ms = (int)CLAMP(json_get_int(record, "slowest_ms"), 0, 10000000);
    const json_t *printouts = json_object_get(record, "printouts");
    for (size_t i = 0; i < json_array_size(printouts); i++) {
        const json_t *given = json_array_get(printouts, i);
        struct printout *printout =
            measurement_add_printout(measurement, json_get_text(given, "name"),
                                     outcome_find(json_get_text(given, "outcome")));
        json_get_texts(given, "lines", printout->lines);
    }
    return measurement;
}

/* A line that could be taken for the attribution line, and is not in its form. */
static bool is_lookalike(const struct assignment *assignment, const char *line)
{
    g_autofree char *body = text_capture("^PERF: (?:core\\d+: )?(.*)", line);
    return !(body && perf_is_attribution(assignment, body)) &&
           ((body && perf_begins_like_attribution(assignment, body)) ||
            (perf_resembles_attribution(line) && !strstr(line, " fetch=")));
}

static struct run *read_lines(const struct assignment *assignment, const struct printout *printout,
                              bool lookalikes)
{
    struct run *run = run_new(assignment, printout->name, 1);
    run_add_report(run, 1);
    long number = 0;
    for (guint i = 0; i < printout->lines->len; i++) {
        const char *line = printout->lines->pdata[i];
        if (!lookalikes && is_lookalike(assignment, line))
            continue;
        number++;
        if (!text_skip(&line, "PERF: ") && perf_resembles_attribution(line))
            run_add_fault(run, FAULT_FORM, number, line);
        perf_read_line(run, line, number, number - 1);
    }
    run_accept_misworded(run);
    return run;
}

/* Where every line that is due is there in its form, a lookalike is only debugging output. */
struct run *printout_read(const struct assignment *assignment, const struct printout *printout)
{
    struct run *run = read_lines(assignment, printout, false);
    const struct report *report = run_report(run);
    bool whole = report->total.line;
    for (guint core = 0; core < report->cores->len; core++)
        whole =
            whole && (report_core(report, core)->line || !report_core(report, core)->stalls_line);
    if (whole)
        return run;
    run_free(run);
    return read_lines(assignment, printout, true);
}
