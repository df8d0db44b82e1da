/* A score, as a function of the evidence, the rubric and the marks, and of nothing else. */
#ifndef VXSTALL_GRADE_SCORE_SCORE_H
#define VXSTALL_GRADE_SCORE_SCORE_H

#include "grade/evidence/assessment.h"
#include "grade/score/late.h"
#include "grade/score/rubric.h"

/* After a mark for each line of the rubric. */
enum { MARK_OVERRIDE = RUBRIC_LINES, MARK_DAYS_LATE, MARK_COMMENT, MARK_COUNT };

/* A mark's column, such as "q3" or "override"; NULL as for rubric_line_name(). */
const char *mark_name(const struct assignment *assignment, int mark);

/* What the instructor gave one student. */
struct marks {
    const char *cells[MARK_COUNT]; /* NULL where there is none */
    bool stale;                    /* one was given to other work than the present */
    bool disputed;                 /* two edits of one disagree */
};

struct rules {
    const struct assignment *assignment;
    struct rubric rubric;
    unsigned questions; /* a bit for each that counts */
    int parts;
    enum basis basis; /* the best that the course grades on */
    bool logs_count;
    struct late_rule late;
};

enum score_state {
    SCORE_GRADED,
    SCORE_MISSING,
    SCORE_REFUSED,
    SCORE_PENDING,
    SCORE_ORDER_UNKNOWN,
    SCORE_STALE_MARKS,
    SCORE_DISPUTED_MARKS,
    SCORE_LATENESS_UNKNOWN,
    SCORE_UNMARKED
};

struct score {
    enum score_state state;
    enum refusal refusal;
    double earned[RUBRIC_LINES];
    double possible[RUBRIC_LINES]; /* 0 where the line was not graded */
    bool marked[RUBRIC_LINES];     /* by the instructor */
    double total;                  /* NaN if there is no score */
    double maximum;
    bool overridden;
    bool late;
    struct lateness lateness;
    double before; /* the total before the penalty */
    double penalty;
};

/* All that a student is told. */
struct grade {
    const struct assignment *assignment;
    const char *label;
    const struct assessment *assessment; /* NULL if nothing was handed in */
    struct score score;
    const char *comment; /* the instructor's, or NULL */
};

/* Whether the evidence is what the score, or its absence, rests on. */
bool grade_shows_evidence(const struct grade *grade);

/* Such as "a:highest-warp b:late-cycle". */
char *grade_mistakes(const struct grade *grade);

/* assessment is NULL if nothing was handed in. With order_unknown, other work may be the one that
 * counts. The days of timing are taken from the marks. */
struct score score_compute(const struct rules *rules, const struct assessment *assessment,
                           const struct marks *marks, bool order_unknown, struct timing timing);

/* What a hand-in can earn at best, with the questions. */
double score_maximum(const struct rules *rules);

/* "graded", "pending", "missing", or "not graded: " and why. */
char *score_status(const struct score *score);

/* With at most two decimals, and "" for NaN. */
char *score_points(double points);

#endif
