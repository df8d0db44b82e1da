#include "vortex/log/perf.h"

#include "vortex/log/cursor.h"

#include <math.h>

#define VORTEX_2_LINE "^scoreboard stalls=\\d+ \\(\\d"

#define MAX_LOOSE_SHARE 1e18 /* llround() is safe below it */

struct reader {
    struct run *run;
    const char *body; /* the text after "PERF: " */
    struct cursor cursor;
    long number;
    bool bad_number; /* the mismatch is a number that is negative or too large */
};

static void fault(const struct reader *reader, enum fault kind)
{
    g_autofree char *line = g_strconcat("PERF: ", reader->body, NULL);
    run_add_fault(reader->run, reader->bad_number ? FAULT_NUMBER : kind, reader->number, line);
}

/* Reads a literal and the number after it. */
static void read_field(struct reader *reader, const char *before, uint64_t *value)
{
    struct cursor *cursor = &reader->cursor;
    cursor_expect(cursor, before);
    if (cursor->failed)
        return;
    const char *digits = *cursor->at == '-' ? cursor->at + 1 : cursor->at;
    cursor_number(cursor, value);
    reader->bad_number = cursor->failed && g_ascii_isdigit(*digits);
}

/* The first number is the count, and each share follows its unit's name. */
static bool read_loosely(const char *text, struct misworded *figures)
{
    const char *first_unit = text + strlen(text);
    for (enum unit unit = 0; unit < UNIT_COUNT; unit++) {
        const char *name = strcasestr(text, unit_names[unit]);
        if (!name)
            return false;
        const char *number = name + strlen(unit_names[unit]);
        number += strspn(number, " =:");
        char *end;
        double share = g_ascii_strtod(number, &end);
        if (end == number)
            return false;
        bool in_range = share >= 0 && share < MAX_LOOSE_SHARE;
        figures->share[unit] = in_range ? (uint64_t)llround(share) : UINT64_MAX;
        first_unit = MIN(first_unit, name);
    }
    const char *count = text + strcspn(text, G_CSET_DIGITS);
    if (count >= first_unit)
        return false;
    return text_number(&count, &figures->stalls);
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
    if (section->misworded.line)
        return;
    if (read_loosely(text, &figures))
        section->misworded = figures;
}

static bool read_exactly(const struct assignment *assignment, struct reader *reader,
                         struct section *section)
{
    const struct line_template *line = &assignment->line;
    read_field(reader, line->texts[0], &section->stalls);
    for (int i = 0; i < UNIT_COUNT; i++)
        read_field(reader, line->texts[i + 1], &section->share[line->units[i]]);
    cursor_expect(&reader->cursor, line->texts[UNIT_COUNT + 1]);
    return cursor_matched(&reader->cursor);
}

bool perf_is_attribution(const struct assignment *assignment, const char *text)
{
    struct reader reader = {.cursor = {.at = text}};
    struct section unused = {0};
    return read_exactly(assignment, &reader, &unused);
}

static void read_attribution(struct reader *reader, struct section *section, long previous)
{
    const char *text = reader->cursor.at;
    struct section read = *section;
    if (!section->stalls_line && text_matches(VORTEX_2_LINE, text)) {
        fault(reader, FAULT_V2);
    } else if (!read_exactly(reader->run->assignment, reader, &read)) {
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
    const char *scrb = strstr(reader->cursor.at, " scrb=");
    if (scrb)
        reader->cursor.at = scrb;
    read_field(reader, " scrb=", &section->scrb);
    if (cursor_accept(&reader->cursor, "%"))
        section->stalls_line = reader->number;
    else
        fault(reader, FAULT_FORM);
}

static void read_summary(struct reader *reader, struct section *section)
{
    read_field(reader, "instrs=", &section->instrs);
    read_field(reader, ", cycles=", &section->cycles);
    if (cursor_accept(&reader->cursor, ","))
        section->summary_line = reader->number;
    else if (reader->bad_number)
        fault(reader, FAULT_NUMBER);
}

static void read_counts(struct reader *reader, struct section *section)
{
    if (!section->lines)
        section->lines = g_new0(struct count_line, MAX_FORMS);
    int form = line_form_of(reader->cursor.at);
    if (form < 0 || section_line(section, form)) {
        fault(reader, FAULT_FORM);
        return;
    }
    struct count_line counts = {.line = reader->number};
    if (line_read(reader->cursor.at, &counts))
        section->lines[form] = counts;
    else
        fault(reader, FAULT_FORM);
}

bool perf_begins_like_attribution(const struct assignment *assignment, const char *text)
{
    return g_ascii_strncasecmp(text, assignment->line.word, strlen(assignment->line.word)) == 0 ||
           g_ascii_strncasecmp(text, "scrb", strlen("scrb")) == 0;
}

bool perf_opens_report(const struct assignment *assignment, const struct report *report,
                       const char *body)
{
    const struct section *total = &report->total;
    if (total->summary_line) {
        /* A line printed after the summary is a misplaced one of this report, not a new report. */
        bool awaits_attribution = total->stalls_line && !total->line;
        return !(awaits_attribution && strstr(body, assignment->line.word));
    }
    /* In an extract of attribution lines alone, the total's line ends a report. */
    bool has_only_attribution = total->line && !total->stalls_line;
    return has_only_attribution && strstr(body, assignment->line.word);
}

/* Reads "coreN: ", if the line has it. NULL if that is malformed. */
static struct section *read_section_name(struct reader *reader)
{
    struct report *report = run_report(reader->run);
    if (!cursor_accept(&reader->cursor, "core"))
        return &report->total;
    uint64_t core = 0;
    cursor_number(&reader->cursor, &core);
    cursor_expect(&reader->cursor, ": ");
    if (reader->cursor.failed) {
        if (strstr(reader->body, reader->run->assignment->line.word))
            fault(reader, FAULT_FORM);
        return NULL;
    }
    if (core >= RUN_MAX_CORES) {
        fault(reader, FAULT_NUMBER);
        return NULL;
    }
    g_array_set_size(report->cores, MAX(report->cores->len, (guint)core + 1));
    return report_core(report, (guint)core);
}

void perf_read_line(struct run *run, const char *body, long number, long previous)
{
    struct reader reader = {.run = run, .body = body, .cursor = {.at = body}, .number = number};
    struct section *section = read_section_name(&reader);
    if (!section)
        return;
    const char *text = reader.cursor.at;
    if (g_str_has_prefix(text, "stalls:"))
        read_stalls(&reader, section);
    else if (g_str_has_prefix(text, "instrs="))
        read_summary(&reader, section);
    else if (g_str_has_prefix(text, "branches: total="))
        read_field(&reader, "branches: total=", &section->branches);
    else if (g_str_has_prefix(text, "ibuffer stalls=") && !strchr(text, '%'))
        fault(&reader, FAULT_V1);
    else if (g_str_has_prefix(text, "scheduler idle="))
        fault(&reader, FAULT_V2);
    else if (line_form_of(text) >= 0 || g_str_has_prefix(text, "breakdown "))
        read_counts(&reader, section);
    else if (perf_begins_like_attribution(run->assignment, text))
        read_attribution(&reader, section, previous);
    else if (!section->line && !g_str_has_prefix(text, "inst_mix:"))
        note_misworded(&reader, text, section, previous, true);
}
