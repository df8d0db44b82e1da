#include "vortex/profile/summary.h"

#include "base/text.h"

/* Executions and dependencies both begin with their address. */
static int by_address(const void *a, const void *b)
{
    return ORDER(*(const uint64_t *)a, *(const uint64_t *)b);
}

static int by_call(const void *a, const void *b)
{
    guint first = ((const struct execution *)a)->call;
    guint second = ((const struct execution *)b)->call;
    return first == second ? by_address(a, b) : ORDER(first, second);
}

static int by_instructions(const void *a, const void *b)
{
    const struct profiled_wait *first = a;
    const struct profiled_wait *second = b;
    if (first->pc != second->pc)
        return ORDER(first->pc, second->pc);
    if (first->producer != second->producer)
        return ORDER(first->producer, second->producer);
    if (first->cause != second->cause)
        return ORDER(first->cause, second->cause);
    return strcmp(first->reg, second->reg);
}

static int by_barrier(const void *a, const void *b)
{
    const struct await *first = a;
    const struct await *second = b;
    if (first->barrier != second->barrier)
        return ORDER(first->barrier, second->barrier);
    if (first->warp != second->warp)
        return ORDER(first->warp, second->warp);
    return ORDER(first->pc, second->pc);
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
    if (sum->charges) {
        sum->charges->code |= more->charges->code;
        sum->charges->threads += more->charges->threads;
        add_counts(sum->charges->accesses, more->charges->accesses, TRAFFIC_COUNT);
        add_counts(sum->charges->shares, more->charges->shares, CHARGE_COUNT);
    }
    g_free(more->charges);
}

static void add_dependency(void *into, void *from)
{
    struct dependency *sum = into;
    const struct dependency *more = from;
    add_counts(sum->wait.cycles, more->wait.cycles, COUNTING_COUNT);
    add_counts(sum->by_level, more->by_level, MEMORY_LEVEL_COUNT);
}

static void add_await(void *into, void *from)
{
    struct await *sum = into;
    const struct await *more = from;
    sum->cycles += more->cycles;
    sum->warps += more->warps;
    sum->shares += more->shares;
}

static void *element_at(GArray *array, guint index)
{
    return array->data + (size_t)index * g_array_get_element_size(array);
}

/* Sorts the elements, and adds up those that are equal. */
static void merge_equal(GArray *array, GCompareFunc order, void (*add)(void *into, void *from))
{
    guint kept = 0;
    g_array_sort(array, order);
    for (guint i = 0; i < array->len; i++) {
        void *element = element_at(array, i);
        if (kept > 0 && order(element_at(array, kept - 1), element) == 0) {
            add(element_at(array, kept - 1), element);
        } else {
            memmove(element_at(array, kept), element, g_array_get_element_size(array));
            kept++;
        }
    }
    g_array_set_size(array, kept);
}

/* The summary's number for each of a core's calls. known has those numbers by parent and address.
 */
static GArray *merge_calls(struct summary *summary, const struct core_profile *profile,
                           GHashTable *known)
{
    GArray *numbers = g_array_new(false, true, sizeof(guint));
    g_array_set_size(numbers, profile->calls->len);
    for (guint i = 1; i < profile->calls->len; i++) {
        struct call call = g_array_index(profile->calls, struct call, i);
        call.parent = g_array_index(numbers, guint, call.parent);
        g_autofree char *key = g_strdup_printf("%u %" PRIx64, call.parent, call.pc);
        guint number = GPOINTER_TO_UINT(g_hash_table_lookup(known, key));
        if (!number) {
            number = summary->calls->len;
            g_array_append_val(summary->calls, call);
            g_hash_table_insert(known, g_steal_pointer(&key), GUINT_TO_POINTER(number));
        }
        g_array_index(numbers, guint, i) = number;
    }
    return numbers;
}

static void append_copy(GArray *executions, struct execution execution, guint call)
{
    execution.call = call;
    execution.charges = g_memdup2(execution.charges, sizeof(struct execution_detail));
    g_array_append_val(executions, execution);
}

static void add_core(struct summary *summary, const struct core_profile *profile,
                     GHashTable *known_calls)
{
    g_autoptr(GArray) calls = merge_calls(summary, profile, known_calls);
    for (int loss = 0; loss < LOSS_COUNT; loss++)
        summary->lost[loss] +=
            (double)profile->lost[loss] * (double)profile->width / (double)profile->warps;
    for (guint i = 0; i < profile->executions->len; i++) {
        struct execution execution = g_array_index(profile->executions, struct execution, i);
        append_copy(summary->samples, execution, g_array_index(calls, guint, execution.call));
    }
    for (guint i = 0; i < profile->waits->len; i++) {
        struct dependency dependency = {.wait =
                                            g_array_index(profile->waits, struct profiled_wait, i)};
        dependency.by_level[dependency.wait.level] = dependency.wait.cycles[summary->counting];
        g_array_append_val(summary->dependencies, dependency);
    }
    g_array_append_vals(summary->awaits, profile->awaits->data, profile->awaits->len);
    if (!summary->has_charges)
        return;
    /* In the RTL a core stops counting when it has no work, and then waits for the slowest. */
    struct execution_detail rest = {
        .shares = {[CHARGE_FLUSH] = profile->flush * profile->warps,
                   [CHARGE_ENDED] =
                       (summary->totals.cycles - profile->totals.cycles) * profile->warps}};
    append_copy(summary->samples, (struct execution){.charges = &rest}, 0);
}

struct summary *summary_new(const struct run *run, uint64_t launch, enum counting counting)
{
    const struct core_profile *any = run->profiles->pdata[0];
    guint first = profiles_first_of(run->profiles, launch);
    guint end = profiles_first_of(run->profiles, launch + 1);
    struct summary *summary = g_new(struct summary, 1);
    *summary =
        (struct summary){.run = run,
                         .launch = launch,
                         .counting = counting,
                         .has_charges = any->version > 1,
                         .totals = profiles_totals(run->profiles, launch),
                         .share = 1 / ((double)any->warps * MAX(end - first, 1)),
                         .calls = g_array_new(false, true, sizeof(struct call)),
                         .samples = g_array_new(false, false, sizeof(struct execution)),
                         .executions = g_array_new(false, false, sizeof(struct execution)),
                         .dependencies = g_array_new(false, false, sizeof(struct dependency)),
                         .awaits = g_array_new(false, false, sizeof(struct await))};
    g_array_set_size(summary->calls, 1);
    g_autoptr(GHashTable) known_calls =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = first; i < end; i++)
        add_core(summary, run->profiles->pdata[i], known_calls);
    merge_equal(summary->samples, by_call, add_execution);
    for (guint i = 0; i < summary->samples->len; i++)
        append_copy(summary->executions, *summary_sample(summary, i), 0);
    merge_equal(summary->executions, by_address, add_execution);
    merge_equal(summary->dependencies, by_instructions, add_dependency);
    merge_equal(summary->awaits, by_barrier, add_await);
    return summary;
}

void summary_free(struct summary *summary)
{
    for (guint i = 0; i < summary->executions->len; i++)
        g_free(summary_execution(summary, i)->charges);
    for (guint i = 0; i < summary->samples->len; i++)
        g_free(summary_sample(summary, i)->charges);
    g_array_unref(summary->calls);
    g_array_unref(summary->samples);
    g_array_unref(summary->executions);
    g_array_unref(summary->dependencies);
    g_array_unref(summary->awaits);
    g_free(summary);
}

const struct execution *summary_execution(const struct summary *summary, guint index)
{
    return &g_array_index(summary->executions, struct execution, index);
}

const struct execution *summary_sample(const struct summary *summary, guint index)
{
    return &g_array_index(summary->samples, struct execution, index);
}

const struct call *summary_call(const struct summary *summary, guint index)
{
    return &g_array_index(summary->calls, struct call, index);
}

const struct dependency *summary_dependency(const struct summary *summary, guint index)
{
    return &g_array_index(summary->dependencies, struct dependency, index);
}

static guint first_at(GArray *array, uint64_t pc)
{
    guint low = 0;
    guint high = array->len;
    while (low < high) {
        guint middle = low + (high - low) / 2;
        if (by_address(element_at(array, middle), &pc) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const struct execution *summary_find(const struct summary *summary, uint64_t pc)
{
    static const struct execution not_executed;
    guint index = first_at(summary->executions, pc);
    if (index == summary->executions->len || summary_execution(summary, index)->pc != pc)
        return &not_executed;
    return summary_execution(summary, index);
}

struct index_range summary_dependencies_of(const struct summary *summary, uint64_t pc)
{
    guint first = first_at(summary->dependencies, pc);
    guint end = first;
    while (end < summary->dependencies->len && summary_dependency(summary, end)->wait.pc == pc)
        end++;
    return (struct index_range){.first = first, .end = end};
}

struct index_range summary_cores(const struct summary *summary)
{
    const GPtrArray *profiles = summary->run->profiles;
    return (struct index_range){.first = profiles_first_of(profiles, summary->launch),
                                .end = profiles_first_of(profiles, summary->launch + 1)};
}

double summary_waited(const struct summary *summary, uint64_t pc)
{
    double sum = 0;
    struct index_range range = summary_dependencies_of(summary, pc);
    for (guint i = range.first; i < range.end; i++)
        sum += (double)summary_dependency(summary, i)->wait.cycles[summary->counting];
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
    if (!execution->charges)
        return 0;
    double shares = 0;
    for (enum charge charge = 0; charge < CHARGE_COUNT; charge++)
        shares += (double)execution->charges->shares[charge];
    return shares * summary->share;
}

uint64_t summary_longest_launch(const struct run *run)
{
    const struct core_profile *longest = run->profiles->pdata[0];
    for (guint i = 0; i < run->profiles->len; i++) {
        const struct core_profile *profile = run->profiles->pdata[i];
        if (profile->totals.cycles > longest->totals.cycles)
            longest = profile;
    }
    return longest->launch;
}
