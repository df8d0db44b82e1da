#include "vortex/log/log.h"

#include "base/text.h"
#include "base/tidy.h"
#include "vortex/log/identity.h"
#include "vortex/log/perf.h"
#include "vortex/log/scan.h"

#define MAX_REPORT_BYTES (16 << 20)
#define RUN_TEXT_BYTES 4096 /* at most, for a run's settings and faults */
#define MAX_PROFILE_LINES 5000000
#define MAX_SECTIONS ((size_t)RUN_MAX_COUNT * 10)
#define NO_LIMIT SIZE_MAX
#define NO_FAULT FAULT_COUNT

/* A line that holds none of these is never looked at. */
static const char *const keywords[] = {
    "PERF: ", "PERF\033[", "CONFIG", "Runnin", "DRIVER", "PASSED", "Passed",
    "FAILED", "Failed",    " error", "Error ", "%Error", "Assert", "Segmen",
    "ndefin", "vxstal",    "OFILE:", "PASS",   "FAIL",   "Leavin", NULL,
};

/* How far the run has come. */
enum stage { STAGE_NONE, STAGE_CONFIGURED, STAGE_DRIVER, STAGE_APP, STAGE_STARTED };

struct parser {
    struct scanner scanner; /* first, so that the scanner's address is the parser's */
    const struct assignment *assignment;
    GPtrArray *runs;
    struct run *run;
    char *source; /* the file name that grep put before the last line, or NULL */
    enum stage stage;
    bool launched;      /* the run has lines of Vortex's launcher */
    bool has_exit_note; /* vxstall ran the command, and wrote how it ended */
    long verdict_line;
    long perf_line;
    long opened; /* runs and reports */
    size_t sections;
    size_t profile_lines;
    size_t report_bytes;
    size_t room; /* in bytes, or NO_LIMIT */
};

/* Whether the file has shown anything but report lines. */
static bool has_other_text(const struct parser *parser)
{
    return !parser->scanner.every_line;
}

static void finish_run(struct parser *parser)
{
    struct run *run = g_steal_pointer(&parser->run);
    if (!run)
        return;
    const struct report *report = run_report(run);
    /* An error message or a verdict alone does not make a file a log of Vortex. */
    if (!report && parser->stage == STAGE_NONE && !parser->has_exit_note) {
        run_free(run);
        return;
    }
    if (report && parser->stage == STAGE_NONE) {
        bool lacks_stalls_line = report->total.line && !report->total.stalls_line;
        if (!has_other_text(parser) || lacks_stalls_line)
            run->origin = ORIGIN_EXTRACT;
    }
    identity_complete(run);
    g_ptr_array_add(parser->runs, run);
}

/* The run that a line belongs to, which is opened if there is none. */
static struct run *current_run(struct parser *parser, long number)
{
    if (!parser->run) {
        parser->run = run_new(parser->assignment, parser->scanner.path, number);
        parser->run->source = g_strdup(parser->source);
        parser->stage = STAGE_NONE;
        parser->launched = false;
        parser->verdict_line = 0;
        parser->opened++;
    }
    parser->run->last_line = number;
    return parser->run;
}

/* Notes the "name:" or "name:12:" that grep put before the keyword. A new name is a new run. */
static void read_source(struct parser *parser, const char *line, const char *keyword)
{
    const char *end = keyword - 1;
    if (keyword == line || *end != ':' || *line == '#')
        return;
    const char *digits = end;
    while (digits > line && g_ascii_isdigit(digits[-1]))
        digits--;
    if (digits == line)
        return;
    if (digits < end && digits[-1] == ':')
        end = digits - 1;
    size_t length = (size_t)(end - line);
    if (parser->source) {
        if (strlen(parser->source) == length && !strncmp(parser->source, line, length))
            return;
        finish_run(parser);
    }
    text_replace(&parser->source, g_strndup(line, length));
    if (parser->run)
        text_replace(&parser->run->source, g_strdup(parser->source));
}

/* The text after a keyword that opens the line's own text, or NULL. Notes what grep put before. */
static const char *read_keyword(struct parser *parser, const char *line, const char *keyword)
{
    const char *at = strstr(line, keyword);
    if (!at)
        return NULL;
    if (at > line && !strchr(": \t]", at[-1]))
        return NULL;
    read_source(parser, line, at);
    return at + strlen(keyword);
}

static bool has_report(const struct parser *parser)
{
    return parser->run && parser->run->reports->len;
}

/* Without the launcher's lines, only a report and a verdict show that a run is over. */
static bool looks_finished(const struct parser *parser)
{
    return !parser->launched && parser->verdict_line && has_report(parser);
}

/* A stage that the run has already passed opens the next run. */
static struct run *enter_stage(struct parser *parser, enum stage stage, long number)
{
    if (parser->stage >= stage || has_report(parser))
        finish_run(parser);
    struct run *run = current_run(parser, number);
    parser->stage = stage;
    if (stage < STAGE_STARTED)
        parser->launched = true;
    return run;
}

/* Whether a report that follows this one belongs to another run. */
static bool is_last_of_run(const struct parser *parser, const struct report *report)
{
    bool has_verdict = parser->verdict_line > report->first_line;
    return !parser->launched && (has_verdict || !has_other_text(parser));
}

static void read_perf(struct parser *parser, const char *body, long number)
{
    struct run *run = current_run(parser, number);
    struct report *report = run_report(run);
    if (!report || perf_opens_report(parser->assignment, report, body)) {
        if (report && is_last_of_run(parser, report)) {
            finish_run(parser);
            run = current_run(parser, number);
        }
        report = run_add_report(run, number);
        parser->opened++;
    }
    guint cores_before = report->cores->len;
    perf_read_line(run, body, number, parser->perf_line);
    parser->sections += report->cores->len - cores_before;
    parser->perf_line = number;
    parser->report_bytes += strlen(body);
    if (report->text->len < MAX_REPORT_BYTES) {
        g_string_append(report->text, body);
        g_string_append_c(report->text, '\n');
    }
}

static void read_profile(struct parser *parser, const char *text, long number)
{
    /* The first launch after a verdict is another run's. */
    if (looks_finished(parser) && strstr(text, " launch=1, core=0,"))
        finish_run(parser);
    struct run *run = current_run(parser, number);
    enum profile_status status =
        profiles_read_line(run->profiles, text, number, &parser->profile_lines);
    if (status == PROFILE_TOO_NEW)
        run_add_fault(run, FAULT_PROFILE_VERSION, number, text);
    else if (status == PROFILE_MALFORMED)
        run_add_fault(run, FAULT_PROFILE_FORM, number, text);
    if (run->profiles->len != 1)
        return;
    const struct core_profile *first = run->profiles->pdata[0];
    if (first->line == number && first->ideal) {
        g_autofree char *ideal = g_strconcat("ideal=", first->ideal, NULL);
        run_add_variant(run, ideal);
    }
}

/* Without the launcher, the settings show only where make builds the model's driver. */
static bool is_make_echo(const struct parser *parser, const char *line)
{
    bool started_by_hand = parser->stage == STAGE_STARTED && !parser->launched;
    bool opens_run = parser->stage == STAGE_NONE || has_report(parser) || started_by_hand;
    return opens_run && text_matches("^CONFIGS=\"[^\"]*\" .*make -C \\S*/runtime/(?!stub)", line);
}

/* Returns whether the line is one of those that say what is built and run. */
static bool read_launcher(struct parser *parser, const char *line, long number)
{
    const char *command = read_keyword(parser, line, "Running: ");
    if (command && strstr(command, "make -C ")) {
        enum stage stage = strstr(command, " run-") ? STAGE_APP : STAGE_DRIVER;
        if (!g_str_has_suffix(command, "/stub"))
            identity_read_command(enter_stage(parser, stage, number), command, number);
        return true;
    }
    if (strstr(line, " VORTEX_DRIVER=")) {
        struct run *run = enter_stage(parser, STAGE_STARTED, number);
        identity_read_start(run, line, parser->launched, number);
        return true;
    }
    const char *after_dash = read_keyword(parser, line, "CONFIGS=-");
    if (after_dash) {
        identity_read_configs(enter_stage(parser, STAGE_CONFIGURED, number), after_dash - 1,
                              number);
        return true;
    }
    if (is_make_echo(parser, line)) {
        g_autofree char *defines = text_capture("^CONFIGS=\"([^\"]*)\"", line);
        identity_read_configs(enter_stage(parser, STAGE_CONFIGURED, number), defines, number);
        parser->launched = false;
        return true;
    }
    const char *device = read_keyword(parser, line, "CONFIGS: ");
    if (!device)
        return false;
    if (looks_finished(parser))
        finish_run(parser);
    struct run *run = current_run(parser, number);
    identity_read_device(run, device, parser->launched, number);
    return true;
}

/*
 * Vortex's tests say it in capitals, alone or with words around it, or as "Passed!". A count of
 * none, as in "0 TESTS FAILED", is no verdict.
 */
#define VERDICT(words, short_form)                            \
    "(?:^|[\\s:[\\]])(?<!\\b0 )(?<!\\b0 TESTS )((?:(?:" words \
    ")(?![:=] ?0$)(?:$|[\\s!:.,(\\]])|" short_form ").*)"

static bool read_verdict(struct parser *parser, const char *line, long number)
{
    if (!strstr(line, "PASS") && !strstr(line, "FAIL") && !strstr(line, "ed!"))
        return false;
    g_autofree char *failure = text_capture(VERDICT("FAILED|FAIL", "Failed!"), line);
    g_autofree char *success = text_capture(VERDICT("PASSED|PASS", "Passed!"), line);
    const char *verdict = failure ? failure : success;
    if (!verdict)
        return false;
    /* A kernel's own output is not the host's verdict, and a compiler quotes sources. */
    bool is_kernel_output = !failure && *line == '#';
    bool building =
        parser->stage > STAGE_NONE && parser->stage < STAGE_STARTED && !has_report(parser);
    if (is_kernel_output || (building && strstr(line, " | ")))
        return false;
    read_source(parser, line, line + strlen(line) - strlen(verdict));
    /* An app that gives its verdict before its report has already given it. */
    if (looks_finished(parser) && parser->verdict_line < run_report(parser->run)->first_line)
        finish_run(parser);
    struct run *run = current_run(parser, number);
    parser->verdict_line = number;
    if (failure)
        run_add_fault(run, FAULT_APP, number, failure);
    else
        run->passed_line = number;
    return true;
}

/* The fault that the line reports, or NO_FAULT. */
static enum fault classify(const struct parser *parser, const char *line)
{
    bool building = !parser->run || (parser->stage < STAGE_STARTED && !has_report(parser));
    bool make_failed = strstr(line, ": *** [") && strstr(line, "make");
    bool compile_failed = strstr(line, ": error: ") || strstr(line, ": fatal error: ") ||
                          strstr(line, "undefined reference to");
    if (strstr(line, LOG_TIME_LIMIT))
        return FAULT_TIME_LIMIT;
    if (strstr(line, "Error building driver"))
        return FAULT_DRIVER_BUILD;
    if (building && compile_failed && strstr(line, "runtime/common/"))
        return FAULT_RUNTIME_BUILD;
    if (building && make_failed && strstr(line, "/libvortex.so]"))
        return FAULT_RUNTIME_BUILD;
    if (building && compile_failed)
        return FAULT_COMPILE;
    if (strstr(line, "%Error") || (strstr(line, "Assertion ") && strstr(line, "failed")))
        return FAULT_ASSERTION;
    if (strstr(line, "Found ") && strstr(line, " errors!"))
        return FAULT_APP;
    if (make_failed || strstr(line, "Segmentation fault") || strstr(line, LOG_COMMAND_FAILED))
        return FAULT_COMMAND;
    return NO_FAULT;
}

/* An upper estimate. Arrays and strings may take twice their length as they grow. */
static size_t bytes_used(const struct parser *parser)
{
    size_t per_run =
        sizeof(struct run) + sizeof(struct report) + strlen(parser->scanner.path) + RUN_TEXT_BYTES;
    size_t growing = parser->sections * sizeof(struct section) + parser->report_bytes;
    return (size_t)parser->opened * per_run + 2 * growing;
}

/* What grep, a shell or a chat window adds to an extract. */
static bool is_decoration(const char *line)
{
    return tidy_is_fence(line) || g_str_equal(line, "--") || g_str_has_prefix(line, "$ ");
}

static bool shows_app_ended(const struct parser *parser, const char *line)
{
    if (strstr(line, LOG_ENDED))
        return true;
    return parser->stage == STAGE_STARTED && strstr(line, ": Leaving directory ");
}

static void read_other_text(struct parser *parser, const char *line, long number)
{
    parser->scanner.every_line = false;
    if (parser->run && shows_app_ended(parser, line))
        parser->run->ended = true;
    enum fault fault = NO_FAULT;
    if (!read_launcher(parser, line, number))
        fault = classify(parser, line);
    parser->has_exit_note = strstr(line, LOG_TIME_LIMIT) || strstr(line, LOG_COMMAND_FAILED);
    if (fault != NO_FAULT)
        run_add_fault(current_run(parser, number), fault, number, line);
}

static bool read_label(struct parser *parser, const char *line)
{
    if (!parser->run)
        return false;
    const char *label = read_keyword(parser, line, LOG_LABEL);
    /* The run has just been finished if grep found the label in another file. */
    if (label && parser->run)
        run_add_label(parser->run, label);
    return label != NULL;
}

static void parse_line(struct parser *parser, const char *line, long number)
{
    const char *perf = strstr(line, "PERF: ");
    if (perf) {
        read_source(parser, line, perf);
        read_perf(parser, perf + strlen("PERF: "), number);
        return;
    }
    const char *profile = read_keyword(parser, line, PROFILE_KEYWORD);
    if (profile) {
        if (parser->room == NO_LIMIT)
            read_profile(parser, profile, number);
        return;
    }
    if (read_label(parser, line))
        return;
    if (read_verdict(parser, line, number))
        return;
    if (!is_decoration(line))
        read_other_text(parser, line, number);
}

static bool check_limits(const struct parser *parser, long number, GError **err)
{
    const char *path = parser->scanner.path;
    if (bytes_used(parser) > parser->room)
        return REFUSE(err, "%s:%ld: too many runs and reports", path, number);
    if (parser->opened > RUN_MAX_COUNT || parser->sections > MAX_SECTIONS)
        return REFUSE(err, "%s:%ld: more than %d runs and reports, or ten times as many cores",
                      path, number, RUN_MAX_COUNT);
    if (parser->profile_lines > MAX_PROFILE_LINES)
        return REFUSE(err, "%s:%ld: a profile of more than %d lines", path, number,
                      MAX_PROFILE_LINES);
    return true;
}

static bool read_line(struct scanner *scanner, char *raw, long number, GError **err)
{
    struct parser *parser = (struct parser *)scanner;
    const char *line = tidy_line(raw);
    if (!*line)
        return true;
    parse_line(parser, line, number);
    return check_limits(parser, number, err);
}

bool log_read(const struct assignment *assignment, const char *path, GPtrArray *runs, GError **err)
{
    g_autoptr(input_t) input = input_open(path, err);
    if (!input)
        return false;
    size_t room = NO_LIMIT;
    return log_read_within(assignment, input, path, runs, &room, err);
}

bool log_read_within(const struct assignment *assignment, struct input *input, const char *path,
                     GPtrArray *runs, size_t *room, GError **err)
{
    struct parser parser = {
        .scanner = {.path = path, .keywords = keywords, .every_line = true, .read_line = read_line},
        .assignment = assignment,
        .runs = runs,
        .room = *room};
    guint before = runs->len;
    bool read = scanner_read(&parser.scanner, input, err);
    finish_run(&parser);
    g_free(parser.source);
    if (!read)
        g_ptr_array_set_size(runs, (int)before);
    else
        *room -= bytes_used(&parser);
    return read;
}
