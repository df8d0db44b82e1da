/* Runs side by side. */
#ifndef VXSTALL_VORTEX_COMPARE_COMPARISON_H
#define VXSTALL_VORTEX_COMPARE_COMPARISON_H

#include "vortex/compare/pairing.h"

/*
 * Each takes runs, and for each run the name of where it came from. A run is held against the first
 * one of the same model, app and cores. If no two runs are alike, all are held against the first.
 */
char *comparison_document(const struct compared *compared, enum markup markup);
char *comparison_chart(const struct compared *compared);

/* Every PERF field as CSV, with a row for each run, report and core. */
char *comparison_fields(const GPtrArray *runs, const GPtrArray *sides);

#endif
