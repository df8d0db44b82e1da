#include "base/file.h"
#include "base/text.h"
#include "vortex/log/log.h"
#include "vortex/log/table.h"

static bool has_any_suffix(const char *path, const char *const *suffixes)
{
    size_t length = strlen(path);
    for (; *suffixes; suffixes++) {
        size_t suffix_length = strlen(*suffixes);
        if (length >= suffix_length &&
            !g_ascii_strcasecmp(path + length - suffix_length, *suffixes))
            return true;
    }
    return false;
}

static void gather_file(const struct assignment *assignment, const char *path, bool must_hold_run,
                        GPtrArray *runs, GPtrArray *unread)
{
    g_autoptr(GError) error = NULL;
    guint before = runs->len;
    if (!log_read(assignment, path, runs, &error)) {
        if (must_hold_run || !error_is_refusal(error))
            g_ptr_array_add(unread, g_strdup(error->message));
    } else if (must_hold_run && runs->len == before) {
        g_ptr_array_add(unread, g_strdup_printf("%s: holds no Vortex run", path));
    }
}

static int by_number(const void *a, const void *b)
{
    return strverscmp(*(char *const *)a, *(char *const *)b);
}

static bool gather_folder(const struct assignment *assignment, const char *folder, GPtrArray *runs,
                          GPtrArray *unread, GError **err)
{
    static const char *const logs[] = {".log", ".log.gz", NULL};
    /* Our own reports quote log lines; .part is an unfinished run, .launch is no app's. */
    static const char *const ignored[] = {".json", ".xml", ".html", ".part", ".launch", NULL};
    g_autoptr(GPtrArray) names = file_walk(folder, err);
    if (!names)
        return false;
    g_ptr_array_sort(names, by_number);
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *file = g_build_filename(folder, names->pdata[i], NULL);
        if (has_any_suffix(file, ignored))
            continue;
        /* An experiment belongs to the log beside its folder, and is no run of its own. */
        if (text_matches("(^|/)" PROFILE_EXPERIMENTS "/[^/]+/[^/]+$", names->pdata[i]))
            continue;
        gather_file(assignment, file, has_any_suffix(file, logs), runs, unread);
    }
    return true;
}

bool log_gather(const struct assignment *assignment, const char *path, GPtrArray *runs,
                GPtrArray *unread, GError **err)
{
    static const char *const tables[] = {".csv", ".tsv", ".csv.gz", NULL};
    if (!g_str_equal(path, "-")) {
        if (!g_file_test(path, G_FILE_TEST_EXISTS))
            return FAIL(err, "%s: no such file or folder", path);
        if (file_is_folder(path))
            return gather_folder(assignment, path, runs, unread, err);
    }
    guint before = runs->len;
    bool named_as_table = has_any_suffix(path, tables);
    gather_file(assignment, path, !named_as_table, runs, unread);
    if (named_as_table && runs->len == before)
        return table_read(assignment, path, runs, err);
    return true;
}
