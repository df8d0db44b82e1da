/* What a re-verification says about the apps' figures. */
#ifndef VXSTALL_VORTEX_REFRESH_FIGURES_H
#define VXSTALL_VORTEX_REFRESH_FIGURES_H

#include "doc/document.h"
#include "vortex/log/run.h"

/* The first count that differs between the runs with and without the series, or NULL. */
char *figures_timing_change(const GPtrArray *unpatched, const GPtrArray *patched);

/* Adds a row for each cell of the runs that the expected rows do not have. Returns their number. */
guint figures_add_changes(struct document *document, const GPtrArray *runs,
                          const GPtrArray *expected);

/* Whether each expected row has its run. */
bool figures_cover(const GPtrArray *runs, const GPtrArray *expected);

/* The table as the handout prints it, in Markdown. */
char *figures_markdown(const GPtrArray *runs);

#endif
