#include "base/text.h"
#include "profile/advice.h"
#include "profile/write.h"

#include <math.h>

static double percent(double part, double whole)
{
    return whole > 0 ? 100 * part / whole : 0;
}

static void add_launches(struct document *document, const struct run *run)
{
    uint64_t launches = profiles_launches(run->profiles, G_MAXLONG);
    if (launches < 2)
        return;
    g_autofree char *label = run_label(run);
    g_autofree char *title = g_strdup_printf("%s: %" PRIu64 " launches", label, launches);
    document_heading(document, title);
    document_table(document, ">launch|>cycles|>instructions|>stalls");
    for (uint64_t launch = 1; launch <= launches; launch++) {
        g_autoptr(summary_t) summary = summary_new(run, launch, COUNTING_FIRST);
        document_row(document);
        document_number(document, (double)launch, 0);
        document_number(document, summary->cycles, 0);
        document_number(document, summary->issued, 0);
        document_number(document, summary_stalls(summary, COUNTING_FIRST), 0);
    }
}

static void add_slots(struct document *document, const struct summary *summary)
{
    static const char *const meanings[LOSS_COUNT] = {
        "waiting for the ALU",
        "waiting for the FPU",
        "waiting for the LSU",
        "waiting for the SFU",
        "waiting for the tensor core",
        "waiting for fcsr",
        "a full or locked unit",
        "fetching the next instruction",
        "not ready, at a branch or a barrier",
        "no warp to run",
    };
    document_table(document, "issue slots|>slots|>%");
    for (int loss = -1; loss < LOSS_COUNT; loss++) {
        double slots = loss < 0 ? summary->issued : summary->lost[loss];
        if (slots == 0)
            continue;
        document_row(document);
        document_cell(document, "%s", loss < 0 ? "issued" : meanings[loss]);
        document_number(document, slots, 0);
        document_number(document, percent(slots, summary->slots), 1);
    }
}

static void add_advice(struct document *document, const struct summary *summary)
{
    g_autoptr(GArray) ranked = advice_rank(summary);
    for (guint i = 0; i < ranked->len && g_array_index(ranked, struct advice, i).given; i++) {
        const struct advice *advice = &g_array_index(ranked, struct advice, i);
        if (!i)
            document_table(document, "advice|>could save|>% of cycles");
        document_row(document);
        document_cell(document, "%s", advice->sentence);
        document_number(document, advice->bound, 0);
        document_number(document, percent(advice->bound, summary->cycles), 0);
    }
}

static void add_instruction(struct document *document, const struct subject *subject, guint number,
                            uint64_t pc)
{
    g_autofree char *text = listing_describe(subject->listing, pc);
    g_autofree char *anchor = pc ? profile_anchor(number, pc) : NULL;
    document_link(document, text, anchor);
}

static char *describe_unit(const struct pair *pair, enum counting counting)
{
    GString *text = g_string_new(cause_names[pair->wait.cause]);
    for (enum served served = SERVED_LOCAL; served < SERVED_COUNT; served++)
        if (pair->served[served])
            g_string_append_printf(
                text, ", %s %.0f%%", served_names[served],
                percent((double)pair->served[served], (double)pair->wait.cycles[counting]));
    return g_string_free(text, false);
}

static void add_waits(struct document *document, const struct subject *subject, guint number,
                      guint top)
{
    const struct summary *summary = subject->summary;
    document_table(document, ">cycles|>%|>critical|>executed|>mean wait|waiting|register|producer|"
                             "unit|where it waits");
    for (guint i = 0; i < MIN(top, summary->pairs->len); i++) {
        const struct pair *pair = summary_pair(summary, i);
        const uint64_t *cycles = pair->wait.cycles;
        if (!cycles[summary->counting])
            break;
        double executed = (double)summary_executed(summary, pair->wait.pc);
        g_autofree char *unit = describe_unit(pair, summary->counting);
        g_autofree char *where = listing_where(subject->listing, pair->wait.pc);
        document_row(document);
        document_cell(document, "%" PRIu64, cycles[summary->counting]);
        document_number(
            document,
            percent((double)cycles[summary->counting], summary_stalls(summary, summary->counting)),
            1);
        document_cell(document, "%" PRIu64, cycles[COUNTING_CRITICAL]);
        document_number(document, executed, 0);
        document_number(document, executed > 0 ? (double)cycles[COUNTING_WARPS] / executed : NAN,
                        1);
        add_instruction(document, subject, number, pair->wait.pc);
        document_cell(document, "%s", pair->wait.reg);
        add_instruction(document, subject, number, pair->wait.producer);
        document_cell(document, "%s", unit);
        document_cell(document, "%s", where);
    }
}

static void add_subject(struct document *document, const struct subject *subject, guint number,
                        guint top)
{
    const struct summary *summary = subject->summary;
    g_autofree char *label = run_label(summary->run);
    g_autofree char *title = g_strdup_printf("%s, launch %" PRIu64, label, summary->launch);
    document_heading(document, title);
    document_paragraph(document,
                       "%.0f cycles, %.0f instructions, %.0f stall cycles, and %.0f blocked "
                       "warp-cycles.",
                       summary->cycles, summary->issued, summary_stalls(summary, COUNTING_FIRST),
                       summary_stalls(summary, COUNTING_WARPS));
    add_slots(document, summary);
    add_advice(document, summary);
    add_waits(document, subject, number, top);
    document_html(document, profile_panes(subject, number));
}

struct gap {
    uint64_t pc;
    double cycles[2];
};

static int by_gap(const void *a, const void *b)
{
    const struct gap *first = a;
    const struct gap *second = b;
    double order =
        fabs(second->cycles[0] - second->cycles[1]) - fabs(first->cycles[0] - first->cycles[1]);
    return (order > 0) - (order < 0);
}

static void add_disagreement(struct document *document, const struct subject *simx, guint number,
                             const struct subject *rtl, guint top)
{
    const struct summary *models[] = {simx->summary, rtl->summary};
    g_autoptr(GArray) addresses = summary_addresses(models[0]);
    g_autoptr(GArray) gaps = g_array_new(false, false, sizeof(struct gap));
    for (guint a = 0; a < addresses->len; a++) {
        struct gap gap = {g_array_index(addresses, uint64_t, a), {0}};
        for (int m = 0; m < 2; m++)
            gap.cycles[m] = summary_waited(models[m], gap.pc);
        if (gap.cycles[0] != gap.cycles[1])
            g_array_append_val(gaps, gap);
    }
    g_array_sort(gaps, by_gap);
    g_autofree char *title =
        g_strdup_printf("Where the models disagree on %s c%" PRIu64 ", launch %" PRIu64,
                        models[0]->run->app, models[0]->run->cores, models[0]->launch);
    document_heading(document, title);
    document_table(document, ">simx|>rtlsim|>difference|waiting|where");
    for (guint i = 0; i < MIN(top, gaps->len); i++) {
        const struct gap *gap = &g_array_index(gaps, struct gap, i);
        g_autofree char *where = listing_where(simx->listing, gap->pc);
        document_row(document);
        document_number(document, gap->cycles[0], 0);
        document_number(document, gap->cycles[1], 0);
        document_cell(document, "%+.0f", gap->cycles[1] - gap->cycles[0]);
        add_instruction(document, simx, number, gap->pc);
        document_cell(document, "%s", where);
    }
}

char *profile_document(const GArray *subjects, enum markup markup, guint top)
{
    g_autoptr(document_t) document = document_new(markup, markup == MARKUP_TEXT ? NULL : "Profile");
    const struct subject *all = (const struct subject *)(void *)subjects->data;
    document_html(document, g_strdup(profile_style));
    for (guint i = 0; i < subjects->len; i++) {
        if (!i || all[i].summary->run != all[i - 1].summary->run)
            add_launches(document, all[i].summary->run);
        add_subject(document, &all[i], i, top);
    }
    for (guint i = 0; i < subjects->len; i++)
        for (guint k = 0; k < subjects->len; k++)
            if (run_model(all[i].summary->run) == MODEL_SIMX &&
                run_model(all[k].summary->run) == MODEL_RTL &&
                run_same_work(all[i].summary->run, all[k].summary->run) &&
                all[i].summary->launch == all[k].summary->launch)
                add_disagreement(document, &all[i], i, &all[k], top);
    return document_finish(document);
}
