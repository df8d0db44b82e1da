#include "base/text.h"
#include "report/report.h"

#define BAR_WIDTH 25

struct page {
    GString *out;
    bool colour;
};

static void paint(const struct page *page, const char *code)
{
    if (page->colour)
        g_string_append_printf(page->out, "\033[%sm", code);
}

/* Appends text that came from a log. */
static void append_safely(const struct page *page, const char *text)
{
    g_autofree char *printable = text_printable(text);
    g_string_append(page->out, printable);
}

/* A unit is drawn with its initial, so the bar reads without colour too. */
static void append_bar(const struct page *page, const struct section *figures)
{
    static const char *const colours[UNIT_COUNT] = {"34", "33", "36", "35"};
    uint64_t sum = 0;
    uint64_t drawn = 0;
    g_string_append_c(page->out, '|');
    for (enum unit unit = 0; unit < UNIT_COUNT; unit++) {
        sum = MIN(100, sum + MIN(figures->share[unit], 100));
        paint(page, colours[unit]);
        for (; drawn < (sum * BAR_WIDTH + 50) / 100; drawn++)
            g_string_append_c(page->out, unit_labels[unit][0]);
    }
    paint(page, "0");
    for (; drawn < BAR_WIDTH; drawn++)
        g_string_append_c(page->out, ' ');
    g_string_append_c(page->out, '|');
}

static void append_row(const struct page *page, const struct run *run, const char *label, int width,
                       bool failed)
{
    const struct section *figures = run_figures(run);
    char row[256];
    if (figures) {
        const uint64_t *share = figures->share;
        g_snprintf(row, sizeof row,
                   " %10" PRIu64 " %3" PRIu64 "%% %3" PRIu64 "%% %3" PRIu64 "%% %3" PRIu64 "%%  ",
                   figures->stalls, share[0], share[1], share[2], share[3]);
    } else {
        g_snprintf(row, sizeof row, " %10s%*s", "no figures", BAR_WIDTH + 30, "");
    }
    g_string_append(page->out, label);
    for (long pad = g_utf8_strlen(label, -1); pad < width; pad++)
        g_string_append_c(page->out, ' ');
    g_string_append(page->out, row);
    if (figures) {
        append_bar(page, figures);
        g_string_append(page->out, " ");
        g_string_append(page->out,
                        figures->stalls ? unit_labels[section_top_unit(figures)] : "-  ");
        g_string_append(page->out, "  ");
    }
    paint(page, failed ? "1;31" : "0");
    g_string_append(page->out, failed ? "FAILED" : "ok");
    paint(page, "0");
    g_string_append_c(page->out, '\n');
}

static void append_table(const struct page *page, const struct verdict *verdict)
{
    g_autoptr(GPtrArray) labels = g_ptr_array_new_with_free_func(g_free);
    int width = 3;
    for (guint i = 0; i < verdict->runs->len; i++) {
        g_autofree char *label = run_label(verdict->runs->pdata[i]);
        g_ptr_array_add(labels, text_printable(label));
        width = MAX(width, (int)MIN(strlen(label), 48));
    }
    g_string_append_printf(page->out, "%-*s %10s  alu  fpu  lsu  sfu  %*s top\n", width, "run",
                           "stalls", BAR_WIDTH + 2, "");
    bool tops[UNIT_COUNT] = {0};
    for (guint i = 0; i < verdict->runs->len; i++) {
        const struct run *run = verdict->runs->pdata[i];
        const struct section *figures = run_figures(run);
        bool failed = verdict_run_failed(verdict, run);
        append_row(page, run, labels->pdata[i], width, failed);
        if (figures && figures->stalls && !failed)
            tops[section_top_unit(figures)] = true;
    }
    const char *heading = "\nWhat usually helps, by top unit:\n";
    for (enum unit unit = 0; unit < UNIT_COUNT; unit++) {
        if (tops[unit]) {
            g_string_append_printf(page->out, "%s  %s: %s\n", heading, unit_labels[unit],
                                   report_advice(unit));
            heading = "";
        }
    }
}

static void append_findings(const struct page *page, const struct verdict *verdict)
{
    g_string_append(page->out, verdict->counts[STATUS_FAILED] ? "\nFindings:\n" : "");
    for (guint i = 0; i < verdict->checks->len; i++) {
        const struct check *check = verdict_check(verdict, i);
        if (check->status != STATUS_FAILED)
            continue;
        g_autofree char *description = check_describe(check);
        append_safely(page, description);
        g_string_append_printf(page->out, " [%s]\n", check->rule);
        if (check->hint)
            g_string_append_printf(page->out, "    likely: %s\n", check->hint);
    }
}

static char *write_page(const struct verdict *verdict, bool colour)
{
    struct page page = {g_string_new(""), colour};
    append_table(&page, verdict);
    g_autoptr(document_t) breakdown = document_new(MARKUP_TEXT, NULL);
    report_add_breakdown(breakdown, verdict->runs);
    g_autofree char *tables = document_finish(breakdown);
    g_string_append_printf(page.out, "%s%s", *tables ? "\n" : "", tables);
    append_findings(&page, verdict);
    g_autoptr(GPtrArray) skipped = report_skipped(verdict);
    for (guint i = 0; i < skipped->len; i++)
        g_string_append_printf(page.out, "%s  %s\n", i ? "" : "\nSkipped:\n",
                               (char *)skipped->pdata[i]);
    g_autofree char *summary = report_summary(verdict);
    g_string_append_printf(page.out, "\n%s\n", summary);
    return g_string_free(page.out, false);
}

char *report_text(const struct verdict *verdict)
{
    return write_page(verdict, false);
}

char *report_text_in_colour(const struct verdict *verdict)
{
    return write_page(verdict, true);
}
