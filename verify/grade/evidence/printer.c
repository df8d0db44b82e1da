/*
 * A core's line and the total's come from one function. If either is right, so is that function,
 * and the other has a mistake of its own. If both are wrong, that hides whether it has one.
 */
#include "grade/evidence/printer.h"

#include "base/text.h"
#include "grade/evidence/figures.h"
#include "grade/testbench/scenario.h"
#include "vortex/verify/rounding.h"

#include <math.h>

/* The first scenario has no difficulty of its own. */
static bool is_plain(const struct scenario *scenario)
{
    return scenario == &scenarios[0];
}

/* Two equal cores, whose lines and whose total all have the same shares. */
static bool tests_shares(const struct scenario *scenario)
{
    return scenario->cores == 2;
}

/* Whether it tests which lines there are, and how they are worded. */
static bool tests_layout(const struct scenario *scenario)
{
    return is_plain(scenario) || !tests_shares(scenario);
}

/* The stalls that a line is to show, and each unit's count. */
struct line {
    uint64_t stalls;
    uint64_t counts[UNIT_COUNT];
    uint64_t cycles;
};

/* The line of a core, or with ALL_CORES of the total. */
static struct line line_of(const struct assignment *assignment, const struct scenario *scenario,
                           int core)
{
    struct line line = {0};
    uint64_t others = 0;
    for (int c = 0; c < scenario->cores; c++) {
        if (core != ALL_CORES && core != c)
            continue;
        line.stalls += scenario_count(scenario, c, 0);
        line.cycles += scenario_cycles(scenario, c);
        for (enum unit place = UNIT_FPU; place < UNIT_COUNT; place++) {
            line.counts[unit_in(assignment, place)] += scenario_count(scenario, c, (int)place);
            others += scenario_count(scenario, c, (int)place);
        }
    }
    line.counts[assignment->remainder] = line.stalls - MIN(line.stalls, others);
    return line;
}

static const struct section *section_of(const struct run *run, int core)
{
    static const struct section absent;
    const struct report *report = run_report(run);
    if (core == ALL_CORES)
        return &report->total;
    return (guint)core < report->cores->len ? report_core(report, (guint)core) : &absent;
}

/* Whether a section has the line's stalls, and its counts as shares of whole. */
static bool shows(const struct section *section, struct line line, uint64_t whole)
{
    for (enum unit unit = 0; unit < UNIT_COUNT; unit++) {
        uint64_t share = section->share[unit];
        bool right = whole ? rounding_allows(share, line.counts[unit], whole) : share == 0;
        if (!right)
            return false;
    }
    return section->line && section->stalls == line.stalls;
}

static bool is_truncated(const struct section *section, struct line line)
{
    for (enum unit unit = 0; unit < UNIT_COUNT; unit++)
        if (!line.stalls || section->share[unit] != 100 * line.counts[unit] / line.stalls)
            return false;
    return true;
}

char *printer_figures(const struct section *section)
{
    if (!section->line)
        return g_strdup("no line");
    const uint64_t *share = section->share;
    return g_strdup_printf("%" PRIu64 " (alu=%" PRId64 "%%, fpu=%" PRId64 "%%, lsu=%" PRId64
                           "%%, sfu=%" PRId64 "%%)",
                           section->stalls, (int64_t)share[UNIT_ALU], (int64_t)share[UNIT_FPU],
                           (int64_t)share[UNIT_LSU], (int64_t)share[UNIT_SFU]);
}

/* What is wrong with the line of a core or of the total, or NULL. */
static char *difference(const struct scenario *scenario, const struct run *run, int core)
{
    const struct assignment *assignment = run->assignment;
    struct line line = line_of(assignment, scenario, core);
    if (shows(section_of(run, core), line, line.stalls))
        return NULL;
    struct section right = {.line = 1, .stalls = line.stalls};
    for (enum unit unit = 0; unit < UNIT_COUNT && line.stalls; unit++)
        right.share[unit] = (uint64_t)lround(100 * (double)line.counts[unit] / (double)line.stalls);
    g_autofree char *got = printer_figures(section_of(run, core));
    g_autofree char *wanted = printer_figures(&right);
    g_autofree char *whose =
        core == ALL_CORES ? g_strdup("the total") : g_strdup_printf("core %d", core);
    GString *out = g_string_new("with");
    for (enum unit place = UNIT_FPU; place < UNIT_COUNT; place++)
        g_string_append_printf(out, " %s=%" PRIu64, unit_names[unit_in(assignment, place)],
                               line.counts[unit_in(assignment, place)]);
    g_string_append_printf(out, ", %s printed %s; expected %s", whose, got, wanted);
    return g_string_free(out, false);
}

static bool has_any_line(const struct run *run)
{
    const struct report *report = run_report(run);
    for (guint core = 0; core < report->cores->len; core++)
        if (report_core(report, core)->line)
            return true;
    return report->total.line != 0;
}

static char *describe_wording(const struct run *run)
{
    const char *misworded = run->faults[FAULT_FORM].text;
    const char *repeated = run->faults[FAULT_REPEATED].text;
    if (!misworded && !has_any_line(run))
        return g_strdup("there is no attribution line");
    return g_strdup_printf(
        "printed '%s'%s; expected 'PERF: %s', with 'coreN: ' before it for a core",
        misworded ? misworded : text_or_empty(repeated), misworded ? "" : " a second time",
        run->assignment->line.shown);
}

void printer_examine_form(struct evidence *evidence, const char *test, const struct run *run)
{
    const char *misworded = run->faults[FAULT_FORM].text;
    const char *repeated = run->faults[FAULT_REPEATED].text;
    const char *misplaced = run->faults[FAULT_MISPLACED].text;
    bool found = has_any_line(run);
    g_autofree char *wording = describe_wording(run);
    evidence_add(evidence, test, PROPERTY_WORDING,
                 found && !misworded && !repeated ? OUTCOME_PASSED : OUTCOME_WRONG_COUNT, true,
                 wording);
    evidence_add(evidence, test, PROPERTY_PLACE,
                 found && !misplaced ? OUTCOME_PASSED : OUTCOME_WRONG_COUNT, true,
                 misplaced ? misplaced : "there is no attribution line that can be read");
}

/* Adds whether a kind of line is there, and whether its figures are right. */
static void examine_lines(struct evidence *evidence, const char *test, enum property property,
                          bool present, const char *wrong, bool function_works)
{
    g_autofree char *figures = g_strconcat(test, ",figures", NULL);
    evidence_add(evidence, test, property, present ? OUTCOME_PASSED : OUTCOME_WRONG_COUNT, true,
                 wrong);
    enum outcome outcome = OUTCOME_PASSED;
    if (wrong)
        outcome = function_works ? OUTCOME_WRONG_COUNT : OUTCOME_HIDDEN;
    evidence_add(evidence, figures, property, outcome, true, wrong);
}

static void note_symptoms_of_line(struct evidence *evidence, const struct scenario *scenario,
                                  const struct run *run, int core)
{
    struct line line = line_of(evidence->assignment, scenario, core);
    const struct section *section = section_of(run, core);
    if (is_plain(scenario) && shows(section, line, line.cycles))
        evidence->symptoms |= SYMPTOM_SHARES_OF_CYCLES;
    if (!shows(section, line, line.stalls) && scenario->all_round_up && is_truncated(section, line))
        evidence->symptoms |= SYMPTOM_TRUNCATED;
}

static void note_symptoms(struct evidence *evidence, const struct scenario *scenario,
                          const struct run *run)
{
    note_symptoms_of_line(evidence, scenario, run, ALL_CORES);
    note_symptoms_of_line(evidence, scenario, run, 0);
    if (!is_plain(scenario))
        return;
    /* A line that is missing, or cannot be read, says nothing about its place or its figures. */
    bool has_total = section_of(run, ALL_CORES)->line;
    bool has_all = has_total && section_of(run, 0)->line && section_of(run, 1)->line;
    if (run->faults[FAULT_REPEATED].text || (run->faults[FAULT_FORM].text && !has_all))
        evidence->symptoms |= SYMPTOM_UNREADABLE_LINE;
    else if (!has_total)
        evidence->symptoms |= has_any_line(run) ? SYMPTOM_NO_TOTAL_LINE : SYMPTOM_NO_LINE;
}

/* Returns whether the function that prints a line got this scenario right. */
static bool examine_report(struct evidence *evidence, const char *test,
                           const struct scenario *scenario, const struct run *run, bool plain_works)
{
    g_autofree char *total = difference(scenario, run, ALL_CORES);
    g_autofree char *cores = NULL;
    bool all_present = true;
    for (int core = 0; core < scenario->cores; core++) {
        if (!cores)
            cores = difference(scenario, run, core);
        if (!section_of(run, core)->line)
            all_present = false;
    }
    bool layout = tests_layout(scenario);
    if (layout)
        printer_examine_form(evidence, test, run);
    bool works = plain_works;
    if (tests_shares(scenario)) {
        works = !total || !cores;
        evidence_add(evidence, test, PROPERTY_SHARES, works ? OUTCOME_PASSED : OUTCOME_WRONG_COUNT,
                     true, total);
    }
    /* Where no line at all is printed for odd counts, the shares have been charged for it. */
    bool excused = !layout && !has_any_line(run);
    examine_lines(evidence, test, PROPERTY_TOTAL_LINE, excused || section_of(run, ALL_CORES)->line,
                  total, works);
    if (scenario->cores > 1)
        examine_lines(evidence, test, PROPERTY_CORE_LINES, excused || all_present, cores, works);
    else
        evidence_add(evidence, test, PROPERTY_NO_CORE_LINES,
                     section_of(run, 0)->line ? OUTCOME_WRONG_COUNT : OUTCOME_PASSED,
                     has_any_line(run), "a single core has a line of its own");
    note_symptoms(evidence, scenario, run);
    return works;
}

static void add_unprinted(struct evidence *evidence, const char *test,
                          const struct scenario *scenario, enum outcome outcome)
{
    const char *detail = "the runtime did not finish its report";
    if (tests_layout(scenario)) {
        evidence_add(evidence, test, PROPERTY_WORDING, outcome, false, detail);
        evidence_add(evidence, test, PROPERTY_PLACE, outcome, false, detail);
    }
    if (tests_shares(scenario))
        evidence_add(evidence, test, PROPERTY_SHARES, outcome, false, detail);
    enum outcome of_lines = tests_layout(scenario) ? outcome : OUTCOME_HIDDEN;
    enum property cores = scenario->cores > 1 ? PROPERTY_CORE_LINES : PROPERTY_NO_CORE_LINES;
    evidence_add(evidence, test, PROPERTY_TOTAL_LINE, of_lines, false, detail);
    evidence_add(evidence, test, cores, of_lines, false, detail);
}

/* The same counts must give the same report, wherever it goes and whatever came before it. */
static void examine_repeat(struct evidence *evidence, const char *test,
                           const struct scenario *scenario, const struct measurement *measurement)
{
    const struct printout *first = measurement_printout(measurement, SCENARIO_REPEATED);
    const struct printout *again = measurement_printout(measurement, scenario->name);
    if (!first || first->outcome != OUTCOME_PASSED)
        return;
    bool other_stream = scenario->how == PRINT_TO_OTHER_STREAM;
    g_autofree char *difference =
        figures_compare_reports(evidence->assignment, again, first,
                                other_stream ? "on stdout" : "the first time in a process");
    /* A pass says nothing of exactness, and without a reference no other test bears on that. */
    if (difference || other_stream)
        evidence_add(evidence, test, other_stream ? PROPERTY_PLACE : PROPERTY_EXACT,
                     difference ? OUTCOME_WRONG_COUNT : OUTCOME_PASSED, false, difference);
}

void printer_examine(struct evidence *evidence, const struct measurement *measurement)
{
    bool plain_works = false;
    for (const struct scenario *scenario = scenarios; !scenario->other_class; scenario++) {
        g_autofree char *test = g_strconcat("printer/", scenario->name, NULL);
        if (scenario->how != PRINT_PLAIN) {
            examine_repeat(evidence, test, scenario, measurement);
            continue;
        }
        const struct printout *printout = measurement_printout(measurement, scenario->name);
        if (!printout || printout->outcome != OUTCOME_PASSED) {
            add_unprinted(evidence, test, scenario, printout ? printout->outcome : OUTCOME_NOT_RUN);
            continue;
        }
        struct run *run = printout_read(evidence->assignment, printout);
        bool works = examine_report(evidence, test, scenario, run, plain_works);
        if (is_plain(scenario))
            plain_works = works;
        run_free(run);
    }
}
