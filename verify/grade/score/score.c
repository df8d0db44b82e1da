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

static bool counts(const struct rules *rules, int line, const bool graded[PART_COUNT],
                   enum basis basis)
{
    const struct assignment *assignment = rules->assignment;
    if (line >= FIRST_QUESTION)
        return rules->questions >> (line - FIRST_QUESTION) & 1;
    return rubric_line_name(assignment, line) && graded[line / MAX_ITEMS] &&
           (assignment->items[line % MAX_ITEMS].in_logs || basis != BASIS_LOGS);
}

double score_maximum(const struct rules *rules)
{
    double maximum = 0;
    for (int line = 0; line < RUBRIC_LINES; line++)
        if (counts(rules, line, (const bool[]){rules->parts > PART_A, rules->parts > PART_B},
                   rules->basis))
            maximum += rules->rubric.points[line];
    return maximum;
}

static bool mark_value(const struct marks *marks, int mark, double *value)
{
    return marks->cells[mark] && settings_number(marks->cells[mark], value);
}

/* Returns whether a question that counts has no mark. */
static bool add_lines(struct score *score, const struct rules *rules,
                      const struct assessment *assessment, const struct marks *marks)
{
    bool graded[PART_COUNT];
    for (enum part part = 0; part < PART_COUNT; part++)
        graded[part] = assessment ? assessment->parts[part].graded : (int)part < rules->parts;
    bool unmarked = false;
    for (int line = 0; line < RUBRIC_LINES; line++) {
        double points = rules->rubric.points[line];
        bool marked = score->marked[line] = mark_value(marks, line, &score->earned[line]);
        bool counted = counts(rules, line, graded,
                              assessment && assessment->basis ? assessment->basis : rules->basis);
        score->possible[line] = counted || marked ? points : 0;
        if (counted && !marked && line < FIRST_QUESTION && assessment)
            score->earned[line] =
                round(100 * points *
                      evidence_item_credit(assessment->parts[line / MAX_ITEMS].evidence,
                                           line % MAX_ITEMS, rules->rubric.unproven)) /
                100;
        unmarked |= line >= FIRST_QUESTION && score->possible[line] > 0 && !marked;
        score->total += score->earned[line];
        score->maximum += score->possible[line];
    }
    return unmarked;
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
    bool unmarked = add_lines(&score, rules, assessment, marks);
    if (assessment && !score.refusal && assessment->basis == BASIS_LOGS && !rules->logs_count)
        score.refusal = REFUSAL_ONLY_LOGS;
    score.state = state_of(&score, assessment, marks, order_unknown);
    timing.days = marks->cells[MARK_DAYS_LATE];
    score.lateness = late_measure(&rules->late, timing);
    score.late = score.lateness.known ? score.lateness.minutes > 0 : timing.late;

    bool doubtful = order_unknown || marks->stale || marks->disputed;
    score.overridden = !doubtful && mark_value(marks, MARK_OVERRIDE, &score.total);
    score.before = score.total;
    if (score.overridden)
        return score;
    score.penalty = MIN(late_penalty(&rules->late, score.lateness, score.maximum), score.total);
    if (score.state == SCORE_GRADED && rules->late.deducts && !score.lateness.known)
        score.state = SCORE_LATENESS_UNKNOWN;
    if (score.state == SCORE_GRADED && unmarked)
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
    g_autoptr(GPtrArray) named = g_ptr_array_new_with_free_func(g_free);
    for (enum part part = 0; part < PART_COUNT && grade_shows_evidence(grade); part++) {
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
    return g_strconcat(words[score->state],
                       score->state == SCORE_REFUSED ? refusal_reasons[score->refusal] : NULL,
                       NULL);
}

char *score_points(double points)
{
    return isnan(points) ? g_strdup("") : g_strdup_printf("%.10g", round(points * 100) / 100);
}
