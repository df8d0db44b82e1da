#include "grade/score/score.h"

#include "base/settings.h"
#include "base/text.h"

#include <math.h>

const char *mark_name(const struct assignment *assignment, int mark)
{
    if (mark == MARK_OVERRIDE)
        return "override";
    if (mark == MARK_DAYS_LATE)
        return "days_late";
    return mark == MARK_COMMENT ? "comment" : rubric_line_name(assignment, mark);
}

/* Whether a line of the rubric is graded. assessment is NULL if nothing was handed in. */
static bool line_counts(const struct rules *rules, const struct assessment *assessment, int line)
{
    if (line >= FIRST_QUESTION)
        return rules->questions & (1U << (line - FIRST_QUESTION));
    if (!rubric_line_name(rules->assignment, line))
        return false;
    int part = line / MAX_ITEMS;
    bool graded = assessment ? assessment->parts[part].graded : part < rules->parts;
    enum basis basis = rules->basis;
    if (assessment && assessment->basis != BASIS_NONE)
        basis = assessment->basis;
    return graded && (basis != BASIS_LOGS || rules->assignment->items[line % MAX_ITEMS].in_logs);
}

double score_maximum(const struct rules *rules)
{
    double maximum = 0;
    for (int line = 0; line < RUBRIC_LINES; line++)
        if (line_counts(rules, NULL, line))
            maximum += rules->rubric.points[line];
    return maximum;
}

static bool mark_value(const struct marks *marks, int mark, double *value)
{
    if (!marks->cells[mark])
        return false;
    return settings_number(marks->cells[mark], value);
}

/* What the evidence earns for an item's line, to two decimals. */
static double item_points(const struct rubric *rubric, const struct assessment *assessment,
                          int line)
{
    const struct evidence *evidence = assessment->parts[line / MAX_ITEMS].evidence;
    double credit = evidence_item_credit(evidence, line % MAX_ITEMS, rubric->unproven);
    return round(100 * rubric->points[line] * credit) / 100;
}

static void add_lines(struct score *score, const struct rules *rules,
                      const struct assessment *assessment, const struct marks *marks)
{
    for (int line = 0; line < RUBRIC_LINES; line++) {
        score->marked[line] = mark_value(marks, line, &score->earned[line]);
        if (score->marked[line]) {
            score->possible[line] = rules->rubric.points[line];
        } else if (line_counts(rules, assessment, line)) {
            score->possible[line] = rules->rubric.points[line];
            if (assessment && line < FIRST_QUESTION)
                score->earned[line] = item_points(&rules->rubric, assessment, line);
        }
        score->total += score->earned[line];
        score->maximum += score->possible[line];
    }
}

static bool has_unmarked_question(const struct score *score)
{
    for (int line = FIRST_QUESTION; line < RUBRIC_LINES; line++)
        if (score->possible[line] > 0 && !score->marked[line])
            return true;
    return false;
}

/* The first of the things that stand between the work and its score. */
static enum score_state state_of(const struct score *score, const struct assessment *assessment,
                                 const struct marks *marks, bool order_unknown)
{
    if (marks->disputed)
        return SCORE_DISPUTED_MARKS;
    if (!assessment)
        return SCORE_MISSING;
    if (order_unknown)
        return SCORE_ORDER_UNKNOWN;
    if (score->refusal)
        return SCORE_REFUSED;
    if (assessment_is_pending(assessment))
        return SCORE_PENDING;
    return marks->stale ? SCORE_STALE_MARKS : SCORE_GRADED;
}

struct score score_compute(const struct rules *rules, const struct assessment *assessment,
                           const struct marks *marks, bool order_unknown, struct timing timing)
{
    struct score score = {.refusal = assessment ? assessment->refusal : REFUSAL_NONE};
    add_lines(&score, rules, assessment, marks);
    if (assessment && !score.refusal && assessment->basis == BASIS_LOGS && !rules->logs_count)
        score.refusal = REFUSAL_ONLY_LOGS;
    score.state = state_of(&score, assessment, marks, order_unknown);
    timing.days = marks->cells[MARK_DAYS_LATE];
    score.lateness = late_measure(&rules->late, timing);
    score.late = score.lateness.known ? score.lateness.minutes > 0 : timing.late;

    bool doubtful = order_unknown || marks->stale || marks->disputed;
    if (!doubtful)
        score.overridden = mark_value(marks, MARK_OVERRIDE, &score.total);
    score.before = score.total;
    if (score.overridden)
        return score;
    score.penalty = MIN(late_penalty(&rules->late, score.lateness, score.maximum), score.total);
    if (score.state == SCORE_GRADED && rules->late.deducts && !score.lateness.known)
        score.state = SCORE_LATENESS_UNKNOWN;
    if (score.state == SCORE_GRADED && has_unmarked_question(&score))
        score.state = SCORE_UNMARKED;
    score.total = score.state == SCORE_GRADED ? score.total - score.penalty : NAN;
    return score;
}

bool grade_shows_evidence(const struct grade *grade)
{
    return grade->assessment && !grade->score.refusal;
}

char *grade_mistakes(const struct grade *grade)
{
    if (!grade_shows_evidence(grade))
        return g_strdup("");
    g_autoptr(GPtrArray) named = g_ptr_array_new_with_free_func(g_free);
    for (enum part part = 0; part < PART_COUNT; part++) {
        const struct evidence *evidence = grade->assessment->parts[part].evidence;
        for (guint i = 0; i < evidence->findings->len; i++)
            text_add_once(named, "%s:%s", part_names[part], evidence_finding(evidence, i)->mistake);
    }
    return text_join(named, " ");
}

char *score_status(const struct score *score)
{
    static const char *const words[] = {
        [SCORE_GRADED] = "graded",
        [SCORE_MISSING] = "missing",
        [SCORE_REFUSED] = "not graded: ",
        [SCORE_PENDING] = "pending",
        [SCORE_ORDER_UNKNOWN] =
            "not graded: held because it is not known which of two hand-ins is the later",
        [SCORE_STALE_MARKS] = "not graded: held because its marks were given to earlier work",
        [SCORE_DISPUTED_MARKS] = "not graded: held because two edits of its marks disagree",
        [SCORE_LATENESS_UNKNOWN] = "not graded: held because it is not known how late it is",
        [SCORE_UNMARKED] = "not graded: a question is unmarked",
    };
    const char *reason = score->state == SCORE_REFUSED ? refusal_reasons[score->refusal] : "";
    return g_strconcat(words[score->state], reason, NULL);
}

char *score_points(double points)
{
    return isnan(points) ? g_strdup("") : g_strdup_printf("%.10g", round(points * 100) / 100);
}
