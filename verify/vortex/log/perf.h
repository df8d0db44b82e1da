/* Reads the lines of Vortex's counter report. */
#ifndef VXSTALL_VORTEX_LOG_PERF_H
#define VXSTALL_VORTEX_LOG_PERF_H

#include "vortex/log/run.h"

/* Whether a line with this text after "PERF: " cannot belong to the report any more. */
bool perf_opens_report(const struct assignment *assignment, const struct report *report,
                       const char *body);

/* These take the text after "PERF: " and a core's name. The first wants the line's exact form. */
bool perf_is_attribution(const struct assignment *assignment, const char *text);
bool perf_begins_like_attribution(const struct assignment *assignment, const char *text);

/* Whether a line has a count and a figure for each unit, however it is worded. */
bool perf_resembles_attribution(const char *text);

/*
 * Adds a line to the run's last report; what is wrong with it becomes a fault of the run.
 * previous is the number of the PERF line before it.
 */
void perf_read_line(struct run *run, const char *body, long number, long previous);

#endif
