#include "base/text.h"
#include "vortex/report/figures.h"
#include "vortex/report/report.h"

#include <math.h>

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

/* The rest of a row is the bar, the top unit and the verdict, which may be in colour. */
static void append_ending(const struct page *page, const struct section *total, bool failed)
{
    if (total) {
        append_bar(page, total);
        g_string_append_printf(page->out, " %-3s  ",
                               total->stalls ? unit_labels[section_top_unit(total)] : "-");
    } else {
        g_string_append_printf(page->out, "%*s", BAR_WIDTH + 8, "");
    }
    paint(page, failed ? "1;31" : "0");
    g_string_append(page->out, failed ? "FAILED" : "ok");
    paint(page, "0");
}

/* Adds a row for a report, which may be NULL, and its ending to the page. */
static void add_row(struct document *table, const struct page *endings, const struct run *run,
                    const struct report *report, bool failed)
{
    const struct section *total = report && report->total.line ? &report->total : NULL;
    struct figures figures = report ? figures_of_report(run, report) : (struct figures){.run = run};
    g_autofree char *label = figures_label(&figures);
    document_row(table);
    document_cell(table, "%s", label);
    if (total)
        document_cell(table, "%" PRIu64, total->stalls);
    else
        document_cell(table, "no figures");
    for (enum unit unit = 0; unit < UNIT_COUNT; unit++)
        if (total)
            document_cell(table, "%3" PRIu64 "%%", total->share[unit]);
        else
            document_cell(table, "-");
    document_number(table, report ? figures.amounts[AMOUNT_CYCLES] : NAN, 0);
    document_number(table, report ? figures.amounts[AMOUNT_IPC] : NAN, 3);
    g_string_append_c(endings->out, '\n');
    append_ending(endings, total, failed);
}

static void append_table(const struct page *page, const struct verdict *verdict)
{
    g_autoptr(document_t) table = document_new(MARKUP_TEXT, NULL);
    g_autoptr(GString) out = g_string_new("");
    const struct page endings = {.out = out, .colour = page->colour};
    document_table(table, "run|>stalls|>alu|>fpu|>lsu|>sfu|>cycles|>IPC");
    g_string_printf(out, "%*s top", BAR_WIDTH + 2, "");
    for (guint i = 0; i < verdict->runs->len; i++) {
        const struct run *run = verdict->runs->pdata[i];
        for (guint r = 0; r < MAX(run->reports->len, 1); r++)
            add_row(table, &endings, run,
                    run->reports->len ? &g_array_index(run->reports, struct report, r) : NULL,
                    verdict_run_failed(verdict, run));
    }
    g_autofree char *text = document_finish(table);
    g_autoptr(GPtrArray) left = text_lines(text);
    g_autoptr(GPtrArray) right = text_lines(out->str);
    for (guint i = 0; i < left->len; i++)
        g_string_append_printf(page->out, "%s  %s\n", (char *)left->pdata[i],
                               (char *)right->pdata[i]);
    g_autoptr(GPtrArray) notes = report_notes(verdict);
    for (guint i = 0; i < notes->len; i++) {
        g_string_append(page->out, i ? "  " : "\nNotes:\n  ");
        append_safely(page, notes->pdata[i]);
        g_string_append(page->out, ".\n");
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
    struct page page = {.out = g_string_new(""), .colour = colour};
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
