#include "grade/export/feedback.h"

#include "assignment/marking.h"
#include "base/file.h"
#include "base/text.h"
#include "vortex/source/types.h"

#include <math.h>

#define WIDTH 100
#define MAX_DETAILS 3

const char logs_prove_less[] =
    "Graded from logs alone. Logs can be copied, and prove less than source.";

static void add_findings(GString *out, const struct evidence *evidence, enum part part)
{
    for (guint i = 0; i < evidence->findings->len; i++) {
        const struct finding *finding = evidence_finding(evidence, i);
        g_autoptr(GString) proof = g_string_new(finding->proof);
        g_string_replace(proof, "\n", "\n    ", 0);
        g_string_append_printf(out, "\nPart %c: %s.\n    %s\n", 'A' + part,
                               mistake_sentence(evidence->assignment, finding->mistake),
                               proof->str);
    }
}

/* Tests of one folder follow its name, which is written once. */
static void add_tests(GString *out, const struct evidence *evidence, int criterion,
                      enum outcome outcome)
{
    const char *folder = "";
    size_t folder_length = 0;
    size_t line = out->len;
    guint details = 0;
    for (guint i = 0; i < evidence->results->len; i++) {
        const struct result *result = evidence_result(evidence, i);
        bool counts = result->criteria & ((uint64_t)1 << criterion);
        if (!counts || result->outcome != outcome)
            continue;
        if (result->detail && details < MAX_DETAILS) {
            details++;
            g_string_append_printf(out, "\n      %s: %.*s", result->test,
                                   (int)strcspn(result->detail, "\n"), result->detail);
            folder_length = 0;
            continue;
        }
        const char *name = file_base_name(result->test);
        size_t length = (size_t)(name - result->test);
        bool same_folder = length == folder_length && strncmp(folder, result->test, length) == 0;
        bool fits = out->len - line + strlen(name) <= WIDTH;
        if (!same_folder || !fits) {
            line = out->len;
            g_string_append_printf(out, "\n      %.*s", (int)length, result->test);
        }
        folder = result->test;
        folder_length = length;
        g_string_append_printf(out, " %s", name);
    }
}

static const char *remark(const struct evidence *evidence, struct tally tally, double credit)
{
    if (credit > 0 && credit < 1 && !evidence->by_run)
        return "\n    What a crash or another mistake hides gets the rubric's unproven share, "
               "since the tests\n    that passed show that the work was done.";
    if (tally.hidden_with_work)
        return "\n    What the logs cannot show gets the rubric's unproven share, since they show "
               "that the\n    counters count.";
    if (!tally.proven && !tally.of[OUTCOME_WRONG_COUNT] && tally.of[OUTCOME_PASSED])
        return "\n    These tests would pass without the work too, so they earn nothing alone.";
    return "";
}

static void add_criterion(GString *out, const struct evidence *evidence, int criterion,
                          double points, double unproven)
{
    struct tally tally = evidence_tally(evidence, criterion);
    double credit = evidence_credit(evidence, criterion, unproven);
    g_string_append_printf(out, "\n  %.3g of %.3g: %s%s", round(100 * points * credit) / 100,
                           round(100 * points) / 100,
                           evidence->assignment->criteria[criterion].demand,
                           remark(evidence, tally, credit));
    for (enum outcome outcome = OUTCOME_COUNT; outcome-- > 0;) {
        if (!tally.of[outcome])
            continue;
        g_string_append_printf(out, "\n    %s (%u of %u):", outcome_names[outcome],
                               tally.of[outcome], tally.all);
        add_tests(out, evidence, criterion, outcome);
    }
}

static void add_evidence(GString *out, const struct assessment *assessment,
                         const struct score *score, double unproven)
{
    const struct assignment *assignment = assessment->assignment;
    g_string_append(out, "\nThe tests behind each item\n");
    for (int line = 0; line < PART_COUNT * MAX_ITEMS; line++) {
        const struct evidence *evidence = assessment->parts[line / MAX_ITEMS].evidence;
        if (score->possible[line] <= 0 || evidence->carried)
            continue;
        g_string_append_printf(out, "\n[%s]%s", rubric_line_name(assignment, line),
                               score->marked[line] ? " was set by the instructor." : "");
        size_t before = out->len;
        for (int c = 0; c < assignment->criterion_count; c++)
            if (assignment->criteria[c].item == line % MAX_ITEMS &&
                evidence_weight(evidence, c) > 0)
                add_criterion(out, evidence, c,
                              score->possible[line] * evidence_weight(evidence, c), unproven);
        g_string_append(out, out->len == before ? "\n  No test of it ran.\n" : "\n");
    }
}

static void add_files(GString *out, const struct ledger *ledger, enum file_status status)
{
    for (guint i = 0; i < ledger->entries->len; i++) {
        const struct ledger_entry *entry = ledger->entries->pdata[i];
        if (entry->status != status)
            continue;
        g_autofree char *text = ledger_describe(entry);
        g_string_append_printf(out, "  %-14s  %s\n", file_status_names[status], text);
    }
}

static void add_ledger(GString *out, const struct ledger *ledger)
{
    g_autoptr(GString) files = g_string_new("");
    add_files(files, ledger, FILE_USED);
    add_files(files, ledger, FILE_SET_ASIDE);
    if (files->len)
        g_string_append_printf(out, "\nWhat was handed in\n%s", files->str);
}

/* Where the code that a criterion is about usually is. */
static const char *place_to_look(enum part part, enum property property)
{
    if (property == PROPERTY_ADDRESS)
        return VORTEX_TYPES;
    if (property < PROPERTY_ONCE)
        return "the report in " VORTEX_PRINTER;
    if (part == PART_A)
        return "the counting in sim/simx/core.cpp, and the counters' way from there to the report";
    return "the counting in hw/rtl/core/VX_scoreboard.sv, and the counters' way to VX_csr_data.sv";
}

/* The first criterion of an item that falls short, or NULL. */
static const struct criterion *first_lost(const struct evidence *evidence, int item,
                                          double unproven)
{
    const struct assignment *assignment = evidence->assignment;
    for (int c = 0; c < assignment->criterion_count; c++)
        if (assignment->criteria[c].item == item && evidence_weight(evidence, c) > 0 &&
            evidence_credit(evidence, c, unproven) < 1)
            return &assignment->criteria[c];
    return NULL;
}

static void add_losses(GString *out, const struct grade *grade, double unproven)
{
    const struct score *score = &grade->score;
    const char *last_place = NULL;
    for (int line = 0; line < PART_COUNT * MAX_ITEMS; line++) {
        enum part part = (enum part)(line / MAX_ITEMS);
        if (!(score->earned[line] < score->possible[line]) || score->marked[line])
            continue;
        const struct criterion *lost =
            first_lost(grade->assessment->parts[part].evidence, line % MAX_ITEMS, unproven);
        if (!lost)
            continue;
        const char *place = place_to_look(part, lost->property);
        if (g_strcmp0(place, last_place) != 0)
            g_string_append_printf(out, "\nLook at %s:\n", place);
        last_place = place;
        g_string_append_printf(out, "  %s, %g of %g, on the demand: %s\n",
                               rubric_line_name(grade->assignment, line), score->earned[line],
                               score->possible[line], lost->demand);
    }
}

static void add_notes(GString *out, const GPtrArray *notes)
{
    if (notes->len)
        g_string_append_c(out, '\n');
    for (guint i = 0; i < notes->len; i++)
        g_string_append_printf(out, "Note: %s\n", (char *)notes->pdata[i]);
}

GHashTable *feedback_memo_new(void)
{
    return g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref,
                                 g_free);
}

char *feedback_file(const char *file_name)
{
    return g_strconcat("feedback/", file_name, ".txt", NULL);
}

static const char *list_tests(const struct grade *grade, double unproven, GHashTable *memo)
{
    g_autoptr(GByteArray) inputs = g_byte_array_new();
    for (enum part part = 0; part < PART_COUNT; part++)
        g_byte_array_append(inputs, (const void *)&grade->assessment->parts[part].evidence,
                            sizeof(void *));
    g_byte_array_append(inputs, (const void *)grade->score.possible, sizeof grade->score.possible);
    g_byte_array_append(inputs, (const void *)grade->score.marked, sizeof grade->score.marked);
    g_autoptr(GBytes) key = g_bytes_new(inputs->data, inputs->len);
    if (!g_hash_table_contains(memo, key)) {
        g_autoptr(GString) out = g_string_new("");
        add_evidence(out, grade->assessment, &grade->score, unproven);
        g_hash_table_insert(memo, g_bytes_ref(key), text_printable(out->str));
    }
    return g_hash_table_lookup(memo, key);
}

static void add_score(GString *out, const struct grade *grade)
{
    const struct score *score = &grade->score;
    if (isnan(score->total)) {
        g_autofree char *status = score_status(score);
        g_string_append_printf(out, "%s: %s\n", grade->label, status);
        return;
    }
    g_string_append_printf(out, "%s: %g of %g%s\n", grade->label, score->total, score->maximum,
                           score->overridden ? ", set by the instructor" : "");
    if (score->penalty > 0) {
        g_autofree char *late = late_text(score->lateness);
        g_string_append_printf(
            out, "It was %s late%s: %g before the penalty of %g, and %g after.\n", late,
            score->lateness.extended ? ", counted from your extension" : "", score->before,
            score->penalty, score->total);
    }
}

static void add_points(GString *out, const struct grade *grade)
{
    const struct score *score = &grade->score;
    g_string_append_c(out, '\n');
    for (int line = 0; line < RUBRIC_LINES; line++)
        if (score->possible[line] > 0)
            g_string_append_printf(out, "%-14s %5g of %g\n",
                                   rubric_line_name(grade->assignment, line), score->earned[line],
                                   score->possible[line]);
}

char *feedback_summary(const struct grade *grade, double unproven)
{
    const struct assessment *assessment = grade->assessment;
    g_autoptr(GString) out = g_string_new("");
    add_score(out, grade);
    if (assessment)
        add_files(out, assessment->ledger, FILE_NOT_UNDERSTOOD);
    if (assessment && grade_shows_evidence(grade)) {
        if (assessment->basis == BASIS_LOGS)
            g_string_append_printf(out, "%s\n", logs_prove_less);
        for (enum part part = 0; part < PART_COUNT; part++)
            add_findings(out, assessment->parts[part].evidence, part);
        if (!isnan(grade->score.total))
            add_losses(out, grade, unproven);
    }
    if (assessment) {
        add_notes(out, assessment->notes);
        add_notes(out, assessment->ledger->notes);
    }
    if (grade->comment)
        g_string_append_printf(out, "\nFrom the instructor: %s\n", grade->comment);
    return text_printable(out->str);
}

char *feedback_text(const struct grade *grade, double unproven, GHashTable *memo)
{
    const struct assessment *assessment = grade->assessment;
    bool has_score = !isnan(grade->score.total);
    g_autofree char *summary = feedback_summary(grade, unproven);
    g_autoptr(GString) out = g_string_new("");
    if (has_score)
        add_points(out, grade);
    if (assessment)
        add_ledger(out, assessment->ledger);
    g_autofree char *middle = text_printable(out->str);
    if (!assessment || !grade_shows_evidence(grade) || !has_score)
        return g_strconcat(summary, middle, NULL);
    g_autoptr(GHashTable) own = memo ? g_hash_table_ref(memo) : feedback_memo_new();
    return g_strconcat(summary, middle, list_tests(grade, unproven, own), NULL);
}
