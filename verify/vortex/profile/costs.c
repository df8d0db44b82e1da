#include "vortex/profile/costs.h"

#include "base/text.h"

#include <math.h>

#define LEAST_SHARE 5 /* percent */

const char *const view_names[VIEW_COUNT] = {"lines", "instructions", "functions", "waits"};

double percent(double part, double whole)
{
    return whole > 0 ? 100 * part / whole : 0;
}

char *costs_key(const struct launch_profile *launch, enum view view, uint64_t pc)
{
    struct place place = profile_instruction(launch, pc).place;
    if (view == VIEW_LINES && *place.file)
        return g_strdup_printf("%ld %s", place.line, place.file);
    if (view != VIEW_INSTRUCTIONS && *place.function)
        return g_strconcat(" ", place.function, NULL);
    return g_strdup_printf("%" PRIx64, pc);
}

static int by_cycles(const void *a, const void *b)
{
    double first = ((const struct cost *)a)->cycles;
    double second = ((const struct cost *)b)->cycles;
    return ORDER(second, first);
}

GArray *costs_of(const struct launch_profile *launch, enum view view)
{
    const struct summary *summary = launch->summary;
    GArray *costs = g_array_sized_new(false, true, sizeof(struct cost), summary->executions->len);
    if (!summary->has_charges)
        return costs;
    g_autoptr(GHashTable) rows = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < summary->executions->len; i++) {
        const struct execution *execution = summary_execution(summary, i);
        g_autofree char *key = costs_key(launch, view, execution->pc);
        struct cost *cost = g_hash_table_lookup(rows, key);
        if (!cost) {
            /* The array has room for them all, so its rows do not move. */
            g_array_set_size(costs, costs->len + 1);
            cost = &g_array_index(costs, struct cost, costs->len - 1);
            cost->pc = execution->pc;
            g_hash_table_insert(rows, g_steal_pointer(&key), cost);
        }
        double cycles = summary_cycles(summary, execution);
        if (cycles > summary_cycles(summary, summary_find(summary, cost->pc)))
            cost->pc = execution->pc;
        cost->cycles += cycles;
        cost->executed += (double)execution->count;
        cost->threads += (double)execution->charges->threads;
        for (enum charge charge = 0; charge < CHARGE_COUNT; charge++)
            cost->by[charge] += (double)execution->charges->shares[charge] * summary->share;
    }
    g_array_sort(costs, by_cycles);
    return costs;
}

const struct cost *costs_at(const GArray *costs, guint index)
{
    return &g_array_index(costs, struct cost, index);
}

struct cost costs_total(const GArray *costs)
{
    struct cost total = {0};
    for (guint i = 0; i < costs->len; i++) {
        total.cycles += costs_at(costs, i)->cycles;
        for (enum charge charge = 0; charge < CHARGE_COUNT; charge++)
            total.by[charge] += costs_at(costs, i)->by[charge];
    }
    return total;
}

void charges_rank(const double by[CHARGE_COUNT], enum charge order[CHARGE_COUNT])
{
    for (enum charge charge = 0; charge < CHARGE_COUNT; charge++) {
        unsigned place = charge;
        while (place > 0 && fabs(by[order[place - 1]]) < fabs(by[charge])) {
            order[place] = order[place - 1];
            place--;
        }
        order[place] = charge;
    }
}

char *charges_columns(void)
{
    const char *names[CHARGE_COUNT + 1] = {0};
    memcpy(names, charge_names, sizeof charge_names);
    return g_strjoinv("|", (char **)names);
}

char *cost_describe(const struct cost *cost)
{
    enum charge order[CHARGE_COUNT];
    charges_rank(cost->by, order);
    GString *text = g_string_new("");
    for (int i = 0; i < NAMED_CAUSES; i++) {
        double share = percent(cost->by[order[i]], cost->cycles);
        if (share < LEAST_SHARE)
            break;
        g_string_append_printf(text, "%s%s %.0f%%", i ? ", " : "", charge_names[order[i]], share);
    }
    return g_string_free(text, false);
}

const char *cost_source(const struct launch_profile *launch, const struct cost *cost)
{
    struct place place = profile_instruction(launch, cost->pc).place;
    const char *text = profile_source_line(launch, place.file, place.line);
    return text ? text + strspn(text, " \t") : "";
}
