/* What a rule is made of. To add one, write its function and give it a row in one of the tables. */
#ifndef VXSTALL_CHECK_RULE_H
#define VXSTALL_CHECK_RULE_H

#include "check/verdict.h"

enum ruling {
    RULING_PASSED,
    RULING_FAILED,
    RULING_SKIPPED,   /* the rule applies, and the input does not let it be checked */
    RULING_IRRELEVANT /* nothing is recorded */
};

struct trial {
    struct verdict *verdict;
    const struct run *run;
    const struct report *report; /* for a rule on reports; else the run's last */
    const struct run *peer;      /* for a rule on pairs: the rtlsim run; run is the SimX one */
    const struct expectation *expectation;
    struct check check;
};

struct rule {
    const char *id;
    const char *sentence;
    enum ruling (*apply)(struct trial *trial);
    enum {
        RULE_LAW,        /* it holds for any program */
        RULE_FATAL,      /* so does this, and its failure leaves the run's figures meaningless */
        RULE_EXPECTATION /* it holds for the handout's own kernels */
    } kind;
};

/* Each table ends with a row of zeros. */
extern const struct rule run_rules[];       /* once a run */
extern const struct rule report_rules[];    /* once for each of its reports */
extern const struct rule breakdown_rules[]; /* likewise, if that has a breakdown */
extern const struct rule profile_rules[];   /* likewise, if the run has a profile */
extern const struct rule app_rules[];       /* once a run with sound figures */
extern const struct rule pair_rules[];      /* once for a SimX run and its rtlsim run */

/* hint and reason must be static strings. */
enum ruling trial_fail(struct trial *trial, long line, const char *hint, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
enum ruling trial_skip(struct trial *trial, const char *reason);

#endif
