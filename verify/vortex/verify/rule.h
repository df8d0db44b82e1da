/* What a rule is made of. To add one, write its function and give it a row in one of the tables. */
#ifndef VXSTALL_VORTEX_VERIFY_RULE_H
#define VXSTALL_VORTEX_VERIFY_RULE_H

#include "vortex/verify/expectation.h"

enum status { STATUS_PASSED, STATUS_FAILED, STATUS_SKIPPED, STATUS_COUNT };
extern const char *const status_names[STATUS_COUNT];

/* The mistakes that a failed check can identify. Its hint says the same in words. */
enum suspect {
    SUSPECT_NONE,
    SUSPECT_COUNTED_TWICE,
    SUSPECT_SHARES_OF_CYCLES,
    SUSPECT_TRUNCATED,
    SUSPECT_NEVER_COUNTED,
    SUSPECT_UNINITIALISED,
    SUSPECT_UNPATCHED
};

struct check {
    const char *rule;
    const char *sentence; /* what the rule demands */
    enum status status;
    const struct run *run; /* a row of the table if that has no run; NULL for an unread file */
    long line;
    const char *message;  /* the numbers, or why it was skipped; NULL if passed */
    const char *hint;     /* the likely mistake, or NULL */
    enum suspect suspect; /* of no meaning unless it failed */
    bool expectation;     /* it is about the handout's own kernels, and no law of the counters */
};

enum rule_result {
    RULE_PASSED = STATUS_PASSED,
    RULE_FAILED = STATUS_FAILED,
    RULE_SKIPPED = STATUS_SKIPPED, /* the rule applies, and the input does not let it be checked */
    RULE_IRRELEVANT                /* nothing is recorded */
};

/* What a rule is applied to, and the check that it fills in. */
struct rule_context {
    GStringChunk *strings; /* which keeps the texts of the checks */
    const struct run *run;
    const struct report *report; /* for a rule on reports; else the run's last */
    const struct run *peer;      /* for a rule on pairs: the rtlsim run; run is the SimX one */
    const struct expectation *expectation;
    struct check check;
};

struct rule {
    const char *id;
    const char *sentence;
    enum rule_result (*apply)(struct rule_context *context);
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

/* reason must be a static string. hint may have words in braces, as for assignment_fill(). */
enum rule_result rule_fail(struct rule_context *context, long line, const char *hint,
                           const char *format, ...) G_GNUC_PRINTF(4, 5);
enum rule_result rule_skip(struct rule_context *context, const char *reason);

#endif
