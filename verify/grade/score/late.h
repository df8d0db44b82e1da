/* How late a hand-in is, and what that costs. docs/late.md has the rules. */
#ifndef VXSTALL_GRADE_SCORE_LATE_H
#define VXSTALL_GRADE_SCORE_LATE_H

#include "base/error.h"

#define MINUTES_A_DAY 1440

struct late_rule {
    const char *due; /* NULL if the course has none */
    bool deducts;
    bool percent;  /* of the maximum; or else points */
    double amount; /* for each period that has begun */
    int period;    /* in minutes; 0 for once */
    double most;
};

/* What is known of one hand-in. Each text may be NULL. */
struct timing {
    const char *time;      /* as in ISO 8601; without a zone it is the due date's */
    bool on_time;          /* the course system gives no time, but says so */
    double days;           /* late, as the instructor has entered; or NaN */
    const char *extension; /* days, or a date */
};

/* Both may be NULL. The rule keeps the pointer to due. */
bool late_rule_parse(struct late_rule *rule, const char *due, const char *penalty, GError **err);
bool late_check_extension(const struct late_rule *rule, const char *extension, GError **err);

/* Whether the time cannot be used because it has a zone and the due date has none. */
bool late_lacks_zone(const struct late_rule *rule, const char *time);

/* 0 if it was in time, and NaN if that is not known. */
double late_minutes(const struct late_rule *rule, struct timing timing);
double late_penalty(const struct late_rule *rule, double minutes, double maximum);

/* Such as "1 day 3 hours". */
char *late_text(double minutes);

#endif
