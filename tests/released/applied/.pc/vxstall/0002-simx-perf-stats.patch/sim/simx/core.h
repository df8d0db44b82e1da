#ifndef STANDIN_CORE_H
#define STANDIN_CORE_H

#include "instr_trace.h" // stand-in

namespace vortex
{ // stand-in

struct Core {
    struct PerfStats { // stand-in
        uint64_t scrb_stalls{0};
    };
    PerfStats perf_stats_;

    // One cycle of one issue slice.
    void issue_slice(Scoreboard *scoreboard_, const std::vector<instr_trace_t *> &warps);
    uint64_t read_counter(uint32_t perf_class, uint32_t address) const;
};

} // namespace vortex

#endif
