#include "profile/advice.h"

#include <math.h>

#define LEAST_SHARE 0.1 /* of the cycles */

static double in_cycles(const struct summary *summary, double slots)
{
    return summary->slots ? summary->cycles * slots / summary->slots : 0;
}

/* Other warps can use the slots that one warp's latency leaves, but twice the warps at best halve
 * the time. */
static double more_warps(const struct summary *summary, enum cause cause G_GNUC_UNUSED)
{
    double slots = summary->lost[LOSS_FETCH] + summary->lost[LOSS_CONTROL];
    for (enum cause unit = 0; unit < CAUSE_STRUCTURAL; unit++)
        slots += unit == CAUSE_LSU ? 0 : summary->lost[unit];
    return fmin(in_cycles(summary, slots), summary->cycles / 2);
}

/* A wait delays its warp only while it keeps that warp from fetching. */
static double shorter_waits(const struct summary *summary, enum cause cause)
{
    double share =
        summary->active ? summary->stalls[COUNTING_CRITICAL][cause] / summary->active : 0;
    return fmin(summary->cycles * share, in_cycles(summary, summary->slots - summary->issued));
}

static const struct {
    const char *name;
    const char *sentence;
    double (*bound)(const struct summary *summary, enum cause cause);
    enum cause cause;
} pieces[] = {
    {"warps", "double the warps of a core, to fill the slots that fetches and branches leave",
     more_warps, CAUSE_COUNT},
    {"memory", "bring the awaited loads closer, with reuse or with a larger or faster cache",
     shorter_waits, CAUSE_LSU},
    {"fpu", "shorten the chains of dependent FP instructions, or the FPU's pipeline", shorter_waits,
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
