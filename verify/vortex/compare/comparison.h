/* Runs side by side. */
#ifndef VXSTALL_VORTEX_COMPARE_COMPARISON_H
#define VXSTALL_VORTEX_COMPARE_COMPARISON_H

#include "vortex/compare/pairing.h"

/*
 * A run is compared with the first one of the same model, app and cores. If no two runs are alike,
 * all are compared with the first.
 */
char *comparison_document(const struct compared_runs *compared, enum markup markup);
char *comparison_chart(const struct compared_runs *compared);

/* Every PERF field as CSV, with a row for each run, report and core. */
char *comparison_fields(const struct compared_runs *compared);

#endif
