/* The tables that say where the cycles went. */
#include "base/text.h"
#include "vortex/profile/write.h"

#include <math.h>

#define LEAST_AWAITED 1 /* percent of the cycles */
#define AWAITED_LINES 3

static const char *const meanings[CHARGE_COUNT] = {
    [CHARGE_ISSUE] = "issuing",
    [CHARGE_FETCH] = "fetching, which a warp does one instruction at a time",
    [CHARGE_ICACHE] = "a miss in the instruction cache",
    [CHARGE_BRANCH] = "a branch, or another instruction that stops the fetch",
    [CHARGE_UNSELECTED] = "being ready while the scheduler selects another warp",
    [CHARGE_OVERLAP] = "a wait during later fetches, which take that time without it too",
    [CHARGE_ALU] = "a result of the ALU",
    [CHARGE_FPU] = "a result of the FPU",
    [CHARGE_SFU] = "a result of the SFU",
    [CHARGE_TCU] = "a result of the tensor core",
    [CHARGE_FCSR] = "a field of fcsr",
    [CHARGE_LOAD] = "a load that is not known to miss",
    [CHARGE_MISS] = "a miss in the data cache, or a store that causes one",
    [CHARGE_MEMORY] = "keeping main memory busy, so that loads and stores queue",
    [CHARGE_STACK] = "loads and stores on the stack",
    [CHARGE_CONFLICT] = "bank conflicts in local memory",
    [CHARGE_FLUSH] = "writing the caches back after the launch",
    [CHARGE_FULL] = "filling a unit or its queue, so that others wait",
    [CHARGE_FULL_ALU] = "filling the ALU, so that others wait",
    [CHARGE_FULL_FPU] = "filling the FPU, so that others wait",
    [CHARGE_FULL_LSU] = "filling the LSU or the data cache's banks, so that others wait",
    [CHARGE_FULL_SFU] = "filling the SFU, so that others wait",
    [CHARGE_FULL_TCU] = "filling the tensor core, so that others wait",
    [CHARGE_BARRIER] = "running while other warps wait at a barrier",
    [CHARGE_ENDED] = "running while other warps have ended, or have no work",
};

static bool any_calls_library(const GArray *costs, guint count)
{
    for (guint i = 0; i < count; i++) {
        g_autofree char *callees = cost_describe_callees(costs_at(costs, i));
        if (*callees)
            return true;
    }
    return false;
}

void write_costs(const struct launch_writer *writer, const GArray *costs, enum view view)
{
    static const char *const columns[] = {
        [VIEW_LINES] = ">cycles|>%|line|causes|called from|source",
        [VIEW_INSTRUCTIONS] = ">cycles|>%|instruction|causes|>executed|>threads|line",
        [VIEW_FUNCTIONS] = ">cycles|>%|function|causes|>executed|>threads|called from"};
    struct document *document = writer->document;
    guint count = MIN(writer->top, costs->len);
    bool has_callees = any_calls_library(costs, count);
    document_table(document, has_callees ? ">cycles|>%|line|causes|spent in|called from|source"
                                         : columns[view]);
    for (guint i = 0; i < count && costs_at(costs, i)->cycles > 0; i++) {
        const struct cost *cost = costs_at(costs, i);
        g_autofree char *name = cost_name(writer->launch, cost, view);
        g_autofree char *anchor = profile_anchor(writer->launch, writer->number, cost->pc);
        g_autofree char *main_causes = cost_describe(cost);
        g_autofree char *source = text_shorten(cost_source(writer->launch, cost), SOURCE_WIDTH);
        g_autofree char *callees = cost_describe_callees(cost);
        g_autofree char *caller = profile_line(writer->launch, cost->caller);
        document_row(document);
        document_number(document, cost->cycles, 0);
        document_number(document,
                        percent(cost->cycles, (double)writer->launch->summary->totals.cycles), 1);
        document_link(document, name, anchor);
        document_cell(document, "%s", main_causes);
        if (has_callees)
            document_cell(document, "%s", callees);
        if (view != VIEW_LINES) {
            document_number(document, cost->executed, 0);
            document_number(document, cost->executed > 0 ? cost->threads / cost->executed : NAN, 1);
        }
        if (view == VIEW_INSTRUCTIONS)
            write_location(writer, cost->pc);
        else
            document_cell(document, "%s", caller);
        if (view == VIEW_LINES)
            document_cell(document, "%s", source);
    }
}

void write_causes(const struct launch_writer *writer, const GArray *costs)
{
    struct cost total = costs_total(costs);
    enum charge order[CHARGE_COUNT];
    charges_rank(total.by, order);
    document_table(writer->document, ">cycles|>%|cause|an instruction is charged for");
    for (int i = 0; i < CHARGE_COUNT && rint(total.by[order[i]]) > 0; i++) {
        document_row(writer->document);
        document_number(writer->document, total.by[order[i]], 0);
        document_number(writer->document, percent(total.by[order[i]], total.cycles), 1);
        document_cell(writer->document, "%s", charge_names[order[i]]);
        document_cell(writer->document, "%s", meanings[order[i]]);
    }
}

void write_accesses(const struct launch_writer *writer)
{
    const struct summary *summary = writer->launch->summary;
    struct document *document = writer->document;
    g_autoptr(GArray) costs = costs_of(writer->launch, VIEW_INSTRUCTIONS);
    guint listed = 0;
    for (guint i = 0; i < costs->len && listed < writer->top; i++) {
        const struct cost *cost = costs_at(costs, i);
        const uint64_t *accesses = summary_find(summary, cost->pc)->charges->accesses;
        if (!accesses[TRAFFIC_REQUESTS] || cost->executed <= 0)
            continue;
        listed++;
        if (listed == 1)
            document_table(document,
                           ">cycles|load or store|line|>executed|>requests each|>misses %|"
                           ">mean latency|>conflicts each");
        document_row(document);
        document_number(document, cost->cycles, 0);
        write_instruction(writer, cost->pc);
        write_location(writer, cost->pc);
        document_number(document, cost->executed, 0);
        document_number(document, (double)accesses[TRAFFIC_REQUESTS] / cost->executed, 1);
        document_number(
            document, percent((double)accesses[TRAFFIC_MISSES], (double)accesses[TRAFFIC_REQUESTS]),
            0);
        document_number(document, (double)accesses[TRAFFIC_LATENCY] / cost->executed, 1);
        document_number(document, (double)accesses[TRAFFIC_CONFLICTS] / cost->executed, 1);
    }
}

/* The awaits at one barrier for one warp. It begins with an await, so by_shares() sorts it too. */
struct await_group {
    struct await sum;
    guint first;
    guint end;
};

static int by_shares(const void *a, const void *b)
{
    uint64_t first = ((const struct await *)a)->shares;
    uint64_t second = ((const struct await *)b)->shares;
    return ORDER(second, first);
}

static char *describe_awaited(const struct launch_profile *launch, const struct await_group *group)
{
    g_autoptr(GArray) lines =
        g_array_sized_new(false, true, sizeof(struct await), group->end - group->first);
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = group->first; i < group->end; i++) {
        const struct await *await = &g_array_index(launch->summary->awaits, struct await, i);
        g_autofree char *key = costs_key(launch, VIEW_LINES, await->pc);
        struct await *line = g_hash_table_lookup(known, key);
        if (line) {
            line->shares += await->shares;
            continue;
        }
        g_array_append_vals(lines, await, 1);
        g_hash_table_insert(known, g_steal_pointer(&key),
                            &g_array_index(lines, struct await, lines->len - 1));
    }
    g_array_sort(lines, by_shares);
    GString *text = g_string_new("");
    for (guint i = 0; i < MIN(lines->len, AWAITED_LINES); i++) {
        const struct await *line = &g_array_index(lines, struct await, i);
        g_autofree char *where = profile_location(launch, line->pc);
        double share = percent((double)line->shares, (double)group->sum.shares);
        if (share >= 1)
            g_string_append_printf(text, "%s%s %.0f%%", i ? ", " : "", where, share);
    }
    return g_string_free(text, false);
}

/* An array of struct await_group, the costliest first. */
static GArray *group_awaits(const struct summary *summary)
{
    GArray *groups = g_array_new(false, false, sizeof(struct await_group));
    struct await_group *group = NULL;
    for (guint i = 0; i < summary->awaits->len; i++) {
        const struct await *await = &g_array_index(summary->awaits, struct await, i);
        if (!group || group->sum.barrier != await->barrier || group->sum.warp != await->warp) {
            struct await_group next = {.sum = {.warp = await->warp, .barrier = await->barrier},
                                       .first = i};
            g_array_append_val(groups, next);
            group = &g_array_index(groups, struct await_group, groups->len - 1);
        }
        group->sum.cycles += await->cycles;
        group->sum.warps += await->warps;
        group->sum.shares += await->shares;
        group->end = i + 1;
    }
    g_array_sort(groups, by_shares);
    return groups;
}

void write_awaits(const struct launch_writer *writer)
{
    const struct summary *summary = writer->launch->summary;
    struct document *document = writer->document;
    g_autoptr(GArray) groups = group_awaits(summary);
    for (guint i = 0; i < MIN(groups->len, writer->top); i++) {
        const struct await_group *group = &g_array_index(groups, struct await_group, i);
        double cycles = (double)group->sum.shares * summary->share;
        if (percent(cycles, (double)summary->totals.cycles) < LEAST_AWAITED)
            break;
        if (!i)
            document_table(document, ">cycles|>%|>warps|that wait|for|which is in");
        g_autofree char *barrier = profile_location(writer->launch, group->sum.barrier);
        g_autofree char *lines = describe_awaited(writer->launch, group);
        document_row(document);
        document_number(document, cycles, 0);
        document_number(document, percent(cycles, (double)summary->totals.cycles), 1);
        document_number(document, (double)group->sum.warps / (double)MAX(group->sum.cycles, 1), 1);
        if (group->sum.barrier)
            document_cell(document, "at the barrier in %s", barrier);
        else
            document_cell(document, "without work");
        document_cell(document, "warp %" PRIu64, group->sum.warp);
        document_cell(document, "%s", lines);
    }
}
