#include "base/text.h"
#include "vortex/report/figures.h"
#include "vortex/report/report.h"

#define BAR_WIDTH 25
#define FRAMED_BAR_WIDTH (BAR_WIDTH + 2)
#define TOP_UNIT_WIDTH 6 /* with the blanks around it */

/* ANSI colour codes. */
#define PLAIN "0"
#define BOLD_RED "1;31"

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
    paint(page, PLAIN);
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
        g_string_append_printf(page->out, "%*s", FRAMED_BAR_WIDTH + TOP_UNIT_WIDTH, "");
    }
    paint(page, failed ? BOLD_RED : PLAIN);
    g_string_append(page->out, failed ? "FAILED" : "ok");
    paint(page, PLAIN);
}

/* Adds a row for a report, which may be NULL, and its ending to the page. */
static void add_row(struct document *table, const struct page *endings, const struct run *run,
                    const struct report *report, bool failed)
{
    const struct section *total = report && report->total.line ? &report->total : NULL;
    struct figures figures = report ? figures_of_report(run, report) : figures_unknown(run);
    g_autofree char *label = figures_label(&figures);
    document_row(table);
    document_cell(table, "%s", label);
    if (total) {
        document_cell(table, "%" PRIu64, total->stalls);
        for (enum unit unit = 0; unit < UNIT_COUNT; unit++)
            document_cell(table, "%3" PRIu64 "%%", total->share[unit]);
    } else {
        document_cell(table, "no figures");
        for (enum unit unit = 0; unit < UNIT_COUNT; unit++)
            document_cell(table, "-");
    }
    document_number(table, figures.amounts[AMOUNT_CYCLES], 0);
    document_number(table, figures.amounts[AMOUNT_IPC], amount_decimals(AMOUNT_IPC));
    g_string_append_c(endings->out, '\n');
    append_ending(endings, total, failed);
}

static void append_table(const struct page *page, const struct verdict *verdict)
{
    g_autoptr(document_t) table = document_new(MARKUP_TEXT, NULL);
    g_autoptr(GString) out = g_string_new("");
    const struct page endings = {.out = out, .colour = page->colour};
    document_table(table, "run|>stalls|>alu|>fpu|>lsu|>sfu|>cycles|>IPC");
    g_string_printf(out, "%*s top", FRAMED_BAR_WIDTH, "");
    for (guint i = 0; i < verdict->runs->len; i++) {
        const struct run *run = verdict->runs->pdata[i];
        bool failed = verdict_run_failed(verdict, run);
        if (!run->reports->len)
            add_row(table, &endings, run, NULL, failed);
        for (guint r = 0; r < run->reports->len; r++)
            add_row(table, &endings, run, run_report_at(run, r), failed);
    }
    g_autofree char *text = document_finish(table);
    g_autoptr(GPtrArray) left = text_lines(text);
    g_autoptr(GPtrArray) right = text_lines(out->str);
    for (guint i = 0; i < left->len; i++)
        g_string_append_printf(page->out, "%s  %s\n", (char *)left->pdata[i],
                               (char *)right->pdata[i]);
}

static void append_notes(const struct page *page, const struct verdict *verdict)
{
    g_autoptr(GPtrArray) notes = report_notes(verdict);
    if (notes->len)
        g_string_append(page->out, "\nNotes:\n");
    for (guint i = 0; i < notes->len; i++) {
        g_string_append(page->out, "  ");
        append_safely(page, notes->pdata[i]);
        g_string_append(page->out, ".\n");
    }
}

static void append_findings(const struct page *page, const struct verdict *verdict)
{
    if (verdict->counts[STATUS_FAILED])
        g_string_append(page->out, "\nFindings:\n");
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
    append_notes(&page, verdict);
    g_autoptr(document_t) breakdown = document_new(MARKUP_TEXT, NULL);
    report_add_breakdown(breakdown, verdict->runs);
    g_autofree char *tables = document_finish(breakdown);
    if (*tables)
        g_string_append_printf(page.out, "\n%s", tables);
    append_findings(&page, verdict);
    g_autoptr(GPtrArray) skipped = report_skipped(verdict);
    if (skipped->len)
        g_string_append(page.out, "\nSkipped:\n");
    for (guint i = 0; i < skipped->len; i++)
        g_string_append_printf(page.out, "  %s\n", (char *)skipped->pdata[i]);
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
