/* Did the run take place, whole, and is it what it claims to be? */
#include "vortex/verify/rule.h"

static const struct {
    const char *what;
    const char *hint;
} faults[FAULT_COUNT] = {
    [FAULT_TIME_LIMIT] = {"the run did not end in time",
                          "a hang, or a time limit too short for a cold build"},
    [FAULT_DRIVER_BUILD] = {"the simulator did not build",
                            "the compiler's errors are on standard error; keep them with 2>&1"},
    [FAULT_RUNTIME_BUILD] = {"the runtime did not compile",
                             "the launcher carries on with a stale runtime, so any figures come "
                             "from an older library; fix the error and run again"},
    [FAULT_COMPILE] = {"something did not compile",
                       "any figures come from a stale build; fix the error and run again"},
    [FAULT_ASSERTION] = {"the model aborted on an assertion",
                         "the change must only observe; see that it drives no existing signal"},
    [FAULT_APP] = {"the app failed", "a failed app still prints counters, and can still exit 0"},
    [FAULT_COMMAND] = {"a command of the run failed", NULL},
    [FAULT_V1] = {"this is a Vortex 1.x report", "check out Vortex v3.0"},
    [FAULT_V2] = {"this is a Vortex 2.x report", "check out Vortex v3.0"},
    [FAULT_NUMBER] = {"a number is negative or out of range",
                      "a counter was never initialised, or a subtraction wrapped"},
    [FAULT_FORM] = {"a line is not in its exact form",
                    "the form is: PERF: {line}, with 'coreN: ' after 'PERF: ' for a core"},
    [FAULT_REPEATED] = {"a line is printed twice", "print one line for each core and one in total"},
    [FAULT_MISPLACED] = {"the attribution line is misplaced",
                         "it belongs directly after its stalls: line"},
    [FAULT_IDENTITY] = {"a contradiction", "the log was renamed, or written by another command"},
};

static enum rule_result first_fault(struct rule_context *context, enum fault first, enum fault last)
{
    for (enum fault fault = first; fault <= last; fault++) {
        const struct fault_line *evidence = &context->run->faults[fault];
        if (evidence->text)
            return rule_fail(context, evidence->line, faults[fault].hint, "%s: %s",
                             faults[fault].what, evidence->text);
    }
    return context->run->origin == ORIGIN_TABLE ? RULE_IRRELEVANT : RULE_PASSED;
}

static enum rule_result ran(struct rule_context *context)
{
    enum rule_result result = first_fault(context, FAULT_TIME_LIMIT, FAULT_V2);
    if (result == RULE_PASSED && context->run->origin == ORIGIN_EXTRACT)
        return rule_skip(context, "an extract does not show build errors or crashes");
    return result;
}

static enum rule_result complete(struct rule_context *context)
{
    const struct run *run = context->run;
    const struct report *report = run_report(run);
    if (run->origin != ORIGIN_LOG || run->faults[FAULT_NUMBER].text)
        return RULE_IRRELEVANT;
    if (!report && run->redirected)
        return rule_fail(context, run->last_line, "--debug sends it to run.log; verify that file",
                         "the app's output is not in this log");
    bool app_finished = run->ended || run->passed_line;
    if (!report && app_finished && !app_is_of_handout(run->app))
        return rule_fail(context, run->last_line, NULL,
                         "the app never asks for the counter report; call "
                         "vx_device_dump_perf(device, stdout) after its last launch");
    if (!report)
        return rule_fail(context, run->last_line,
                         "the run was interrupted or crashed, or lacks --perf=1",
                         "the log ends before any counter report");
    if (!report->total.summary_line)
        return rule_fail(context, run->last_line,
                         "the run was interrupted, or the copy is cut short",
                         "the log ends inside the report");
    return RULE_PASSED;
}

static enum rule_result passed(struct rule_context *context)
{
    const struct run *run = context->run;
    if (run->origin == ORIGIN_TABLE)
        return RULE_IRRELEVANT;
    if (run->passed_line)
        return RULE_PASSED;
    if (run_is_unchecked(run))
        return rule_skip(context, "the app gives no verdict, so its result was not checked");
    if (run->origin == ORIGIN_EXTRACT)
        return rule_skip(context, "the extract has no PASSED! line");
    return rule_fail(context, run->last_line, "the log is cut short; the exit code proves nothing",
                     "PASSED! is never printed");
}

static enum rule_result identity(struct rule_context *context)
{
    return first_fault(context, FAULT_IDENTITY, FAULT_IDENTITY);
}

static enum rule_result form(struct rule_context *context)
{
    return first_fault(context, FAULT_NUMBER, FAULT_REPEATED);
}

static enum rule_result place(struct rule_context *context)
{
    const struct section *figures = run_figures(context->run);
    enum rule_result result = first_fault(context, FAULT_MISPLACED, FAULT_MISPLACED);
    if (result != RULE_PASSED)
        return result;
    if (!figures)
        return RULE_IRRELEVANT;
    if (figures->stalls_line)
        return RULE_PASSED;
    if (context->run->origin == ORIGIN_EXTRACT)
        return rule_skip(context, "the extract has no stalls: line");
    return rule_fail(context, figures->line, faults[FAULT_MISPLACED].hint,
                     "the report has no stalls: line");
}

const struct rule run_rules[] = {
    {.id = "ran",
     .sentence = "Vortex v3.0 built, and the app ran without a fault",
     .apply = ran,
     .kind = RULE_FATAL},
    {.id = "complete",
     .sentence = "the log holds a whole counter report",
     .apply = complete,
     .kind = RULE_FATAL},
    {.id = "passed", .sentence = "the app printed PASSED!", .apply = passed, .kind = RULE_FATAL},
    {.id = "identity",
     .sentence = "the log and its name agree on driver, app and cores",
     .apply = identity,
     .kind = RULE_LAW},
    {.id = "form",
     .sentence = "each attribution line has the exact form, once",
     .apply = form,
     .kind = RULE_FATAL},
    {.id = "place",
     .sentence = "each attribution line directly follows its stalls: line",
     .apply = place,
     .kind = RULE_LAW},
    {0},
};
