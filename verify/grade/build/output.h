/* The printer's input, and what is kept of all that a build's commands print. */
#ifndef VXSTALL_GRADE_BUILD_OUTPUT_H
#define VXSTALL_GRADE_BUILD_OUTPUT_H

#include "grade/testbench/measurement.h"
#include "vortex/micro/plan.h"

/* The scenarios, in the form that microtests/printer.c reads. */
char *output_figures(const struct plan *plan);

/* Whether a line of a build's output is none that the grader reads. */
bool output_is_noise(const char *line);

/* Adds a printout for each test that dumps the counters. Its lines are CORE CLASS COUNT,... */
void output_read_counters(struct measurement *measurement, const char *text);

/* Adds a printout for each scenario. */
void output_read_reports(struct measurement *measurement, const char *text);

/* Adds the printout of an app's run. */
bool output_read_app(const struct assignment *assignment, struct measurement *measurement,
                     const char *app, const char *log, const struct process_end *end, GError **err);

/* The reason, and then the first lines of text that name an error, or else its last. */
char *output_errors(const char *reason, const char *text);

#endif
