/* The page's pictures of where the cycles went. */
#include "doc/chart.h"
#include "doc/flame.h"
#include "vortex/profile/stack.h"
#include "vortex/profile/write.h"

#include <math.h>

#define CHART_ROWS 6

/* The causes come in the order of the series, and the last series takes the rest of them. */
static void add_bar(struct chart *chart, const char *name, const struct cost *cost,
                    const enum charge order[CHARGE_COUNT])
{
    double values[CHART_MAX_SERIES] = {0};
    double so_far = 0; /* so that the whole numbers add up to the row, as %.0f rounds it */
    for (int i = 0; i < CHARGE_COUNT; i++) {
        double cycles = cost->by[order[i]];
        values[MIN(i, CHART_MAX_SERIES - 1)] += rint(so_far + cycles) - rint(so_far);
        so_far += cycles;
    }
    chart_add(chart, "", name, values);
}

void write_chart(const struct launch_writer *writer, const GArray *costs, enum view view)
{
    struct cost total = costs_total(costs);
    enum charge order[CHARGE_COUNT];
    charges_rank(total.by, order);
    const char *series[CHART_MAX_SERIES];
    for (int i = 0; i < CHART_MAX_SERIES; i++)
        series[i] = i < CHART_MAX_SERIES - 1 ? charge_names[order[i]] : "the rest";
    g_autoptr(chart_t) chart = chart_new("Where the cycles went", series, CHART_MAX_SERIES);
    add_bar(chart, "the whole launch", &total, order);
    for (guint i = 0; i < MIN(costs->len, CHART_ROWS); i++) {
        g_autofree char *name = cost_name(writer->launch, costs_at(costs, i), view);
        add_bar(chart, name, costs_at(costs, i), order);
    }
    document_html(writer->document, chart_stacked_values(chart));
}

/* A function that is called from two lines gets two boxes. */
static struct flame *add_frame(struct flame *caller, const struct launch_profile *launch,
                               const char *function, struct place called_at, double cycles)
{
    g_autofree char *line =
        profile_is_users(launch, called_at) ? profile_line(launch, called_at) : NULL;
    g_autofree char *label = g_strjoin(", from ", *function ? function : "unknown", line, NULL);
    return flame_add(caller, label, cycles);
}

static void add_stack(struct flame *flame, const struct launch_profile *launch, const GArray *stack,
                      double cycles)
{
    struct place called_at = {.function = "", .file = ""};
    flame->weight += cycles;
    for (guint depth = stack->len; depth-- > 0 && stack_at(stack, depth);) {
        struct instruction instruction = profile_instruction(launch, stack_at(stack, depth));
        for (guint inlined = instruction.caller_count; inlined-- > 0;) {
            struct place place = instruction_caller(&instruction, inlined);
            flame = add_frame(flame, launch, place.function, called_at, cycles);
            called_at = place;
        }
        flame = add_frame(flame, launch, instruction.place.function, called_at, cycles);
        called_at = instruction.place;
    }
}

void write_flame_graph(const struct launch_writer *writer)
{
    const struct summary *summary = writer->launch->summary;
    if (!writer->launch->kernel || summary->calls->len == 1)
        return;
    g_auto(stacks_t) stacks = stacks_of(writer->launch);
    g_autoptr(flame_t) flame = flame_new("the whole launch");
    for (guint i = 0; i < summary->samples->len; i++) {
        const struct execution *sample = summary_sample(summary, i);
        add_stack(flame, writer->launch, stacks_walk(&stacks, sample),
                  summary_cycles(summary, sample));
    }
    document_html(writer->document, flame_draw(flame, "The cycles by call"));
}
