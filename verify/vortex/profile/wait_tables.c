/* The tables that say which instruction waits for which. */
#include "base/text.h"
#include "vortex/profile/write.h"

#include <math.h>

static void write_slot_row(struct document *document, const char *use, double slots, double all)
{
    if (slots == 0)
        return;
    document_row(document);
    document_cell(document, "%s", use);
    document_number(document, slots, 0);
    document_number(document, percent(slots, all), 1);
}

void write_slots(const struct launch_writer *writer)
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
    const struct summary *summary = writer->launch->summary;
    double all = (double)summary->totals.issued;
    for (int loss = 0; loss < LOSS_COUNT; loss++)
        all += summary->lost[loss];
    document_table(writer->document, "issue slots|>slots|>%");
    write_slot_row(writer->document, "issued", (double)summary->totals.issued, all);
    for (int loss = 0; loss < LOSS_COUNT; loss++)
        write_slot_row(writer->document, meanings[loss], summary->lost[loss], all);
}

static char *describe_unit(const struct dependency *dependency, enum counting counting)
{
    GString *text = g_string_new(cause_names[dependency->wait.cause]);
    for (enum memory_level level = MEMORY_LEVEL_LOCAL; level < MEMORY_LEVEL_COUNT; level++)
        if (dependency->by_level[level])
            g_string_append_printf(text, ", %s %.0f%%", memory_level_names[level],
                                   percent((double)dependency->by_level[level],
                                           (double)dependency->wait.cycles[counting]));
    return g_string_free(text, false);
}

static void write_function_and_line(const struct launch_writer *writer, uint64_t pc)
{
    struct instruction instruction = profile_instruction(writer->launch, pc);
    g_autofree char *where = profile_location(writer->launch, pc);
    if (*instruction.place.file)
        document_cell(writer->document, "%s, %s", instruction.place.function, where);
    else
        document_cell(writer->document, "%s", instruction.symbol);
}

static int by_cost(const void *a, const void *b, void *summary)
{
    enum counting counting = ((const struct summary *)summary)->counting;
    uint64_t first = (*(const struct dependency *const *)a)->wait.cycles[counting];
    uint64_t second = (*(const struct dependency *const *)b)->wait.cycles[counting];
    return ORDER(second, first);
}

void write_waits(const struct launch_writer *writer)
{
    struct summary *summary = writer->launch->summary;
    struct document *document = writer->document;
    g_autoptr(GPtrArray) ranked = g_ptr_array_new();
    for (guint i = 0; i < summary->dependencies->len; i++)
        if (summary_dependency(summary, i)->wait.cycles[summary->counting])
            g_ptr_array_add(ranked, (void *)summary_dependency(summary, i));
    g_ptr_array_sort_with_data(ranked, by_cost, summary);
    document_table(document, ">cycles|>%|>critical|>executed|>mean wait|waiting|register|producer|"
                             "unit|where it waits");
    for (guint i = 0; i < MIN(writer->top, ranked->len); i++) {
        const struct dependency *dependency = ranked->pdata[i];
        const uint64_t *cycles = dependency->wait.cycles;
        double executed = (double)summary_find(summary, dependency->wait.pc)->count;
        g_autofree char *unit = describe_unit(dependency, summary->counting);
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
        write_instruction(writer, dependency->wait.pc);
        document_cell(document, "%s", dependency->wait.reg);
        write_instruction(writer, dependency->wait.producer);
        document_cell(document, "%s", unit);
        write_function_and_line(writer, dependency->wait.pc);
    }
}

struct gap {
    uint64_t pc;
    double cycles[MODEL_COUNT];
};

static double gap_size(const struct gap *gap)
{
    return fabs(gap->cycles[MODEL_SIMX] - gap->cycles[MODEL_RTL]);
}

static int by_gap(const void *a, const void *b)
{
    return ORDER(gap_size(b), gap_size(a));
}

void write_disagreement(const struct launch_writer *simx, const struct launch_profile *rtl,
                        bool by_waits)
{
    const struct summary *models[MODEL_COUNT] = {simx->launch->summary, rtl->summary};
    struct document *document = simx->document;
    g_autoptr(GArray) gaps = g_array_new(false, false, sizeof(struct gap));
    for (guint i = 0; i < models[MODEL_SIMX]->executions->len; i++) {
        struct gap gap = {.pc = summary_execution(models[MODEL_SIMX], i)->pc};
        for (enum model m = 0; m < MODEL_COUNT; m++)
            gap.cycles[m] = by_waits ? summary_waited(models[m], gap.pc)
                                     : summary_cycles(models[m], summary_find(models[m], gap.pc));
        if (gap.cycles[MODEL_SIMX] != gap.cycles[MODEL_RTL])
            g_array_append_val(gaps, gap);
    }
    g_array_sort(gaps, by_gap);
    g_autofree char *title = g_strdup_printf(
        "Where the models disagree on %s c%" PRIu64 ", launch %" PRIu64,
        models[MODEL_SIMX]->run->app, models[MODEL_SIMX]->run->cores, models[MODEL_SIMX]->launch);
    document_heading(document, title);
    document_table(document, by_waits ? ">simx|>rtlsim|>difference|waiting|where"
                                      : ">simx|>rtlsim|>difference|charged to|where");
    for (guint i = 0; i < MIN(simx->top, gaps->len); i++) {
        const struct gap *gap = &g_array_index(gaps, struct gap, i);
        document_row(document);
        document_number(document, gap->cycles[MODEL_SIMX], 0);
        document_number(document, gap->cycles[MODEL_RTL], 0);
        document_cell(document, "%+.0f", gap->cycles[MODEL_RTL] - gap->cycles[MODEL_SIMX]);
        write_instruction(simx, gap->pc);
        write_function_and_line(simx, gap->pc);
    }
}
