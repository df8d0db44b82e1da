#include "report/report.h"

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
    };
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
        if (g_str_equal(format, formats[i].name))
            return formats[i].write;
    return NULL;
}

const char *report_advice(enum unit unit)
{
    static const char *const advice[UNIT_COUNT] = {
        "another schedule, with independent work between dependent instructions",
        "a shorter FPU pipeline, or a schedule with independent accumulators",
        "more warps or a prefetch, unless memory bandwidth is the limit",
        "a schedule that reads CSRs once, outside the loop",
    };
    return advice[unit];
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
    return g_strdup_printf("%u run%s: %u checks passed, %u failed, %u skipped", verdict->runs->len,
                           verdict->runs->len == 1 ? "" : "s", counts[STATUS_PASSED],
                           counts[STATUS_FAILED], counts[STATUS_SKIPPED]);
}
