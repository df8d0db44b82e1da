#include "base/file.h"
#include "base/text.h"
#include "vortex/log/log.h"
#include "vortex/log/table.h"

static bool has_any_suffix(const char *path, const char *const *suffixes)
{
    size_t length = strlen(path);
    for (; *suffixes; suffixes++)
        if (length >= strlen(*suffixes) &&
            !g_ascii_strcasecmp(path + length - strlen(*suffixes), *suffixes))
            return true;
    return false;
}

static void gather_file(const struct assignment *assignment, const char *path, bool must_hold_run,
                        GPtrArray *runs, GPtrArray *unread)
{
    g_autoptr(GError) error = NULL;
    guint before = runs->len;
    bool read = log_read(assignment, path, runs, &error);
    if (runs->len > before || (!must_hold_run && (read || error_is_refusal(error))))
        return;
    g_ptr_array_add(unread, read ? g_strdup_printf("%s: holds no Vortex run", path)
                                 : g_strdup(error->message));
}

static int by_number(const void *a, const void *b)
{
    return strverscmp(*(char *const *)a, *(char *const *)b);
}

bool log_gather(const struct assignment *assignment, const char *path, GPtrArray *runs,
                GPtrArray *unread, GError **err)
{
    static const char *const tables[] = {".csv", ".tsv", ".csv.gz", NULL};
    static const char *const logs[] = {".log", ".log.gz", NULL};
    /* Our own reports quote log lines; .part is an unfinished run, .launch is no app's. */
    static const char *const others[] = {".json", ".xml", ".html", ".part", ".launch", NULL};
    if (!g_str_equal(path, "-") && !g_file_test(path, G_FILE_TEST_EXISTS))
        return FAIL(err, "%s: no such file or folder", path);
    if (g_str_equal(path, "-") || !file_is_folder(path)) {
        guint before = runs->len;
        bool table = has_any_suffix(path, tables);
        gather_file(assignment, path, !table, runs, unread);
        if (runs->len > before || !table)
            return true;
        return table_read(assignment, path, runs, err);
    }
    g_autoptr(GPtrArray) names = file_walk(path, err);
    if (names)
        g_ptr_array_sort(names, by_number);
    for (guint i = 0; names && i < names->len; i++) {
        g_autofree char *file = g_build_filename(path, names->pdata[i], NULL);
        /* An experiment belongs to the log beside its folder, and is no run of its own. */
        if (!has_any_suffix(file, others) &&
            !text_matches("(^|/)" PROFILE_EXPERIMENTS "/[^/]+/[^/]+$", names->pdata[i]))
            gather_file(assignment, file, has_any_suffix(file, logs), runs, unread);
    }
    return names != NULL;
}
