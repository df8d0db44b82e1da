#include "grade/testbench/measurement.h"

#include "base/text.h"
#include "vortex/log/perf.h"

#define MAX_FIGURE 10000000

static const struct field identity_fields[] = {
    {"base", FIELD_TEXT, MEMBER(struct measurement_identity, base)},
    {"change", FIELD_TEXT, MEMBER(struct measurement_identity, change)},
    {"commands", FIELD_TEXT, MEMBER(struct measurement_identity, commands)},
    {"test_set", FIELD_TEXT, MEMBER(struct measurement_identity, test_set)},
    {"seed", FIELD_INTEGER, MEMBER(struct measurement_identity, seed), .most = G_MAXUINT32},
};
const struct schema measurement_identity_schema = {
    FIELDS(struct measurement_identity, identity_fields)};

static const struct field limit_fields[] = {
    {"timeout", FIELD_INTEGER, MEMBER(struct build_limits, timeout)},
    {"memory", FIELD_INTEGER, MEMBER(struct build_limits, memory)},
    {"expose", FIELD_TEXTS, MEMBER(struct build_limits, exposed)},
};
const struct schema build_limits_schema = {FIELDS(struct build_limits, limit_fields)};
const struct schema build_limits_list_schema = {FIELDS(struct build_limits, limit_fields),
                                                .as_array = true};

static const struct field printout_fields[] = {
    {"name", FIELD_TEXT, MEMBER(struct printout, name), .required = true},
    {"outcome", FIELD_NAME, MEMBER(struct printout, outcome), NAMES(outcome_names)},
    {"lines", FIELD_TEXTS, MEMBER(struct printout, lines)},
};
static const struct schema printout_schema = {FIELDS(struct printout, printout_fields)};

/* These are stored beside the members of its results. */
static const struct field measurement_fields[] = {
    {"identity", FIELD_INLINE, MEMBER(struct measurement, identity),
     .schema = &measurement_identity_schema},
    {"limits", FIELD_RECORD, MEMBER(struct measurement, limits),
     .schema = &build_limits_list_schema},
    {"tools", FIELD_RECORD, MEMBER(struct measurement, tools), .optional = true,
     .schema = &tools_schema},
    {"outcome", FIELD_NAME, MEMBER(struct measurement, outcome), NAMES(outcome_names)},
    {"errors", FIELD_TEXT, MEMBER(struct measurement, errors), .required = true},
    {"seconds", FIELD_INTEGER, MEMBER(struct measurement, seconds), .most = MAX_FIGURE},
    {"cpu_seconds", FIELD_INTEGER, MEMBER(struct measurement, cpu_seconds), .most = MAX_FIGURE},
    {"peak_mb", FIELD_INTEGER, MEMBER(struct measurement, peak_mb), .most = MAX_FIGURE},
    {"slowest_ms", FIELD_INTEGER, MEMBER(struct measurement, slowest_ms), .most = MAX_FIGURE},
    {"printouts", FIELD_LIST, MEMBER(struct measurement, printouts), .schema = &printout_schema},
};
static const struct schema measurement_schema = {FIELDS(struct measurement, measurement_fields)};

struct measurement *measurement_new(struct results *results)
{
    struct measurement *measurement = record_new(&measurement_schema, NULL);
    measurement->results = results;
    return measurement;
}

void measurement_free(struct measurement *measurement)
{
    results_free(measurement->results);
    record_free(&measurement_schema, measurement);
}

struct printout *measurement_add_printout(struct measurement *measurement, const char *name,
                                          enum outcome outcome)
{
    struct printout *printout = record_new(&printout_schema, NULL);
    text_replace(&printout->name, g_strdup(name));
    printout->outcome = outcome;
    g_ptr_array_add(measurement->printouts, printout);
    return printout;
}

const struct printout *measurement_printout(const struct measurement *measurement, const char *name)
{
    return record_find(measurement->printouts, name);
}

const struct test *measurement_test(const struct measurement *measurement, const char *name)
{
    return measurement ? tests_find(measurement->results->tests, name) : NULL;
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
    json_t *record = record_write(&results_schema, measurement->results);
    json_object_update_new(record, record_write(&measurement_schema, measurement));
    return record;
}

struct measurement *measurement_from_json(const struct assignment *assignment, const json_t *record)
{
    struct measurement *measurement = record_new(&measurement_schema, record);
    measurement->results = results_from_json(assignment, record);
    return measurement;
}

struct measurement *measurement_load(const struct assignment *assignment, const char *path)
{
    g_autoptr(json_t) record =
        stored_load(path, results_schema.format, results_schema.version, NULL);
    if (!record)
        return NULL;
    return measurement_from_json(assignment, record);
}

bool measurement_save(const struct measurement *measurement, const char *path, GError **err)
{
    g_autoptr(json_t) record = measurement_to_json(measurement);
    return stored_save_compact(path, record, err);
}

/* A line that could be taken for the attribution line, and is not in its form. */
static bool is_lookalike(const struct assignment *assignment, const char *line)
{
    g_autofree char *body = text_capture("^PERF: (?:core\\d+: )?(.*)", line);
    if (body && perf_is_attribution(assignment, body))
        return false;
    if (body && perf_begins_like_attribution(assignment, body))
        return true;
    return perf_resembles_attribution(body ? body : line) && !strstr(line, " fetch=");
}

static struct run *read_lines(const struct assignment *assignment, const char *name,
                              const GPtrArray *lines)
{
    struct run *run = run_new(assignment, name, 1);
    run_add_report(run, 1);
    for (guint i = 0; i < lines->len; i++) {
        const char *line = lines->pdata[i];
        bool has_prefix = text_skip(&line, "PERF: ");
        if (!has_prefix && perf_resembles_attribution(line))
            run_add_fault(run, FAULT_FORM, i + 1, line);
        perf_read_line(run, line, i + 1, i);
    }
    run_accept_misworded(run);
    return run;
}

/* Whether the total has its attribution line, and so has each core that has a line of stalls. */
static bool has_all_lines(const struct report *report)
{
    for (guint core = 0; core < report->cores->len; core++) {
        const struct section *section = report_core(report, core);
        if (section->stalls_line && !section->line)
            return false;
    }
    return report->total.line != 0;
}

/* Where every line that is due is there in its form, a lookalike is only debugging output. */
GPtrArray *printout_report_lines(const struct assignment *assignment,
                                 const struct printout *printout)
{
    g_autoptr(GPtrArray) lines = g_ptr_array_new();
    for (guint i = 0; i < printout->lines->len; i++)
        if (!is_lookalike(assignment, printout->lines->pdata[i]))
            g_ptr_array_add(lines, printout->lines->pdata[i]);
    if (lines->len == printout->lines->len)
        return g_ptr_array_ref(lines);
    struct run *run = read_lines(assignment, printout->name, lines);
    bool whole = has_all_lines(run_report(run));
    run_free(run);
    return g_ptr_array_ref(whole ? lines : printout->lines);
}

struct run *printout_read(const struct assignment *assignment, const struct printout *printout)
{
    g_autoptr(GPtrArray) lines = printout_report_lines(assignment, printout);
    return read_lines(assignment, printout->name, lines);
}
