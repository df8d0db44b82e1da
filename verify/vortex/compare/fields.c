/* Every field of the PERF lines, whatever Vortex prints. Columns are named after the lines' words.
 */
#include "base/csv.h"
#include "base/json.h"
#include "base/text.h"
#include "vortex/compare/comparison.h"
#include "vortex/log/run.h"

/* rows: a core, or "all" -> a column -> the field. */
static void set_field(json_t *rows, json_t *columns, const char *core, char *column,
                      const char *value)
{
    g_strcanon(column, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS ".", '_');
    if (!json_object_get(rows, core))
        json_object_set_new(rows, core, json_object());
    json_object_set_new(json_object_get(rows, core), column, json_string(value));
    json_object_set_new(columns, column, json_true());
    g_free(column);
}

/* "a=1 (2%), b=3 (c=4%)" gives a, a_pct, b and b.c_pct. */
static void read_line(const GRegex *head, const GRegex *field, const char *line, json_t *rows,
                      json_t *columns)
{
    g_autoptr(GMatchInfo) start = NULL;
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(head, line, 0, &start))
        return;
    g_auto(GStrv) parts = g_match_info_fetch_all(start);
    const char *core = *parts[1] ? parts[1] : "all";
    g_autofree char *outer = g_strconcat(parts[2], *parts[2] ? "." : "", NULL);
    g_autofree char *inner = g_strdup(outer);
    bool inside = false;
    for (g_regex_match(field, parts[3], 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_auto(GStrv) words = g_match_info_fetch_all(match);
        inside = inside || *words[1];
        g_autofree char *name = g_strconcat(inside ? inner : outer, words[2], NULL);
        set_field(rows, columns, core, g_strconcat(name, *words[4] ? "_pct" : "", NULL), words[3]);
        if (*words[5])
            set_field(rows, columns, core, g_strconcat(name, "_pct", NULL), words[5]);
        if (!inside)
            text_replace(&inner, g_strconcat(name, ".", NULL));
        inside = inside && !*words[6];
    }
}

static void read_report(const struct run *run, guint index, const char *side, json_t *table,
                        json_t *columns)
{
    g_autoptr(GRegex) head =
        g_regex_new("^(?:core(\\d+): )?(?:([^=:]+): )?(.*)$", G_REGEX_RAW, 0, NULL);
    g_autoptr(GRegex) field = g_regex_new(
        "(\\(?)([A-Za-z][\\w -]*)=(-?\\d+(?:\\.\\d+)?)(%?)(?: \\((\\d+)%\\))?[^,()]*(\\)?)",
        G_REGEX_RAW, 0, NULL);
    g_autoptr(GPtrArray) lines =
        text_lines(g_array_index(run->reports, struct report, index).text->str);
    g_autoptr(json_t) rows = json_object();
    for (guint i = 0; i < lines->len; i++)
        read_line(head, field, lines->pdata[i], rows, columns);
    g_autofree char *cores = g_strdup_printf("%" PRIu64, run->cores);
    g_autofree char *report = g_strdup_printf("%u", index + 1);
    const char *core;
    json_t *row;
    json_object_foreach (rows, core, row) {
        json_object_update_new(row, json_pack("{so so so so ss so ss ss}", "from", json_text(side),
                                              "file", json_text(run->path), "driver",
                                              json_text(run->driver), "app", json_text(run->app),
                                              "cores", cores, "settings", json_text(run->variant),
                                              "report", report, "core", core));
        json_array_append(table, row);
    }
}

char *comparison_fields(const GPtrArray *runs, const GPtrArray *sides)
{
    g_autoptr(json_t) table = json_array();
    g_autoptr(json_t) columns = json_pack("{sn sn sn sn sn sn sn sn}", "from", "file", "driver",
                                          "app", "cores", "settings", "report", "core");
    for (guint i = 0; i < runs->len; i++)
        for (guint r = 0; r < ((const struct run *)runs->pdata[i])->reports->len; r++)
            read_report(runs->pdata[i], r, sides->pdata[i], table, columns);
    GString *out = g_string_new("");
    for (size_t i = 0; i <= json_array_size(table); i++) {
        g_autoptr(GPtrArray) cells = g_ptr_array_new();
        const char *column;
        json_t *unused;
        json_object_foreach (columns, column, unused)
            g_ptr_array_add(
                cells, (void *)(i ? json_get_text(json_array_get(table, i - 1), column) : column));
        csv_append_row(out, cells);
    }
    return g_string_free(out, false);
}
