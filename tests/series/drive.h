// Feeds the model's warps to the stand-in core.
#ifndef DRIVE_H
#define DRIVE_H

#include "model.h"
#include "vortex2_internal.h"

using vortex::FUType;

static const FUType fu_types[UNITS] = {FUType::ALU, FUType::LSU, FUType::SFU, FUType::FPU,
                                       FUType::TCU};

inline void run_cycle(vortex::Core &core, const std::vector<Warp> &warps)
{
    std::vector<vortex::instr_trace_t> traces(warps.size());
    std::vector<vortex::instr_trace_t *> pointers;
    for (size_t w = 0; w < warps.size(); w++) {
        traces[w].blocked = warps[w].blocked;
        traces[w].unit_locked = warps[w].unit_locked;
        traces[w].unit_full = warps[w].unit_full;
        for (const auto &unit : warps[w].producer)
            if (unit)
                traces[w].uses.push_back({fu_types[*unit]});
        pointers.push_back(&traces[w]);
    }
    core.issue_slice(pointers);
}

#endif
