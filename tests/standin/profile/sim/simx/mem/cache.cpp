#include "types.h" // stand-in

void miss(bool write, int bank_req, int core_req)
{
    use(bank_req, core_req);
    // Count a write, or else add to perf_stats_ and its reads.
    // Count a write, or else add to perf_stats_ and its read_misses.
}
