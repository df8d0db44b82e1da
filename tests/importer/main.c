/*
 * importer SYSTEM EXPORT FILE [WORD...]: prints what a course system would change if FILE were
 * imported into the course that EXPORT came from. It shares no code with vxstall.
 */
#include "importer.h"

static GStrv split(const char *line, char separator)
{
    GPtrArray *cells = g_ptr_array_new();
    GString *cell = g_string_new("");
    for (bool quoted = false;; line++) {
        if (*line == '"' && quoted && line[1] == '"') {
            g_string_append_c(cell, *line++);
        } else if (*line == '"') {
            quoted = !quoted;
        } else if (*line && (quoted || *line != separator)) {
            g_string_append_c(cell, *line);
        } else {
            g_ptr_array_add(cells, g_strstrip(g_strdup(cell->str)));
            g_string_truncate(cell, 0);
            if (!*line)
                break;
        }
    }
    g_string_free(cell, true);
    g_ptr_array_add(cells, NULL);
    return (GStrv)g_ptr_array_free(cells, false);
}

/* The separator that gives the header more cells is taken. */
static GPtrArray *read_table(const char *path)
{
    g_autofree char *text = NULL;
    g_file_get_contents(path, &text, NULL, NULL);
    g_auto(GStrv) lines =
        g_strsplit_set(text + (g_str_has_prefix(text, "\xef\xbb\xbf") ? 3 : 0), "\r\n", -1);
    g_auto(GStrv) by_comma = split(lines[0], ',');
    g_auto(GStrv) by_semicolon = split(lines[0], ';');
    GPtrArray *rows = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    for (char **line = lines; *line; line++)
        if (**line)
            g_ptr_array_add(
                rows,
                split(*line, g_strv_length(by_semicolon) > g_strv_length(by_comma) ? ';' : ','));
    return rows;
}

/* The last point or comma of a number is its decimal mark. */
char *normal(const char *cell)
{
    if (!g_regex_match_simple("^-?[0-9.,]+$", cell, 0, 0))
        return g_ascii_strup(cell, -1);
    g_autofree char *number = g_strdelimit(g_strdup(cell), ",", '.');
    return g_strdup_printf("%g", g_ascii_strtod(number, NULL));
}

char **find_row(const GPtrArray *table, guint column, const char *value)
{
    for (guint r = 1; r < table->len; r++)
        if (g_strv_length(table->pdata[r]) > column &&
            g_str_equal(((char **)table->pdata[r])[column], value))
            return table->pdata[r];
    return NULL;
}

int find_column(const GPtrArray *table, const char *heading)
{
    char **header = table->pdata[0];
    for (int column = 0; header[column]; column++)
        if (g_str_equal(header[column], heading))
            return column;
    return -1;
}

const char *cell_of(char **row, int column)
{
    return column >= 0 && (guint)column < g_strv_length(row) ? row[column] : "";
}

int main(int argc, char **argv)
{
    if (argc < 4)
        return 2;
    g_autoptr(GPtrArray) course = read_table(argv[2]);
    g_autoptr(GPtrArray) file = read_table(argv[3]);
    importer *import = g_str_equal(argv[1], "canvas")       ? import_canvas
                       : g_str_equal(argv[1], "moodle")     ? import_moodle
                       : g_str_equal(argv[1], "blackboard") ? import_blackboard
                                                            : import_brightspace;
    return !import(course, file, argv + 4);
}
