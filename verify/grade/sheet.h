/* The evidence for one part of one submission. Its marks come from this and from nothing else. */
#ifndef VXSTALL_GRADE_SHEET_H
#define VXSTALL_GRADE_SHEET_H

#include "grade/assignment.h"
#include "run/outcome.h"

struct result {
    const char *test; /* interned */
    enum aspect aspect;
    enum outcome outcome;
    /* Passed: work that was not done could not have passed it. Hidden: the same log shows work. */
    bool proves;
    char *detail;      /* the figures got and expected, or NULL */
    unsigned criteria; /* a bit for each that it counts for */
};

/* What one stepped test's counts are consistent with. */
struct observation {
    const char *test;
    unsigned readings;
};

struct finding {
    const struct mistake *mistake;
    char *evidence;
};

typedef struct sheet {
    bool by_run; /* from logs: each run earns its own share */
    GArray *results;
    /* For naming mistakes, which changes no mark. */
    GArray *observations;
    unsigned traits;
    GArray *findings;
} sheet_t;

struct sheet *sheet_new(void);
void sheet_free(struct sheet *sheet);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sheet_t, sheet_free)

/* detail may be NULL, and is kept only for an outcome other than OUTCOME_PASSED. */
void sheet_add(struct sheet *sheet, const char *test, enum aspect aspect, enum outcome outcome,
               bool proves, const char *detail);

const struct result *sheet_result(const struct sheet *sheet, guint index);

/* Names a mistake, unless it has been named. */
void sheet_name(struct sheet *sheet, const char *id, const char *format, ...) G_GNUC_PRINTF(3, 4);

const struct finding *sheet_finding(const struct sheet *sheet, guint index);

/* How many of a criterion's results have each outcome. */
struct tally {
    guint of[OUTCOME_COUNT];
    guint all;
    guint backed; /* the hidden ones that prove */
    bool proven;
};
struct tally sheet_tally(const struct sheet *sheet, enum criterion_id criterion);

/* The share of a criterion that is earned, from 0 to 1. */
double sheet_credit(const struct sheet *sheet, enum criterion_id criterion, double unproven);

/* A criterion's share of its item. One that no test applies to has none. */
double sheet_weight(const struct sheet *sheet, enum criterion_id criterion);

double sheet_item_credit(const struct sheet *sheet, enum item item, double unproven);

/* Whether no criterion that a test applies to falls short. */
bool sheet_is_clean(const struct sheet *sheet);

#endif
