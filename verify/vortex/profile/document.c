/* Puts a profile's tables in their order. */
#include "base/text.h"
#include "vortex/profile/experiment.h"
#include "vortex/profile/write.h"

void write_instruction(const struct launch_writer *writer, uint64_t pc)
{
    g_autofree char *text = profile_describe(writer->launch, pc);
    g_autofree char *anchor = profile_anchor(writer->launch, writer->number, pc);
    document_link(writer->document, text, anchor);
}

void write_location(const struct launch_writer *writer, uint64_t pc)
{
    g_autofree char *where = profile_location(writer->launch, pc);
    document_cell(writer->document, "%s", where);
}

static void write_table_of_launches(struct document *document, const struct run *run)
{
    uint64_t launches = profiles_launch_count(run->profiles);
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

static void write_opening(const struct launch_writer *writer, enum view view)
{
    const struct summary *summary = writer->launch->summary;
    struct document *document = writer->document;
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
    if (writer->launch->kernel && writer->launch->kernel->lacks_inlining)
        document_paragraph(document, "No addr2line ran beside objdump, so inlined code is shown "
                                     "without the lines that call it.");
    if (!summary->has_charges && view != VIEW_WAITS)
        document_paragraph(document, "This profile has only waits. For the time by line, run "
                                     "'vxstall apply --profile' and profile the app again.");
}

static void write_launch(const struct launch_writer *writer, enum view view)
{
    const struct summary *summary = writer->launch->summary;
    bool html = writer->document->markup == MARKUP_HTML;
    enum view rows = view == VIEW_WAITS ? VIEW_LINES : view;
    g_autoptr(GArray) costs = costs_of(writer->launch, rows);
    write_opening(writer, view);
    write_limit(writer, costs);
    if (summary->has_charges && html) {
        write_chart(writer, costs, rows);
        write_flame_graph(writer);
    }
    if (!summary->has_charges) {
        write_slots(writer);
        write_waits(writer);
    } else if (view == VIEW_WAITS) {
        write_causes(writer, costs);
        write_waits(writer);
    } else {
        write_costs(writer, costs, view);
        write_awaits(writer);
        write_causes(writer, costs);
        write_accesses(writer);
        write_traffic(writer);
    }
    experiments_write(writer->document, summary);
    if (html)
        document_html(writer->document, profile_panes(writer->launch, writer->number));
}

static char *work_of(const struct summary *summary)
{
    const struct run *run = summary->run;
    return g_strdup_printf("%s\n%" PRIu64 "\n%" PRIu64 "\n%s", run->app, run->cores,
                           summary->launch, run->variant);
}

static const struct launch_profile *launch_at(const GArray *launches, guint index)
{
    return &g_array_index(launches, struct launch_profile, index);
}

static bool is_app_on(const struct launch_profile *launch, enum model model)
{
    const struct run *run = launch->summary->run;
    return run->app && run_model(run) == model;
}

/* Compares each launch on SimX with the same one on rtlsim. */
static void write_disagreements(struct document *document, const GArray *launches, enum view view,
                                guint top)
{
    g_autoptr(GHashTable) on_rtl = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < launches->len; i++) {
        const struct launch_profile *launch = launch_at(launches, i);
        if (is_app_on(launch, MODEL_RTL))
            g_hash_table_insert(on_rtl, work_of(launch->summary), (void *)launch);
    }
    for (guint i = 0; i < launches->len; i++) {
        const struct launch_profile *simx = launch_at(launches, i);
        if (!is_app_on(simx, MODEL_SIMX))
            continue;
        g_autofree char *work = work_of(simx->summary);
        const struct launch_profile *rtl = g_hash_table_lookup(on_rtl, work);
        if (!rtl)
            continue;
        struct launch_writer writer = {
            .document = document, .launch = simx, .number = i, .top = top};
        bool both_charged = simx->summary->has_charges && rtl->summary->has_charges;
        write_disagreement(&writer, rtl, view == VIEW_WAITS || !both_charged);
    }
}

void profile_document(struct document *document, const GArray *launches, enum view view, guint top)
{
    for (guint i = 0; i < launches->len; i++) {
        const struct launch_profile *launch = launch_at(launches, i);
        const struct run *run = launch->summary->run;
        struct launch_writer writer = {
            .document = document, .launch = launch, .number = i, .top = top};
        write_launch(&writer, view);
        bool ends_run = i + 1 == launches->len || launch_at(launches, i + 1)->summary->run != run;
        if (ends_run)
            write_table_of_launches(document, run);
    }
    write_disagreements(document, launches, view, top);
}
