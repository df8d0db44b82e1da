/* How a build, a run or a test ended. Sentences are made from this, and never read back. */
#ifndef VXSTALL_VORTEX_JOB_OUTCOME_H
#define VXSTALL_VORTEX_JOB_OUTCOME_H

#include "process/process.h"
#include "vortex/log/run.h"

enum outcome {
    OUTCOME_NOT_RUN,
    OUTCOME_PASSED,
    OUTCOME_WRONG_COUNT,
    OUTCOME_HIDDEN, /* it ran, but another mistake keeps it from showing anything */
    OUTCOME_CRASHED,
    OUTCOME_TIMED_OUT,
    OUTCOME_FLOODED,
    OUTCOME_DID_NOT_BUILD,
    OUTCOME_MACHINE_FAULT,
    OUTCOME_COUNT
};

/* Such as "wrong count". Stored files use the same words. */
extern const char *const outcome_names[OUTCOME_COUNT];

/* OUTCOME_NOT_RUN for an unknown name. */
enum outcome outcome_find(const char *name);

/* Whether the code under test failed to come to a result. */
bool outcome_is_breakdown(enum outcome outcome);

enum outcome outcome_of_process(const struct process_end *end);

/* What a log shows. The launcher exits 0 after a runtime that did not compile, so both count. */
enum outcome outcome_of_run(const struct run *run);

#endif
