/* Exact answers to "which whole counts print as this percentage?". A tie may round either way. */
#ifndef VXSTALL_VORTEX_VERIFY_ROUNDING_H
#define VXSTALL_VORTEX_VERIFY_ROUNDING_H

#include "vortex/log/capped.h"
#include "vortex/log/run.h"

/* Empty if low > high. */
struct range {
    uint64_t low;
    uint64_t high;
};

/* The counts from 0 to total that can print as percent of it. */
struct range rounding_range(uint64_t percent, uint64_t total);

bool rounding_allows(uint64_t percent, uint64_t count, uint64_t total);

/* Whether four counts exist that add up to the section's stalls and print as its shares. */
bool rounding_partitions(const struct section *section);

/*
 * Whether each core has such counts, so that their sums print as the total's shares. Every
 * section must partition, and the cores' stalls must add up to the total's.
 */
bool rounding_combines(const struct report *report);

#endif
