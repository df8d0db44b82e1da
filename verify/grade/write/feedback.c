#include "grade/write/feedback.h"

#include "base/json.h"
#include "base/text.h"

#include <math.h>

#define WIDTH 100
#define MAX_DETAILS 3

static void add_findings(GString *out, const struct sheet *sheet, enum part part)
{
    for (guint i = 0; i < sheet->findings->len; i++) {
        const struct finding *finding = sheet_finding(sheet, i);
        g_autoptr(GString) evidence = g_string_new(finding->evidence);
        g_string_replace(evidence, "\n", "\n    ", 0);
        g_string_append_printf(out, "\nPart %c: %s.\n    %s\n", 'A' + part,
                               finding->mistake->sentence, evidence->str);
    }
}

/* Tests of one folder follow its name, which is written once. */
static void add_tests(GString *out, const struct sheet *sheet, enum criterion_id criterion,
                      enum outcome outcome)
{
    const char *folder = "";
    size_t folder_length = 0;
    size_t line = out->len;
    guint details = 0;
    for (guint i = 0; i < sheet->results->len; i++) {
        const struct result *result = sheet_result(sheet, i);
        if (!(result->criteria >> criterion & 1) || result->outcome != outcome)
            continue;
        if (result->detail && details++ < MAX_DETAILS) {
            g_string_append_printf(out, "\n      %s: %.*s", result->test,
                                   (int)strcspn(result->detail, "\n"), result->detail);
            folder_length = 0;
            continue;
        }
        const char *name =
            strrchr(result->test, '/') ? strrchr(result->test, '/') + 1 : result->test;
        size_t length = (size_t)(name - result->test);
        if (length != folder_length || strncmp(folder, result->test, length) != 0 ||
            out->len - line + strlen(name) > WIDTH) {
            line = out->len;
            g_string_append_printf(out, "\n      %.*s", (int)length, result->test);
        }
        folder = result->test;
        folder_length = length;
        g_string_append_printf(out, " %s", name);
    }
}

static const char *remark(const struct sheet *sheet, struct tally tally, double credit)
{
    if (credit > 0 && credit < 1 && !sheet->by_run)
        return "\n    What a crash or another mistake hides gets the rubric's unproven share, "
               "since "
               "the tests\n    that passed show that the work was done.";
    if (tally.backed)
        return "\n    What the logs cannot show gets the rubric's unproven share, since they show "
               "that the\n    counters count.";
    if (!tally.proven && !tally.of[OUTCOME_WRONG_COUNT] && tally.of[OUTCOME_PASSED])
        return "\n    These tests would pass without the work too, so they earn nothing alone.";
    return "";
}

static void add_criterion(GString *out, const struct sheet *sheet, enum criterion_id criterion,
                          double points, double unproven)
{
    struct tally tally = sheet_tally(sheet, criterion);
    double credit = sheet_credit(sheet, criterion, unproven);
    g_string_append_printf(out, "\n  %.3g of %.3g: %s%s", round(100 * points * credit) / 100,
                           round(100 * points) / 100, criteria[criterion].demand,
                           remark(sheet, tally, credit));
    for (enum outcome outcome = OUTCOME_COUNT; outcome-- > 0;) {
        if (!tally.of[outcome])
            continue;
        g_string_append_printf(out, "\n    %s (%u of %u):", outcome_names[outcome],
                               tally.of[outcome], tally.all);
        add_tests(out, sheet, criterion, outcome);
    }
}

static void add_evidence(GString *out, const struct student *student, const struct score *score,
                         double unproven)
{
    g_string_append(out, "\nThe tests behind each item\n");
    for (int line = 0; line < PART_COUNT * ITEM_COUNT; line++) {
        const struct sheet *sheet = student->sheets[line / ITEM_COUNT];
        if (score->possible[line] <= 0)
            continue;
        g_string_append_printf(out, "\n[%s]%s", rubric_line_name(line),
                               score->marked[line] ? " was set by the instructor." : "");
        size_t before = out->len;
        for (enum criterion_id c = 0; c < CRITERION_COUNT; c++)
            if ((int)criteria[c].item == line % ITEM_COUNT && sheet_weight(sheet, c) > 0)
                add_criterion(out, sheet, c, score->possible[line] * sheet_weight(sheet, c),
                              unproven);
        g_string_append(out, out->len == before ? "\n  No test of it ran.\n" : "\n");
    }
}

char *feedback_text(const struct student *student, const struct score *score, double unproven)
{
    g_autoptr(GString) out = g_string_new("");
    g_autofree char *status = output_status(student, score);
    if (isnan(score->total))
        g_string_printf(out, "%s: %s\n", student->id, status);
    else
        g_string_printf(out, "%s: %g of %g%s\n", student->id, score->total, score->maximum,
                        score->overridden ? ", set by the instructor" : "");
    if (student->basis == BASIS_LOGS)
        g_string_append_printf(out, "%s\n", logs_prove_less);
    for (enum part part = 0; part < PART_COUNT && !student->refusal; part++)
        add_findings(out, student->sheets[part], part);
    for (guint i = 0; i < student->notes->len; i++)
        g_string_append_printf(out, "%sNote: %s\n", i ? "" : "\n",
                               (char *)student->notes->pdata[i]);
    if (*score->comment)
        g_string_append_printf(out, "\nFrom the instructor: %s\n", score->comment);
    g_string_append_c(out, '\n');
    for (int line = 0; line < RUBRIC_LINES && !isnan(score->total); line++)
        if (score->possible[line] > 0)
            g_string_append_printf(out, "%-14s %5g of %g\n", rubric_line_name(line),
                                   score->earned[line], score->possible[line]);
    if (!isnan(score->total) && !student->refusal && !student->missing)
        add_evidence(out, student, score, unproven);
    return text_printable(out->str);
}

static json_t *gradescope_new(const char *text, double score)
{
    return json_pack("{so ss ss sf}", "output", json_text(text), "output_format", "text",
                     "visibility", "visible", "score", score);
}

/* Gradescope shows nothing of a result without a score, so the 0 says that it is no grade. */
static json_t *unfinished_test(const char *why)
{
    return json_pack("{ss ss so}", "name", "This score is not final", "status", "failed", "output",
                     json_text(why));
}

char *feedback_gradescope(const struct student *student, const struct score *score,
                          const char *text)
{
    g_autoptr(json_t) tests = json_array();
    g_autofree char *status = output_status(student, score);
    double so_far = 0;
    if (isnan(score->total))
        json_array_append_new(tests, unfinished_test(status));
    for (int line = 0; line < RUBRIC_LINES; line++) {
        bool waiting = line < PART_COUNT * ITEM_COUNT && student->pending[line / ITEM_COUNT];
        /* A fault of the machine in Part B leaves what Part A has earned. */
        if (score->possible[line] <= 0 || waiting ||
            (student->refusal && student->refusal <= REFUSAL_NO_REFERENCE_LOGS))
            continue;
        so_far += score->earned[line];
        json_array_append_new(
            tests, json_pack("{ss sf sf ss}", "name", rubric_line_name(line), "score",
                             score->earned[line], "max_score", score->possible[line], "status",
                             score->earned[line] >= score->possible[line] ? "passed" : "failed"));
    }
    g_autoptr(json_t) root = gradescope_new(text, isnan(score->total) ? so_far : score->total);
    json_object_set(root, "tests", tests);
    return stored_text(root);
}

char *feedback_gradescope_fault(const char *message)
{
    g_autofree char *text = g_strconcat("The autograder could not run: ", message, NULL);
    g_autoptr(json_t) root = gradescope_new(text, 0);
    json_object_set_new(root, "tests", json_pack("[o]", unfinished_test(text)));
    return stored_text(root);
}
