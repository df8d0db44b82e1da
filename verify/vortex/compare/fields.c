/* Every field of the PERF lines, whatever Vortex prints. The lines' words name the columns. */
#include "base/csv.h"
#include "base/text.h"
#include "vortex/compare/comparison.h"

/* "core1: title: fields", where the core and the title may be absent. */
#define LINE_PATTERN "^(?:core(\\d+): )?(?:([^=:]+): )?(.*)$"
enum { GROUP_CORE = 1, GROUP_TITLE, GROUP_FIELDS };

/* "name=1", "name=1%" or "name=1 (2%)", perhaps with a bracket before or after it. */
#define FIELD_PATTERN \
    "(\\(?)([A-Za-z][\\w -]*)=(-?\\d+(?:\\.\\d+)?)(%?)(?: \\((\\d+)%\\))?[^,()]*(\\)?)"
enum { GROUP_OPEN = 1, GROUP_NAME, GROUP_VALUE, GROUP_PERCENT_SIGN, GROUP_SHARE, GROUP_CLOSE };

struct field_table {
    GRegex *line_regex;
    GRegex *field_regex;
    GPtrArray *columns;     /* their names, in the order in which they first occur */
    GHashTable *column_set; /* the same names, which it does not own */
    GPtrArray *rows;        /* each is a text table from a column to its cell */
};

static void add_column(struct field_table *table, const char *name)
{
    if (g_hash_table_contains(table->column_set, name))
        return;
    char *copy = g_strdup(name);
    g_ptr_array_add(table->columns, copy);
    g_hash_table_add(table->column_set, copy);
}

static void set_cell(GHashTable *row, const char *column, const char *text)
{
    g_hash_table_insert(row, g_strdup(column), g_utf8_make_valid(text_or_empty(text), -1));
}

static void set_field(struct field_table *table, GHashTable *row, const char *name,
                      const char *suffix, const char *value)
{
    g_autofree char *column = g_strconcat(name, suffix, NULL);
    g_strcanon(column, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS ".", '_');
    add_column(table, column);
    set_cell(row, column, value);
}

/* The row of a core, or of "all", which is added if rows_by_core lacks it. */
static GHashTable *row_of_core(struct field_table *table, GHashTable *rows_by_core,
                               const char *core)
{
    GHashTable *row = g_hash_table_lookup(rows_by_core, core);
    if (!row) {
        row = text_table_new();
        g_ptr_array_add(table->rows, row);
        g_hash_table_insert(rows_by_core, g_strdup(core), row);
    }
    return row;
}

/* "a=1 (2%), b=3 (c=4%)" gives a, a_pct, b and b.c_pct. */
static void read_line(struct field_table *table, GHashTable *rows_by_core, const char *line)
{
    g_autoptr(GMatchInfo) line_match = NULL;
    if (!g_regex_match(table->line_regex, line, 0, &line_match))
        return;
    g_auto(GStrv) parts = g_match_info_fetch_all(line_match);
    const char *core = *parts[GROUP_CORE] ? parts[GROUP_CORE] : "all";
    const char *title = parts[GROUP_TITLE];
    g_autofree char *outer_prefix = g_strconcat(title, *title ? "." : "", NULL);
    g_autofree char *inner_prefix = g_strdup(outer_prefix);
    bool in_brackets = false;
    g_autoptr(GMatchInfo) match = NULL;
    g_regex_match(table->field_regex, parts[GROUP_FIELDS], 0, &match);
    for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_auto(GStrv) field = g_match_info_fetch_all(match);
        if (*field[GROUP_OPEN])
            in_brackets = true;
        g_autofree char *name =
            g_strconcat(in_brackets ? inner_prefix : outer_prefix, field[GROUP_NAME], NULL);
        GHashTable *row = row_of_core(table, rows_by_core, core);
        set_field(table, row, name, *field[GROUP_PERCENT_SIGN] ? "_pct" : "", field[GROUP_VALUE]);
        if (*field[GROUP_SHARE])
            set_field(table, row, name, "_pct", field[GROUP_SHARE]);
        if (!in_brackets)
            text_replace(&inner_prefix, g_strconcat(name, ".", NULL));
        if (*field[GROUP_CLOSE])
            in_brackets = false;
    }
}

static void add_report(struct field_table *table, const struct run *run, guint index,
                       const char *origin)
{
    g_autoptr(GHashTable) rows_by_core =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) lines = text_lines(run_report_at(run, index)->text->str);
    for (guint i = 0; i < lines->len; i++)
        read_line(table, rows_by_core, lines->pdata[i]);

    g_autofree char *core_count = g_strdup_printf("%" PRIu64, run->cores);
    g_autofree char *report = g_strdup_printf("%u", index + 1);
    g_autoptr(GPtrArray) cores = text_table_keys(rows_by_core);
    for (guint i = 0; i < cores->len; i++) {
        GHashTable *row = g_hash_table_lookup(rows_by_core, cores->pdata[i]);
        set_cell(row, "from", origin);
        set_cell(row, "file", run->path);
        set_cell(row, "driver", run->driver);
        set_cell(row, "app", run->app);
        set_cell(row, "cores", core_count);
        set_cell(row, "settings", run->variant);
        set_cell(row, "report", report);
        set_cell(row, "core", cores->pdata[i]);
    }
}

static char *write_csv(const struct field_table *table)
{
    GString *out = g_string_new("");
    csv_append_row(out, table->columns);
    for (guint r = 0; r < table->rows->len; r++) {
        g_autoptr(GPtrArray) cells = g_ptr_array_new();
        for (guint c = 0; c < table->columns->len; c++) {
            const char *cell = g_hash_table_lookup(table->rows->pdata[r], table->columns->pdata[c]);
            g_ptr_array_add(cells, (void *)text_or_empty(cell));
        }
        csv_append_row(out, cells);
    }
    return g_string_free(out, false);
}

char *comparison_fields(const struct compared_runs *compared)
{
    static const char *const first_columns[] = {"from",  "file",     "driver", "app",
                                                "cores", "settings", "report", "core"};
    g_autoptr(GRegex) line_regex = g_regex_new(LINE_PATTERN, G_REGEX_RAW, 0, NULL);
    g_autoptr(GRegex) field_regex = g_regex_new(FIELD_PATTERN, G_REGEX_RAW, 0, NULL);
    g_autoptr(GPtrArray) columns = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) column_set = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) rows = g_ptr_array_new_with_free_func((GDestroyNotify)g_hash_table_unref);
    struct field_table table = {.line_regex = line_regex,
                                .field_regex = field_regex,
                                .columns = columns,
                                .column_set = column_set,
                                .rows = rows};
    for (size_t i = 0; i < G_N_ELEMENTS(first_columns); i++)
        add_column(&table, first_columns[i]);
    for (guint i = 0; i < compared->runs->len; i++) {
        const struct run *run = compared->runs->pdata[i];
        for (guint r = 0; r < run->reports->len; r++)
            add_report(&table, run, r, compared->origins->pdata[i]);
    }
    return write_csv(&table);
}
