#include "vortex/verify/rounding.h"

#define ALL_UNITS ((1U << UNIT_COUNT) - 1)

#define HALVES 200 /* half percents in a whole */

/* (halves * total + bias) / HALVES for halves below HALVES, without overflow. */
static uint64_t scale(uint64_t halves, uint64_t total, uint64_t bias)
{
    return halves * (total / HALVES) + (halves * (total % HALVES) + bias) / HALVES;
}

struct range rounding_range(uint64_t percent, uint64_t total)
{
    if (percent > 100 || (percent && !total))
        return (struct range){.low = 1, .high = 0};
    /* From half a percent below, rounded up, to half a percent above, rounded down. */
    struct range range = {.low = 0, .high = total};
    if (percent > 0)
        range.low = scale(2 * percent - 1, total, HALVES - 1);
    if (percent < 100)
        range.high = scale(2 * percent + 1, total, 0);
    return range;
}

bool rounding_allows(uint64_t percent, uint64_t count, uint64_t total)
{
    struct range range = rounding_range(percent, total);
    return range.low <= count && count <= range.high;
}

/* For each set of units (a bit mask), the sums of its units' least and greatest counts. */
static bool sum_ranges(const struct section *section, struct range sums[ALL_UNITS + 1])
{
    sums[0] = (struct range){.low = 0, .high = 0};
    for (unsigned unit = 0; unit < UNIT_COUNT; unit++) {
        struct range range = rounding_range(section->share[unit], section->stalls);
        if (range.low > range.high)
            return false;
        for (unsigned set = 0; set < 1U << unit; set++) {
            struct range *sum = &sums[set | 1U << unit];
            sum->high = capped_add(sums[set].high, range.high);
            if (!g_uint64_checked_add(&sum->low, sums[set].low, range.low))
                return false;
        }
    }
    return true;
}

bool rounding_partitions(const struct section *section)
{
    struct range sums[ALL_UNITS + 1];
    if (!sum_ranges(section, sums))
        return false;
    return sums[ALL_UNITS].low <= section->stalls && section->stalls <= sums[ALL_UNITS].high;
}

/*
 * This is a flow from cores to units with bounds on every edge. By Hoffman's theorem it exists,
 * in whole numbers, unless some set of units needs more, or can take less, than the cores give it.
 */
bool rounding_combines(const struct report *report)
{
    uint64_t most[ALL_UNITS + 1] = {0};
    struct range sums[ALL_UNITS + 1];
    for (guint i = 0; i < report->cores->len; i++) {
        const struct section *core = report_core(report, i);
        if (!sum_ranges(core, sums))
            return false;
        for (unsigned set = 0; set <= ALL_UNITS; set++)
            most[set] += MIN(sums[set].high, core->stalls - sums[ALL_UNITS ^ set].low);
    }
    if (!sum_ranges(&report->total, sums))
        return false;
    for (unsigned set = 0; set <= ALL_UNITS; set++) {
        uint64_t least = report->total.stalls - most[ALL_UNITS ^ set];
        if (sums[set].low > most[set] || sums[set].high < least)
            return false;
    }
    return true;
}
