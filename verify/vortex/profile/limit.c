/* How busy each resource is, and which of them limits a kernel. */
#include "base/text.h"
#include "vortex/profile/write.h"

#include <math.h>

#define END_OF_WARP 0x0000000b /* vx_tmc zero */
#define HALF 50.0              /* percent */

/* More warps and a quicker fetch bring out waits that were hidden, and so save about these parts.
 */
#define WARPS_YIELD 0.8
#define FETCH_YIELD 0.4

enum resource {
    RESOURCE_FETCH,
    RESOURCE_ISSUE,
    RESOURCE_ALU, /* the units are in the order of enum cause */
    RESOURCE_FPU,
    RESOURCE_LSU,
    RESOURCE_SFU,
    RESOURCE_TCU,
    RESOURCE_BANKS,
    RESOURCE_MEMORY,
    RESOURCE_COUNT
};

static const struct core_profile *last_core(const struct summary *summary)
{
    return profiles_at(summary->run->profiles, summary_cores(summary).end - 1);
}

/* In percent of the launch, without the flush that follows it. */
static void find_busy(const struct summary *summary, double busy[RESOURCE_COUNT])
{
    const struct core_profile *last = last_core(summary);
    struct index_range cores = summary_cores(summary);
    double cycles = (double)(summary->totals.cycles - last->flush);
    double all = cycles * (cores.end - cores.first);
    for (guint i = cores.first; i < cores.end; i++) {
        const struct activity *activity = profiles_at(summary->run->profiles, i)->activity;
        if (!activity)
            continue;
        busy[RESOURCE_FETCH] += percent((double)activity->fetching, all * (double)last->warps);
        for (enum cause unit = 0; unit <= CAUSE_TCU; unit++)
            busy[RESOURCE_ALU + unit] += percent((double)activity->units[unit], all);
    }
    busy[RESOURCE_ISSUE] = percent((double)summary->totals.issued, all * (double)last->width);
    const struct tier_traffic *cache = &last->activity->tiers[TIER_DCACHE];
    busy[RESOURCE_BANKS] = percent((double)cache->busy, cycles * (double)cache->banks);
    busy[RESOURCE_MEMORY] = percent((double)last->activity->tiers[TIER_MEMORY].busy, cycles);
}

enum limit {
    LIMIT_WARPS,
    LIMIT_FETCH,
    LIMIT_ISSUE,
    LIMIT_ALU,
    LIMIT_FPU,
    LIMIT_SFU,
    LIMIT_TCU,
    LIMIT_CACHE,
    LIMIT_MEMORY,
    LIMIT_STACK,
    LIMIT_LOCAL,
    LIMIT_BALANCE,
    LIMIT_COUNT
};

#define BIT(charge) (1U << (charge))

/* Lifting a limit saves about the cycles of its charges. estimate() has the first three. */
static const struct {
    const char *name;
    const char *advice;
    unsigned charges;
} limits[LIMIT_COUNT] = {
    [LIMIT_WARPS] =
        {.name = "the number of warps",
         .advice =
             "no resource is full and blocks are waiting, so try more warps or fewer instructions"},
    [LIMIT_FETCH] =
        {.name = "fetch",
         .advice =
             "each warp fetches one instruction at a time, so try fewer instructions and branches",
         .charges = BIT(CHARGE_ICACHE)},
    [LIMIT_ISSUE] = {.name = "issue",
                     .advice = "try fewer instructions, more threads in a warp, or more cores"},
    [LIMIT_ALU] = {.name = "the ALU",
                   .advice = "try fewer divisions, or shorter chains of integer results",
                   .charges = BIT(CHARGE_ALU) | BIT(CHARGE_FULL_ALU)},
    [LIMIT_FPU] = {.name = "the FPU",
                   .advice = "try fewer divisions and roots, or shorter chains of results",
                   .charges = BIT(CHARGE_FPU) | BIT(CHARGE_FCSR) | BIT(CHARGE_FULL_FPU)},
    [LIMIT_SFU] = {.name = "the SFU",
                   .advice = "try reading each CSR once",
                   .charges = BIT(CHARGE_SFU) | BIT(CHARGE_FULL_SFU)},
    [LIMIT_TCU] = {.name = "the tensor core",
                   .advice = "try independent tiles in turn",
                   .charges = BIT(CHARGE_TCU) | BIT(CHARGE_FULL_TCU)},
    [LIMIT_CACHE] =
        {.name = "the way to the data cache",
         .advice = "try having a warp's threads touch neighbouring words, and loading earlier",
         .charges = BIT(CHARGE_LOAD) | BIT(CHARGE_FULL_LSU)},
    [LIMIT_MEMORY] = {.name = "main memory",
                      .advice = "try touching fewer cache lines, or using each while it is cached",
                      .charges = BIT(CHARGE_MISS) | BIT(CHARGE_MEMORY) | BIT(CHARGE_FLUSH)},
    [LIMIT_STACK] = {.name = "memory traffic on the stack",
                     .advice = "try fewer calls, fewer live values, and no indexed local arrays",
                     .charges = BIT(CHARGE_STACK)},
    [LIMIT_LOCAL] = {.name = "the banks of local memory",
                     .advice = "try giving a warp's threads neighbouring words",
                     .charges = BIT(CHARGE_CONFLICT)},
    [LIMIT_BALANCE] = {.name = "uneven work",
                       .advice = "some warps rest while others run, so try sharing it out evenly",
                       .charges = BIT(CHARGE_BARRIER) | BIT(CHARGE_ENDED)},
};

/* Whether more warps have run than the cores hold at once. */
static bool blocks_wait(const struct summary *summary)
{
    struct index_range cores = summary_cores(summary);
    uint64_t ended = 0;
    for (guint i = 0; i < summary->executions->len; i++)
        if (summary_execution(summary, i)->charges->code == END_OF_WARP)
            ended += summary_execution(summary, i)->count;
    return ended >= 2 * last_core(summary)->warps * (cores.end - cores.first);
}

/* The percent of the cycles that lifting a limit may save. */
static double estimate(enum limit limit, const struct summary *summary, const struct cost *total,
                       const double busy[RESOURCE_COUNT])
{
    double fullest = 0;
    for (enum resource shared = RESOURCE_ISSUE; shared < RESOURCE_COUNT; shared++)
        fullest = fmax(fullest, busy[shared]);
    double room = fmax(100 - fullest, 0);
    double cycles = 0;
    for (enum charge charge = 0; charge < CHARGE_COUNT; charge++)
        if (limits[limit].charges & BIT(charge))
            cycles += total->by[charge];
    if (limit == LIMIT_WARPS)
        return blocks_wait(summary) ? WARPS_YIELD * fmin(room, HALF) : 0;
    if (limit == LIMIT_ISSUE)
        return fmax(busy[RESOURCE_ISSUE] - HALF, 0);
    if (limit == LIMIT_FETCH)
        cycles += FETCH_YIELD * total->by[CHARGE_FETCH];
    return percent(cycles, total->cycles);
}

void write_limit(const struct launch_writer *writer, const GArray *costs)
{
    const struct summary *summary = writer->launch->summary;
    struct document *document = writer->document;
    if (!summary->has_charges || !last_core(summary)->activity)
        return;
    double busy[RESOURCE_COUNT] = {0};
    find_busy(summary, busy);
    struct cost total = costs_total(costs);
    enum limit worst = 0;
    for (enum limit limit = 0; limit < LIMIT_COUNT; limit++)
        if (estimate(limit, summary, &total, busy) > estimate(worst, summary, &total, busy))
            worst = limit;
    document_table(document, "|>fetch|>issue|>ALU|>FPU|>LSU|>SFU|>TCU|>cache banks|>memory");
    document_row(document);
    document_cell(document, "busy");
    for (enum resource resource = 0; resource < RESOURCE_COUNT; resource++)
        document_cell(document, "%.0f%%", fmin(busy[resource], 100));
    document_paragraph(document, "The limit is %s: %s.", limits[worst].name, limits[worst].advice);
}

void write_traffic(const struct launch_writer *writer)
{
    static const char *const names[TIER_COUNT] = {"instruction cache", "data cache", "L2", "L3",
                                                  "main memory"};
    struct document *document = writer->document;
    const struct activity *activity = last_core(writer->launch->summary)->activity;
    if (!activity)
        return;
    document_table(document, "traffic|>reads|>writes|>misses %|>banks|>stalls");
    for (enum tier tier = 0; tier < TIER_COUNT; tier++) {
        const struct tier_traffic *traffic = &activity->tiers[tier];
        if (!traffic->banks)
            continue;
        bool is_cache = tier != TIER_MEMORY;
        double requests = (double)traffic->reads + (double)traffic->writes;
        document_row(document);
        document_cell(document, "%s", names[tier]);
        document_number(document, (double)traffic->reads, 0);
        document_number(document, (double)traffic->writes, 0);
        document_number(document, is_cache ? percent((double)traffic->misses, requests) : NAN, 1);
        document_number(document, is_cache ? (double)traffic->banks : NAN, 0);
        document_number(document, (double)traffic->stalls, 0);
    }
}
