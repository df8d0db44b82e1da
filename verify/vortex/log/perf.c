#include "vortex/log/perf.h"

#include "base/text.h"

#include <math.h>

#define VORTEX_2_LINE "^scoreboard stalls=\\d+ \\(\\d"

struct reader {
    struct run *run;
    const char *body;
    const char *cursor;
    long number;
    bool bad_number;
};

static void fault(const struct reader *reader, enum fault kind)
{
    g_autofree char *line = g_strconcat("PERF: ", reader->body, NULL);
    run_add_fault(reader->run, reader->bad_number ? FAULT_NUMBER : kind, reader->number, line);
}

/* Reads a literal and the number after it. */
static bool field(struct reader *reader, const char *before, uint64_t *value)
{
    if (!text_skip(&reader->cursor, before))
        return false;
    const char *start = reader->cursor;
    if (text_number(&reader->cursor, value))
        return true;
    reader->bad_number = g_ascii_isdigit(start[*start == '-']);
    return false;
}

/* The first number is the count, and each share follows its unit's name. */
static bool read_loosely(const char *text, struct misworded *figures)
{
    const char *first_unit = text + strlen(text);
    for (enum unit unit = 0; unit < UNIT_COUNT; unit++) {
        const char *name = strcasestr(text, unit_names[unit]);
        const char *number = name ? name + 3 + strspn(name + 3, " =:") : "";
        char *end;
        double share = g_ascii_strtod(number, &end);
        if (end == number)
            return false;
        figures->share[unit] = share >= 0 && share < 1e18 ? (uint64_t)llround(share) : UINT64_MAX;
        first_unit = MIN(first_unit, name);
    }
    const char *count = text + strcspn(text, "0123456789");
    return count < first_unit && text_number(&count, &figures->stalls);
}

bool perf_resembles_attribution(const char *text)
{
    return read_loosely(text, &(struct misworded){0});
}

static void note_misworded(const struct reader *reader, const char *text, struct section *section,
                           long previous, bool unrecognised)
{
    struct misworded figures = {.line = reader->number,
                                .misplaced = section->stalls_line != previous,
                                .unrecognised = unrecognised};
    if (!section->misworded.line && read_loosely(text, &figures))
        section->misworded = figures;
}

static bool read_exactly(const struct assignment *assignment, struct reader *reader,
                         struct section *read)
{
    const struct line_template *line = &assignment->line;
    bool exact = field(reader, line->texts[0], &read->stalls);
    for (int i = 0; i < UNIT_COUNT; i++)
        exact = exact && field(reader, line->texts[i + 1], &read->share[line->units[i]]);
    return exact && g_str_equal(reader->cursor, line->texts[UNIT_COUNT + 1]);
}

bool perf_is_attribution(const struct assignment *assignment, const char *text)
{
    return read_exactly(assignment, &(struct reader){.cursor = text}, &(struct section){0});
}

static void read_attribution(const struct assignment *assignment, struct reader *reader,
                             struct section *section, long previous)
{
    const char *text = reader->cursor;
    struct section read = *section;
    if (!section->stalls_line && text_matches(VORTEX_2_LINE, text)) {
        fault(reader, FAULT_V2);
    } else if (!read_exactly(assignment, reader, &read)) {
        fault(reader, FAULT_FORM);
        note_misworded(reader, text, section, previous, false);
    } else if (section->line) {
        fault(reader, FAULT_REPEATED);
    } else {
        if (section->stalls_line && section->stalls_line != previous)
            fault(reader, FAULT_MISPLACED);
        *section = read;
        section->line = reader->number;
    }
}

static void read_stalls(struct reader *reader, struct section *section)
{
    if (section->line)
        run_add_fault(reader->run, FAULT_MISPLACED, section->line, "it precedes its stalls: line");
    reader->cursor = strstr(reader->cursor, " scrb=");
    if (reader->cursor && field(reader, " scrb=", &section->scrb) && *reader->cursor == '%')
        section->stalls_line = reader->number;
    else
        fault(reader, FAULT_FORM);
}

static void read_summary(struct reader *reader, struct section *section)
{
    if (field(reader, "instrs=", &section->instrs) &&
        field(reader, ", cycles=", &section->cycles) && *reader->cursor == ',')
        section->summary_line = reader->number;
    else if (reader->bad_number)
        fault(reader, FAULT_NUMBER);
}

static void read_counts(struct reader *reader, struct section *section)
{
    int form = line_form_of(reader->cursor);
    struct count_line counts = {.line = reader->number};
    if (!section->lines)
        section->lines = g_new0(struct count_line, MAX_FORMS);
    if (form >= 0 && !section_line(section, form) && line_read(reader->cursor, &counts))
        section->lines[form] = counts;
    else
        fault(reader, FAULT_FORM);
}

bool perf_begins_like_attribution(const struct assignment *assignment, const char *text)
{
    return g_ascii_strncasecmp(text, assignment->line.word, strlen(assignment->line.word)) == 0 ||
           g_ascii_strncasecmp(text, "scrb", 4) == 0;
}

bool perf_opens_report(const struct assignment *assignment, const struct report *report,
                       const char *body)
{
    if (!report)
        return true;
    const struct section *total = &report->total;
    /* A line printed after the summary is a misplaced one of this report, not a new report. */
    if (total->summary_line)
        return !total->stalls_line || total->line || !strstr(body, assignment->line.word);
    return total->line && !total->stalls_line && strstr(body, assignment->line.word);
}

void perf_read_line(struct run *run, const char *body, long number, long previous)
{
    const struct assignment *assignment = run->assignment;
    struct reader reader = {
        .run = run, .body = body, .cursor = body, .number = number, .bad_number = false};
    struct report *report = run_report(run);
    struct section *section = &report->total;
    uint64_t core;
    if (g_str_has_prefix(body, "core")) {
        if (!field(&reader, "core", &core) || !text_skip(&reader.cursor, ": ")) {
            reader.bad_number = false;
            if (strstr(body, assignment->line.word))
                fault(&reader, FAULT_FORM);
            return;
        }
        if (core >= RUN_MAX_CORES) {
            fault(&reader, FAULT_NUMBER);
            return;
        }
        g_array_set_size(report->cores, MAX(report->cores->len, (guint)core + 1));
        section = report_core(report, (guint)core);
    }
    if (g_str_has_prefix(reader.cursor, "stalls:"))
        read_stalls(&reader, section);
    else if (g_str_has_prefix(reader.cursor, "instrs="))
        read_summary(&reader, section);
    else if (text_skip(&reader.cursor, "branches: total="))
        text_number(&reader.cursor, &section->branches);
    else if (g_str_has_prefix(reader.cursor, "ibuffer stalls=") && !strchr(reader.cursor, '%'))
        fault(&reader, FAULT_V1);
    else if (g_str_has_prefix(reader.cursor, "scheduler idle="))
        fault(&reader, FAULT_V2);
    else if (line_form_of(reader.cursor) >= 0 || g_str_has_prefix(reader.cursor, "breakdown "))
        read_counts(&reader, section);
    else if (perf_begins_like_attribution(assignment, reader.cursor))
        read_attribution(assignment, &reader, section, previous);
    else if (!section->line && !g_str_has_prefix(reader.cursor, "inst_mix:"))
        note_misworded(&reader, reader.cursor, section, previous, true);
}
