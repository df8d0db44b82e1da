#include "vortex/profile/summary.h"

#include <string.h>

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

/* Executions and pairs both begin with their address. */
static int by_address(const void *a, const void *b)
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

static int by_barrier(const void *a, const void *b)
{
    const struct await *first = a;
    const struct await *second = b;
    int order = ORDER(first->barrier, second->barrier);
    order = order ? order : ORDER(first->warp, second->warp);
    return order ? order : ORDER(first->pc, second->pc);
}

static void add_counts(uint64_t *sums, const uint64_t *more, size_t count)
{
    for (size_t i = 0; i < count; i++)
        sums[i] += more[i];
}

static void add_execution(void *into, void *from)
{
    struct execution *sum = into;
    struct execution *more = from;
    sum->count += more->count;
    if (sum->charged) {
        sum->charged->code |= more->charged->code;
        sum->charged->threads += more->charged->threads;
        add_counts(sum->charged->accesses, more->charged->accesses, TRAFFIC_COUNT);
        add_counts(sum->charged->shares, more->charged->shares, CHARGE_COUNT);
    }
    g_free(more->charged);
}

static void add_pair(void *into, void *from)
{
    struct pair *sum = into;
    const struct pair *more = from;
    add_counts(sum->wait.cycles, more->wait.cycles, COUNTING_COUNT);
    add_counts(sum->served, more->served, SERVED_COUNT);
}

static void add_await(void *into, void *from)
{
    struct await *sum = into;
    const struct await *more = from;
    sum->cycles += more->cycles;
    sum->warps += more->warps;
    sum->shares += more->shares;
}

/* Sorts the elements, and adds up those that are equal. */
static void fold(GArray *array, GCompareFunc order, void (*add)(void *into, void *from))
{
    size_t size = g_array_get_element_size(array);
    guint kept = 0;
    g_array_sort(array, order);
    for (guint i = 0; i < array->len; i++) {
        char *element = array->data + i * size;
        if (kept && !order(array->data + (kept - 1) * size, element))
            add(array->data + (kept - 1) * size, element);
        else
            memmove(array->data + kept++ * size, element, size);
    }
    g_array_set_size(array, kept);
}

static void add_core(struct summary *summary, const struct core_profile *profile)
{
    for (int loss = 0; loss < LOSS_COUNT; loss++)
        summary->lost[loss] +=
            (double)profile->lost[loss] * (double)profile->width / (double)profile->warps;
    for (guint i = 0; i < profile->executions->len; i++) {
        struct execution execution = g_array_index(profile->executions, struct execution, i);
        execution.charged = g_memdup2(execution.charged, sizeof(struct charged));
        g_array_append_val(summary->executions, execution);
    }
    for (guint i = 0; i < profile->waits->len; i++) {
        struct pair pair = {.wait = g_array_index(profile->waits, struct profiled_wait, i)};
        pair.served[pair.wait.served] = pair.wait.cycles[summary->counting];
        g_array_append_val(summary->pairs, pair);
    }
    g_array_append_vals(summary->awaits, profile->awaits->data, profile->awaits->len);
    if (!summary->charged)
        return;
    /* In the RTL a core stops counting when it has no work, and then waits for the slowest. */
    struct charged rest = {
        .shares = {[CHARGE_FLUSH] = profile->flush * profile->warps,
                   [CHARGE_ENDED] =
                       (summary->totals.cycles - profile->totals.cycles) * profile->warps}};
    struct execution nobody = {.charged = g_memdup2(&rest, sizeof rest)};
    g_array_append_val(summary->executions, nobody);
}

struct summary *summary_new(const struct run *run, uint64_t launch, enum counting counting)
{
    const struct core_profile *any = run->profiles->pdata[0];
    guint first = profiles_first_of(run->profiles, launch);
    guint end = profiles_first_of(run->profiles, launch + 1);
    struct summary *summary = g_new(struct summary, 1);
    *summary = (struct summary){.run = run,
                                .launch = launch,
                                .counting = counting,
                                .charged = any->version > 1,
                                .totals = profiles_totals(run->profiles, launch),
                                .share = 1 / ((double)any->warps * MAX(end - first, 1)),
                                .executions = g_array_new(false, false, sizeof(struct execution)),
                                .pairs = g_array_new(false, false, sizeof(struct pair)),
                                .awaits = g_array_new(false, false, sizeof(struct await))};
    for (guint i = first; i < end; i++)
        add_core(summary, run->profiles->pdata[i]);
    fold(summary->executions, by_address, add_execution);
    fold(summary->pairs, by_instructions, add_pair);
    fold(summary->awaits, by_barrier, add_await);
    return summary;
}

void summary_free(struct summary *summary)
{
    for (guint i = 0; i < summary->executions->len; i++)
        g_free(summary_execution(summary, i)->charged);
    g_array_unref(summary->executions);
    g_array_unref(summary->pairs);
    g_array_unref(summary->awaits);
    g_free(summary);
}

const struct execution *summary_execution(const struct summary *summary, guint index)
{
    return &g_array_index(summary->executions, struct execution, index);
}

const struct pair *summary_pair(const struct summary *summary, guint index)
{
    return &g_array_index(summary->pairs, struct pair, index);
}

static guint first_at(GArray *array, uint64_t pc)
{
    guint low = 0;
    for (guint high = array->len; low < high;) {
        guint middle = low + (high - low) / 2;
        if (by_address(array->data + (size_t)middle * g_array_get_element_size(array), &pc) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const struct execution *summary_find(const struct summary *summary, uint64_t pc)
{
    static const struct execution never;
    guint index = first_at(summary->executions, pc);
    return index < summary->executions->len && summary_execution(summary, index)->pc == pc
               ? summary_execution(summary, index)
               : &never;
}

guint summary_first_pair(const struct summary *summary, uint64_t pc)
{
    return first_at(summary->pairs, pc);
}

double summary_waited(const struct summary *summary, uint64_t pc)
{
    double sum = 0;
    for (guint i = summary_first_pair(summary, pc);
         i < summary->pairs->len && summary_pair(summary, i)->wait.pc == pc; i++)
        sum += (double)summary_pair(summary, i)->wait.cycles[summary->counting];
    return sum;
}

double summary_stalls(const struct summary *summary, enum counting counting)
{
    double sum = 0;
    for (enum cause cause = 0; cause < CAUSE_COUNT; cause++)
        sum += (double)summary->totals.waits[counting][cause];
    return sum;
}

double summary_cycles(const struct summary *summary, const struct execution *execution)
{
    double shares = 0;
    for (enum charge charge = 0; charge < CHARGE_COUNT && execution->charged; charge++)
        shares += (double)execution->charged->shares[charge];
    return shares * summary->share;
}

uint64_t summary_longest_launch(const struct run *run)
{
    const struct core_profile *longest = run->profiles->pdata[0];
    for (guint i = 0; i < run->profiles->len; i++) {
        const struct core_profile *profile = run->profiles->pdata[i];
        longest = profile->totals.cycles > longest->totals.cycles ? profile : longest;
    }
    return longest->launch;
}
