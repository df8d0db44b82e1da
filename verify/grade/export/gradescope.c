#include "grade/export/gradescope.h"

#include <math.h>

#define UNFINISHED                                                                              \
    "The autograder ran out of time. You have the points of the tests that had ended, and the " \
    "others are not lost: your instructor can grade this hand-in without the time limit."

/* Takes over tests. */
static char *results_text(const char *text, double score, json_t *tests)
{
    g_autoptr(json_t) root =
        json_pack("{so ss ss sf so}", "output", json_text(text), "output_format", "text",
                  "visibility", "visible", "score", score, "tests", tests);
    return stored_text(root);
}

/* Gradescope shows nothing of a result without a score, so this says that it is no grade. */
static json_t *unfinished_test(const char *why)
{
    return json_pack("{ss ss so}", "name", "This score is not final", "status", "failed", "output",
                     json_text(why));
}

/* Builds that are still to come can only take away the criteria about exact counts. */
static double credit_so_far(const struct evidence *evidence, int item, double unproven)
{
    const struct assignment *assignment = evidence->assignment;
    double all = 0;
    double earned = 0;
    for (int c = 0; c < assignment->criterion_count; c++) {
        if (assignment->criteria[c].item != item)
            continue;
        all += assignment->criteria[c].weight;
        if (assignment->criteria[c].property != PROPERTY_EXACT && evidence_tally(evidence, c).all)
            earned += assignment->criteria[c].weight * evidence_credit(evidence, c, unproven);
    }
    return all > 0 ? earned / all : 0;
}

static bool is_waiting(const struct assessment *assessment, int line)
{
    return line < FIRST_QUESTION && assessment->parts[line / MAX_ITEMS].pending;
}

/* What a line that waits for builds is sure of, rounded down to hundredths. */
static double earned_so_far(const struct grade *grade, int line, double unproven)
{
    const struct evidence *evidence = grade->assessment->parts[line / MAX_ITEMS].evidence;
    double credit = credit_so_far(evidence, line % MAX_ITEMS, unproven);
    return floor(100 * grade->score.possible[line] * credit) / 100;
}

/* Adds a test for each line of the rubric, and returns the sum of their points. */
static double add_lines(json_t *tests, const struct grade *grade, double unproven)
{
    double sum = 0;
    for (int line = 0; line < RUBRIC_LINES; line++) {
        double possible = grade->score.possible[line];
        if (possible <= 0)
            continue;
        double earned = grade->score.earned[line];
        if (is_waiting(grade->assessment, line)) {
            earned = earned_so_far(grade, line, unproven);
            if (earned <= 0)
                continue;
        }
        sum += earned;
        json_array_append_new(tests, json_pack("{ss sf sf ss}", "name",
                                               rubric_line_name(grade->assignment, line), "score",
                                               earned, "max_score", possible, "status",
                                               earned >= possible ? "passed" : "failed"));
    }
    return sum;
}

/* A fault of the machine in Part B leaves what Part A has earned. */
static bool lines_count(const struct grade *grade)
{
    if (!grade->score.refusal)
        return true;
    return refusal_is_ours(grade->score.refusal) && grade->assessment->basis == BASIS_SOURCE;
}

char *gradescope_results(const struct grade *grade, const char *text, double unproven)
{
    const struct score *score = &grade->score;
    json_t *tests = json_array();
    bool is_final = !isnan(score->total);
    if (!is_final) {
        g_autofree char *status = score_status(score);
        json_array_append_new(tests,
                              unfinished_test(score->state == SCORE_PENDING ? UNFINISHED : status));
    }
    double so_far = 0;
    if (lines_count(grade))
        so_far = add_lines(tests, grade, unproven);
    if (is_final)
        return results_text(text, score->total, tests);
    return results_text(text, MAX(so_far - score->penalty, 0), tests);
}

char *gradescope_fault(const char *message)
{
    g_autofree char *text = g_strconcat("The autograder could not run: ", message, NULL);
    return results_text(text, 0, json_pack("[o]", unfinished_test(text)));
}
