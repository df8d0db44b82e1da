/* The rules of lib/gradebook_importer.rb in instructure/canvas-lms. */
#include "importer.h"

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

bool import_canvas(const GPtrArray *course, const GPtrArray *file, char **words G_GNUC_UNUSED)
{
    guint first = identity_columns(file->pdata[0]);
    for (guint column = first; first && column < g_strv_length(file->pdata[0]); column++)
        import_column(course, file, column);
    return first;
}
