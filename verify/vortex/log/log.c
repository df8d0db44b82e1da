#include "vortex/log/log.h"

#include "base/text.h"
#include "base/tidy.h"
#include "vortex/log/identity.h"
#include "vortex/log/perf.h"
#include "vortex/log/scan.h"

#define MAX_REPORT_BYTES (16 << 20)
#define RUN_TEXT_BYTES 4096 /* at most, for a run's settings and faults */
#define MAX_PROFILE_LINES 5000000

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
    char *source;
    enum stage stage;
    bool launched;
    bool noted; /* vxstall ran the command, and wrote how it ended */
    long verdict_line;
    long perf_line;
    long opened; /* runs and reports */
    size_t sections;
    size_t profile_lines;
    size_t report_bytes;
    size_t room; /* in bytes, or SIZE_MAX */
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
    if (!report && parser->stage == STAGE_NONE && !parser->noted) {
        run_free(run);
        return;
    }
    if (report && parser->stage == STAGE_NONE &&
        (!has_other_text(parser) || (report->total.line && !report->total.stalls_line)))
        run->origin = ORIGIN_EXTRACT;
    identity_complete(run);
    g_ptr_array_add(parser->runs, run);
}

static struct run *current_run(struct parser *parser, long number, bool fresh)
{
    if (fresh)
        finish_run(parser);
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
    if (parser->source && strlen(parser->source) == length &&
        !strncmp(parser->source, line, length))
        return;
    if (parser->source)
        finish_run(parser);
    text_replace(&parser->source, g_strndup(line, length));
    if (parser->run)
        text_replace(&parser->run->source, g_strdup(parser->source));
}

/* The text after a keyword that opens the line's own text, or NULL. */
static const char *after(struct parser *parser, const char *line, const char *keyword)
{
    const char *at = strstr(line, keyword);
    if (!at || (at > line && !strchr(": \t]", at[-1])))
        return NULL;
    read_source(parser, line, at);
    return at + strlen(keyword);
}

static bool has_report(const struct parser *parser)
{
    return parser->run && parser->run->reports->len;
}

/* A stage that the run has already passed opens the next run. */
static struct run *enter(struct parser *parser, enum stage stage, long number)
{
    struct run *run = current_run(parser, number, parser->stage >= stage || has_report(parser));
    parser->stage = stage;
    parser->launched = parser->launched || stage < STAGE_STARTED;
    return run;
}

static void read_perf(struct parser *parser, const char *body, long number)
{
    struct run *run = current_run(parser, number, false);
    const struct report *report = run_report(run);
    if (perf_opens_report(parser->assignment, report, body)) {
        bool judged = report && parser->verdict_line > report->first_line;
        if (report && !parser->launched && (judged || !has_other_text(parser)))
            run = current_run(parser, number, true);
        report = run_add_report(run, number);
        parser->opened++;
    }
    guint before = report ? report->cores->len : 0;
    perf_read_line(run, body, number, parser->perf_line);
    parser->sections += run_report(run)->cores->len - before;
    parser->perf_line = number;
    parser->report_bytes += strlen(body);
    if (run_report(run)->text->len < MAX_REPORT_BYTES)
        g_string_append_c(g_string_append(run_report(run)->text, body), '\n');
}

static void read_profile(struct parser *parser, const char *text, long number)
{
    /* The first launch after a verdict is another run's. */
    bool next = !parser->launched && parser->verdict_line && has_report(parser) &&
                strstr(text, " launch=1, core=0,");
    struct run *run = current_run(parser, number, next);
    enum profile_status status =
        profiles_read_line(run->profiles, text, number, &parser->profile_lines);
    if (status != PROFILE_READ)
        run_add_fault(run, status == PROFILE_TOO_NEW ? FAULT_PROFILE_VERSION : FAULT_PROFILE_FORM,
                      number, text);
    const struct core_profile *first = run->profiles->len == 1 ? run->profiles->pdata[0] : NULL;
    g_autofree char *ideal = first && first->line == number && first->ideal
                                 ? g_strconcat("ideal=", first->ideal, NULL)
                                 : NULL;
    if (ideal)
        run_add_variant(run, ideal);
}

/* Without the launcher, the settings show only where make builds the model's driver. */
static bool is_make_echo(const struct parser *parser, const char *line)
{
    bool opens_run = parser->stage == STAGE_NONE || has_report(parser) ||
                     (parser->stage == STAGE_STARTED && !parser->launched);
    return opens_run && text_matches("^CONFIGS=\"[^\"]*\" .*make -C \\S*/runtime/(?!stub)", line);
}

static bool read_launcher(struct parser *parser, const char *line, long number)
{
    const char *rest;
    if ((rest = after(parser, line, "Running: ")) && strstr(rest, "make -C ")) {
        bool app = strstr(rest, " run-") != NULL;
        if (!g_str_has_suffix(rest, "/stub"))
            identity_read_command(enter(parser, app ? STAGE_APP : STAGE_DRIVER, number), rest,
                                  number);
    } else if (strstr(line, " VORTEX_DRIVER=")) {
        struct run *run = enter(parser, STAGE_STARTED, number);
        identity_read_start(run, line, parser->launched, number);
    } else if ((rest = after(parser, line, "CONFIGS=-"))) {
        identity_read_configs(enter(parser, STAGE_CONFIGURED, number), rest - 1, number);
    } else if (is_make_echo(parser, line)) {
        g_autofree char *defines = text_capture("^CONFIGS=\"([^\"]*)\"", line);
        identity_read_configs(enter(parser, STAGE_CONFIGURED, number), defines, number);
        parser->launched = false;
    } else if ((rest = after(parser, line, "CONFIGS: "))) {
        bool next = !parser->launched && parser->verdict_line && has_report(parser);
        struct run *run = current_run(parser, number, next);
        identity_read_device(run, rest, parser->launched, number);
    } else {
        return false;
    }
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
    /* A kernel's own output is not the host's verdict, and a compiler quotes sources. */
    bool building = parser->stage > STAGE_NONE && parser->stage < STAGE_STARTED &&
                    !has_report(parser) && strstr(line, " | ");
    if (building || (!failure && (!success || *line == '#')))
        return false;
    read_source(parser, line, line + strlen(line) - strlen(failure ? failure : success));
    bool next = !parser->launched && parser->verdict_line && has_report(parser) &&
                parser->verdict_line < run_report(parser->run)->first_line;
    struct run *run = current_run(parser, number, next);
    parser->verdict_line = number;
    if (failure)
        run_add_fault(run, FAULT_APP, number, failure);
    else
        run->passed_line = number;
    return true;
}

/* The fault that the line reports, or FAULT_COUNT. */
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
    if (building && ((compile_failed && strstr(line, "runtime/common/")) ||
                     (make_failed && strstr(line, "/libvortex.so]"))))
        return FAULT_RUNTIME_BUILD;
    if (building && compile_failed)
        return FAULT_COMPILE;
    if (strstr(line, "%Error") || (strstr(line, "Assertion ") && strstr(line, "failed")))
        return FAULT_ASSERTION;
    if (strstr(line, "Found ") && strstr(line, " errors!"))
        return FAULT_APP;
    if (make_failed || strstr(line, "Segmentation fault") || strstr(line, LOG_COMMAND_FAILED))
        return FAULT_COMMAND;
    return FAULT_COUNT;
}

static size_t bytes_used(const struct parser *parser)
{
    return (size_t)parser->opened * (sizeof(struct run) + sizeof(struct report) +
                                     strlen(parser->scanner.path) + RUN_TEXT_BYTES) +
           2 * (parser->sections * sizeof(struct section) + parser->report_bytes);
}

static bool visit(struct scanner *scanner, char *raw, long number, GError **err)
{
    struct parser *parser = (struct parser *)scanner;
    const char *line = tidy_line(raw);
    const char *perf = strstr(line, "PERF: ");
    const char *rest;
    if (perf) {
        read_source(parser, line, perf);
        read_perf(parser, perf + strlen("PERF: "), number);
    } else if ((rest = after(parser, line, PROFILE_KEYWORD))) {
        if (parser->room == SIZE_MAX)
            read_profile(parser, rest, number);
    } else if (parser->run && (rest = after(parser, line, LOG_LABEL))) {
        run_add_label(parser->run, rest);
    } else if (!*line || !read_verdict(parser, line, number)) {
        if (!*line || tidy_is_fence(line) || g_str_equal(line, "--") ||
            g_str_has_prefix(line, "$ "))
            return true;
        scanner->every_line = false;
        if (parser->run && (strstr(line, LOG_ENDED) || (parser->stage == STAGE_STARTED &&
                                                        strstr(line, ": Leaving directory "))))
            parser->run->ended = true;
        enum fault fault =
            read_launcher(parser, line, number) ? FAULT_COUNT : classify(parser, line);
        parser->noted = strstr(line, LOG_TIME_LIMIT) || strstr(line, LOG_COMMAND_FAILED);
        if (fault != FAULT_COUNT)
            run_add_fault(current_run(parser, number, false), fault, number, line);
    }
    if (bytes_used(parser) > parser->room)
        return REFUSE(err, "%s:%ld: too many runs and reports", scanner->path, number);
    if (parser->opened > RUN_MAX_COUNT || parser->sections > (size_t)RUN_MAX_COUNT * 10)
        return REFUSE(err, "%s:%ld: more than %d runs and reports, or ten times as many cores",
                      scanner->path, number, RUN_MAX_COUNT);
    if (parser->profile_lines > MAX_PROFILE_LINES)
        return REFUSE(err, "%s:%ld: a profile of more than %d lines", scanner->path, number,
                      MAX_PROFILE_LINES);
    return true;
}

bool log_read(const struct assignment *assignment, const char *path, GPtrArray *runs, GError **err)
{
    g_autoptr(input_t) input = input_open(path, err);
    if (!input)
        return false;
    return log_read_within(assignment, input, path, runs, &(size_t){SIZE_MAX}, err);
}

bool log_read_within(const struct assignment *assignment, struct input *input, const char *path,
                     GPtrArray *runs, size_t *room, GError **err)
{
    struct parser parser = {
        .scanner = {.path = path, .keywords = keywords, .every_line = true, .visit = visit},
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
