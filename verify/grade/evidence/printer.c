/*
 * A core's line and the total's come from one function. If either is right, so is that function,
 * and the other has a mistake of its own. If both are wrong, that hides whether it has one.
 */
#include "grade/evidence/printer.h"

#include "base/text.h"
#include "grade/testbench/scenario.h"
#include "vortex/verify/rounding.h"

#include <math.h>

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

static bool shows(const struct section *section, struct line line, uint64_t whole)
{
    for (enum unit unit = 0; unit < UNIT_COUNT; unit++)
        if (whole ? !rounding_allows(section->share[unit], line.counts[unit], whole)
                  : section->share[unit] != 0)
            return false;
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
    const uint64_t *share = section->share;
    return !section->line ? g_strdup("no line")
                          : g_strdup_printf("%" PRIu64 " (alu=%" PRId64 "%%, fpu=%" PRId64
                                            "%%, lsu=%" PRId64 "%%, sfu=%" PRId64 "%%)",
                                            section->stalls, (int64_t)share[0], (int64_t)share[1],
                                            (int64_t)share[2], (int64_t)share[3]);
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
    g_autofree char *whose = core < 0 ? g_strdup("the total") : g_strdup_printf("core %d", core);
    GString *out = g_string_new("with");
    for (enum unit place = UNIT_FPU; place < UNIT_COUNT; place++)
        g_string_append_printf(out, " %s=%" PRIu64, unit_names[unit_in(assignment, place)],
                               line.counts[unit_in(assignment, place)]);
    g_string_append_printf(out, ", %s printed %s; expected %s", whose, got, wanted);
    return g_string_free(out, false);
}

static bool has_any_line(const struct run *run)
{
    bool found = false;
    for (int core = ALL_CORES; core < (int)run_report(run)->cores->len; core++)
        found = found || section_of(run, core)->line;
    return found;
}

void printer_examine_form(struct evidence *evidence, const char *test, const struct run *run)
{
    const char *misworded = run->faults[FAULT_FORM].text;
    const char *repeated = run->faults[FAULT_REPEATED].text;
    const char *misplaced = run->faults[FAULT_MISPLACED].text;
    bool found = has_any_line(run);
    g_autofree char *wording =
        !found && !misworded
            ? g_strdup("there is no attribution line")
            : g_strdup_printf(
                  "printed '%s'%s; expected 'PERF: %s', with 'coreN: ' before it for a core",
                  misworded  ? misworded
                  : repeated ? repeated
                             : "",
                  misworded ? "" : " a second time", evidence->assignment->line.shown);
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
    evidence_add(evidence, figures, property,
                 !wrong           ? OUTCOME_PASSED
                 : function_works ? OUTCOME_WRONG_COUNT
                                  : OUTCOME_HIDDEN,
                 true, wrong);
}

static void note_symptoms(struct evidence *evidence, const struct scenario *scenario,
                          const struct run *run)
{
    for (int core = ALL_CORES; core <= 0; core++) {
        struct line line = line_of(evidence->assignment, scenario, core);
        const struct section *section = section_of(run, core);
        if (scenario == scenarios && shows(section, line, line.cycles))
            evidence->symptoms |= SYMPTOM_SHARES_OF_CYCLES;
        if (!shows(section, line, line.stalls) && scenario->all_round_up &&
            is_truncated(section, line))
            evidence->symptoms |= SYMPTOM_TRUNCATED;
    }
    if (scenario != scenarios)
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
        cores = cores ? cores : difference(scenario, run, core);
        all_present = all_present && section_of(run, core)->line;
    }
    bool layout = scenario == scenarios || scenario->cores != 2;
    bool works = scenario->cores == 2 ? !total || !cores : plain_works;
    if (layout)
        printer_examine_form(evidence, test, run);
    if (scenario->cores == 2)
        evidence_add(evidence, test, PROPERTY_SHARES, works ? OUTCOME_PASSED : OUTCOME_WRONG_COUNT,
                     true, total);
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
    bool layout = scenario == scenarios || scenario->cores != 2;
    for (enum property property = PROPERTY_WORDING; property <= PROPERTY_PLACE && layout;
         property++)
        evidence_add(evidence, test, property, outcome, false, detail);
    if (scenario->cores == 2)
        evidence_add(evidence, test, PROPERTY_SHARES, outcome, false, detail);
    evidence_add(evidence, test, PROPERTY_TOTAL_LINE, layout ? outcome : OUTCOME_HIDDEN, false,
                 detail);
    evidence_add(evidence, test, scenario->cores > 1 ? PROPERTY_CORE_LINES : PROPERTY_NO_CORE_LINES,
                 layout ? outcome : OUTCOME_HIDDEN, false, detail);
}

void printer_examine(struct evidence *evidence, const struct measurement *measurement)
{
    bool plain_works = false;
    for (const struct scenario *scenario = scenarios; !scenario->other_class; scenario++) {
        g_autofree char *test = g_strconcat("printer/", scenario->name, NULL);
        const struct printout *printout = measurement_printout(measurement, scenario->name);
        if (!printout || printout->outcome != OUTCOME_PASSED) {
            add_unprinted(evidence, test, scenario, printout ? printout->outcome : OUTCOME_NOT_RUN);
            continue;
        }
        struct run *run = printout_read(evidence->assignment, printout);
        bool works = examine_report(evidence, test, scenario, run, plain_works);
        plain_works = scenario == scenarios ? works : plain_works;
        run_free(run);
    }
}
