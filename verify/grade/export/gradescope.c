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

char *gradescope_results(const struct grade *grade, const char *text, double unproven)
{
    const struct score *score = &grade->score;
    const struct assessment *assessment = grade->assessment;
    json_t *tests = json_array();
    g_autofree char *status = score_status(score);
    double so_far = 0;
    if (isnan(score->total))
        json_array_append_new(tests,
                              unfinished_test(score->state == SCORE_PENDING ? UNFINISHED : status));
    /* A fault of the machine in Part B leaves what Part A has earned. */
    bool counted =
        !score->refusal || (refusal_is_ours(score->refusal) && assessment->basis == BASIS_SOURCE);
    for (int line = 0; line < RUBRIC_LINES && counted; line++) {
        const struct part_assessment *part =
            line < FIRST_QUESTION ? &assessment->parts[line / MAX_ITEMS] : NULL;
        double possible = score->possible[line];
        bool waiting = part && part->pending;
        double earned = waiting ? floor(100 * possible *
                                        credit_so_far(part->evidence, line % MAX_ITEMS, unproven)) /
                                      100
                                : score->earned[line];
        if (possible <= 0 || (waiting && earned <= 0))
            continue;
        so_far += earned;
        json_array_append_new(tests, json_pack("{ss sf sf ss}", "name",
                                               rubric_line_name(grade->assignment, line), "score",
                                               earned, "max_score", possible, "status",
                                               earned >= possible ? "passed" : "failed"));
    }
    return results_text(text, isnan(score->total) ? MAX(so_far - score->penalty, 0) : score->total,
                        tests);
}

char *gradescope_fault(const char *message)
{
    g_autofree char *text = g_strconcat("The autograder could not run: ", message, NULL);
    return results_text(text, 0, json_pack("[o]", unfinished_test(text)));
}
