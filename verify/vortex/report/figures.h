/* A run's absolute figures, with a row for each launch that its log tells apart. */
#ifndef VXSTALL_VORTEX_REPORT_FIGURES_H
#define VXSTALL_VORTEX_REPORT_FIGURES_H

#include "doc/document.h"
#include "vortex/log/run.h"

enum amount {
    AMOUNT_CYCLES,
    AMOUNT_INSTRS,
    AMOUNT_IPC,
    AMOUNT_STALLS,
    AMOUNT_UNITS, /* one for each unit */
    AMOUNT_COUNT = AMOUNT_UNITS + UNIT_COUNT
};

static inline int amount_decimals(enum amount amount)
{
    return amount == AMOUNT_IPC ? 3 : 0;
}

struct figures {
    const struct run *run;
    char part[48];                /* "launch 2" or "report 2"; "" for the whole run */
    uint64_t launch;              /* of its profile, if the row is of just that one; or 0 */
    double amounts[AMOUNT_COUNT]; /* NaN where the log has none */
    enum amount first_rounded;    /* this amount and the later ones come from rounded shares */
};

/* Appends a run's rows to an array of struct figures. */
void figures_add_run(GArray *rows, const struct run *run);

/* A row with no amount, for a run that has no report. */
struct figures figures_unknown(const struct run *run);

struct figures figures_of_report(const struct run *run, const struct report *report);

/* The run's label and the part. */
char *figures_label(const struct figures *figures);

/* The columns of figures_add_cells(), for document_table(). */
#define FIGURES_COLUMNS ">cycles|>instrs|>IPC|>stalls|>alu|>fpu|>lsu|>sfu"

/* Outside CSV, "~" marks an amount that is not exact. */
void figures_add_cells(struct document *document, const struct figures *figures);

/* A word for how exact they are: "exact", "units rounded" or "stalls rounded". */
const char *figures_precision(const struct figures *figures);

/* Stacked bars of the stalls, as SVG. groups may name a group for each row. NULL with no row. */
char *figures_chart(const GArray *rows, const GPtrArray *groups);

#endif
