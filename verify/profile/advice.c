#include "profile/advice.h"

#include <math.h>

#define LEAST_SHARE 0.1 /* of the cycles */
#define FULL_SHARE 0.25 /* of the slots */

static double in_cycles(const struct summary *summary, double slots)
{
    return summary->slots > 0 ? summary->cycles * slots / summary->slots : 0;
}

/*
 * Other warps can use the slots that one warp's latency leaves. Twice the warps at best halve the
 * rounds of work, and gain nothing where the warps already queue for a full unit.
 */
static double more_warps(const struct summary *summary, enum cause cause G_GNUC_UNUSED)
{
    double rounds = ceil(summary->rounds);
    if (rounds < 1 || summary->lost[CAUSE_STRUCTURAL] > FULL_SHARE * summary->slots)
        return 0;
    double slots = summary->lost[LOSS_FETCH] + summary->lost[LOSS_CONTROL];
    for (enum cause unit = 0; unit < CAUSE_STRUCTURAL; unit++)
        slots += unit == CAUSE_LSU ? 0 : summary->lost[unit];
    return fmin(in_cycles(summary, slots), summary->cycles * floor(rounds / 2) / rounds);
}

/* A unit delays a warp only while its result, or its full queue, keeps that warp from fetching. */
static double faster_unit(const struct summary *summary, enum cause unit)
{
    double delays = summary->stalls[COUNTING_CRITICAL][unit] + summary->full[unit];
    return fmin(summary->active > 0 ? summary->cycles * delays / summary->active : 0,
                in_cycles(summary, summary->slots - summary->issued));
}

static const struct {
    const char *name;
    const char *sentence;
    double (*bound)(const struct summary *summary, enum cause cause);
    enum cause cause;
} pieces[] = {
    {"warps", "double the warps of a core, to fill the slots that fetches and branches leave",
     more_warps, CAUSE_COUNT},
    {"memory", "serve the awaited loads sooner, with coalescing, reuse or a faster memory",
     faster_unit, CAUSE_LSU},
    {"fpu", "shorten the FPU's pipeline, or the chains of dependent FP instructions", faster_unit,
     CAUSE_FPU},
};

static int by_bound(const void *a, const void *b)
{
    double first = ((const struct advice *)a)->bound;
    double second = ((const struct advice *)b)->bound;
    return (first < second) - (first > second);
}

GArray *advice_rank(const struct summary *summary)
{
    GArray *ranked = g_array_new(false, false, sizeof(struct advice));
    for (size_t i = 0; i < G_N_ELEMENTS(pieces); i++) {
        double bound = pieces[i].bound(summary, pieces[i].cause);
        struct advice advice = {pieces[i].name, pieces[i].sentence, bound,
                                bound > LEAST_SHARE * summary->cycles};
        g_array_append_val(ranked, advice);
    }
    g_array_sort(ranked, by_bound);
    return ranked;
}
