/* How late a hand-in is, and what that costs. docs/reference/course.md has the rules. */
#ifndef VXSTALL_GRADE_SCORE_LATE_H
#define VXSTALL_GRADE_SCORE_LATE_H

#include "base/error.h"

enum period { PERIOD_ONCE, PERIOD_HOUR, PERIOD_DAY };

struct late_rule {
    const char *due;  /* NULL if the course has none */
    const char *zone; /* the course's, as it was written; NULL if it has none */
    bool deducts;
    bool percent;  /* of the maximum; or else points */
    double amount; /* for each period that has begun */
    enum period period;
    double most;
};

/* What is known of one hand-in. Each text may be NULL. */
struct timing {
    const char *time;        /* as in ISO 8601; without a zone it is in the course's */
    bool on_time;            /* the course system gives no time, but says so */
    bool late;               /* or says that */
    const char *days;        /* late, as the instructor has entered */
    const char *extension;   /* the instructor's: days, or a date */
    const char *granted_due; /* the student's own due date in the course system */
};

/* A day of the calendar has 23 or 25 hours where the clocks change. */
struct lateness {
    bool known;
    bool extended; /* it is counted from an extension */
    int minutes;   /* that have passed; 0 if the work was in time */
    int days;      /* whole ones of the calendar */
    int rest;      /* minutes beyond those */
};

/* Both may be NULL. The rule keeps the pointer to due. */
bool late_rule_parse(struct late_rule *rule, const char *due, const char *penalty, GError **err);

/* Gives the rule another due date. A zone that it has stays. */
bool late_rule_set_due(struct late_rule *rule, const char *due, GError **err);
bool late_check_extension(const struct late_rule *rule, const char *extension, GError **err);

/* Whether the time cannot be used because it has a zone and the course has none. */
bool late_lacks_zone(const struct late_rule *rule, const char *time);

struct lateness late_measure(const struct late_rule *rule, struct timing timing);
double late_penalty(const struct late_rule *rule, struct lateness lateness, double maximum);

/* Such as "1 day 3 hours". */
char *late_text(struct lateness lateness);

#endif
