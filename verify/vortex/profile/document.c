/* Puts a profile's tables in their order. */
#include "base/text.h"
#include "vortex/profile/experiment.h"
#include "vortex/profile/write.h"

void write_instruction(const struct chapter *chapter, uint64_t pc)
{
    g_autofree char *text = subject_describe(chapter->subject, pc);
    g_autofree char *anchor = profile_anchor(chapter->subject, chapter->number, pc);
    document_link(chapter->document, text, anchor);
}

void write_where(const struct chapter *chapter, uint64_t pc)
{
    g_autofree char *where = subject_where(chapter->subject, pc);
    document_cell(chapter->document, "%s", where);
}

static void write_launches(struct document *document, const struct run *run)
{
    uint64_t launches = profiles_launches(run->profiles, G_MAXLONG);
    if (launches < 2)
        return;
    g_autofree char *label = run_label(run);
    g_autofree char *title = g_strdup_printf("%s: %" PRIu64 " launches", label, launches);
    document_heading(document, title);
    document_table(document, ">launch|>cycles|>instructions|>stalls");
    for (uint64_t launch = 1; launch <= launches; launch++) {
        struct summary summary = {.totals = profiles_totals(run->profiles, launch)};
        document_row(document);
        document_cell(document, "%" PRIu64, launch);
        document_cell(document, "%" PRIu64, summary.totals.cycles);
        document_cell(document, "%" PRIu64, summary.totals.issued);
        document_number(document, summary_stalls(&summary, COUNTING_FIRST), 0);
    }
}

static void write_opening(const struct chapter *chapter, enum view view)
{
    const struct summary *summary = chapter->subject->summary;
    struct document *document = chapter->document;
    g_autofree char *label = run_label(summary->run);
    g_autofree char *title = g_strdup_printf("%s, launch %" PRIu64, label, summary->launch);
    document_heading(document, title);
    document_paragraph(document,
                       "%" PRIu64 " cycles, %" PRIu64 " instructions, %.0f stall cycles, and %.0f "
                       "blocked warp-cycles.",
                       summary->totals.cycles, summary->totals.issued,
                       summary_stalls(summary, COUNTING_FIRST),
                       summary_stalls(summary, COUNTING_WARPS));
    if (run_is_unchecked(summary->run))
        document_paragraph(document, "The app gives no verdict, so its result was not checked.");
    if (!summary->charged && view != VIEW_WAITS)
        document_paragraph(document, "This profile has only waits. For the time by line, run "
                                     "'vxstall apply --profile' and profile the app again.");
}

static void write_chapter(const struct assignment *assignment, const struct chapter *chapter,
                          enum view view)
{
    const struct summary *summary = chapter->subject->summary;
    bool html = chapter->document->markup == MARKUP_HTML;
    enum view folded = view == VIEW_WAITS ? VIEW_LINES : view;
    g_autoptr(GArray) costs = costs_of(chapter->subject, folded);
    write_opening(chapter, view);
    if (summary->charged && html)
        write_picture(chapter, costs, folded);
    if (summary->charged && view != VIEW_WAITS) {
        write_costs(chapter, costs, view);
        write_awaits(chapter);
        write_causes(chapter, costs);
        write_accesses(chapter);
    } else {
        if (summary->charged)
            write_causes(chapter, costs);
        else
            write_slots(chapter);
        write_waits(chapter);
    }
    experiments_write(assignment, chapter->document, summary);
    document_html(chapter->document,
                  html ? profile_panes(chapter->subject, chapter->number) : NULL);
}

static char *work_of(const struct summary *summary)
{
    const struct run *run = summary->run;
    return g_strdup_printf("%s\n%" PRIu64 "\n%" PRIu64 "\n%s", run->app, run->cores,
                           summary->launch, run->variant);
}

char *profile_document(const struct assignment *assignment, const GArray *subjects, enum view view,
                       enum markup markup, guint top)
{
    g_autoptr(document_t) document = document_new(markup, markup == MARKUP_TEXT ? NULL : "Profile");
    g_autoptr(GHashTable) on_rtl = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const struct subject *all = (const struct subject *)(void *)subjects->data;
    document_html(document, g_strdup(profile_style));
    for (guint i = 0; i < subjects->len; i++) {
        const struct run *run = all[i].summary->run;
        write_chapter(
            assignment,
            &(struct chapter){.document = document, .subject = &all[i], .number = i, .top = top},
            view);
        if (i + 1 == subjects->len || run != all[i + 1].summary->run)
            write_launches(document, run);
        if (run->app && run_model(run) == MODEL_RTL)
            g_hash_table_insert(on_rtl, work_of(all[i].summary), (void *)&all[i]);
    }
    for (guint i = 0; i < subjects->len; i++) {
        const struct summary *summary = all[i].summary;
        g_autofree char *work =
            summary->run->app && run_model(summary->run) == MODEL_SIMX ? work_of(summary) : NULL;
        const struct subject *rtl = work ? g_hash_table_lookup(on_rtl, work) : NULL;
        if (rtl)
            write_disagreement(
                &(struct chapter){
                    .document = document, .subject = &all[i], .number = i, .top = top},
                rtl, view == VIEW_WAITS || !summary->charged || !rtl->summary->charged);
    }
    return document_finish(document);
}
