/* The manual's rules for importing grades: a key, then items, and last the end-of-line mark. */
#include "importer.h"

static bool is_key(const char *heading)
{
    return g_str_equal(heading, "OrgDefinedId") || g_str_equal(heading, "Username");
}

bool import_brightspace(const GPtrArray *course, const GPtrArray *file, char **words G_GNUC_UNUSED)
{
    char **header = file->pdata[0];
    int last = (int)g_strv_length(header) - 1;
    if (!is_key(header[0]) || !g_str_equal(header[last], "End-of-Line Indicator"))
        return false;
    for (int column = 1; column < last; column++) {
        const char *kind = strstr(header[column], " Points Grade");
        int place = find_column(course, header[column]);
        if (is_key(header[column]))
            continue;
        if (!kind || place < 0)
            return false;
        for (guint r = 1; r < file->len; r++) {
            char **row = file->pdata[r];
            char **before = find_row(course, (guint)find_column(course, header[0]), row[0]);
            if (!before || !g_str_equal(cell_of(row, last), "#") || strchr(row[column], ','))
                return false;
            if (!g_str_equal(row[column], cell_of(before, place)))
                printf("%s: %s in %.*s\n", row[0], row[column], (int)(kind - header[column]),
                       header[column]);
        }
    }
    return true;
}
