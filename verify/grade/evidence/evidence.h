/* The evidence for one part of one submission. Its marks come from this and from nothing else. */
#ifndef VXSTALL_GRADE_EVIDENCE_EVIDENCE_H
#define VXSTALL_GRADE_EVIDENCE_EVIDENCE_H

#include "assignment/assignment.h"
#include "base/json.h"
#include "grade/testbench/testbench.h"
#include "vortex/job/outcome.h"

struct result {
    const char *test; /* interned */
    enum property property;
    enum outcome outcome;
    /* Passed: work that was not done could not have passed it. Hidden: the same log shows work. */
    bool proves;
    char *detail;      /* the figures got and expected, or NULL */
    uint64_t criteria; /* a bit for each that it counts for */
};

/* What one stepped test's counts are consistent with. */
struct observation {
    const char *test;
    unsigned behaviours;
};

struct finding {
    const char *mistake; /* its id, interned */
    char *proof;         /* a test that shows it, with its figures */
};

/* How many of a criterion's results have each outcome. */
struct tally {
    guint of[OUTCOME_COUNT];
    guint all;
    guint hidden_with_work; /* the hidden results whose log still shows work */
    bool proven; /* it has a passed result that work that was not done could not have passed */
};

typedef struct evidence {
    const struct assignment *assignment;
    bool by_run; /* from logs: each run earns its own share */
    GPtrArray *results;
    struct tally *tallies; /* of the results, for each criterion */
    /* For naming mistakes, which changes no mark. */
    GArray *observations;
    unsigned symptoms;
    GPtrArray *findings;
    double *carried; /* each item's credit in a folder that kept no results; otherwise NULL */
} evidence_t;

/* It is counted by reference, since students who make the same mistakes share one. */
struct evidence *evidence_new(const struct assignment *assignment);
struct evidence *evidence_ref(struct evidence *evidence);
void evidence_unref(struct evidence *evidence);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(evidence_t, evidence_unref)

json_t *evidence_to_json(const struct evidence *evidence);

/* NULL if it is damaged. */
struct evidence *evidence_from_json(const struct assignment *assignment, const json_t *object);

/* detail may be NULL, and is kept only for an outcome other than OUTCOME_PASSED. */
void evidence_add(struct evidence *evidence, const char *test, enum property property,
                  enum outcome outcome, bool proves, const char *detail);

const struct result *evidence_result(const struct evidence *evidence, guint index);

/* Names a mistake, unless it has been named. */
void evidence_name(struct evidence *evidence, const char *id, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

const struct finding *evidence_finding(const struct evidence *evidence, guint index);

struct tally evidence_tally(const struct evidence *evidence, int criterion);

/* The share of a criterion that is earned, from 0 to 1. */
double evidence_credit(const struct evidence *evidence, int criterion, double unproven);

/* The least of that among the criteria about a property. */
double evidence_least_credit(const struct evidence *evidence, enum property property,
                             double unproven);

/* How many results about a property have an outcome, or with OUTCOME_COUNT, any. */
guint evidence_count(const struct evidence *evidence, enum property property, enum outcome outcome);

/* A criterion's share of its item. One that no test applies to has none. */
double evidence_weight(const struct evidence *evidence, int criterion);

double evidence_item_credit(const struct evidence *evidence, int item, double unproven);

/* Whether an item is earned in full, to within the rounding of its weights. */
bool evidence_earns_item(const struct evidence *evidence, int item);

/* Whether no criterion that a test applies to falls short. */
bool evidence_is_clean(const struct evidence *evidence);

#endif
