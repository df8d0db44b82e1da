#include "vortex/log/table.h"

#include "base/csv.h"
#include "base/text.h"
#include "base/tidy.h"

#define KEY_COLUMNS 3 /* those that name the run; one for each enum cell follows */

static const char *const columns[] = {
    "app",     "driver",  "cores",   "scoreboard_stalls",  "alu_pct",
    "fpu_pct", "lsu_pct", "sfu_pct", "scrb_pct_of_cycles", "cycles",
    "instrs",  NULL,
};

const char *table_column(enum cell cell)
{
    return columns[KEY_COLUMNS + cell];
}

static uint64_t *cell_of(struct section *section, enum cell cell)
{
    switch (cell) {
    case CELL_STALLS:
        return &section->stalls;
    case CELL_SCRB:
        return &section->scrb;
    case CELL_CYCLES:
        return &section->cycles;
    case CELL_INSTRS:
        return &section->instrs;
    default:
        return &section->share[cell - CELL_SHARES];
    }
}

bool table_cell(const struct section *section, enum cell cell, uint64_t *value)
{
    struct section copy = *section;
    *value = *cell_of(&copy, cell);
    if (cell < CELL_SCRB)
        return section->line;
    return cell == CELL_SCRB ? section->stalls_line : section->summary_line;
}

static bool read_row(const struct csv *csv, guint row, struct run *run, GError **err)
{
    long line = csv_line(csv, row);
    run->origin = ORIGIN_TABLE;
    run->issue_width = 1;
    run->app = g_ascii_strdown(csv_cell(csv, row, "app"), -1);
    run->driver = g_ascii_strdown(csv_cell(csv, row, "driver"), -1);
    if (!*run->app || !*run->driver)
        return REFUSE(err, "%s:%ld: the row has no app or no driver", csv->path, line);
    if (!csv_count(csv, row, "cores", &run->cores, err))
        return false;
    if (!run->cores || run->cores > RUN_MAX_CORES)
        return REFUSE(err, "%s:%ld: cores must be from 1 to %d", csv->path, line, RUN_MAX_CORES);
    struct section *total = &run_add_report(run, line)->total;
    total->line = line;
    total->stalls_line = line;
    total->summary_line = line;
    for (enum cell cell = 0; cell < CELL_COUNT; cell++)
        if (!csv_count(csv, row, table_column(cell), cell_of(total, cell), err))
            return false;
    return true;
}

bool table_parse(const struct assignment *assignment, const char *path, const char *text,
                 GPtrArray *runs, GError **err)
{
    g_autoptr(csv_t) csv = csv_parse(path, text, columns, err);
    if (!csv)
        return false;
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint row = 0; row < csv->rows->len; row++) {
        struct run *run = run_new(assignment, path, csv_line(csv, row));
        g_ptr_array_add(runs, run);
        if (!read_row(csv, row, run, err))
            return false;
        g_autofree char *label = run_label(run);
        if (!g_hash_table_add(seen, g_strdup(label)))
            return REFUSE(err, "%s:%ld: a second row for %s", path, run->first_line, label);
    }
    if (!csv->rows->len)
        return REFUSE(err, "%s: the table has no rows", path);
    return true;
}

bool table_read(const struct assignment *assignment, const char *path, GPtrArray *runs,
                GError **err)
{
    g_autofree char *text = tidy_read(path, err);
    if (!text)
        return false;
    return table_parse(assignment, path, text, runs, err);
}

char *table_format(const GPtrArray *runs)
{
    g_autofree char *header = g_strjoinv(",", (char **)columns);
    GString *out = g_string_new(header);
    g_string_append_c(out, '\n');
    for (guint i = 0; i < runs->len; i++) {
        const struct run *run = runs->pdata[i];
        const struct section *figures = run_figures(run);
        if (!figures || !run->app || !run->driver)
            continue;
        g_autoptr(GPtrArray) cells = g_ptr_array_new_with_free_func(g_free);
        g_ptr_array_add(cells, g_strdup(run->app));
        g_ptr_array_add(cells, g_strdup(run->driver));
        g_ptr_array_add(cells, g_strdup_printf("%" PRIu64, run->cores));
        for (enum cell cell = 0; cell < CELL_COUNT; cell++) {
            uint64_t value;
            bool known = table_cell(figures, cell, &value);
            g_ptr_array_add(cells, known ? g_strdup_printf("%" PRIu64, value) : g_strdup(""));
        }
        csv_append_row(out, cells);
    }
    return g_string_free(out, false);
}
