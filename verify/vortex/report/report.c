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
    bool unsure = false;
    for (guint i = 0; i < verdict->runs->len; i++) {
        const struct run *run = verdict->runs->pdata[i];
        if (!run_figures(run) || verdict_run_failed(verdict, run))
            continue;
        if (run->profiles->len)
            add_profile_notes(notes, run);
        else
            unsure = unsure || (run_model(run) == MODEL_SIMX && !app_is_of_handout(run->app));
    }
    if (unsure)
        g_ptr_array_add(notes,
                        g_strdup("If an app launches several kernels, a SimX from before the "
                                 "moved tag counts only the last; 'vxstall profile' shows each"));
    return notes;
}

GPtrArray *report_skipped(const struct verdict *verdict)
{
    struct tally {
        const struct check *first;
        guint count;
    };
    g_autoptr(GArray) tallies = g_array_new(false, true, sizeof(struct tally));
    for (guint i = 0; i < verdict->checks->len; i++) {
        const struct check *check = verdict_check(verdict, i);
        if (check->status != STATUS_SKIPPED)
            continue;
        guint t = 0;
        for (; t < tallies->len; t++) {
            const struct check *first = g_array_index(tallies, struct tally, t).first;
            if (first->rule == check->rule && first->message == check->message)
                break;
        }
        g_array_set_size(tallies, MAX(tallies->len, t + 1));
        g_array_index(tallies, struct tally, t).first = check;
        g_array_index(tallies, struct tally, t).count++;
    }
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    for (guint t = 0; t < tallies->len; t++) {
        const char *reason = g_array_index(tallies, struct tally, t).first->message;
        g_autoptr(GString) rules = g_string_new("");
        for (guint other = 0; other < tallies->len; other++) {
            const struct tally *tally = &g_array_index(tallies, struct tally, other);
            if (!g_str_equal(tally->first->message, reason))
                continue;
            if (other < t)
                break;
            g_string_append_printf(rules, "%s%s (%u)", rules->len ? ", " : "", tally->first->rule,
                                   tally->count);
        }
        if (rules->len)
            g_ptr_array_add(lines, g_strdup_printf("%s: %s", rules->str, reason));
    }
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
