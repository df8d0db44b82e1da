/* The tables that say where the cycles went. */
#include "base/file.h"
#include "base/text.h"
#include "doc/chart.h"
#include "vortex/profile/write.h"

#include <math.h>

#define SOURCE_WIDTH 56
#define PICTURED_ROWS 6
#define LEAST_AWAITED 1 /* percent of the cycles */
#define AWAITED_LINES 3

static const struct {
    const char *meaning;
    int series; /* in the picture */
} causes[CHARGE_COUNT] = {
    [CHARGE_ISSUE] = {"issuing", 0},
    [CHARGE_FETCH] = {"fetching, which a warp does one instruction at a time", 1},
    [CHARGE_ICACHE] = {"a miss in the instruction cache", 1},
    [CHARGE_BRANCH] = {"a branch, or another instruction that stops the fetch", 1},
    [CHARGE_ALU] = {"a result of the ALU", 2},
    [CHARGE_FPU] = {"a result of the FPU", 2},
    [CHARGE_SFU] = {"a result of the SFU", 2},
    [CHARGE_TCU] = {"a result of the tensor core", 2},
    [CHARGE_FCSR] = {"a field of fcsr", 2},
    [CHARGE_LOAD] = {"a load that is not known to miss", 3},
    [CHARGE_MISS] = {"a load that misses the data cache", 3},
    [CHARGE_CONFLICT] = {"bank conflicts in local memory", 3},
    [CHARGE_FLUSH] = {"writing the caches back after the launch", 3},
    [CHARGE_FULL] = {"filling a unit or its queue, so that others wait", 4},
    [CHARGE_BARRIER] = {"running while other warps wait at a barrier", 5},
    [CHARGE_ENDED] = {"running while other warps have ended, or have no work", 6},
};

static char *name_of(const struct subject *subject, const struct cost *cost, enum view view)
{
    const char *function = subject_find(subject, cost->pc).place.function;
    if (view == VIEW_INSTRUCTIONS)
        return subject_describe(subject, cost->pc);
    return view == VIEW_FUNCTIONS && *function ? text_shorten(function, SOURCE_WIDTH)
                                               : subject_where(subject, cost->pc);
}

void write_picture(const struct chapter *chapter, const GArray *costs, enum view view)
{
    static const char *const series[] = {"issue",     "fetch",   "results", "memory",
                                         "full unit", "barrier", "ended"};
    g_autoptr(chart_t) chart = chart_new("Where the cycles went", series, G_N_ELEMENTS(series));
    struct cost total = costs_total(costs);
    for (guint i = 0; i <= MIN(costs->len, PICTURED_ROWS); i++) {
        const struct cost *cost = i ? costs_at(costs, i - 1) : &total;
        g_autofree char *name =
            i ? name_of(chapter->subject, cost, view) : g_strdup("the whole launch");
        double values[G_N_ELEMENTS(series)] = {0};
        double so_far = 0; /* so that the whole numbers add up to the row, as %.0f rounds it */
        for (enum charge charge = 0; charge < CHARGE_COUNT; charge++) {
            values[causes[charge].series] += rint(so_far + cost->by[charge]) - rint(so_far);
            so_far += cost->by[charge];
        }
        chart_add(chart, "", name, values);
    }
    document_html(chapter->document, chart_piled(chart));
}

static void write_caller(const struct chapter *chapter, uint64_t pc)
{
    struct instruction instruction = subject_find(chapter->subject, pc);
    struct place caller;
    if (instruction_caller(&instruction, 0, &caller))
        document_cell(chapter->document, "%s:%ld", file_base_name(caller.file), caller.line);
    else
        document_cell(chapter->document, "%s", "");
}

void write_costs(const struct chapter *chapter, const GArray *costs, enum view view)
{
    static const char *const columns[] = {
        [VIEW_LINES] = ">cycles|>%|line|causes|inlined at|source",
        [VIEW_INSTRUCTIONS] = ">cycles|>%|instruction|causes|>executed|>threads|line",
        [VIEW_FUNCTIONS] = ">cycles|>%|function|causes|>executed|>threads|inlined at"};
    struct document *document = chapter->document;
    document_table(document, columns[view]);
    for (guint i = 0; i < MIN(chapter->top, costs->len) && costs_at(costs, i)->cycles > 0; i++) {
        const struct cost *cost = costs_at(costs, i);
        g_autofree char *name = name_of(chapter->subject, cost, view);
        g_autofree char *anchor = profile_anchor(chapter->subject, chapter->number, cost->pc);
        g_autofree char *stack = cost_describe(cost);
        g_autofree char *source = text_shorten(cost_source(chapter->subject, cost), SOURCE_WIDTH);
        document_row(document);
        document_number(document, cost->cycles, 0);
        document_number(document,
                        percent(cost->cycles, (double)chapter->subject->summary->totals.cycles), 1);
        document_link(document, name, anchor);
        document_cell(document, "%s", stack);
        if (view != VIEW_LINES) {
            document_number(document, cost->executed, 0);
            document_number(document, cost->executed > 0 ? cost->threads / cost->executed : NAN, 1);
        }
        (view == VIEW_INSTRUCTIONS ? write_where : write_caller)(chapter, cost->pc);
        if (view == VIEW_LINES)
            document_cell(document, "%s", source);
    }
}

void write_causes(const struct chapter *chapter, const GArray *costs)
{
    struct cost total = costs_total(costs);
    enum charge order[CHARGE_COUNT];
    charges_rank(total.by, order);
    document_table(chapter->document, ">cycles|>%|cause|an instruction is charged for");
    for (int i = 0; i < CHARGE_COUNT && total.by[order[i]] > 0; i++) {
        document_row(chapter->document);
        document_number(chapter->document, total.by[order[i]], 0);
        document_number(chapter->document, percent(total.by[order[i]], total.cycles), 1);
        document_cell(chapter->document, "%s", charge_names[order[i]]);
        document_cell(chapter->document, "%s", causes[order[i]].meaning);
    }
}

void write_accesses(const struct chapter *chapter)
{
    const struct summary *summary = chapter->subject->summary;
    struct document *document = chapter->document;
    g_autoptr(GArray) costs = costs_of(chapter->subject, VIEW_INSTRUCTIONS);
    for (guint i = 0, listed = 0; i < costs->len && listed < chapter->top; i++) {
        const struct cost *cost = costs_at(costs, i);
        const uint64_t *accesses = summary_find(summary, cost->pc)->charged->accesses;
        if (!accesses[TRAFFIC_REQUESTS] || cost->executed <= 0)
            continue;
        if (!listed++)
            document_table(document,
                           ">cycles|load or store|line|>executed|>requests each|>misses %|"
                           ">mean latency|>conflicts each");
        document_row(document);
        document_number(document, cost->cycles, 0);
        write_instruction(chapter, cost->pc);
        write_where(chapter, cost->pc);
        document_number(document, cost->executed, 0);
        document_number(document, (double)accesses[TRAFFIC_REQUESTS] / cost->executed, 1);
        document_number(
            document, percent((double)accesses[TRAFFIC_MISSES], (double)accesses[TRAFFIC_REQUESTS]),
            0);
        document_number(document, (double)accesses[TRAFFIC_LATENCY] / cost->executed, 1);
        document_number(document, (double)accesses[TRAFFIC_CONFLICTS] / cost->executed, 1);
    }
}

/* All that was waited at one barrier for one warp: the awaits from first up to end. */
struct waiting {
    struct await sum;
    guint first;
    guint end;
};

static int by_shares(const void *a, const void *b)
{
    uint64_t first = ((const struct await *)a)->shares;
    uint64_t second = ((const struct await *)b)->shares;
    return (first < second) - (first > second);
}

static char *describe_awaited(const struct subject *subject, const struct waiting *waiting)
{
    g_autoptr(GArray) lines =
        g_array_sized_new(false, true, sizeof(struct await), waiting->end - waiting->first);
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = waiting->first; i < waiting->end; i++) {
        const struct await *await = &g_array_index(subject->summary->awaits, struct await, i);
        g_autofree char *key = costs_key(subject, VIEW_LINES, await->pc);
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
        g_autofree char *where = subject_where(subject, line->pc);
        double share = percent((double)line->shares, (double)waiting->sum.shares);
        if (share >= 1)
            g_string_append_printf(text, "%s%s %.0f%%", i ? ", " : "", where, share);
    }
    return g_string_free(text, false);
}

void write_awaits(const struct chapter *chapter)
{
    const struct summary *summary = chapter->subject->summary;
    struct document *document = chapter->document;
    g_autoptr(GArray) waitings = g_array_new(false, false, sizeof(struct waiting));
    for (guint i = 0; i < summary->awaits->len; i++) {
        const struct await *await = &g_array_index(summary->awaits, struct await, i);
        if (!i || await[-1].barrier != await->barrier || await[-1].warp != await->warp)
            g_array_append_vals(
                waitings,
                &(struct waiting){
                    .sum = {.warp = await->warp, .barrier = await->barrier}, .first = i, .end = i},
                1);
        struct waiting *waiting = &g_array_index(waitings, struct waiting, waitings->len - 1);
        waiting->sum.cycles += await->cycles;
        waiting->sum.warps += await->warps;
        waiting->sum.shares += await->shares;
        waiting->end++;
    }
    g_array_sort(waitings, by_shares);
    for (guint i = 0; i < MIN(waitings->len, chapter->top); i++) {
        const struct waiting *waiting = &g_array_index(waitings, struct waiting, i);
        double cycles = (double)waiting->sum.shares * summary->share;
        if (percent(cycles, (double)summary->totals.cycles) < LEAST_AWAITED)
            break;
        if (!i)
            document_table(document, ">cycles|>%|>warps|that wait|for|which is in");
        g_autofree char *barrier = subject_where(chapter->subject, waiting->sum.barrier);
        g_autofree char *lines = describe_awaited(chapter->subject, waiting);
        document_row(document);
        document_number(document, cycles, 0);
        document_number(document, percent(cycles, (double)summary->totals.cycles), 1);
        document_number(document, (double)waiting->sum.warps / (double)MAX(waiting->sum.cycles, 1),
                        1);
        if (waiting->sum.barrier)
            document_cell(document, "at the barrier in %s", barrier);
        else
            document_cell(document, "without work");
        document_cell(document, "warp %" PRIu64, waiting->sum.warp);
        document_cell(document, "%s", lines);
    }
}
