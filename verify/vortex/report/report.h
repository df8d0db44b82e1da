/* The writers of a verdict. To add a format, write one and give it a row in report.c. */
#ifndef VXSTALL_VORTEX_REPORT_REPORT_H
#define VXSTALL_VORTEX_REPORT_REPORT_H

#include "doc/document.h"
#include "doc/junit.h"
#include "vortex/verify/verdict.h"

typedef char *report_writer(const struct verdict *verdict);

/* NULL for an unknown format. */
report_writer *report_find(const char *format, bool colour);

char *report_text(const struct verdict *verdict);
char *report_text_in_colour(const struct verdict *verdict);
char *report_json(const struct verdict *verdict);
char *report_junit(const struct verdict *verdict);
char *report_html(const struct verdict *verdict);
char *report_markdown(const struct verdict *verdict);
char *report_csv(const struct verdict *verdict);
char *report_svg(const struct verdict *verdict);

/* Adds a table for each of line_forms that the runs have. */
void report_add_breakdown(struct document *document, const GPtrArray *runs);

/* Adds a test case for each check. */
void report_add_cases(struct junit *junit, const struct verdict *verdict);

/* Sentences on what the figures cover. */
GPtrArray *report_notes(const struct verdict *verdict);

/* A line for each rule and reason that was skipped, with the number of times. */
GPtrArray *report_skipped(const struct verdict *verdict);

/* Such as "12 runs: 170 checks passed, 0 failed, 12 skipped". */
char *report_summary(const struct verdict *verdict);

#endif
