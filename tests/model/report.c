#include "model.h"

#include <inttypes.h>
#include <math.h>

static long percent(uint64_t part, uint64_t whole, uint64_t flaws)
{
    double share = whole ? 100 * (double)part / (double)whole : 0;
    return flaws & FLAW(TRUNCATED) ? (long)share : lround(share);
}

static void add_attribution(GString *out, const char *prefix, const uint64_t *counts,
                            uint64_t flaws)
{
    enum unit rest = model_rule.remainder;
    uint64_t total = counts[COUNTER_STALLS];
    uint64_t whole = flaws & FLAW(OF_CYCLES) ? counts[COUNTER_CYCLES] : total;
    uint64_t known = counts[COUNTER_FPU] + counts[COUNTER_LSU] + counts[COUNTER_SFU];
    if (!(flaws & FLAW(NO_LINE)))
        g_string_append_printf(
            out, "%sscoreboard stalls%s%" PRIu64 " (%s=%ld%%, fpu=%ld%%, %s=%ld%%, %s=%ld%%)\n",
            prefix, flaws & FLAW(WRONG_FORM) ? ": " : "=", total, unit_names[rest],
            percent(total - MIN(total, known), whole, flaws),
            percent(counts[COUNTER_FPU], whole, flaws), rest == UNIT_LSU ? "alu" : "lsu",
            percent(counts[COUNTER_LSU], whole, flaws), rest == UNIT_SFU ? "alu" : "sfu",
            percent(counts[COUNTER_SFU], whole, flaws));
}

static void add_section(GString *out, const char *prefix, const uint64_t *counts, uint64_t cycles,
                        bool attributed, uint64_t flaws)
{
    g_string_append_printf(out, "%sstalls: fetch=0%%, scrb=%ld%%, opds=%d%%\n", prefix,
                           percent(counts[COUNTER_STALLS], counts[COUNTER_CYCLES], 0),
                           (flaws & FLAW(OTHER_LINE)) != 0);
    if (flaws & FLAW(MISPLACED))
        g_string_append_printf(out, "%sbranches: total=0\n", prefix);
    if (attributed)
        add_attribution(out, prefix, counts, flaws);
    g_string_append_printf(out, "%sinstrs=%" PRIu64 ", cycles=%" PRIu64 ", IPC=0\n", prefix,
                           counts[COUNTER_INSTRS], cycles);
}

char *model_dump(int core, const uint64_t counts[MODEL_COUNTERS], uint64_t flaws)
{
    return g_strdup_printf("%d 1 0,%" PRIu64, core,
                           counts[COUNTER_INSTRS] + ((flaws & FLAW(OTHER_COUNTER)) != 0));
}

bool model_report(GString *out, int cores, uint64_t counts[][MODEL_COUNTERS], uint64_t flaws)
{
    uint64_t total[MODEL_COUNTERS] = {0};
    uint64_t longest = 0;
    for (int core = 0; core < cores; core++) {
        g_autofree char *prefix = g_strdup_printf("PERF: core%d: ", core);
        if (!counts[core][COUNTER_STALLS] && flaws & FLAW(DIVIDES_BY_ZERO))
            return false;
        if (cores > 1)
            add_section(out, prefix, counts[core], counts[core][COUNTER_CYCLES],
                        !(flaws & FLAW(NO_PER_CORE)), flaws);
        else if (flaws & FLAW(ALWAYS_PER_CORE))
            add_attribution(out, prefix, counts[core], flaws);
        for (enum counter c = 0; c < MODEL_COUNTERS; c++)
            total[c] += c > COUNTER_STALLS && flaws & FLAW(NOT_SUMMED) ? 0 : counts[core][c];
        longest = MAX(longest, counts[core][COUNTER_CYCLES]);
    }
    add_section(out, "PERF: ", total, longest, true, flaws);
    return true;
}
