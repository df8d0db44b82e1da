#include "profile/summary.h"

#include <string.h>

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

static int by_address(const void *a, const void *b, void *unused G_GNUC_UNUSED)
{
    return ORDER(*(const uint64_t *)a, *(const uint64_t *)b);
}

static int by_instructions(const void *a, const void *b)
{
    const struct profiled_wait *first = a;
    const struct profiled_wait *second = b;
    int order = ORDER(first->pc, second->pc);
    order = order ? order : ORDER(first->producer, second->producer);
    order = order ? order : ORDER(first->cause, second->cause);
    return order ? order : strcmp(first->reg, second->reg);
}

static int by_cost(const void *a, const void *b, void *summary)
{
    enum counting counting = ((const struct summary *)summary)->counting;
    return ORDER(((const struct pair *)b)->wait.cycles[counting],
                 ((const struct pair *)a)->wait.cycles[counting]);
}

static void add_core(struct summary *summary, const struct core_profile *profile)
{
    summary->cycles += profile->core ? 0 : (double)profile->cycles;
    summary->slots += (double)profile->cycles * (double)profile->width;
    summary->active += (double)profile->active;
    for (enum cause unit = 0; unit <= CAUSE_TCU; unit++)
        summary->full[unit] += (double)profile->full[unit];
    summary->issued += (double)profile->issued;
    for (int loss = 0; loss < LOSS_COUNT; loss++)
        summary->lost[loss] +=
            (double)profile->lost[loss] * (double)profile->width / (double)profile->warps;
    for (guint i = 0; i < profile->executions->len; i++) {
        const struct execution *more = &g_array_index(profile->executions, struct execution, i);
        struct execution *sum = g_memdup2(more, sizeof *more);
        sum->count += summary_executed(summary, more->pc);
        g_tree_replace(summary->executions, &sum->pc, sum);
    }
}

/* Waits come sorted, so those of one pair follow each other. */
static void add_wait(struct summary *summary, const struct profiled_wait *wait)
{
    GArray *pairs = summary->pairs;
    if (!pairs->len || by_instructions(wait, &summary_pair(summary, pairs->len - 1)->wait)) {
        struct pair fresh = {.wait = *wait};
        memset(fresh.wait.cycles, 0, sizeof fresh.wait.cycles);
        g_array_append_val(pairs, fresh);
    }
    struct pair *pair = &g_array_index(pairs, struct pair, pairs->len - 1);
    pair->served[wait->served] += wait->cycles[summary->counting];
    for (enum counting counting = 0; counting < COUNTING_COUNT; counting++) {
        pair->wait.cycles[counting] += wait->cycles[counting];
        summary->stalls[counting][wait->cause] += (double)wait->cycles[counting];
    }
}

struct summary *summary_new(const struct run *run, uint64_t launch, enum counting counting)
{
    struct summary *summary = g_new(struct summary, 1);
    *summary = (struct summary){run, launch, counting,
                                .pairs = g_array_new(false, false, sizeof(struct pair)),
                                .executions = g_tree_new_full(by_address, NULL, NULL, g_free)};
    g_autoptr(GArray) waits = g_array_new(false, false, sizeof(struct profiled_wait));
    double started = 0;
    double warps = 0;
    for (guint i = 0; i < run->profiles->len; i++) {
        const struct core_profile *profile = run->profiles->pdata[i];
        if (launch == ALL_LAUNCHES || profile->launch == launch) {
            add_core(summary, profile);
            started += (double)profile->started;
            warps += (double)profile->warps;
            g_array_append_vals(waits, profile->waits->data, profile->waits->len);
        }
    }
    summary->rounds = warps > 0 ? started / warps : 0;
    g_array_sort(waits, by_instructions);
    for (guint i = 0; i < waits->len; i++)
        add_wait(summary, &g_array_index(waits, struct profiled_wait, i));
    g_array_sort_with_data(summary->pairs, by_cost, summary);
    return summary;
}

void summary_free(struct summary *summary)
{
    g_array_unref(summary->pairs);
    g_tree_unref(summary->executions);
    g_free(summary);
}

const struct pair *summary_pair(const struct summary *summary, guint index)
{
    return &g_array_index(summary->pairs, struct pair, index);
}

uint64_t summary_executed(const struct summary *summary, uint64_t pc)
{
    const struct execution *execution = g_tree_lookup(summary->executions, &pc);
    return execution ? execution->count : 0;
}

double summary_waited(const struct summary *summary, uint64_t pc)
{
    double sum = 0;
    for (guint i = 0; i < summary->pairs->len; i++)
        if (summary_pair(summary, i)->wait.pc == pc)
            sum += (double)summary_pair(summary, i)->wait.cycles[summary->counting];
    return sum;
}

double summary_stalls(const struct summary *summary, enum counting counting)
{
    double sum = 0;
    for (enum cause cause = 0; cause < CAUSE_COUNT; cause++)
        sum += summary->stalls[counting][cause];
    return sum;
}

GArray *summary_addresses(const struct summary *summary)
{
    GArray *addresses = g_array_new(false, false, sizeof(uint64_t));
    for (GTreeNode *node = g_tree_node_first(summary->executions); node;
         node = g_tree_node_next(node))
        g_array_append_vals(addresses, g_tree_node_key(node), 1);
    return addresses;
}

uint64_t summary_longest_launch(const struct run *run)
{
    const struct core_profile *longest = run->profiles->pdata[0];
    for (guint i = 0; i < run->profiles->len; i++) {
        const struct core_profile *profile = run->profiles->pdata[i];
        longest = profile->cycles > longest->cycles ? profile : longest;
    }
    return longest->launch;
}
