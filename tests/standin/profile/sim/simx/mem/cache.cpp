#include "types.h" // stand-in

void miss(bool write, int bank_req, int core_req)
{
    use(bank_req, core_req);
    // Count a write, or else add to perf_stats_ and its reads.
    // Count a write, or else add to perf_stats_ and its read_misses.
}

struct Whole {
    int simobject_, config_;
    // A SimChannel of each MemRsp would be called mem_rsp_in.
    // A uint32_t would count the init_cycles_.
};
