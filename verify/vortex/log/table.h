/* The handout's table of results: one row a run. */
#ifndef VXSTALL_VORTEX_LOG_TABLE_H
#define VXSTALL_VORTEX_LOG_TABLE_H

#include "base/error.h"
#include "vortex/log/run.h"

enum cell {
    CELL_STALLS,
    CELL_SHARES, /* one for each unit */
    CELL_SCRB = CELL_SHARES + UNIT_COUNT,
    CELL_CYCLES,
    CELL_INSTRS,
    CELL_COUNT
};

const char *table_column(enum cell cell);

/* The section's figure for a column. False if its line is absent. */
bool table_cell(const struct section *section, enum cell cell, uint64_t *value);

/* Each adds a run for every row. */
bool table_parse(const struct assignment *assignment, const char *path, const char *text,
                 GPtrArray *runs, GError **err);
bool table_read(const struct assignment *assignment, const char *path, GPtrArray *runs,
                GError **err);

/* The CSV of those runs that have figures. */
char *table_format(const GPtrArray *runs);

#endif
