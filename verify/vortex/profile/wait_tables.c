/* The tables that say which instruction waits for which. */
#include "base/text.h"
#include "vortex/profile/write.h"

#include <math.h>

void write_slots(const struct chapter *chapter)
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
    const struct summary *summary = chapter->subject->summary;
    double all = (double)summary->totals.issued;
    for (int loss = 0; loss < LOSS_COUNT; loss++)
        all += summary->lost[loss];
    document_table(chapter->document, "issue slots|>slots|>%");
    for (int loss = -1; loss < LOSS_COUNT; loss++) {
        double slots = loss < 0 ? (double)summary->totals.issued : summary->lost[loss];
        if (slots == 0)
            continue;
        document_row(chapter->document);
        document_cell(chapter->document, "%s", loss < 0 ? "issued" : meanings[loss]);
        document_number(chapter->document, slots, 0);
        document_number(chapter->document, percent(slots, all), 1);
    }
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

static void write_function_and_line(const struct chapter *chapter, uint64_t pc)
{
    struct instruction instruction = subject_find(chapter->subject, pc);
    g_autofree char *where = subject_where(chapter->subject, pc);
    if (*instruction.place.file)
        document_cell(chapter->document, "%s, %s", instruction.place.function, where);
    else
        document_cell(chapter->document, "%s", instruction.symbol);
}

static int by_cost(const void *a, const void *b, void *summary)
{
    enum counting counting = ((const struct summary *)summary)->counting;
    uint64_t first = (*(const struct pair *const *)a)->wait.cycles[counting];
    uint64_t second = (*(const struct pair *const *)b)->wait.cycles[counting];
    return (first < second) - (first > second);
}

void write_waits(const struct chapter *chapter)
{
    struct summary *summary = chapter->subject->summary;
    struct document *document = chapter->document;
    g_autoptr(GPtrArray) ranked = g_ptr_array_new();
    for (guint i = 0; i < summary->pairs->len; i++)
        if (summary_pair(summary, i)->wait.cycles[summary->counting])
            g_ptr_array_add(ranked, (void *)summary_pair(summary, i));
    g_ptr_array_sort_with_data(ranked, by_cost, summary);
    document_table(document, ">cycles|>%|>critical|>executed|>mean wait|waiting|register|producer|"
                             "unit|where it waits");
    for (guint i = 0; i < MIN(chapter->top, ranked->len); i++) {
        const struct pair *pair = ranked->pdata[i];
        const uint64_t *cycles = pair->wait.cycles;
        double executed = (double)summary_find(summary, pair->wait.pc)->count;
        g_autofree char *unit = describe_unit(pair, summary->counting);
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
        write_instruction(chapter, pair->wait.pc);
        document_cell(document, "%s", pair->wait.reg);
        write_instruction(chapter, pair->wait.producer);
        document_cell(document, "%s", unit);
        write_function_and_line(chapter, pair->wait.pc);
    }
}

struct gap {
    uint64_t pc;
    double cycles[MODEL_COUNT];
};

static int by_gap(const void *a, const void *b)
{
    const struct gap *first = a;
    const struct gap *second = b;
    double order =
        fabs(second->cycles[0] - second->cycles[1]) - fabs(first->cycles[0] - first->cycles[1]);
    return (order > 0) - (order < 0);
}

void write_disagreement(const struct chapter *simx, const struct subject *rtl, bool by_waits)
{
    const struct summary *models[MODEL_COUNT] = {simx->subject->summary, rtl->summary};
    struct document *document = simx->document;
    g_autoptr(GArray) gaps = g_array_new(false, false, sizeof(struct gap));
    for (guint i = 0; i < models[0]->executions->len; i++) {
        struct gap gap = {.pc = summary_execution(models[0], i)->pc, .cycles = {0}};
        for (enum model m = 0; m < MODEL_COUNT; m++)
            gap.cycles[m] = by_waits ? summary_waited(models[m], gap.pc)
                                     : summary_cycles(models[m], summary_find(models[m], gap.pc));
        if (gap.cycles[0] != gap.cycles[1])
            g_array_append_val(gaps, gap);
    }
    g_array_sort(gaps, by_gap);
    g_autofree char *title =
        g_strdup_printf("Where the models disagree on %s c%" PRIu64 ", launch %" PRIu64,
                        models[0]->run->app, models[0]->run->cores, models[0]->launch);
    document_heading(document, title);
    document_table(document, by_waits ? ">simx|>rtlsim|>difference|waiting|where"
                                      : ">simx|>rtlsim|>difference|charged to|where");
    for (guint i = 0; i < MIN(simx->top, gaps->len); i++) {
        const struct gap *gap = &g_array_index(gaps, struct gap, i);
        document_row(document);
        document_number(document, gap->cycles[0], 0);
        document_number(document, gap->cycles[1], 0);
        document_cell(document, "%+.0f", gap->cycles[1] - gap->cycles[0]);
        write_instruction(simx, gap->pc);
        write_function_and_line(simx, gap->pc);
    }
}
