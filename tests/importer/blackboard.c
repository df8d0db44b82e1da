/* What users' scripts show of the Grade Center's upload: a row is known by its username, and a
 * column by its heading, which ends in its number. */
#include "importer.h"

static const char *const personal[] = {"Last Name",   "First Name",   "Username", "Student ID",
                                       "Last Access", "Availability", NULL};

bool import_blackboard(const GPtrArray *course, const GPtrArray *file, char **words G_GNUC_UNUSED)
{
    char **header = file->pdata[0];
    int user = find_column(file, "Username");
    for (int column = 0; user >= 0 && header[column]; column++) {
        int place = find_column(course, header[column]);
        if (g_strv_contains(personal, header[column]))
            continue;
        if (place < 0)
            printf("creates the column %s\n", header[column]);
        for (guint r = 1; place >= 0 && r < file->len; r++) {
            const char *name = cell_of(file->pdata[r], user);
            char **before = find_row(course, (guint)find_column(course, "Username"), name);
            g_autofree char *now = normal(cell_of(file->pdata[r], column));
            g_autofree char *was = before ? normal(cell_of(before, place)) : NULL;
            if (!before)
                printf("does not know %s\n", name);
            else if (!g_str_equal(now, was))
                printf("%s: %s in %s\n", name, now, strrchr(header[column], '|'));
        }
    }
    return user >= 0;
}
