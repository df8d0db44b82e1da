/* Whether the figures that Vortex reported before the change are still the reference's. */
#ifndef VXSTALL_GRADE_EVIDENCE_FIGURES_H
#define VXSTALL_GRADE_EVIDENCE_FIGURES_H

#include "grade/testbench/measurement.h"
#include "grade/testbench/testbench.h"

/* Each describes the first difference, or is NULL if there is none. */

/* For dumps of the counters. Only those on which unpatched and reference agree are compared. */
char *figures_compare_counters(const struct assignment *assignment, const struct printout *own,
                               const struct printout *reference, const struct printout *unpatched,
                               enum part part);

/* For reports. own may have more lines, and its attribution lines are not looked at. */
char *figures_compare_lines(const struct assignment *assignment, const struct printout *own,
                            const struct printout *reference);

/* For whole reports, less debugging output. where says where model was printed. */
char *figures_compare_reports(const struct assignment *assignment, const struct printout *own,
                              const struct printout *model, const char *where);

#endif
