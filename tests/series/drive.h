// Feeds the model's warps to the stand-in core.
#ifndef DRIVE_H
#define DRIVE_H

#include "model.h"
#include "vortex2_internal.h"

#include <memory>

using vortex::FUType;

static const FUType fu_types[UNITS] = {FUType::ALU, FUType::LSU, FUType::SFU, FUType::FPU,
                                       FUType::TCU};

// The writer is freed while its register is still busy, as in later trees.
inline void occupy(vortex::Scoreboard &board, uint32_t warp, vortex::RegOpd reg, Unit unit)
{
    auto writer = std::make_unique<vortex::instr_trace_t>(
        vortex::instr_trace_t{false, false, false, fu_types[unit], warp, true, reg, {}});
    board.occupy(warp, reg, writer.get());
    board.note_writer(writer.get());
}

inline void run_cycle(vortex::Core &core, const std::vector<Warp> &warps)
{
    using vortex::RegType;
    // The same number in both files, so that an operand is not told by its number alone.
    static const vortex::RegOpd operands[4] = {
        {RegType::Integer, 6}, {RegType::Float, 6}, {RegType::Integer, 31}, {RegType::Float, 0}};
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
                occupy(board, w, operands[i], *warp.producer[i]);
        // An instruction that writes nothing may still name a busy register as rd.
        if (!warp.producer[0] && w % 2) {
            traces[w].wb = false;
            occupy(board, w, operands[0], LSU);
        }
        pointers.push_back(&traces[w]);
    }
    core.issue_slice(&board, pointers);
}

#endif
