#include "vortex/compare/gather.h"

#include "base/file.h"
#include "base/text.h"
#include "vortex/job/command.h"
#include "vortex/log/log.h"
#include "vortex/verify/verdict.h"

char *gather_fault(struct run *run)
{
    g_autoptr(GPtrArray) alone = g_ptr_array_new();
    g_ptr_array_add(alone, run);
    g_autoptr(verdict_t) verdict = verdict_new(alone, NULL, NULL);
    const struct check *finding = verdict_first_broken_law(verdict);
    if (finding && finding->suspect != SUSPECT_UNPATCHED)
        return check_describe(finding);
    return run_report(run) ? NULL : g_strdup_printf("%s holds no report", run->path);
}

/* Takes over a run that was found at path. */
static void take_run(struct compared_runs *compared, struct run *run, const char *path)
{
    g_autofree char *real = file_real_path(run->path);
    if (g_hash_table_contains(compared->baseline_logs, real)) {
        run_free(run);
        return;
    }
    char *fault = gather_fault(run);
    if (fault) {
        g_ptr_array_add(compared->faults, fault);
        run_free(run);
        return;
    }
    char *origin = file_is_folder(path) ? g_path_get_dirname(run->path) : g_strdup(path);
    g_ptr_array_add(compared->runs, run);
    g_ptr_array_add(compared->origins, origin);
}

bool gather_path(const struct assignment *assignment, struct compared_runs *compared,
                 const char *path, GError **err)
{
    g_autoptr(GPtrArray) found = g_ptr_array_new();
    guint known_faults = compared->faults->len;
    bool read = log_gather(assignment, path, found, compared->faults, err);
    /* A table that is refused may have left some runs, and they too need an owner. */
    for (guint i = 0; i < found->len; i++)
        take_run(compared, found->pdata[i], path);
    if (!read)
        return false;
    if (!found->len && compared->faults->len == known_faults)
        return FAIL(err, "%s holds no Vortex run", path);
    for (guint i = known_faults; i < compared->faults->len; i++)
        progress("Left out: %s", (char *)compared->faults->pdata[i]);
    return true;
}

bool gather_baseline(const struct assignment *assignment, struct compared_runs *compared,
                     const char *path, GError **err)
{
    if (!gather_path(assignment, compared, path, err))
        return false;
    if (!compared->runs->len)
        return FAIL(err, "no run of the baseline %s is sound", path);
    compared->baseline = compared->runs->len;
    for (guint i = 0; i < compared->runs->len; i++) {
        const struct run *run = compared->runs->pdata[i];
        g_hash_table_add(compared->baseline_logs, file_real_path(run->path));
    }
    return true;
}
