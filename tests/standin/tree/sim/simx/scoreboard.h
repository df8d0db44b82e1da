#ifndef STANDIN_SCOREBOARD_H
#define STANDIN_SCOREBOARD_H

#include <cstdint>
#include <vector>

#define VX_CFG_NUM_WARPS 32
#define VX_CFG_DISPATCH_QUEUE_SIZE 4

namespace vortex
{ // stand-in

enum class FUType { ALU, LSU, FPU, SFU, TCU };

struct Use {
    FUType fu_type;
};

// A test states outright what each instruction waits for.
struct instr_trace_t {
    bool blocked;
    std::vector<Use> uses;
    bool unit_locked;
    bool unit_full;

    void log_once(bool)
    {
    }
    void fetch_operands()
    {
    }
};

struct Scoreboard {
    std::vector<Use> get_uses(instr_trace_t *waiting) const
    {
        return waiting->uses;
    }
};

} // namespace vortex

#endif
