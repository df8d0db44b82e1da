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
    using vortex::RegType;
    // The same number in both files, so that an operand is not told by its number alone.
    static const vortex::RegOpd operands[4] = {
        {RegType::Integer, 6}, {RegType::Float, 6}, {RegType::Integer, 31}, {RegType::Float, 0}};
    vortex::instr_trace_t writers[UNITS] = {};
    for (size_t unit = 0; unit < UNITS; unit++)
        writers[unit].fu_type = fu_types[unit];
    vortex::Scoreboard board;
    std::vector<vortex::instr_trace_t> traces(warps.size());
    std::vector<vortex::instr_trace_t *> pointers;
    for (uint32_t w = 0; w < warps.size(); w++) {
        const Warp &warp = warps[w];
        traces[w] = {warp.blocked,
                     warp.unit_locked,
                     warp.unit_full,
                     FUType::SFU,
                     w,
                     true,
                     operands[0],
                     {operands[1], operands[2], operands[3]}};
        for (size_t i = 0; i < 4; i++)
            if (warp.producer[i])
                board.occupy(w, operands[i], &writers[*warp.producer[i]]);
        // An instruction that writes nothing may still name a busy register as rd.
        if (!warp.producer[0] && w % 2) {
            traces[w].wb = false;
            board.occupy(w, operands[0], &writers[LSU]);
        }
        pointers.push_back(&traces[w]);
    }
    core.issue_slice(&board, pointers);
}

#endif
