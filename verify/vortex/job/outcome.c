#include "vortex/job/outcome.h"

const char *const outcome_names[OUTCOME_COUNT] = {
    "not run",   "passed",  "wrong count",   "hidden",        "crashed",
    "timed out", "flooded", "did not build", "machine fault",
};

enum outcome outcome_find(const char *name)
{
    enum outcome outcome = OUTCOME_COUNT - 1;
    while (outcome && !g_str_equal(outcome_names[outcome], name))
        outcome--;
    return outcome;
}

bool outcome_is_breakdown(enum outcome outcome)
{
    return outcome >= OUTCOME_CRASHED && outcome <= OUTCOME_DID_NOT_BUILD;
}

enum outcome outcome_of_process(const struct process_end *end)
{
    if (end->ending != ENDING_EXITED)
        return end->ending == ENDING_TIME_LIMIT ? OUTCOME_TIMED_OUT : OUTCOME_FLOODED;
    return end->status ? OUTCOME_CRASHED : OUTCOME_PASSED;
}

enum outcome outcome_of_run(const struct run *run)
{
    static const enum outcome outcomes[] = {
        [FAULT_TIME_LIMIT] = OUTCOME_TIMED_OUT,
        [FAULT_DRIVER_BUILD] = OUTCOME_DID_NOT_BUILD,
        [FAULT_RUNTIME_BUILD] = OUTCOME_DID_NOT_BUILD,
        [FAULT_COMPILE] = OUTCOME_DID_NOT_BUILD,
        [FAULT_ASSERTION] = OUTCOME_CRASHED,
        [FAULT_APP] = OUTCOME_CRASHED,
        [FAULT_COMMAND] = OUTCOME_CRASHED,
    };
    for (size_t fault = 0; fault < G_N_ELEMENTS(outcomes); fault++)
        if (run->faults[fault].text)
            return outcomes[fault];
    bool whole = (run->passed_line || run_is_unchecked(run)) && run_report(run) &&
                 run_report(run)->total.summary_line;
    return whole ? OUTCOME_PASSED : OUTCOME_NOT_RUN;
}
