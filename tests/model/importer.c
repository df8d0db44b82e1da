/*
 * importer EXPORT FILE: prints what Canvas would change if FILE were imported into the course that
 * EXPORT came from. It follows the rules of lib/gradebook_importer.rb in instructure/canvas-lms,
 * and shares no code with vxstall.
 */
#include <glib.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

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

/* The columns that say who a student is, the last being Section; 0 for a header that is refused. */
static guint identity_columns(char **header)
{
    guint width = g_strv_length(header);
    bool split_names =
        width > 4 && g_str_equal(header[0], "LastName") && g_str_equal(header[1], "FirstName");
    if (!split_names && !(width > 3 && strstr(header[0], "Student") && strstr(header[1], "ID")))
        return 0;
    guint next = split_names ? 3 : 2;
    for (const char *const *name = (const char *const[]){"SIS User ID", "SIS Login ID",
                                                         "Integration ID", "Root Account", NULL};
         *name; name++)
        next += next < width && g_str_equal(header[next], *name);
    return next < width && strstr(header[next], "Section") ? next + 1 : 0;
}

/* The last point or comma of a number is its decimal mark. */
static char *normal(const char *cell)
{
    if (!g_regex_match_simple("^-?[0-9.,]+$", cell, 0, 0))
        return g_ascii_strup(cell, -1);
    g_autofree char *number = g_strdelimit(g_strdup(cell), ",", '.');
    return g_strdup_printf("%g", g_ascii_strtod(number, NULL));
}

static char **find_row(const GPtrArray *table, guint column, const char *value)
{
    for (guint r = 1; r < table->len; r++)
        if (g_strv_length(table->pdata[r]) > column &&
            g_str_equal(((char **)table->pdata[r])[column], value))
            return table->pdata[r];
    return NULL;
}

static void import_column(const GPtrArray *course, const GPtrArray *file, guint column)
{
    char **header = file->pdata[0];
    char **known = course->pdata[0];
    guint id = g_str_equal(header[0], "LastName") ? 2 : 1;
    guint place = 0;
    while (known[place] && !g_str_equal(known[place], header[column]))
        place++;
    if (!known[place]) {
        printf("creates the assignment %s\n", header[column]);
        return;
    }
    for (guint r = 1; r < file->len; r++) {
        char **row = file->pdata[r];
        bool points = strstr(row[0], "Points Possible");
        char **before = points ? find_row(course, 0, row[0]) : find_row(course, id, row[id]);
        g_autofree char *now = normal(g_strv_length(row) > column ? row[column] : "");
        g_autofree char *was = before ? normal(before[place]) : NULL;
        if (!before)
            printf("does not know %s\n", row[0]);
        else if (!g_str_equal(now, was))
            printf("%s: %s from '%s' to '%s'\n", points ? "points" : row[id], header[column], was,
                   now);
    }
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    g_autoptr(GPtrArray) course = read_table(argv[1]);
    g_autoptr(GPtrArray) file = read_table(argv[2]);
    guint first = identity_columns(file->pdata[0]);
    for (guint column = first; first && column < g_strv_length(file->pdata[0]); column++)
        import_column(course, file, column);
    return !first;
}
