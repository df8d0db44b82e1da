#include "vortex/report/report.h"

#include "base/text.h"

report_writer *report_find(const char *format, bool colour)
{
    const struct {
        const char *name;
        report_writer *write;
    } formats[] = {
        {"text", colour ? report_text_in_colour : report_text},
        {"json", report_json},
        {"junit", report_junit},
        {"html", report_html},
        {"markdown", report_markdown},
        {"csv", report_csv},
        {"svg", report_svg},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
        if (g_str_equal(format, formats[i].name))
            return formats[i].write;
    return NULL;
}

static void add_profile_notes(GPtrArray *notes, const struct run *run)
{
    g_autofree char *label = run_label(run);
    struct coverage coverage = run_coverage(run, run_report(run));
    if (coverage.first > 1)
        g_ptr_array_add(notes, g_strdup_printf("%s: the counters cover only the last of %" PRIu64
                                               " launches; 'vxstall compare' shows each",
                                               label, coverage.last));
}

GPtrArray *report_notes(const struct verdict *verdict)
{
    GPtrArray *notes = g_ptr_array_new_with_free_func(g_free);
    bool may_miss_launches = false;
    for (guint i = 0; i < verdict->runs->len; i++) {
        const struct run *run = verdict->runs->pdata[i];
        if (!run_figures(run) || verdict_run_failed(verdict, run))
            continue;
        if (run->profiles->len)
            add_profile_notes(notes, run);
        else if (run_model(run) == MODEL_SIMX && !app_is_of_handout(run->app))
            may_miss_launches = true;
    }
    if (may_miss_launches)
        g_ptr_array_add(notes,
                        g_strdup("If an app launches several kernels, a SimX from before the "
                                 "moved tag counts only the last; 'vxstall profile' shows each"));
    return notes;
}

/* How often one rule was skipped for one reason. */
struct skip_count {
    const char *rule;
    const char *reason;
    guint count;
};

static void count_skip(GArray *counts, const struct check *check)
{
    for (guint i = 0; i < counts->len; i++) {
        struct skip_count *known = &g_array_index(counts, struct skip_count, i);
        /* Both are static strings, so their addresses identify them. */
        if (known->rule == check->rule && known->reason == check->message) {
            known->count++;
            return;
        }
    }
    struct skip_count first = {.rule = check->rule, .reason = check->message, .count = 1};
    g_array_append_val(counts, first);
}

static char *describe_skips(const GArray *counts, const char *reason)
{
    GString *line = g_string_new("");
    for (guint i = 0; i < counts->len; i++) {
        const struct skip_count *skip = &g_array_index(counts, struct skip_count, i);
        if (g_str_equal(skip->reason, reason))
            g_string_append_printf(line, "%s%s (%u)", line->len ? ", " : "", skip->rule,
                                   skip->count);
    }
    g_string_append_printf(line, ": %s", reason);
    return g_string_free(line, false);
}

GPtrArray *report_skipped(const struct verdict *verdict)
{
    g_autoptr(GArray) counts = g_array_new(false, false, sizeof(struct skip_count));
    for (guint i = 0; i < verdict->checks->len; i++)
        if (verdict_check(verdict, i)->status == STATUS_SKIPPED)
            count_skip(counts, verdict_check(verdict, i));
    g_autoptr(GPtrArray) reasons = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < counts->len; i++)
        text_add_once(reasons, "%s", g_array_index(counts, struct skip_count, i).reason);
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < reasons->len; i++)
        g_ptr_array_add(lines, describe_skips(counts, reasons->pdata[i]));
    return lines;
}

char *report_summary(const struct verdict *verdict)
{
    const guint *counts = verdict->counts;
    return g_strdup_printf("%u run%s: %u check%s passed, %u failed, %u skipped", verdict->runs->len,
                           text_plural(verdict->runs->len), counts[STATUS_PASSED],
                           text_plural(counts[STATUS_PASSED]), counts[STATUS_FAILED],
                           counts[STATUS_SKIPPED]);
}
