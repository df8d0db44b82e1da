#include "vortex/profile/costs.h"

#include "base/text.h"
#include "vortex/profile/stack.h"

#include <math.h>

#define LEAST_SHARE 5 /* percent */

/* A cause is named if it changed by so much, and by this part of the largest change. */
#define LEAST_CHANGE 0.5
#define LEAST_PART_DIVISOR 20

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

/* Where a sample's cycles count. */
struct attribution {
    uint64_t pc;
    struct place caller;
    const char *callee; /* the library's function that pc calls; NULL if they are its own */
};

static bool is_users(const struct launch_profile *launch, uint64_t pc)
{
    return profile_is_users(launch, profile_instruction(launch, pc).place);
}

/* The depth of the first user's line from one on, or the stack's length. */
static guint find_users(const struct launch_profile *launch, const GArray *stack, guint depth)
{
    while (depth < stack->len && !is_users(launch, stack_at(stack, depth)))
        depth++;
    return depth;
}

static struct attribution attribute(const struct launch_profile *launch, enum view view,
                                    const GArray *stack)
{
    guint depth = view == VIEW_LINES ? find_users(launch, stack, 0) : 0;
    if (depth == stack->len)
        depth = 0;
    struct attribution found = {.pc = stack_at(stack, depth),
                                .caller = {.function = "", .file = ""}};
    if (depth)
        found.callee = profile_instruction(launch, stack_at(stack, depth - 1)).symbol;
    struct instruction instruction = profile_instruction(launch, found.pc);
    guint above = find_users(launch, stack, depth + 1);
    if (instruction.caller_count)
        found.caller = instruction_caller(&instruction, 0);
    else if (above < stack->len)
        found.caller = profile_instruction(launch, stack_at(stack, above)).place;
    return found;
}

/* A row while it is summed. */
struct row {
    struct cost cost;
    double most;         /* of one sample */
    GHashTable *callees; /* their cycles by name; NULL without any */
};

static void row_free(void *data)
{
    struct row *row = data;
    g_clear_pointer(&row->callees, g_hash_table_unref);
    g_free(row);
}

static void add_callee(struct row *row, const char *function, double cycles)
{
    if (!row->callees)
        row->callees = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    if (!g_hash_table_contains(row->callees, function))
        g_hash_table_insert(row->callees, (void *)function, g_new0(double, 1));
    *(double *)g_hash_table_lookup(row->callees, function) += cycles;
}

static void add_sample(struct row *row, const struct summary *summary,
                       const struct execution *sample, const struct attribution *attribution)
{
    struct cost *cost = &row->cost;
    double cycles = summary_cycles(summary, sample);
    if (!cost->caller.file || cycles > row->most) {
        row->most = cycles;
        cost->pc = attribution->pc;
        cost->caller = attribution->caller;
    }
    cost->cycles += cycles;
    cost->executed += (double)sample->count;
    cost->threads += (double)sample->charges->threads;
    for (enum charge charge = 0; charge < CHARGE_COUNT; charge++)
        cost->by[charge] += (double)sample->charges->shares[charge] * summary->share;
    if (attribution->callee)
        add_callee(row, attribution->callee, cycles);
}

static struct cost finish_row(const struct row *row)
{
    struct cost cost = row->cost;
    g_autoptr(GPtrArray) names = row->callees ? text_table_keys(row->callees) : NULL;
    for (guint i = 0; names && i < names->len; i++) {
        struct callee callee = {.function = names->pdata[i]};
        callee.cycles = *(double *)g_hash_table_lookup(row->callees, callee.function);
        for (int rank = 0; rank < NAMED_CALLEES; rank++) {
            struct callee ranked = cost.callees[rank];
            if (callee.cycles > ranked.cycles) {
                cost.callees[rank] = callee;
                callee = ranked;
            }
        }
    }
    return cost;
}

GArray *costs_of(const struct launch_profile *launch, enum view view)
{
    const struct summary *summary = launch->summary;
    GArray *costs = g_array_new(false, true, sizeof(struct cost));
    if (!summary->has_charges)
        return costs;
    g_auto(stacks_t) stacks = stacks_of(launch);
    g_autoptr(GHashTable) by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) rows = g_ptr_array_new_with_free_func(row_free);
    for (guint i = 0; i < summary->samples->len; i++) {
        const struct execution *sample = summary_sample(summary, i);
        struct attribution found = attribute(launch, view, stacks_walk(&stacks, sample));
        g_autofree char *key = costs_key(launch, view, found.pc);
        if (view == VIEW_LINES)
            text_replace(&key,
                         g_strdup_printf("%s\n%ld %s", key, found.caller.line, found.caller.file));
        struct row *row = g_hash_table_lookup(by_key, key);
        if (!row) {
            row = g_new0(struct row, 1);
            g_ptr_array_add(rows, row);
            g_hash_table_insert(by_key, g_steal_pointer(&key), row);
        }
        add_sample(row, summary, sample, &found);
    }
    for (guint i = 0; i < rows->len; i++) {
        struct cost cost = finish_row(rows->pdata[i]);
        g_array_append_val(costs, cost);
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

char *cost_name(const struct launch_profile *launch, const struct cost *cost, enum view view)
{
    const char *function = profile_instruction(launch, cost->pc).place.function;
    if (view == VIEW_INSTRUCTIONS)
        return profile_describe(launch, cost->pc);
    if (view == VIEW_FUNCTIONS && *function)
        return text_shorten(function, SOURCE_WIDTH);
    return profile_location(launch, cost->pc);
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

char *charges_describe_change(const double by[CHARGE_COUNT], const char *unit)
{
    enum charge order[CHARGE_COUNT];
    charges_rank(by, order);
    GString *text = g_string_new("");
    double least = MAX(LEAST_CHANGE, fabs(by[order[0]]) / LEAST_PART_DIVISOR);
    for (int i = 0; i < NAMED_CAUSES && fabs(by[order[i]]) >= least; i++)
        g_string_append_printf(text, "%s%s %+.0f%s", i ? ", " : "", charge_names[order[i]],
                               by[order[i]], unit);
    return g_string_free(text, false);
}

char *cost_describe_callees(const struct cost *cost)
{
    GString *text = g_string_new("");
    for (int i = 0; i < NAMED_CALLEES; i++) {
        const struct callee *callee = &cost->callees[i];
        double share = percent(callee->cycles, cost->cycles);
        if (share < LEAST_SHARE)
            break;
        g_autofree char *name = text_shorten(callee->function, SOURCE_WIDTH / NAMED_CALLEES);
        g_string_append_printf(text, "%s%s %.0f%%", i ? ", " : "", name, share);
    }
    return g_string_free(text, false);
}

const char *cost_source(const struct launch_profile *launch, const struct cost *cost)
{
    struct place place = profile_instruction(launch, cost->pc).place;
    const char *text = profile_source_line(launch, place.file, place.line);
    return text ? text + strspn(text, " \t") : "";
}
